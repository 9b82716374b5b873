"""A note as the rows that the index keeps of it."""

import hashlib
import json
import posixpath
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from indexer import languages
from memorykit.notes.links import fold_path
from memorykit.notes.note import Note
from memorykit.notes.passages import IsKnown, Passage, passages
from memorykit.notes.references import Reference
from memorykit.notes.tags import TYPE_OF_FILE
from memorykit.search.bookkeeping import without_bookkeeping

#: Raise it when the same note would give other rows.
RECIPE = 2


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


def digest(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()[:16]


def name_of(path: str) -> str:
    return fold_path(posixpath.basename(path.replace("\\", "/")))


def outline_of(note: Note) -> str:
    return json.dumps(note.headings, ensure_ascii=False)


def rows_of(note: Note, is_known: IsKnown | None = None) -> Iterator[Row]:
    entries = {entry.line: entry for entry in note.entries}
    heading_lines = {heading.line for heading in note.headings}
    cut = without_bookkeeping(note, passages(note, is_known))
    before: Passage | None = None
    for passage, after in zip(cut, [*cut[1:], None], strict=False):
        is_entry = passage.kind == "entry" and not passage.history
        piece = is_entry and before is not None and before.line == passage.line
        is_split = is_entry and after is not None and after.line == passage.line
        text = entries[passage.line].text if is_split and not piece else passage.text
        columns = _columns(passage, text, piece, _searched(passage, note))
        continues = (
            before is not None
            and _is_running(before)
            and columns.running
            and heading_lines.isdisjoint(range(before.end_line, passage.line))
        )
        links = () if piece else _links(passage)
        yield Row(digest(columns.searched.encode()), columns, links, continues)
        before = passage


def _is_running(passage: Passage) -> bool:
    return passage.kind not in ("entry", "item")


def _searched(passage: Passage, note: Note) -> str:
    context = passage.context
    if note.path in TYPE_OF_FILE:  # "Knowledge" says nothing of a fact
        context = tuple(heading for heading in context if heading != note.title)
    return _storable("\n".join((*context, passage.plain)))


def _columns(passage: Passage, text: str, piece: bool, searched: str) -> Columns:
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
        searched=searched,
    )


def _links(passage: Passage) -> tuple[Link, ...]:
    def link(reference: Reference, wording: str | None = None) -> Link:
        name = name_of(reference.path or passage.path)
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
