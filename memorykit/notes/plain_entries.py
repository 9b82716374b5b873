"""Find the entries that have just the shape in which we write them, without parsing Markdown.

A category file has thousands, and a save needs little of each besides its title and date.
"""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, groupby, repeat
from typing import NamedTuple

from memorykit.notes.blocks import Block, open_fence, read_blocks
from memorykit.notes.body import Body, Part, read_body
from memorykit.notes.entries import Entry, Standing, searchable
from memorykit.notes.headings import Heading, prose_as_paragraph, read_key, read_title
from memorykit.notes.labels import LABELS
from memorykit.notes.lines import version_of

#: The fields that are read without parsing, by each of their labels.
_SHORT_FIELDS = {
    label: name
    for name in ("date", "status", "importance", "expires")
    for label in LABELS[name].values()
}
_OTHER_LABELS = {label for labels in LABELS.values() for label in labels.values()} - {
    *_SHORT_FIELDS
}
_SHORT_FIELD = rf"- \*\*({'|'.join(_SHORT_FIELDS)})\*\*: (\S.*)\n"
_OTHER_FIELD = rf"- \*\*(?:{'|'.join(sorted(_OTHER_LABELS))})\*\*:.*\n(?:  - \d{{4}}-.*\n)*"
_ENTRY = re.compile(rf"(### \[[PEKBS]\] \S.*)\n((?:{_SHORT_FIELD}|{_OTHER_FIELD})+)\n*")
_SECTION_START = re.compile(r"\n(?=### \[)")
_SHORT_VALUE = re.compile(f"^{_SHORT_FIELD}", re.MULTILINE)


class PlainBody(Body):
    """A body that is taken apart only when more than a short field is asked of it."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._values = dict.fromkeys(_SHORT_FIELDS.values(), "")
        for label, value in _SHORT_VALUE.findall(source):
            name = _SHORT_FIELDS[label]
            self._values[name] = f"{self._values[name]}\n{value}".strip()

    @cached_property
    def parts(self) -> tuple[Part, ...]:  # type: ignore[override]
        return read_body("", tuple(self.lines)).parts

    @property
    def lines(self) -> list[str]:
        return self._source.split("\n")[:-1]

    def __hash__(self) -> int:
        return hash(self._source)

    def value(self, field: str) -> str:
        return self._values[field] if field in self._values else super().value(field)


class Section:
    """A plain entry's text, wherever it stands, with all that has been worked out for it."""

    __slots__ = ("_last", "_lines", "_path", "_searchable", "_version", "key", "length", "standing")

    def __init__(self, path: str, heading_line: str, fields: str) -> None:
        self._path, self._lines = path, f"{heading_line}\n{fields[:-1]}"
        self._last: Entry | None = None
        self._searchable = self._version = ""
        self.length = 1 + fields.count("\n")
        self.key = read_key(heading_line)
        self.standing = _standing(self.key[1], *_SHORT_VALUE.findall(fields))

    @property
    def searchable(self) -> str:
        self._searchable = self._searchable or searchable(self._lines)
        return self._searchable

    @property
    def version(self) -> str:
        self._version = self._version or version_of(self._lines)
        return self._version

    def heading(self, line: int) -> Heading:
        """Its anchor has no number."""
        return Heading(line, 3, *read_title(self._lines.partition("\n")[0]))

    def entry(self, heading: Heading) -> Entry:
        last = self._last
        if last is None or last.heading.anchor != heading.anchor:
            heading_line, _, fields = self._lines.partition("\n")
            body, end_line = PlainBody(f"{fields}\n"), heading.line + self.length - 1
            last = Entry(self._path, heading, heading_line, body, heading.type, end_line)
        elif last.heading.line != heading.line:
            last = last.moved(heading)
        self._last = last
        return last


class Skimmed(NamedTuple):
    #: The top-level blocks. Plain entries that follow each other are one heading.
    blocks: list[Block]
    #: By the line of its heading.
    plain: dict[int, Section]


def skim(path: str, lines: Sequence[str]) -> Skimmed:
    """Parse all but the plain entries. Raises TooDeep."""
    sources = _SECTION_START.split("\n".join(lines))
    sections = list(map(_plain_section, repeat(path), sources))
    heights = (source.count("\n") + 1 for source in sources)
    starts = list(accumulate(heights, initial=1))
    blocks, plain, done, end = list[Block](), dict[int, Section](), 0, 0
    for is_plain, group in groupby(sections, bool):
        run = list(group)
        first, end = end, end + len(run)
        if is_plain:
            between = _read_blocks(lines, done, starts[first] - 1)
            if open_fence(between, lines):
                break  # what seemed to be entries may be code
            plain.update(zip(starts[first:end], filter(None, run), strict=True))
            last = starts[end - 1] + plain[starts[end - 1]].length - 1
            blocks += [*between, Block("heading", starts[first], last, (), "###")]
            done = starts[end] - 1
    return Skimmed(blocks + _read_blocks(lines, done, len(lines)), plain)


def _read_blocks(lines: Sequence[str], start: int, end: int) -> list[Block]:
    blocks = read_blocks(lines[start:end]) if start < end else ()
    return [prose_as_paragraph(block.shifted(start), lines) for block in blocks]


@lru_cache(maxsize=30_000)
def _plain_section(path: str, source: str) -> Section | None:
    found = _ENTRY.fullmatch(f"{source}\n")
    return Section(path, found[1], found[2]) if found else None


@lru_cache(maxsize=10_000)
def _standing(type: str | None, *fields: tuple[str, str]) -> Standing:
    """Most entries of one day have the same."""
    body = PlainBody("".join(f"- **{label}**: {value}\n" for label, value in fields))
    return Entry("", Heading(0, 3, "", type, ""), "", body, type).standing
