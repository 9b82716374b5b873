"""Read JSON with comments, or JSON5, into values that know where they stand in the text."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

Address = tuple[str | int, ...]

GAP = re.compile(r"(?:\s+|//[^\r\n]*|/\*.*?\*/)*", re.DOTALL)
_SCALAR = re.compile(
    r'"(?:[^"\\\r\n]|\\.)*"' r"|'(?:[^'\\\r\n]|\\.)*'" r"""|[^\s,:\[\]{}/"']+""", re.DOTALL
)
_NAME = re.compile(r"(?!\d)[\w$]+")
_LOOSE_NUMBER = re.compile(
    r"[+-]?(?:0[xX][\da-fA-F]+|(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?|Infinity|NaN)"
)
_ESCAPE = re.compile(r'\\(?:x(\w\w)|(\r?\n)|(["\\/bfnrtu])|(.))|"', re.DOTALL)
_DECODER = json.JSONDecoder(strict=False)
_CLOSER = {"{": "}", "[": "]"}


@dataclass
class Node:
    start: int
    end: int = 0
    value: Any = None
    #: Where it starts as a member: at its name, if it has one.
    head: int = 0
    key: str | int = 0
    #: Where the comma after it is.
    comma: int | None = None
    children: list["Node"] = field(default_factory=list)

    def find(self, address: Address) -> "Node | None":
        if not address:
            return self
        # Of two equal names, the last counts.
        child = next((node for node in reversed(self.children) if node.key == address[0]), None)
        return child.find(address[1:]) if child else None


def parse(text: str, *, json5: bool = False) -> Node:
    """The root node of `text`. Raises ValueError, naming the line, if it is invalid."""
    reader = _Reader(text, json5)
    root = reader.value()
    if reader.peek():
        raise reader.unexpected()
    return root


class _Reader:
    def __init__(self, text: str, json5: bool) -> None:
        self._text, self._json5, self._at = text, json5, 0

    def peek(self) -> str:
        if gap := GAP.match(self._text, self._at):
            self._at = gap.end()
        return self._text[self._at : self._at + 1]

    def unexpected(self) -> ValueError:
        line = self._text.count("\n", 0, self._at) + 1
        found = repr(self._text[self._at]) if self._at < len(self._text) else "end"
        return ValueError(f"line {line}: unexpected {found}")

    def value(self) -> Node:
        opener = self.peek()
        node = Node(self._at, head=self._at)
        if opener in _CLOSER:
            node.children = list(self._members(opener))
            values = {child.key: child.value for child in node.children}
            node.value = values if opener == "{" else list(values.values())
        else:
            node.value = self._scalar()
        node.end = self._at
        return node

    def _members(self, opener: str) -> Iterator[Node]:
        self._at += 1
        position = 0
        while self.peek() != _CLOSER[opener]:
            head = self._at
            key = self._name() if opener == "{" else position
            member = self.value()
            member.head, member.key, position = head, key, position + 1
            yield member
            if self.peek() == ",":
                member.comma, self._at = self._at, self._at + 1
            elif self.peek() != _CLOSER[opener]:
                raise self.unexpected()
        self._at += 1

    def _name(self) -> str:
        if self._json5 and (bare := _NAME.match(self._text, self._at)):
            name, self._at = bare[0], bare.end()
        elif self.peek() in ('"', "'"):
            name = self._scalar()
        else:
            raise self.unexpected()
        if self.peek() != ":":
            raise self.unexpected()
        self._at += 1
        return name

    def _scalar(self) -> Any:
        token = _SCALAR.match(self._text, self._at)
        if token is None:
            raise self.unexpected()
        try:
            value = _DECODER.decode(_as_json(token[0]) if self._json5 else token[0])
        except ValueError:
            raise self.unexpected() from None
        self._at = token.end()
        return value


def _as_json(token: str) -> str:
    if _LOOSE_NUMBER.fullmatch(token):
        return json.dumps(int(token, 16) if "x" in token.lower() else float(token))
    if token[0] not in "\"'":
        return token
    return f'"{_ESCAPE.sub(_as_json_escape, token[1:-1])}"'


def _as_json_escape(found: re.Match[str]) -> str:
    code, line_end, known, other = found.groups()
    if code:
        return f"\\u00{code}"
    if line_end:
        return ""
    return found[0] if known else other or '\\"'
