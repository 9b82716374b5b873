"""The rows of a category file, of whose thousands of entries a save changes a few."""

from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Sequence
from functools import lru_cache
from pathlib import Path

from memorykit.notes.entries import Entry
from memorykit.notes.headings import Heading
from memorykit.notes.note import Note
from memorykit.notes.tags import TYPE_OF_FILE
from memorykit.search.rows import Row, rows_of

#: By all that an entry's rows depend on: the line where it stood, and its rows then.
Known = dict[Hashable, tuple[int, list[Row]]]


def recut(note: Note, index: Path) -> list[Row]:
    """The same as `rows_of`, without cutting an entry again that has only shifted."""
    if note.path not in TYPE_OF_FILE:
        return list(rows_of(note))
    known = _last_cut(index, note.path)
    file = (note.title, note.type, note.date, note.front.tags, note.front.text("domain"))
    keys: dict[Hashable, Entry] = {}
    rows: list[Row] = []

    def is_known(entry: Entry, above: Sequence[Heading]) -> bool:
        span = slice(entry.line - 1, entry.end_line)
        titles = [heading.title for heading in above]
        key = (file, entry.ref, *map("\n".join, (titles, note.lines[span], note.written[span])))
        keys[key] = entry
        if then := known.get(key):
            rows.extend(_shifted(row, entry.line - then[0]) for row in then[1])
        return then is not None

    rows.extend(list(rows_of(note, is_known)))
    rows.sort(key=lambda row: row.columns.line)
    lines = [row.columns.line for row in rows]
    known.clear()
    for key, entry in keys.items():
        own = rows[bisect_left(lines, entry.line) : bisect_right(lines, entry.end_line)]
        known[key] = (entry.line, own)
    return rows


@lru_cache(maxsize=2 * len(TYPE_OF_FILE))
def _last_cut(_index: Path, _path: str) -> Known:
    return {}


def _shifted(row: Row, by: int) -> Row:
    if not by:
        return row
    columns = row.columns
    return row._replace(
        columns=columns._replace(line=columns.line + by, end_line=columns.end_line + by)
    )
