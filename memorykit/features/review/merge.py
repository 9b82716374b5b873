"""Make two entries one. What the one that goes said is kept in the other's History."""

from datetime import date
from itertools import pairwise

from memorykit.entries.category import removal
from memorykit.entries.curated import CAPTURED
from memorykit.entries.move import move_entry
from memorykit.entries.relink import Follower
from memorykit.notes.body import Statement
from memorykit.notes.entries import DEFAULT_IMPORTANCE, Entry
from memorykit.notes.labels import WORDING
from memorykit.notes.references import references_in
from memorykit.store.draft import Draft
from memorykit.text.words import fold


def merge_into(draft: Draft, leaving: Entry, staying: Entry, day: date, language: str) -> Entry:
    """Merge `leaving` into `staying`, point references at the result, and return it."""
    if leaving.path != staying.path:
        position = draft.require(staying.path).entries.index(staying)
        is_raw_chat = leaving.path.startswith(CAPTURED) and not staying.path.startswith(CAPTURED)
        # Moved first, so that the references in it are right for this file.
        leaving = move_entry(draft, leaving, staying.path, language)[0]
        others = [e for e in draft.require(staying.path).entries if e.line != leaving.line]
        staying = others[position]
        taken = leaving.with_value("evidence", "", language) if is_raw_chat else leaving
    else:
        taken = leaving
    note = draft.require(staying.path)
    follower = Follower(draft, [note.path])
    merged = _with_bookkeeping(_with_wording(staying, taken, day, language), taken, language)
    draft.edit(note.path, [merged.edit(), removal(note, leaving)])

    gone = [
        heading for heading in note.headings if leaving.line <= heading.line <= leaving.end_line
    ]
    stayed = [heading for heading in note.headings if heading not in gone]
    now = draft.require(note.path).headings
    place = stayed.index(staying.heading)
    follower.headings_went(note.path, stayed, note.path, now)
    follower.headings_went(note.path, gone, note.path, [now[place]] * len(gone))
    follower.follow()
    result = draft.require(note.path)
    return result.section(result.headings[place])


def _with_wording(entry: Entry, other: Entry, day: date, language: str) -> Entry:
    history = [*entry.body.statements("history"), *other.body.statements("history")]
    entry = entry.with_statements("history", history, language)
    is_known = fold(other.title) in map(fold, (entry.title, *entry.former_titles))
    known_wording = {fold(statement.text) for statement in entry.wording}
    for part in reversed(other.spelled_out().body.parts):
        is_remark = part.field == "status" and not part.is_bookkeeping
        if part.field and (is_remark or part.field in (*WORDING, "context", "expires")):
            for statement in part.statements:
                if fold(statement.text) not in known_wording:
                    entry = entry.with_history(part.field, statement, day, language)
        elif part.field is None and "".join(part.lines).strip():
            # Under a line of its own, and escaped, so that code stays code and starts no section.
            lines = [f"\\{line}" if line.startswith("#") else line for line in part.lines]
            is_code = lines[0].lstrip().startswith(("```", "~~~"))
            kept = (other.title, *(part.lines if is_code else lines))
            entry = entry.with_history("note", Statement(kept), day, language)
    if not is_known and fold(other.title) not in (
        fold(statement.text) for statement in other.wording
    ):
        entry = entry.with_history("title", Statement((other.title,)), day, language)
    return entry


def _with_bookkeeping(entry: Entry, other: Entry, language: str) -> Entry:
    for field in ("related", "source"):
        for line in other.body.value(field).split("\n"):
            for listed in _listed(line):
                entry = entry.with_listed(field, listed, language)
    evidence = [*entry.body.statements("evidence"), *other.body.statements("evidence")]
    entry = entry.with_statements("evidence", list(dict.fromkeys(evidence)), language)
    if other.importance > max(entry.importance, DEFAULT_IMPORTANCE):
        entry = entry.with_value("importance", other.body.value("importance"), language)
    if other.domain and not entry.domain:
        entry = entry.with_value("domain", other.domain, language)
    if other.date and entry.type != "E" and other.date > (entry.date or date.min):
        entry = entry.with_value("date", other.body.value("date"), language)
    return entry


def _listed(line: str) -> list[str]:
    """The references in a line, and the words between them."""
    edges = [
        0,
        *(edge for reference in references_in([line]) for edge in (reference.start, reference.end)),
        None,
    ]
    pieces = (line[start:end].strip(" ,;，；、") for start, end in pairwise(edges))
    return [piece for piece in pieces if piece]
