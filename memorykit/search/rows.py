"""A note as the rows that the index keeps of it."""

import hashlib
import json
import marshal
from bisect import bisect_left, bisect_right
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from indexer import analysis, languages
from memorykit.notes import checkpoints, threads
from memorykit.notes.forms import Vocabulary
from memorykit.notes.headings import Heading
from memorykit.notes.layout import CHECKPOINTS
from memorykit.notes.lines import version_of
from memorykit.notes.links import name_key
from memorykit.notes.note import Note
from memorykit.notes.passages import Choose, Passage, passages
from memorykit.notes.references import Reference
from memorykit.notes.tags import TYPE_OF_FILE
from memorykit.text.private import without_private

#: Raise it when the same note would give other rows.
RECIPE = 10

# Fields of threads and checkpoints that say nothing of the task.
_STAMP_FIELDS = ("created", "checkpoint", "task", "folder", "commit", "saved", "pinned")
_LINK_FIELDS = ("parent", "depends_on", "related")


class Columns(NamedTuple):
    """Named as in the table `passages`."""

    language: int
    #: Part of a running text, whose lines explain each other. An entry or an item stands alone.
    running: bool
    #: A later piece of a long entry: searched, and shown as the whole.
    piece: bool
    history: bool
    day: int
    expires: int
    line: int
    end_line: int
    kind: str
    type: str | None
    status: str
    domain: str | None
    soft: bool
    importance: float
    ref: str
    version: str
    title: str
    sources: str
    context: str
    text: str
    applies_to: str
    #: What is analysed and embedded: the text, under its headings and parent bullets.
    searched: str


class Link(NamedTuple):
    path: str
    anchor: str
    #: That of the file it may lead to. When a file of this name changes, it is resolved again.
    name: str
    #: Only on a filed item's link to its entry: what it took there, as a JSON list.
    filed_wording: str | None


class Row(NamedTuple):
    key: bytes
    columns: Columns
    links: tuple[Link, ...]
    #: It continues the running text of the row before it.
    continues: bool
    #: For an entry of a category file, a digest of all that its rows depend on but its line.
    origin: str | None = None


def digest(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:16]


def outline_of(note: Note) -> bytes:
    return marshal.dumps((note.headings.lines, note.headings.keys), 2)


def terms_of(searched: str) -> list[str]:
    """A passage's terms, with stop words, so that a query of nothing else ("to do") finds it."""
    return analysis.terms(searched, keep_stop_words=True)


def rows_of(note: Note, choose: Choose | None = None) -> Iterator[Row]:
    """A row for each passage of the note, apart from the entries that `choose` leaves out."""
    heading_lines = set(note.headings.lines)
    cut = _without_bookkeeping(note, passages(note, choose))
    before: Passage | None = None
    for passage, after in zip(cut, [*cut[1:], None], strict=False):
        is_entry = passage.kind == "entry" and not passage.history
        piece = is_entry and before is not None and before.line == passage.line
        is_split = is_entry and after is not None and after.line == passage.line
        text = passage.text
        if is_split and not piece:  # the first piece shows the whole entry
            text = without_private(note.entries.starting(passage.line).text, "")
        applies_to = note.entries.starting(passage.line).applies_to if is_entry else ()
        columns = _columns(passage, text, piece, applies_to, _searched(passage, note))
        continues = (
            before is not None
            and _is_running(before)
            and columns.running
            and heading_lines.isdisjoint(range(before.end_line, passage.line))
        )
        links = () if piece else _links(passage)
        yield Row(digest(columns.searched.encode()), columns, links, continues)
        before = passage


def changed_rows_of(note: Note, indexed: Container[str]) -> tuple[list[Row], dict[str, int]]:
    """A note's rows, without the entries whose `origin` is indexed; and those entries' lines.

    A category file has thousands of entries, of which a save changes a few.
    """
    if note.path not in TYPE_OF_FILE:
        return list(rows_of(note)), {}
    file = repr((note.title, note.type, note.date, note.front.tags, note.front.text("domain")))
    briefs, numbers = note.entries.briefs, note.headings.numbers
    unchanged: dict[str, int] = {}
    changed: dict[str, int] = {}

    def not_indexed(lines: list[int], above: Sequence[Heading]) -> Iterator[int]:
        place = version_of("\n".join([file, *(heading.title for heading in above)]))
        for line in lines:
            origin = f"{place}{briefs[line].version}{numbers.get(line, '')}"
            while origin in unchanged or origin in changed:  # the same entry twice
                origin = version_of(origin)
            if origin in indexed:
                unchanged[origin] = line
            else:
                changed[origin] = line
                yield line

    rows = list(rows_of(note, not_indexed))
    lines = [row.columns.line for row in rows]
    for origin, line in changed.items():
        entry = note.entries.starting(line)
        first, end = bisect_left(lines, line), bisect_right(lines, entry.end_line)
        # Rows can be shifted later if they start with the entry, and their ref holds no line.
        if line in lines[first : first + 1] and "#" in entry.ref:
            rows[first:end] = [row._replace(origin=origin) for row in rows[first:end]]
    return rows, unchanged


def _without_bookkeeping(note: Note, cut: list[Passage]) -> list[Passage]:
    """Drop a thread's or checkpoint's bookkeeping. The first passage left gets its links."""
    is_thread = threads.is_thread(note.path)
    if not (cut and (is_thread or note.path.startswith(CHECKPOINTS))):
        return cut
    labels = threads.LABELS if is_thread else checkpoints.LABELS
    sections = (heading.line for heading in note.headings if heading.level > 1)
    end_of_fields = next(sections, len(note.lines) + 1)
    kept, dropped = list[Passage](), list[Passage]()
    for passage in cut:
        is_field = passage.line < end_of_fields and note.lines[passage.line - 1].startswith("- ")
        (dropped if is_field and _is_bookkeeping(passage, labels) else kept).append(passage)
    first, *rest = kept or [replace(cut[0], text=note.title, context=())]
    links = (reference for passage in (first, *dropped) for reference in passage.references)
    return [replace(first, references=tuple(links)), *rest]


def _is_bookkeeping(field: Passage, labels: Vocabulary) -> bool:
    """A status with its reason, or "Depends on: the bank's approval", is someone's own words."""
    name, value = labels.labelled(field.text) or ("", "")
    if name == "status":
        return bool(threads.STATUSES.name(value))
    return name in _STAMP_FIELDS or (name in _LINK_FIELDS and bool(field.references))


def _is_running(passage: Passage) -> bool:
    return passage.kind not in ("entry", "item")


def _searched(passage: Passage, note: Note) -> str:
    context = passage.context
    if note.path in TYPE_OF_FILE:  # "Knowledge" says nothing of a fact
        context = tuple(heading for heading in context if heading != note.title)
    return _storable("\n".join((*context, passage.plain)))


def _columns(
    passage: Passage, text: str, piece: bool, applies_to: tuple[str, ...], searched: str
) -> Columns:
    replaced = passage.kind == "entry" and passage.history
    return Columns(
        language=languages.language_of(searched),
        running=_is_running(passage),
        piece=piece,
        history=passage.history,
        day=passage.date.toordinal() if passage.date else 0,
        expires=passage.expires.toordinal() if passage.expires else 0,
        line=passage.line,
        end_line=passage.end_line,
        kind="history" if replaced else passage.kind,
        type=passage.type,
        status=passage.status,
        domain=passage.domain and _storable(passage.domain),
        soft=passage.soft,
        importance=passage.importance,
        ref=passage.ref,
        version=passage.version,
        title=_storable(passage.title),
        sources=_json(passage.sources),
        context=_json(passage.context),
        text=text,
        applies_to=_json(applies_to),
        searched=searched,
    )


def _links(passage: Passage) -> tuple[Link, ...]:
    def link(reference: Reference, wording: str | None = None) -> Link:
        name = name_key(reference.path or passage.path)
        return Link(reference.path, reference.anchor, name, wording)

    links = {(found.path, found.anchor): link(found) for found in passage.references}
    if (entry := passage.filed_to) and passage.said:
        wording = tuple(statement.lines[0] for statement in passage.said.wording.values())
        links[entry.path, entry.anchor] = link(entry, _json(wording))
    return tuple(links.values())


@lru_cache(maxsize=64)
def _json(texts: tuple[str, ...]) -> str:
    return _storable(json.dumps(texts, ensure_ascii=False)) if texts else "[]"


def _storable(text: str) -> str:
    """YAML's escapes can spell half a character, which SQLite and the tokenizer refuse."""
    return text.encode("utf-8", "replace").decode()
