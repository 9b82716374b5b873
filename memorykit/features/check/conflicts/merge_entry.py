"""Merge two versions of one entry, field by field."""

from datetime import date

from memorykit.entries.duplicates import key_of
from memorykit.notes.body import Statement
from memorykit.notes.entries import Entry
from memorykit.notes.labels import LABELS, WORDING
from memorykit.notes.references import references_in
from memorykit.store.merge import merge_lines


def merge_entry(base: Entry | None, ours: Entry, theirs: Entry) -> Entry | None:
    """The merged entry; None if the sides disagree. With no `base`, only bookkeeping may differ."""
    if ours.lines == theirs.lines or (base and base.lines == theirs.lines):
        return ours
    if base and base.lines == ours.lines:
        return theirs
    if _unlabelled_lines(ours) != _unlabelled_lines(theirs):
        if base is None or _unlabelled_lines(base) not in (
            _unlabelled_lines(ours),
            _unlabelled_lines(theirs),
        ):
            return None
        if _unlabelled_lines(base) == _unlabelled_lines(ours):
            ours, theirs = theirs, ours
    if ours.type == "E" and base is None and ours.date != theirs.date:
        return None
    is_compact = ours.title_field is not None
    base, ours, theirs = base and base.spelled_out(), ours.spelled_out(), theirs.spelled_out()
    entry = ours
    for field in LABELS:
        statements = _merge_field(field, base, ours, theirs)
        if statements is None:
            return None
        entry = entry.with_statements(field, statements, theirs.language("en"))
    return entry.compacted() if is_compact else entry


def merge_prose(base: Entry, ours: Entry, theirs: Entry) -> list[str] | None:
    """The lines of an entry whose free text both sides changed, if in different lines.

    Fields are not merged by line, which could give one two values: only one side may change them.
    """
    old, *new = (
        [part.lines for part in entry.body.parts if part.field] for entry in (base, ours, theirs)
    )
    return merge_lines(base.lines, ours.lines, theirs.lines) if old in new else None


def _unlabelled_lines(entry: Entry) -> list[str]:
    parts = (part for part in entry.body.parts if part.field is None)
    return [entry.heading_line, *(line for part in parts for line in part.lines if line.strip())]


def _merge_field(
    field: str, base: Entry | None, ours: Entry, theirs: Entry
) -> list[Statement] | None:
    our_value, their_value = ours.body.statements(field), theirs.body.statements(field)
    old = base.body.statements(field) if base else None
    if their_value in (our_value, old):
        return our_value
    if our_value == old:
        return their_value
    if field == "date" and ours.date and theirs.date:
        return our_value if ours.date >= theirs.date else their_value
    if field in ("source", "related"):
        for listed in _list_items(their_value):
            ours = ours.with_listed(field, listed, "en")
        return ours.body.statements(field)
    our_keys, their_keys = set(map(key_of, our_value)), set(map(key_of, their_value))
    if field in WORDING and our_keys == their_keys:
        return our_value
    both_only_added = old is not None and set(map(key_of, old)) <= our_keys & their_keys
    if field in ("note", "history") and both_only_added:
        lines = [*our_value, *(line for line in their_value if key_of(line) not in our_keys)]
        return sorted(lines, key=lambda line: line.date or date.min, reverse=True)
    return None


def _list_items(statements: list[Statement]) -> list[str]:
    """Each reference, or the whole value where it holds more than references."""
    listed = []
    for text in (statement.text for statement in statements):
        found = [text[link.start : link.end] for link in references_in([text])]
        listed += found if ", ".join(found) == text else [text]
    return listed
