"""Find the entries that have just the shape in which we write them, without parsing Markdown.

A category file has thousands, and a save needs little of each besides its title and date.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from memorykit.notes.blocks import Block, open_fence, read_blocks
from memorykit.notes.body import Body, Part, read_body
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
_ENTRY = re.compile(
    rf"^(?P<heading>### \[[PEKBS]\] \S.*)\n(?P<fields>(?:{_SHORT_FIELD}|{_OTHER_FIELD})+)"
    r"\n*(?=### \[|\Z)",
    re.MULTILINE,
)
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
    #: By the line of its heading: each plain entry's body and last line.
    plain: dict[int, tuple[Body, int]]


def skim(lines: Sequence[str]) -> Skimmed:
    """Parse all but the plain entries. Raises TooDeep."""
    skimmed, done = Skimmed([], {}), 0
    for line, fields, following in _plain_entries(lines):
        if done < line - 1:
            between = read_blocks(lines[done : line - 1])
            if open_fence(between, lines[done : line - 1]):
                break  # what seemed to be entries may be code
            skimmed.blocks.extend(block.shifted(done) for block in between)
        skimmed.blocks.append(Block("heading", line, line, (), "###"))
        skimmed.plain[line] = _plain_body(fields), line + fields.count("\n")
        done = following - 1
    if done < len(lines):
        skimmed.blocks.extend(block.shifted(done) for block in read_blocks(lines[done:]))
    return skimmed


def _plain_entries(lines: Sequence[str]) -> Iterator[tuple[int, str, int]]:
    """Each plain entry's first line, its fields, and the line at which the next section starts."""
    text, line, position = "\n".join(lines) + "\n", 1, 0
    for found in _ENTRY.finditer(text):
        start, end = found.span()
        first = line + text.count("\n", position, start)
        line, position = first + text.count("\n", start, end), end
        yield first, found["fields"], line


_plain_body = lru_cache(maxsize=30_000)(PlainBody)
