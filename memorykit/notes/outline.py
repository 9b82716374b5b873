"""The structure of a note's lines: its blocks, headings, entries and references."""

from bisect import bisect_left
from dataclasses import replace
from functools import cached_property, lru_cache
from operator import attrgetter

from memorykit.notes.appended import appended_bullets, bullet_entry
from memorykit.notes.blocks import Block, TooDeep, code_lines, read_blocks
from memorykit.notes.body import read_body
from memorykit.notes.entries import Entry
from memorykit.notes.entry_list import Brief, Entries
from memorykit.notes.headings import (
    Anchors,
    Heading,
    Headings,
    key_of,
    prose_as_paragraph,
    read_heading,
)
from memorykit.notes.plain_entries import Section, Skimmed, skim
from memorykit.notes.references import Reference, may_refer, read_references
from memorykit.notes.tags import TYPE_OF_FILE


class Outline:
    """A note's structure. `written` is `lines` with all generated text blanked out."""

    def __init__(
        self, path: str, type: str | None, lines: tuple[str, ...], written: tuple[str, ...]
    ) -> None:
        self._path, self._type = path, type
        self._lines, self._written = lines, written

    @property
    def is_too_deep(self) -> bool:
        return self._skimmed is None

    @cached_property
    def blocks(self) -> tuple[Block, ...]:
        if not self._plain:
            return self.outer_blocks
        return tuple(
            prose_as_paragraph(block, self._written) for block in read_blocks(self._written)
        )

    @cached_property
    def outer_blocks(self) -> tuple[Block, ...]:
        """`blocks`, with one for each run of plain entries, which are most of a large file."""
        if self._skimmed is None:
            filled = (number for number, line in enumerate(self._written, 1) if line.strip())
            return tuple(Block("paragraph", number, number) for number in filled)
        return tuple(self._skimmed.blocks)

    @cached_property
    def code(self) -> set[int]:
        """The lines that stand in a code block."""
        return code_lines(self.other_blocks)

    @cached_property
    def headings(self) -> Headings:
        plain, others = self._plain, self._other_headings
        keys = {line: section.key for line, section in plain.items()}
        keys.update({line: key_of(heading) for line, heading in others.items()})
        return Headings(keys, lambda line: others.get(line) or plain[line].heading(line))

    @cached_property
    def anchors(self) -> Anchors:
        return Anchors(self.headings, self.headings.keys)

    @cached_property
    def unique_titles(self) -> frozenset[str]:
        return self.anchors.unique_titles()

    @cached_property
    def entries(self) -> Entries:
        """The typed sections. In a category file, one with a Date or Source needs no tag."""
        plain, headings, others, end_line = self._plain, self.headings, dict[int, Entry](), 0
        for heading in map(headings.starting, sorted(self._other_headings)):
            may_be_one = heading.type or (self._path in TYPE_OF_FILE and heading.level > 1)
            if may_be_one and heading.line > end_line:
                entry = self.section(heading)
                if heading.type or entry.period or entry.sources:
                    others[entry.line], end_line = entry, entry.end_line
        briefs: dict[int, Brief] = {**plain, **others}
        # The function must not hold this outline: a cycle would keep it until a full collection.
        return Entries(
            briefs, lambda line: others.get(line) or plain[line].entry(headings.starting(line))
        )

    @cached_property
    def references(self) -> tuple[Reference, ...]:
        return tuple(
            reference
            for number, line in enumerate(self._written, 1)
            if may_refer(line) and number not in self.code
            for reference in read_references(line, number)
        )

    def section(self, heading: Heading) -> Entry:
        """Any heading and what stands under it. An untagged one ends at the next heading."""
        if plain := self._plain.get(heading.line):
            return replace(plain.entry(self.headings.starting(heading.line)), heading=heading)
        if known := self._appended.get(heading.line):
            return known if known.heading == heading else replace(known, heading=heading)
        blocks = self.outer_blocks
        position = bisect_left(blocks, heading.line, key=attrgetter("first"))
        first, last = heading.line, blocks[position].last
        for following in range(position + 1, len(blocks)):
            block = blocks[following]
            inner = self.headings.at(block.first)
            if inner and (inner.level <= heading.level or inner.type or not heading.type):
                break
            if block.kind != "rule":
                last = block.last
        heading_line = self._lines[first - 1]
        body = read_body(heading_line, self._lines[first:last])
        return Entry(self._path, heading, heading_line, body, heading.type or self._type, last)

    @cached_property
    def _appended(self) -> dict[int, Entry]:
        """By line: the bullets that are entries of their own."""
        if self._path not in TYPE_OF_FILE:
            return {}
        bullets = appended_bullets(self.other_blocks, self._written)
        type = TYPE_OF_FILE[self._path]
        return {
            block.first: bullet_entry(self._path, type, block, self._lines) for block in bullets
        }

    @cached_property
    def _skimmed(self) -> Skimmed | None:
        try:
            return skim(self._path, self._written)
        except TooDeep:
            return None

    @cached_property
    def _plain(self) -> dict[int, Section]:
        return self._skimmed.plain if self._skimmed else {}

    @cached_property
    def other_blocks(self) -> list[Block]:
        """The blocks outside plain entries."""
        return [block for block in self.outer_blocks if block.first not in self._plain]

    @cached_property
    def _other_headings(self) -> dict[int, Heading]:
        """By line: those outside plain entries, with no number on any anchor."""
        blocks = (block for block in self.other_blocks if block.kind == "heading")
        read = {block.first: read_heading(block, self._written) for block in blocks}
        return read | {line: entry.heading for line, entry in self._appended.items()}


#: For category files, which are large. A heartbeat reads each before and after it renews the
#: summary, and again to index it, and all of those have one outline.
shared_outline = lru_cache(maxsize=2 * len(TYPE_OF_FILE))(Outline)


def blocks_unless_too_deep(lines: tuple[str, ...]) -> tuple[Block, ...] | None:
    try:
        return read_blocks(lines)
    except TooDeep:
        return None
