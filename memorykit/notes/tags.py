"""The five types of memory, and the ways people write their tags."""

import re
import unicodedata
from typing import NamedTuple

from memorykit.errors import BadInput


class MemoryType(NamedTuple):
    path: str
    #: By language: what the type is called, and the title of its file.
    name: dict[str, str]
    title: dict[str, str]


def _type(stem: str, name: str, chinese: str) -> MemoryType:
    return MemoryType(
        f"memory/{stem}.md", {"en": name, "zh": chinese}, {"en": stem.title(), "zh": chinese}
    )


TYPES = {
    "P": _type("profile", "Profile", "画像"),
    "E": _type("events", "Event", "事件"),
    "K": _type("knowledge", "Knowledge", "知识"),
    "B": _type("behaviors", "Behavior", "行为"),
    "S": _type("skills", "Skill", "技能"),
}
TYPE_OF_FILE = {kind.path: letter for letter, kind in TYPES.items()}

_TYPE_OF_SPELLING = {
    spelling.casefold(): letter
    for letter, kind in TYPES.items()
    for spelling in (letter, *kind.name.values(), *kind.title.values())
} | {"behaviour": "B", "behaviours": "B", "习惯": "B", "档案": "P"}

_TAG = re.compile(
    r"(?:\[?\d{1,2}[:：]\d\d(?::\d\d)?\]?\s*(?:[-–—]\s*)?)?"
    r"(?P<bold>\*\*|__)?(?:\\?\[|[【［])(?P<name>\w{1,10})(?:\\?\](?!\()|[】］])"
    r"(?P<unbold>[:：]?(?P=bold))?[:：]?\s*"
)
_TIME_SLOT = re.compile(r"\d{1,2}:\d\d\s*[-–~]\s*\d{1,2}:\d\d\s")


class Tag(NamedTuple):
    type: str
    #: Where the tag, and a time before it, end.
    end: int
    #: What follows the tag.
    rest: str


def read_tag(text: str) -> Tag | None:
    """The tag at the start of a bullet's or a heading's text."""
    found = _TAG.match(text)
    letter = found and type_named(found["name"])
    if not found or not letter:
        return None
    rest = text[found.end() :]
    if (
        letter == "P"
        and _TIME_SLOT.match(rest)
        and ":" not in text[found.end("name") : found.end()]
    ):
        return None  # in a schedule, P is "planned"
    if found["bold"] and not found["unbold"]:
        rest = found["bold"] + rest
    return Tag(letter, found.end(), rest)


def with_tag(type: str, text: str) -> str:
    """`text` with a tag. Before a time slot `[P]` gets a colon, or it would mean "planned"."""
    tagged = f"[{type}] {text}"
    return tagged if read_tag(tagged) else f"[{type}]: {text}"


def type_named(name: str) -> str | None:
    return _TYPE_OF_SPELLING.get(unicodedata.normalize("NFKC", name).casefold())


def require_type(name: str) -> str:
    """The letter for a type as a user gives it: `S`, `skill`, `[技能]`."""
    if letter := type_named(name.strip("[]【】 ")):
        return letter
    known = ", ".join(f"{letter} ({kind.name['en'].lower()})" for letter, kind in TYPES.items())
    raise BadInput(f"There is no type {name!r}. Use one of {known}.")
