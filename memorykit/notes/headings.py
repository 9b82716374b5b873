"""A note's headings, and which of them an anchor means."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from functools import lru_cache, partial
from itertools import count
from typing import NamedTuple

from memorykit.notes.blocks import Block
from memorykit.notes.by_line import ByLine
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


#: A heading as anchors are compared with it: its folded title, its type and its folded anchor.
Key = tuple[str, str | None, str]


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


class Headings(ByLine[Heading]):
    """Where titles are repeated, their anchors are numbered."""

    def __init__(self, keys: Mapping[int, Key], read: Callable[[int], Heading]) -> None:
        """Both go by line, and know of no numbers."""
        lines = sorted(keys)
        self.keys = [keys[line] for line in lines]
        #: By line.
        self.numbers: dict[int, int] = {}
        for position, number in _numbers([key[0] for key in self.keys]).items():
            title, type, anchor = self.keys[position]
            self.keys[position] = title, type, f"{anchor}{number}"
            self.numbers[lines[position]] = number
        super().__init__(lines, partial(_numbered, read, self.numbers))


class Anchors:
    """Finds the heading that an anchor names: by equality after folding, else as its part."""

    def __init__(self, headings: Sequence[Heading] = (), keys: Iterable[Key] | None = None) -> None:
        """With their `keys`, only the headings that are found are looked at."""
        self._headings = headings
        self._added: list[Heading] = []
        listed = list(map(key_of, headings) if keys is None else keys)
        self._titled = _positions([key[0] for key in listed])
        self._by_anchor: dict[str, tuple[int, ...]] = {}
        for position in [n for n, (title, _, anchor) in enumerate(listed) if anchor != title]:
            _append(self._by_anchor, listed[position][2], position)

    def copy(self) -> "Anchors":
        copied = copy(self)
        copied._titled, copied._by_anchor = dict(self._titled), dict(self._by_anchor)
        copied._added = list(self._added)
        return copied

    def add(self, heading: Heading) -> None:
        (title, _, anchor), position = key_of(heading), len(self._headings) + len(self._added)
        _append(self._titled, title, position)
        if anchor != title:
            _append(self._by_anchor, anchor, position)
        self._added.append(heading)

    def is_taken(self, title: str) -> bool:
        return bool(self._equal(fold_anchor(title)))

    def unique_titles(self) -> frozenset[str]:
        """The folded titles that just one heading has."""
        return frozenset([title for title, at in self._titled.items() if title and len(at) == 1])

    def find(self, anchor: str) -> Match:
        wanted = fold_anchor(anchor)
        if not wanted:
            return Match(())
        if equal := self._equal(wanted):
            return Match(equal, exact=True)
        around = (positions for title, positions in self._titled.items() if wanted in title)
        return Match(self._at(position for positions in around for position in positions))

    def _at(self, positions: Iterable[int]) -> tuple[Heading, ...]:
        given = len(self._headings)
        return tuple(self._headings[n] if n < given else self._added[n - given] for n in positions)

    def _equal(self, folded: str) -> tuple[Heading, ...]:
        """The headings that fold to just this. In other tools' anchors the tag comes first."""
        if equal := self._titled.get(folded) or self._by_anchor.get(folded):
            return self._at(equal)
        tag, rest = folded[:1].upper(), folded[1:]
        untagged = self._at(self._by_anchor.get(rest, ()) + self._titled.get(rest, ()))
        return tuple(h for h in untagged if h.type == tag and fold_anchor(h.anchor) == rest)


def key_of(heading: Heading) -> Key:
    return _key(heading.title, heading.type, heading.anchor)


def read_heading(block: Block, lines: Sequence[str]) -> Heading:
    level = _UNDERLINED.get(block.markup) or len(block.markup)
    return Heading(block.first, level, *read_title(lines[block.first - 1]))


def read_key(line: str) -> Key:
    """The key of a heading's line."""
    if line.isascii() and (plain := _PLAIN_HEADING.fullmatch(line)):
        title = fold_anchor(plain[2])  # an anchor differs only in signs that folding drops
        return title, plain[1], title
    return _key(*read_title(line))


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


def _key(title: str, type: str | None, anchor: str) -> Key:
    folded = fold_anchor(title)
    return folded, type, folded and fold_anchor(anchor)


def _positions(titles: Sequence[str]) -> dict[str, tuple[int, ...]]:
    """Where each title is. Nearly always all differ, and no loop is needed."""
    positions: dict[str, tuple[int, ...]] = dict(zip(titles, zip(count()), strict=False))
    if len(positions) < len(titles):
        grouped = defaultdict[str, list[int]](list)
        for position, title in enumerate(titles):
            grouped[title].append(position)
        return {title: tuple(found) for title, found in grouped.items()}
    return positions


def _append(positions: dict[str, tuple[int, ...]], name: str, position: int) -> None:
    positions[name] = (*positions.get(name, ()), position)


def _numbers(titles: Sequence[str]) -> dict[int, int]:
    """By position: the number for each of the folded titles that is repeated."""
    repeats, seen, numbers = Counter(titles), Counter[str](), {}
    for position, title in enumerate(titles if len(repeats) < len(titles) else ()):
        if title and repeats[title] > 1:
            seen[title] += 1
            while f"{title}{seen[title]}" in repeats:
                seen[title] += 1
            numbers[position] = seen[title]
    return numbers


def _numbered(read: Callable[[int], Heading], numbers: Mapping[int, int], line: int) -> Heading:
    heading = read(line)
    if line in numbers:
        return heading._replace(anchor=f"{heading.anchor}-{numbers[line]}")
    return heading if fold_anchor(heading.title) else heading._replace(anchor="")
