"""Cut a note into what search returns: entries, items, bullets, paragraphs, tables and code."""

import datetime
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from memorykit.notes.blocks import BULLET, Block, bullet_content
from memorykit.notes.dates import DAY, read_date
from memorykit.notes.entries import DEFAULT_IMPORTANCE, Entry
from memorykit.notes.headings import Heading
from memorykit.notes.items import Item, heading_topic, is_tagged
from memorykit.notes.labels import read_label
from memorykit.notes.layout import CHECKPOINT_SUMMARIES
from memorykit.notes.lines import version_of
from memorykit.notes.links import all_references
from memorykit.notes.marks import without_mark
from memorykit.notes.note import Note
from memorykit.notes.parsed_item import ParsedItem, parse_item
from memorykit.notes.references import Reference, without_references
from memorykit.notes.tags import TYPE_OF_FILE, read_tag
from memorykit.text.private import private_spans, without_private
from memorykit.text.secrets import find_credentials

#: In UTF-8, so about 500 tokens in English and in Chinese alike.
MAX_BYTES = 2000
_PARENT_CHARACTERS = 200
_DESCRIBES_THE_FILE = {"title", "name", "date", "tags", "type", "metadata", "permalink"}
_SENTENCE = re.compile(r"[^\n]{1,500}?(?:[.!?](?=\s)\s|[。！？]|$)|[^\n]{1,500}\s|[^\n]{1,500}")
#: `**Next steps**:` or `Blocked:`. It says nothing without the lines under it.
_LABEL = re.compile(
    r"(?:\*\*|__)(?P<bold>[^*_\[\]`\n:：]{1,40})(?:[:：] ?(?:\*\*|__)|(?:\*\*|__) ?[:：])"
    r"|(?P<plain>[^\W\d_]{1,12}(?: [^\W\d_]{1,12}){0,2})[:：]"
)
_COMMENT = re.compile(r"<!--[^>]{0,500}-->")

#: Given the lines of some entries and the headings above them, gives the lines of those to cut.
Choose = Callable[[list[int], Sequence[Heading]], Iterable[int]]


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


def passages(note: Note, choose: Choose | None = None) -> list[Passage]:
    """A note's passages, by line. Generated text, bare headings, labels and rules are none."""
    public = (_public_part(note, whole) for whole in _Cutter(note).cut(choose))
    found = (piece for whole in public for piece in _split(whole))
    return [passage for passage in found if re.search(r"[^\W_]", _COMMENT.sub("", passage.text))]


def label_in(text: str) -> str:
    """The words of `text` if it is a bare label, such as `**Progress**:`; else ""."""
    found = _LABEL.fullmatch(text.strip())
    return (found["bold"] or found["plain"]).strip() if found else ""


def _public_part(note: Note, passage: Passage) -> Passage:
    """`passage` without private text, which is thus never indexed."""
    if passage.line in note.private_lines:
        return replace(passage, text="")
    if not any(map(private_spans, (passage.text, passage.title, *passage.context))):
        return passage
    text = without_private(passage.text, "")
    title, *context = (without_private(name, "") for name in (passage.title, *passage.context))
    # An entry's ref spells out its title.
    ref = passage.ref if title == passage.title else f"{passage.path}:{passage.line}"
    return replace(passage, text=text, ref=ref, title=title, context=tuple(context))


class _Cutter:
    def __init__(self, note: Note) -> None:
        self.note = note
        self.headings_above: list[Heading] = []
        self.items = {item.line: item for item in note.items if item.type}
        # A title that is only a number or a date says nothing that a question could ask for.
        title = heading_topic(note.title) if re.search(r"[^\W\d_]", note.title) else ""
        self.file_context = (title, *note.front.tags)
        self.title = note.title
        self.last_line_cut = 0

    def cut(self, choose: Choose | None) -> Iterator[Passage]:
        note = self.note
        if note.front.values.keys() - _DESCRIBES_THE_FILE:
            text = "\n".join(note.lines[1 : note.front.last - 1])
            yield self._passage("paragraph", 2, note.front.last - 1, text)
        entries, headings = note.entries, note.headings
        # An entry is cut whole, so its fields need no parsing unless it is read as plain text.
        blocks = note.blocks if note.log_date or note.private_lines else note.outer_blocks
        for block, label in self._with_labels(blocks):
            if block.first <= self.last_line_cut:
                continue
            heading = headings.at(block.first)
            if heading and self.headings_above and self.headings_above[-1].level >= heading.level:
                self.headings_above = [
                    outer for outer in self.headings_above if outer.level < heading.level
                ]
            if block.first in entries.briefs:
                lines = entries.lines_between(block.first, block.last)
                self.last_line_cut = entries.starting(lines[-1]).end_line
                for line in choose(lines, self.headings_above) if choose else lines:
                    yield from self._entry(entries.starting(line))
            elif heading and block.first not in self.items:
                self.headings_above += [] if heading.line in note.private_lines else [heading]
            else:
                yield from self._block(block, label)

    def _with_labels(self, blocks: Sequence[Block]) -> Iterator[tuple[Block, tuple[str, ...]]]:
        """The blocks that are no bare label, each with the label of its list, or just above it."""
        label, in_a_list = "", False
        for block in blocks:
            is_one_line = block.kind == "paragraph" and block.first == block.last
            if is_one_line and (words := label_in(self.note.written[block.first - 1])):
                label, in_a_list = "" if block.first in self.note.private_lines else words, False
                continue
            applies = label and (block.kind == "bullet" or not in_a_list)
            yield block, (label,) if applies else ()
            in_a_list = block.kind == "bullet"
            label = label if in_a_list else ""

    def _block(self, block: Block, parents: tuple[str, ...]) -> Iterator[Passage]:
        lines = self.note.written
        if block.last <= self.last_line_cut or block.kind == "rule":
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
            label = label_in(text) if block.children[1:] or text.startswith(("**", "__")) else ""
            if not label:
                yield bullet
            parent = label or bullet.plain[:_PARENT_CHARACTERS]
            for child in block.children[1:]:
                yield from self._block(child, (*parents, parent))
        else:
            for child in block.children:
                yield from self._block(child, parents)

    def _entry(self, entry: Entry) -> Iterator[Passage]:
        whole = self._passage("entry", entry.line, entry.end_line, entry.text)
        # Filing appends, so the section that a filed entry stands in says nothing about it.
        is_filed = entry.was_filed and entry.path in TYPE_OF_FILE
        whole = replace(
            whole,
            context=tuple(filter(None, self.file_context)) if is_filed else whole.context,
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
        self.last_line_cut = item.end_line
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
        topics = [heading_topic(heading.title) for heading in self.headings_above]
        return Passage(
            path=note.path,
            line=first,
            end_line=last,
            kind=kind,
            text=without_mark(text).rstrip(),
            ref=f"{note.path}:{first}",
            title=self.headings_above[-1].title if self.headings_above else self.title,
            context=tuple(dict.fromkeys(filter(None, (*self.file_context, *topics, *parents)))),
            type=note.type,
            date=note.date,
            references=tuple(all_references(note, first, last)),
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
    """The passage in pieces that a model can read: cut between lines, else between sentences."""
    if _size(passage.text) <= MAX_BYTES:
        yield passage
        return
    pieces = list(_pieces(_masked_line_for_line(passage.text)))
    if passage.kind == "entry":
        # An entry's text is not its lines, so each of its pieces stands for the whole entry.
        for number, piece in enumerate(pieces):
            context = (*passage.context, passage.title) if number else passage.context
            yield replace(passage, text=piece.text, context=context)
        return
    starts = [(passage.line + piece.first, piece.column) for piece in pieces]
    references: list[list[Reference]] = [[] for _ in pieces]
    for reference in passage.references:
        references[bisect_right(starts, (reference.line, reference.start)) - 1].append(reference)
    for piece, inside in zip(pieces, references, strict=True):
        first = passage.line + piece.first
        yield replace(
            passage,
            line=first,
            end_line=passage.line + piece.last,
            text=piece.text,
            ref=f"{passage.path}:{first}",
            references=tuple(inside),
        )


def _masked_line_for_line(text: str) -> str:
    """`text` without credentials, which a piece that lacks their label or column would lay bare."""
    for kind, start, end in reversed(find_credentials(text)):
        line_ends = "\n" * text.count("\n", start, end)
        text = f"{text[:start]}[masked {kind}]{line_ends}{text[end:]}"
    return text


class _Piece(NamedTuple):
    #: Its first and last lines in the text that was cut, from 0, and where it starts in the first.
    first: int
    last: int
    column: int
    text: str


def _pieces(text: str) -> Iterator[_Piece]:
    units, size, first, last, first_column = list[str](), 0, 0, 0, 0
    for number, line in enumerate(text.split("\n")):
        *sentences, ending = _SENTENCE.findall(line) if _size(line) > MAX_BYTES else [line]
        column = 0
        for unit in (*sentences, f"{ending}\n"):
            if units and size + _size(unit) > MAX_BYTES:
                yield _Piece(first, last, first_column, "".join(units).rstrip())
                units, size, first, first_column = [], 0, number, column
            units.append(unit)
            size, last, column = size + _size(unit), number, column + len(unit)
    yield _Piece(first, last, first_column, "".join(units).rstrip())


def _size(text: str) -> int:
    return len(text.encode("utf-8", "replace"))
