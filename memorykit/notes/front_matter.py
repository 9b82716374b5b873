"""Read a note's front matter. It is never written: a round trip through YAML changes bytes."""

import re
import textwrap
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise, takewhile
from typing import Any

from memorykit.notes.tags import type_named

MAX_CHARACTERS = 64_000
_MAX_BRACKETS = 200
_KEY = re.compile(r"[\w-]+:(\s|$)")
_FIELD = re.compile(r"([\w-][\w -]{0,60}?) ?(?::(?:\s+|$)|：)")
_PROPERTY = re.compile(r"(?:- |\s*)([\w-]+):: +(.*)")
#: A tagged item or a section, which shows that the rules around it are only rules.
_NOTE_TEXT = re.compile(r"[-*] \[[PEKBS]\] |#{2,6} ")
_PLACEHOLDER = re.compile(r"\{\{.*?\}\}|<%.*?%>")
_TYPE_OF_CLAUDE_TYPE = {"user": "P", "feedback": "B", "project": "K", "reference": "K"}


@dataclass(frozen=True)
class FrontMatter:
    #: Every scalar is text, as written: `no` is not False, nor `1.10` a number.
    values: Mapping[str, Any] = field(default_factory=dict)
    #: The line of the closing rule, or 0. With no values, what stands between the rules is prose.
    last: int = 0
    flaw: str | None = None
    #: Logseq's `key:: value` lines at the top of a page. They stay part of its text.
    properties: Mapping[str, str] = field(default_factory=dict)

    @property
    def length(self) -> int:
        """How many lines are front matter, or were meant as it."""
        return self.last if self.values or self.flaw else 0

    def text(self, key: str) -> str:
        value = self._value(key)
        return value.strip() if isinstance(value, str) else ""

    @property
    def tags(self) -> tuple[str, ...]:
        return tuple(name.lstrip("#") for name in self._list("tags", r"[,，\s]+"))

    @property
    def other_names(self) -> tuple[str, ...]:
        """What a wiki link may call the note, besides its file's name."""
        aliases = [*self._list("aliases", "[,，]"), *self._list("alias", "[,，]")]
        return tuple(filter(None, [self.text("title"), *aliases]))

    @property
    def type(self) -> str | None:
        # Claude Code has written the type under either key, and "memory" under the second.
        names = (self.text(key).lower() for key in ("type", "node_type"))
        return next(filter(None, map(type_of_memory, names)), None)

    def _value(self, key: str) -> object:
        nested = self.values.get("metadata")
        inner = nested.get(key) if isinstance(nested, dict) else None
        return self.values.get(key) or inner or self.properties.get(key)

    def _list(self, key: str, separator: str) -> list[str]:
        value = self._value(key)
        names = re.split(separator, value) if isinstance(value, str) else value
        if not isinstance(names, list):
            return []
        return [bare for name in names if isinstance(name, str) and (bare := name.strip(' "[]'))]


def type_of_memory(name: str) -> str | None:
    """The type for one of our names, or for one of Claude Code's."""
    return type_named(name) or _TYPE_OF_CLAUDE_TYPE.get(name)


def read_front_matter(lines: Sequence[str]) -> FrontMatter:
    if not lines or lines[0].rstrip() != "---":
        leading = takewhile(bool, map(_PROPERTY.match, lines))
        return FrontMatter(properties={line[1].lower(): line[2] for line in leading if line})
    ends = (n for n, line in enumerate(lines[1:], 2) if line.rstrip() in ("---", "..."))
    last = next(ends, 0)
    inside = [f"{line}\n" for line in lines[1 : last - 1]] if last else []
    if not any(_KEY.match(line) for line in inside) and all(map(str.isascii, inside)):
        return FrontMatter(last=last)
    try:
        values = _load("".join(inside))
    except _NotYaml as error:
        return _salvage(inside, last, error)
    except ValueError as error:
        return FrontMatter(last=last, flaw=f"The front matter is read as plain text: {error}.")
    return FrontMatter(values if isinstance(values, dict) else {}, last)


class _NotYaml(ValueError):
    """A slip of the pen, as opposed to a limit that was passed."""


def _salvage(inside: Sequence[str], last: int, error: _NotYaml) -> FrontMatter:
    """What can be read of front matter that is not valid YAML."""
    if not _KEY.match(next((line for line in inside if line.strip()[:1] not in ("", "#")), "")):
        return FrontMatter(last=last)
    unindented = [line for line in inside if line[:1].strip() not in ("", "-", "#")]
    is_prose = 2 * sum(bool(_FIELD.match(line)) for line in unindented) < len(unindented)
    if is_prose or any(map(_NOTE_TEXT.match, inside)):
        return FrontMatter(last=last, flaw=f"The front matter is read as plain text: {error}.")
    is_template = any(map(_PLACEHOLDER.search, inside))
    flaw = f"The front matter is not valid YAML, so it is read field by field: {error}."
    return FrontMatter(_read_fields(inside), last, None if is_template else flaw)


def _read_fields(lines: Sequence[str], is_nested: bool = False) -> dict[str, object]:
    """Each field by itself: as YAML if it is that, else as the text after its colon."""
    starts = [number for number, line in enumerate(lines) if _FIELD.match(line)]
    fields: dict[str, object] = {}
    for start, end in pairwise([*starts, len(lines)]):
        key, first = _FIELD.split(lines[start], maxsplit=1)[1:]
        below = textwrap.dedent("".join(lines[start + 1 : end]).expandtabs(2))
        with suppress(ValueError):
            loaded = _load(f"value: {first.strip()}\n{textwrap.indent(below, '  ')}")
            if isinstance(loaded, dict):
                fields[key] = loaded["value"]
                continue
        if first.strip() or is_nested or not _FIELD.match(below):
            fields[key] = " ".join(f"{first} {below}".split()).strip("\"'")
        else:
            fields[key] = _read_fields(below.splitlines(keepends=True), is_nested=True)
    return fields


def _load(source: str) -> object:
    if len(source) > MAX_CHARACTERS:
        raise ValueError(f"it is over the limit of {MAX_CHARACTERS:,} characters")
    if source.count("[") + source.count("{") > _MAX_BRACKETS and re.search(r"[\[{\s]{50}", source):
        raise ValueError("it is nested too deeply")
    import yaml
    from frontmatter.default_handlers import YAMLHandler

    try:
        # A few hundred bytes of aliases can expand to gigabytes.
        if "*" in source and any(isinstance(token, yaml.AliasToken) for token in yaml.scan(source)):
            raise _NotYaml(
                "YAML aliases are not followed; put a value that starts with * in quotes"
            )
        return YAMLHandler().load(source, Loader=yaml.BaseLoader)
    except yaml.YAMLError as error:
        cause = getattr(error, "problem", None) or "not valid YAML"
        raise _NotYaml(f"{cause}; put values that hold a colon in quotes") from error
    except RecursionError as error:
        raise ValueError("it is nested too deeply") from error
