"""Cut a note into what search returns: entries, items, bullets, paragraphs, tables and code."""

import datetime
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from memorykit.notes.blocks import BULLET, Block, bullet_content
from memorykit.notes.dates import DAY, read_date
from memorykit.notes.entries import DEFAULT_IMPORTANCE, Entry
from memorykit.notes.headings import Heading
from memorykit.notes.items import Item, heading_topic, is_tagged
from memorykit.notes.labels import read_label
from memorykit.notes.layout import CHECKPOINT_SUMMARIES
from memorykit.notes.lines import version_of
from memorykit.notes.marks import without_mark
from memorykit.notes.note import Note
from memorykit.notes.parsed_item import ParsedItem, parse_item
from memorykit.notes.references import Reference, without_references
from memorykit.notes.tags import TYPE_OF_FILE, read_tag
from memorykit.text.private import private_spans, without_private

#: In UTF-8, so about 500 tokens in English and in Chinese alike.
MAX_BYTES = 2000
_PARENT_CHARACTERS = 200
_DESCRIBES_THE_FILE = {"title", "name", "date", "tags", "type", "metadata", "permalink"}
_SENTENCE = re.compile(r"[^\n]{1,500}?(?:[.!?](?=\s)\s|[。！？]|$)|[^\n]{1,500}\s|[^\n]{1,500}")
_COMMENT = re.compile(r"<!--[^>]{0,500}-->")

#: Given an entry and the headings above it, says whether to leave it out.
IsKnown = Callable[[Entry, Sequence[Heading]], bool]


@dataclass(frozen=True)
class Passage:
    path: str
    line: int
    end_line: int
    #: entry, item (a tagged one in a log), bullet, paragraph, quote, table or code.
    kind: str
    #: As it is shown. The pieces of a long entry share a ref.
    text: str
    ref: str
    #: The entry's title, else the nearest heading, else the note's title.
    title: str
    #: The headings and parent bullets that it stands under, outermost first.
    context: tuple[str, ...] = ()
    type: str | None = None
    date: datetime.date | None = None
    references: tuple[Reference, ...] = ()
    version: str = ""
    #: Replaced wording, or a summary of past checkpoints: found only on request.
    history: bool = False
    #: For a filed item: the entry that it went to, and the wording that it took there.
    filed_to: Reference | None = None
    said: ParsedItem | None = None
    status: str = "active"
    soft: bool = False
    expires: datetime.date | None = None
    domain: str | None = None
    importance: float = DEFAULT_IMPORTANCE
    sources: tuple[str, ...] = ()

    @property
    def plain(self) -> str:
        """The words to index: no tag, no label of ours, no arrows."""
        if self.kind == "code":
            return self.text
        return "\n".join(_plain_line(line, self.kind) for line in self.text.split("\n")).strip()


def passages(note: Note, is_known: IsKnown | None = None) -> list[Passage]:
    """In order of line. Generated text, bare headings and rules are none."""
    public = (_public_part(note, whole) for whole in _Cutter(note).cut(is_known))
    found = (piece for whole in public for piece in _split(whole))
    return [passage for passage in found if re.search(r"[^\W_]", _COMMENT.sub("", passage.text))]


def _public_part(note: Note, passage: Passage) -> Passage:
    """`passage` without private text, which is thus never indexed."""
    if passage.line in note.private_lines:
        return replace(passage, text="")
    if not any(map(private_spans, (passage.text, passage.title, *passage.context))):
        return passage
    text = without_private(passage.text, "")
    title, *context = (without_private(name, "") for name in (passage.title, *passage.context))
    return replace(passage, text=text, title=title, context=tuple(context))


class _Cutter:
    def __init__(self, note: Note) -> None:
        self.note = note
        self.above: list[Heading] = []
        self.items = {item.line: item for item in note.items if item.type}
        self.reference_lines = [reference.line for reference in note.references]
        # A title that is only a number or a date says nothing that a question could ask for.
        title = heading_topic(note.title) if re.search(r"[^\W\d_]", note.title) else ""
        self.of_the_file = (title, *note.front.tags)
        self.title = note.title
        self.done = 0

    def cut(self, is_known: IsKnown | None) -> Iterator[Passage]:
        note = self.note
        if note.front.values.keys() - _DESCRIBES_THE_FILE:
            text = "\n".join(note.lines[1 : note.front.last - 1])
            yield self._passage("paragraph", 2, note.front.last - 1, text)
        entries = {entry.line: entry for entry in note.entries}
        headings = {heading.line: heading for heading in note.headings}
        for block in note.blocks:
            if block.first <= self.done:
                continue
            if heading := headings.get(block.first):
                self.above = [outer for outer in self.above if outer.level < heading.level]
            if entry := entries.get(block.first):
                self.done = entry.end_line
                if not (is_known and is_known(entry, self.above)):
                    yield from self._entry(entry)
            elif heading and block.first not in self.items:
                self.above += [] if heading.line in note.private_lines else [heading]
            else:
                yield from self._block(block, ())

    def _block(self, block: Block, parents: tuple[str, ...]) -> Iterator[Passage]:
        lines = self.note.written
        if block.last <= self.done or block.kind == "rule":
            return
        if item := self.items.pop(block.first, None):
            yield self._item(item, parents)
            if block.last > item.end_line:
                yield self._lines("paragraph", item.end_line + 1, block.last, parents)
        elif block.kind != "bullet":
            yield self._lines(block.kind, block.first, block.last, parents)
        elif lead := block.lead:
            text = "\n".join(bullet_content(lines[lead.first - 1 : lead.last]))
            bullet = self._passage("bullet", lead.first, lead.last, text, parents)
            tag = read_tag(text) if is_tagged(block, lines) else None
            own_day = None if self.note.log_date else DAY.match(text)
            day = read_date(own_day[0]) if own_day else None
            if tag or day:
                bullet = replace(
                    bullet, type=tag.type if tag else bullet.type, date=day or bullet.date
                )
            yield bullet
            for child in block.children[1:]:
                yield from self._block(child, (*parents, bullet.plain[:_PARENT_CHARACTERS]))
        else:
            for child in block.children:
                yield from self._block(child, parents)

    def _entry(self, entry: Entry) -> Iterator[Passage]:
        whole = self._passage("entry", entry.line, entry.end_line, entry.text)
        # Filing appends, so the section that a filed entry stands in says nothing about it.
        is_filed = entry.was_filed and entry.path in TYPE_OF_FILE
        whole = replace(
            whole,
            context=tuple(filter(None, self.of_the_file)) if is_filed else whole.context,
            ref=entry.ref,
            title=entry.title,
            type=entry.type,
            date=entry.date or self.note.date,
            version=entry.version,
            status=entry.status,
            soft=entry.soft,
            expires=entry.expires,
            domain=entry.domain or self.note.front.text("domain") or None,
            importance=entry.importance,
            sources=entry.sources,
        )
        yield whole
        first = entry.line + 1
        for part in entry.body.parts:
            if part.field == "history":
                text = "\n".join(statement.text for statement in part.statements)
                last = first + len(part.lines) - 1
                yield replace(
                    whole, line=first, end_line=last, text=text, history=True, references=()
                )
            first += len(part.lines)

    def _item(self, item: Item, parents: tuple[str, ...]) -> Passage:
        self.done = item.end_line
        passage = self._passage("item", item.line, item.end_line, "\n".join(item.content), parents)
        said = parse_item(item, self.note.path)
        filed_to = said.filed_to if item.filed else None
        domain = said.facts.get("domain") or passage.domain
        return replace(passage, type=item.type, filed_to=filed_to, said=said, domain=domain)

    def _lines(self, kind: str, first: int, last: int, parents: tuple[str, ...]) -> Passage:
        text = "\n".join(self.note.written[first - 1 : last])
        return self._passage("paragraph" if kind == "heading" else kind, first, last, text, parents)

    def _passage(
        self, kind: str, first: int, last: int, text: str, parents: Sequence[str] = ()
    ) -> Passage:
        note = self.note
        topics = [heading_topic(heading.title) for heading in self.above]
        start, end = (
            bisect_left(self.reference_lines, first),
            bisect_right(self.reference_lines, last),
        )
        return Passage(
            path=note.path,
            line=first,
            end_line=last,
            kind=kind,
            text=without_mark(text).rstrip(),
            ref=f"{note.path}:{first}",
            title=self.above[-1].title if self.above else self.title,
            context=tuple(dict.fromkeys(filter(None, (*self.of_the_file, *topics, *parents)))),
            type=note.type,
            date=note.date,
            references=note.references[start:end],
            version=version_of(text),
            history=note.path.startswith(CHECKPOINT_SUMMARIES),
            domain=note.front.text("domain") or None,
        )


def _plain_line(line: str, kind: str) -> str:
    line = without_references(line)
    if kind not in ("entry", "item", "bullet"):
        return line
    marker = BULLET.match(line)
    line = line[marker.end() :] if marker else line
    if tag := read_tag(line):
        return tag.rest
    label = read_label(line) if kind == "entry" else None
    return line[label.end :] if label else line


def _split(passage: Passage) -> Iterator[Passage]:
    """Between lines where that is enough, else between sentences."""
    if _size(passage.text) <= MAX_BYTES:
        yield passage
        return
    # An entry's text is not its lines, so each of its pieces stands for the whole entry.
    follows_lines = passage.kind != "entry"
    for number, (first, last, text) in enumerate(_pieces(passage.text)):
        first, last = passage.line + first, passage.line + last
        if follows_lines:
            inside = tuple(found for found in passage.references if first <= found.line <= last)
            piece = replace(passage, line=first, end_line=last, references=inside)
            yield replace(piece, text=text, ref=f"{passage.path}:{first}")
        else:
            context = (*passage.context, passage.title) if number else passage.context
            yield replace(passage, text=text, context=context)


def _pieces(text: str) -> Iterator[tuple[int, int, str]]:
    piece, size, first, last = list[str](), 0, 0, 0
    for offset, line in enumerate(text.split("\n")):
        *sentences, ending = _SENTENCE.findall(line) if _size(line) > MAX_BYTES else [line]
        for unit in (*sentences, f"{ending}\n"):
            if piece and size + _size(unit) > MAX_BYTES:
                yield first, last, "".join(piece).rstrip()
                piece, size, first = [], 0, offset
            piece.append(unit)
            size, last = size + _size(unit), offset
    yield first, last, "".join(piece).rstrip()


def _size(text: str) -> int:
    return len(text.encode("utf-8", "replace"))
