"""What stands under an entry's heading: fields that can be read and set, and anything else.

A body is immutable. Setting a field rewrites that field's lines and no others.
"""

import datetime
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, pairwise
from typing import NamedTuple

from memorykit.notes.blocks import BULLET, Block, TooDeep, as_bullet, bullet_content, read_blocks
from memorykit.notes.dates import read_date
from memorykit.notes.labels import LABELS, WORDING, read_label, read_status, write_label
from memorykit.notes.references import may_refer
from memorykit.text.markup import CODE_SPAN
from memorykit.text.words import words

_DATED = re.compile(r"(\d{4}-\d\d-\d\d)(?:[:：] ?| (?![-–~]))")
_ORDER = list(LABELS)


class Statement(NamedTuple):
    """One value of a field: a line, and what is nested under it."""

    lines: tuple[str, ...]
    date: datetime.date | None = None

    @classmethod
    def of(cls, text: str, day: datetime.date | None = None) -> "Statement":
        return cls(tuple(re.split(r"\r\n|\r|\n", text.strip())), day)

    @property
    def text(self) -> str:
        return "\n".join(self.lines)


@dataclass(frozen=True)
class Part:
    """A field, or with no `field` the owner's prose, code, table, unknown field or blank lines."""

    field: str | None
    lines: tuple[str, ...]
    is_prose: bool = False

    @cached_property
    def label(self) -> str:
        """The field's label as written, up to where the value starts."""
        first = bullet_content([self.lines[0][:200]])[0]
        label = read_label(first) if self.field else None
        written = first[: label.end if label else 0].rstrip()
        return written if written.endswith("：") else f"{written} "

    @property
    def is_bookkeeping(self) -> bool:
        """Whether the part is only for the record. An owner's "Status: draft" says something."""
        if self.field == "status":
            return all(read_status(statement.text) for statement in self.statements)
        if self.field == "related":
            return all(may_refer(statement.text) for statement in self.statements)
        if self.field == "applies_to":
            return not words(CODE_SPAN.sub("", self.value))
        return self.field not in (*WORDING, "context", None)

    @cached_property
    def statements(self) -> tuple[Statement, ...]:
        content = bullet_content(self.lines)
        label = read_label(content[0]) if self.field else None
        value, nested = content[0][label.end if label else 0 :].rstrip(), content[1:]
        if value:
            return (Statement((value, *nested)),)
        blocks = _blocks_or_none(nested)
        if all(block.kind == "bullet" for block in blocks):
            return tuple(_read_dated(bullet_content(nested[b.first - 1 : b.last])) for b in blocks)
        return (Statement(("", *nested)),)

    @cached_property
    def value(self) -> str:
        return "\n".join(statement.text for statement in self.statements).strip()

    def with_first(self, statement: Statement) -> "Part":
        """For a field that is a list: the same, with one more statement on top."""
        added = _write_field("", "", [statement]).lines[1:]
        grown = Part(self.field, (self.lines[0], *added, *self.lines[1:]))
        # Read again for each addition, a long list would cost the square of its length.
        vars(grown)["statements"] = Part(None, ("-", *added)).statements + self.statements
        return grown


class Body:
    def __init__(self, parts: tuple[Part, ...] = ()) -> None:
        self.parts = parts

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Body) and self.lines == other.lines)

    def __hash__(self) -> int:
        return hash("".join(f"{line}\n" for line in self.lines))

    @property
    def lines(self) -> list[str]:
        return list(chain.from_iterable(part.lines for part in self.parts))

    @property
    def wording(self) -> list[Statement]:
        """What the entry says now: Note, Problem, Solution and the owner's prose."""
        parts = (part for part in self.parts if part.field in WORDING or part.is_prose)
        return list(chain.from_iterable(part.statements for part in parts))

    def statements(self, field: str) -> list[Statement]:
        parts = (part for part in self.parts if part.field == field)
        return list(chain.from_iterable(part.statements for part in parts))

    def value(self, field: str) -> str:
        return "\n".join([part.value for part in self.parts if part.field == field]).strip()

    @cached_property
    def text(self) -> str:
        """The body without its bookkeeping. A lone Note is given without its label."""
        shown = [part for part in self.parts if not part.is_bookkeeping]
        lines = [line for part in shown for line in part.lines]
        if shown and shown[0].field == "note" and len(shown[0].statements) == 1:
            lines[: len(shown[0].lines)] = shown[0].statements[0].lines
        return "\n".join(lines).strip("\n")

    def with_value(self, field: str, text: str, language: str) -> "Body":
        """Set a field to one text. An empty text removes it."""
        return self.with_statements(field, [Statement.of(text)] if text.strip() else [], language)

    def with_statements(self, field: str, statements: Sequence[Statement], language: str) -> "Body":
        """Set a field. It keeps its place and its label; a new one goes where it belongs."""
        if list(statements) == self.statements(field):
            return self
        places = [n for n, part in enumerate(self.parts) if part.field == field]
        parts = [part for part in self.parts if part.field != field]
        if statements:
            label = self.parts[places[0]].label if places else write_label(field, language)
            place = places[0] if places else _place_for(field, parts)
            parts[place:place] = _with_blank_line(
                _write_field(field, label, statements), parts[place:]
            )
        return Body(tuple(parts))

    def with_newest(self, field: str, statement: Statement, language: str) -> "Body":
        """Put a dated statement on top of a field's list. The others keep their lines."""
        parts = [part for part in self.parts if part.field == field]
        if len(parts) == 1 and parts[0].lines[0].startswith("- ") and _is_a_list(parts[0]):
            return self.replacing(parts[0], parts[0].with_first(statement))
        return self.with_statements(field, [statement, *self.statements(field)], language)

    def replacing(self, old: Part, new: Part) -> "Body":
        return Body(tuple(new if part is old else part for part in self.parts))

    def without(self, unwanted: Part) -> "Body":
        return Body(tuple(part for part in self.parts if part is not unwanted))


@lru_cache(maxsize=10_000)
def read_body(heading: str, lines: tuple[str, ...]) -> Body:
    # Parsed with its heading, the entry is found in the cache that reading its file has filled.
    blocks = read_blocks(["### [" if not heading.startswith("### [") else heading, *lines])
    return Body(tuple(_parts([block.shifted(-1) for block in blocks[1:]], lines)))


def _parts(blocks: Sequence[Block], lines: Sequence[str]) -> Iterator[Part]:
    done = 0
    for block in blocks:
        if block.first > done + 1:
            yield Part(None, tuple(lines[done : block.first - 1]))
        own = tuple(lines[block.first - 1 : block.last])
        if block.kind == "paragraph":
            yield from _paragraph_parts(own)
        else:
            label = read_label(bullet_content(own)[0]) if block.lead else None
            yield Part(label and label.field, own, not label and block.kind == "bullet")
        done = block.last


def _paragraph_parts(lines: tuple[str, ...]) -> Iterator[Part]:
    """A paragraph's parts. By hand, `**Solution**: x` is often written with no bullet."""
    labels = {n: read_label(line) for n, line in enumerate(lines) if line.startswith("**")}
    fields = {n: label.field for n, label in labels.items() if label and label.field in WORDING}
    for start, end in pairwise(sorted({0, *labels, len(lines)})):
        yield Part(fields.get(start), lines[start:end], start not in fields)


def _blocks_or_none(lines: Sequence[str]) -> tuple[Block, ...]:
    try:
        return read_blocks(lines)
    except TooDeep:
        return (Block("paragraph", 1, len(lines)),)


def _read_dated(content: list[str]) -> Statement:
    prefix = _DATED.match(content[0])
    day = read_date(prefix[1]) if prefix else None
    first = content[0][prefix.end() :] if prefix and day else content[0]
    return Statement((first.rstrip(), *content[1:]), day)


def _write_field(field: str, label: str, statements: Sequence[Statement]) -> Part:
    if len(statements) == 1 and statements[0].date is None:
        first, *nested = statements[0].lines
        return Part(field, tuple(as_bullet([label + first, *nested])))
    content = [label]
    for (first, *nested), day in statements:
        content += as_bullet([f"{day}: {first}" if day else first, *nested])
    return Part(field, tuple(as_bullet(content)))


def _is_a_list(part: Part) -> bool:
    """Whether a field is its label alone, with bullets under it as we write them."""
    is_label_alone = part.lines[0][2:].rstrip() == part.label.rstrip()
    is_indented = len(part.lines) > 1 and part.lines[1].startswith("  - ")
    return is_label_alone and is_indented and bool(part.statements[0].lines[0])


def _place_for(field: str, parts: Sequence[Part]) -> int:
    """Where a new field goes: in the usual order, and never so that it cuts off the owner's list.

    Bullets after an entry's closing fields would be read as entries of their own.
    """
    later = _ORDER[_ORDER.index(field) + 1 :]
    fields = [n for n, part in enumerate(parts) if part.field]
    after_the_others = fields[-1] + 1 if fields else len(parts)
    end_of_list = after_the_others
    for position, part in enumerate(parts[after_the_others:], after_the_others):
        if part.lines[0].startswith(("- ", "* ", "+ ")):
            end_of_list = position + 1
        elif part.lines[0].strip():
            break
    if any(not part.lines[0].startswith("- **") for part in parts[after_the_others:end_of_list]):
        return end_of_list
    return next((n for n in fields if parts[n].field in later), after_the_others)


def _with_blank_line(field: Part, following: Sequence[Part]) -> list[Part]:
    """The field, and a blank line if the text that follows would be read as part of it."""
    runs_on = following and following[0].lines[0].strip()
    is_bullet = runs_on and BULLET.match(following[0].lines[0])
    return [field, Part(None, ("",))] if runs_on and not is_bullet else [field]
