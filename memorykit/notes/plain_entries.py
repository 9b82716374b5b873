"""Find the entries that have just the shape in which we write them, without parsing Markdown.

A category file has thousands, and a save needs little of each besides its title and date.
"""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from memorykit.notes.blocks import Block, open_fence, read_blocks
from memorykit.notes.body import Body, Part, read_body
from memorykit.notes.entries import Entry
from memorykit.notes.headings import Heading, prose_as_paragraph, read_title
from memorykit.notes.labels import LABELS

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


class Skimmed(NamedTuple):
    #: The top-level blocks, of which a plain entry has only its heading.
    blocks: list[Block]
    #: By the line of its heading. An anchor has no number yet.
    plain: dict[int, Entry]


class _Section:
    """A plain entry as it was last read, with all that has been worked out for it since."""

    def __init__(self, path: str, heading_line: str, fields: str) -> None:
        self._source = path, heading_line, fields
        self._last: tuple[Entry, Block] | None = None

    def at(self, line: int) -> tuple[Entry, Block]:
        last = self._last
        if last is None or last[1].first != line:
            entry = last[0].moved(line) if last else self._read(line)
            last = self._last = entry, Block("heading", line, line, (), "###")
        return last

    def _read(self, line: int) -> Entry:
        path, heading_line, fields = self._source
        heading, last = Heading(line, 3, *read_title(heading_line)), line + fields.count("\n")
        return Entry(path, heading, heading_line, PlainBody(fields), heading.type, last)


def skim(path: str, lines: Sequence[str]) -> Skimmed:
    """Parse all but the plain entries. Raises TooDeep."""
    blocks, plain, done, start = list[Block](), dict[int, Entry](), 0, 0
    for source in _SECTION_START.split("\n".join(lines)):
        end = start + source.count("\n") + 1
        if section := _plain_section(path, source):
            if done < start:
                between = _read_blocks(lines, done, start)
                if open_fence(between, lines):
                    break  # what seemed to be entries may be code
                blocks += between
            plain[start + 1], block = section.at(start + 1)
            blocks.append(block)
            done = end
        start = end
    return Skimmed(blocks + _read_blocks(lines, done, len(lines)), plain)


def _read_blocks(lines: Sequence[str], start: int, end: int) -> list[Block]:
    blocks = read_blocks(lines[start:end]) if start < end else ()
    return [prose_as_paragraph(block.shifted(start), lines) for block in blocks]


@lru_cache(maxsize=30_000)
def _plain_section(path: str, source: str) -> _Section | None:
    found = _ENTRY.fullmatch(f"{source}\n")
    return _Section(path, found[1], found[2]) if found else None
