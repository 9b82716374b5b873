"""A note's headings, and which of them an anchor means."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from memorykit.notes.blocks import Block
from memorykit.notes.marks import without_mark
from memorykit.notes.references import anchor_for, split_trailing
from memorykit.notes.tags import read_tag
from memorykit.text.words import columns

HASHES = re.compile(r" {0,3}#{1,6}[ \t]*")
#: With no reference, mark, time or closing hashes, a heading needs none of the steps for those.
_PLAIN_HEADING = re.compile(r"### \[([PEKBS])\] ([^\W\d][^→>#]*+)(?<!\s)")
_CLOSING_HASHES = re.compile(r"(?:^|[ \t])#+[ \t]*$")
_UNDERLINED = {"=": 1, "-": 2}
_WIDEST_UNDERLINED_HEADING = 60
_NOT_COMPARED = re.compile(r"[^\w+]|_")
_NOT_COMPARED_ASCII = bytes(code for code in range(128) if _NOT_COMPARED.match(chr(code)))


class Heading(NamedTuple):
    line: int
    level: int
    #: Without its tag, its mark and the references that it ends in.
    title: str
    type: str | None
    #: Numbered where the file repeats the title.
    anchor: str


class Match(NamedTuple):
    """What an anchor names: one heading if it resolves, none if broken, several if ambiguous."""

    headings: tuple[Heading, ...]
    exact: bool = False

    @property
    def heading(self) -> Heading | None:
        return self.headings[0] if len(self.headings) == 1 else None


@lru_cache(maxsize=60_000)
def fold_anchor(text: str) -> str:
    if text.isascii():
        return text.encode().translate(None, _NOT_COMPARED_ASCII).decode().lower()
    return _NOT_COMPARED.sub("", unicodedata.normalize("NFKC", text).casefold())


class Anchors:
    """Finds the heading that an anchor names: by equality after folding, else as its part."""

    def __init__(self, headings: Sequence[Heading] = ()) -> None:
        self._titled: dict[str, tuple[Heading, ...]] = {}
        self._by_anchor: dict[str, tuple[Heading, ...]] = {}
        for heading in headings:
            self.add(heading)

    def copy(self) -> "Anchors":
        copied = Anchors()
        copied._titled, copied._by_anchor = dict(self._titled), dict(self._by_anchor)
        return copied

    def add(self, heading: Heading) -> None:
        title = fold_anchor(heading.title)
        self._titled[title] = (*self._titled.get(title, ()), heading)
        if (anchor := fold_anchor(heading.anchor)) != title:
            self._by_anchor[anchor] = (*self._by_anchor.get(anchor, ()), heading)

    def is_taken(self, title: str) -> bool:
        return bool(self._equal(fold_anchor(title)))

    def find(self, anchor: str) -> Match:
        wanted = fold_anchor(anchor)
        if not wanted:
            return Match(())
        if equal := self._equal(wanted):
            return Match(tuple(equal), exact=True)
        around = (headings for title, headings in self._titled.items() if wanted in title)
        return Match(tuple(heading for headings in around for heading in headings))

    def _equal(self, folded: str) -> tuple[Heading, ...]:
        """The headings that fold to just this. In other tools' anchors the tag comes first."""
        if equal := self._titled.get(folded) or self._by_anchor.get(folded):
            return equal
        tag, rest = folded[:1].upper(), folded[1:]
        untagged = self._by_anchor.get(rest, ()) + self._titled.get(rest, ())
        return tuple(h for h in untagged if h.type == tag and fold_anchor(h.anchor) == rest)


def read_headings(
    blocks: Sequence[Block], lines: Sequence[str], known: Sequence[Heading] = ()
) -> tuple[Heading, ...]:
    """A note's headings in order, with those that are `known` apart from its blocks."""
    headings = [
        Heading(first, _UNDERLINED.get(markup) or len(markup), *read_title(lines[first - 1]))
        for kind, first, _, _, markup in blocks
        if kind == "heading"
    ]
    return _numbered(sorted([*headings, *known]))


@lru_cache(maxsize=30_000)
def read_title(line: str) -> tuple[str, str | None, str]:
    """The title, type and anchor of a heading's line."""
    if plain := _PLAIN_HEADING.fullmatch(line):
        return plain[2], plain[1], anchor_for(plain[2])
    text = _CLOSING_HASHES.sub("", split_trailing(without_mark(heading_text(line)))[0])
    tag = read_tag(text)
    title = (tag.rest if tag else text).strip()
    return title, tag and tag.type, anchor_for(title)


def prose_as_paragraph(block: Block, lines: Sequence[str]) -> Block:
    """The block, as a paragraph if it is only prose with `---` right under it."""
    if block.kind != "heading" or block.markup.startswith("#"):
        return block
    text = lines[block.first - 1].strip()
    is_prose = columns(text) > _WIDEST_UNDERLINED_HEADING or text.endswith(tuple(".。!！"))
    if is_prose or block.last - block.first > 1:
        return Block("paragraph", block.first, block.last - 1)
    return block


def heading_text(line: str) -> str:
    hashes = HASHES.match(line)
    return line[hashes.end() :] if hashes else line.strip()


def _numbered(headings: list[Heading]) -> tuple[Heading, ...]:
    """The headings, with a number on the anchor of each whose title is repeated."""
    titles = [fold_anchor(heading.title) for heading in headings]
    repeats, seen = Counter(titles), Counter[str]()
    for position, folded in enumerate(titles):
        if not folded:
            headings[position] = headings[position]._replace(anchor="")
        elif repeats[folded] > 1:
            seen[folded] += 1
            while f"{folded}{seen[folded]}" in repeats:
                seen[folded] += 1
            heading = headings[position]
            headings[position] = heading._replace(anchor=f"{heading.anchor}-{seen[folded]}")
    return tuple(headings)
