"""Read a note's front matter. It is never written: a round trip through YAML changes bytes."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from memorykit.notes.tags import type_named

MAX_CHARACTERS = 64_000
_MAX_BRACKETS = 200
_KEY = re.compile(r"[\w-]+:(\s|$)")
_TYPE_OF_CLAUDE_TYPE = {"user": "P", "feedback": "B", "project": "K", "reference": "K"}


@dataclass(frozen=True)
class FrontMatter:
    #: Every scalar is text, as written: `no` is not False, nor `1.10` a number.
    values: Mapping[str, Any] = field(default_factory=dict)
    #: The line of the closing rule, or 0. With no values, what stands between the rules is prose.
    last: int = 0
    flaw: str | None = None

    @property
    def length(self) -> int:
        """How many lines are front matter, or were meant as it."""
        return self.last if self.values or self.flaw else 0

    def text(self, key: str) -> str:
        nested = self.values.get("metadata")
        value = self.values.get(key) or (nested.get(key) if isinstance(nested, dict) else None)
        return value.strip() if isinstance(value, str) else ""

    @property
    def tags(self) -> tuple[str, ...]:
        value = self.values.get("tags")
        names = re.split(r"[,，\s]+", value) if isinstance(value, str) else value or ()
        return tuple(name.lstrip("#") for name in names if name and isinstance(name, str))

    @property
    def type(self) -> str | None:
        name = self.text("type")
        return type_named(name) or _TYPE_OF_CLAUDE_TYPE.get(name)


def read_front_matter(lines: Sequence[str]) -> FrontMatter:
    if not lines or lines[0].rstrip() != "---":
        return FrontMatter()
    ends = (n for n, line in enumerate(lines[1:], 2) if line.rstrip() in ("---", "..."))
    last = next(ends, 0)
    inside = lines[1 : last - 1] if last else []
    if not any(_KEY.match(line) for line in inside) and all(map(str.isascii, inside)):
        return FrontMatter(last=last)
    try:
        values = _load("".join(inside))
    except ValueError as error:
        meant_as_yaml = _KEY.match(inside[0])
        flaw = f"The front matter is read as plain text: {error}." if meant_as_yaml else None
        return FrontMatter(last=last, flaw=flaw)
    return FrontMatter(values if isinstance(values, dict) else {}, last)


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
            raise ValueError("YAML aliases are not followed")
        return YAMLHandler().load(source, Loader=yaml.BaseLoader)
    except yaml.YAMLError as error:
        cause = getattr(error, "problem", None) or "not valid YAML"
        raise ValueError(f"{cause}; put values that hold a colon in quotes") from error
    except RecursionError as error:
        raise ValueError("it is nested too deeply") from error
