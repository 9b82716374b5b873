"""Merge two versions of one entry, field by field."""

from datetime import date

from memorykit.entries.duplicates import key_of
from memorykit.notes.body import Statement
from memorykit.notes.entries import Entry
from memorykit.notes.labels import LABELS, WORDING
from memorykit.notes.references import references_in


def merge_entry(base: Entry | None, ours: Entry, theirs: Entry) -> Entry | None:
    """The merged entry; None if the sides disagree. With no `base`, only bookkeeping may differ."""
    if ours.lines == theirs.lines or (base and base.lines == theirs.lines):
        return ours
    if base and base.lines == ours.lines:
        return theirs
    if _free_lines(ours) != _free_lines(theirs):
        if base is None or _free_lines(base) not in (_free_lines(ours), _free_lines(theirs)):
            return None
        if _free_lines(base) == _free_lines(ours):
            ours, theirs = theirs, ours
    if ours.type == "E" and base is None and ours.date != theirs.date:
        return None
    entry = ours
    for field in LABELS:
        statements = _field(field, base, ours, theirs)
        if statements is None:
            return None
        entry = entry.with_statements(field, statements, theirs.language("en"))
    return entry


def _free_lines(entry: Entry) -> list[str]:
    parts = (part for part in entry.body.parts if part.field is None)
    return [entry.heading_line, *(line for part in parts for line in part.lines if line.strip())]


def _field(field: str, base: Entry | None, ours: Entry, theirs: Entry) -> list[Statement] | None:
    own, other = ours.body.statements(field), theirs.body.statements(field)
    old = base.body.statements(field) if base else None
    if other in (own, old):
        return own
    if own == old:
        return other
    if field == "date" and ours.date and theirs.date:
        return own if ours.date >= theirs.date else other
    if field in ("source", "related"):
        for listed in _listed(other):
            ours = ours.with_listed(field, listed, "en")
        return ours.body.statements(field)
    own_keys, other_keys = set(map(key_of, own)), set(map(key_of, other))
    if field in WORDING and own_keys == other_keys:
        return own
    both_only_added = old is not None and set(map(key_of, old)) <= own_keys & other_keys
    if field in ("note", "history") and both_only_added:
        lines = [*own, *(line for line in other if key_of(line) not in own_keys)]
        return sorted(lines, key=lambda line: line.date or date.min, reverse=True)
    return None


def _listed(statements: list[Statement]) -> list[str]:
    """Each reference, or the whole value where it holds more than references."""
    listed = []
    for text in (statement.text for statement in statements):
        found = [text[link.start : link.end] for link in references_in([text])]
        listed += found if ", ".join(found) == text else [text]
    return listed
