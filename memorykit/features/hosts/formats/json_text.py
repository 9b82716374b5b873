"""Change one value in a JSON text. Comments, order, spacing and line ends stay."""

import json
import re
from typing import Any

from memorykit.features.hosts.formats.json_tree import GAP, Address, Node, parse

_COMMENTS_ON_THE_LINE = re.compile(r"(?:[ \t]*/\*.*?\*/)*(?:[ \t]*//[^\r\n]*)?")
_INDENTED = re.compile(r"^[ \t]+(?=[^\s*/])", re.MULTILINE)
_SPACE_BEFORE = re.compile(r"(?:\r?\n)?[ \t]*\Z")
_REST_IS_BLANK = re.compile(r"[ \t]*\r?\n")


class JsonText:
    """A JSON text to edit. Each change is parsed again, so the text is always valid."""

    def __init__(self, text: str, *, json5: bool = False) -> None:
        self._json5 = json5
        self._newline = "\r\n" if "\r\n" in text else "\n"
        indented = _INDENTED.search(text)
        self._step = indented[0] if indented else "  "
        is_blank = GAP.fullmatch(text) is not None
        if is_blank and text and not text.endswith("\n"):
            text += self._newline
        self._set_text(f"{text}{{}}{self._newline}" if is_blank else text)
        if not isinstance(self._root.value, dict):
            raise ValueError("it does not hold an object")

    def get(self, address: Address) -> Any:
        node = self._root.find(address)
        return node.value if node else None

    def is_bare(self, address: Address) -> bool:
        """Whether `address` holds a list or object with nothing in it, not even a comment."""
        node = self._root.find(address)
        return node is not None and "".join(self.text[node.start : node.end].split()) in (
            "{}",
            "[]",
        )

    def set(self, address: Address, value: object) -> None:
        """Set a value, making the objects above it. One past a list's end appends."""
        if node := self._root.find(address):
            if node.value != value:
                written = self._written(value, self._indent_at(node.head))
                self._set_text(self.text[: node.start] + written + self.text[node.end :])
            return
        above, key = address[:-1], address[-1]
        parent = self._root.find(above)
        if parent is None or parent.value is None:
            self.set(above, {key: value} if isinstance(key, str) else [value])
        elif isinstance(parent.value, dict if isinstance(key, str) else list):
            self._append(parent, key, value)
        else:
            expected = "an object" if isinstance(key, str) else "a list"
            raise ValueError(f"{'.'.join(map(str, above))} is not {expected}")

    def remove(self, address: Address) -> None:
        parent, node = self._root.find(address[:-1]), self._root.find(address)
        if parent is None or node is None:
            return
        before = self.text[: node.head]
        after = self.text[node.end :]
        if node.comma is not None:
            after = self.text[node.end : node.comma] + self.text[node.comma + 1 :]
        space = _SPACE_BEFORE.search(before, max(0, before.rfind("\n") - 1))
        # The line end before it may be closing a comment, and must stay unless another follows.
        if space and ("\n" not in space[0] or _REST_IS_BLANK.match(after)):
            before = before[: space.start()]
        if node.head == parent.start + 1:
            after = after.lstrip(" ")
        if node.comma is None and len(parent.children) > 1:
            comma = parent.children[-2].comma or 0
            before = before[:comma] + before[comma + 1 :]
        if not before[parent.start + 1 :].strip() and after.lstrip()[:1] in ("}", "]"):
            before, after = before.rstrip(), after.lstrip()
        self._set_text(before + after)

    def _append(self, parent: Node, key: str | int, value: object) -> None:
        text, last = self.text, parent.children[-1] if parent.children else None
        name = f"{json.dumps(key, ensure_ascii=False)}: " if isinstance(key, str) else ""
        outer = self._indent_at(parent.start)
        if last is None:
            inner, at = outer + self._step, parent.start + 1
            closing = "" if "\n" in text[at : parent.end] else self._newline + outer
            member = self._newline + inner + name + self._written(value, inner) + closing
            if comments := _COMMENTS_ON_THE_LINE.match(text, at):
                at = comments.end()
            self._set_text(text[:at] + member + text[at:])
            return
        at = last.end if last.comma is None else last.comma + 1
        comma, trailing = (",", "") if last.comma is None else ("", ",")
        comments = _COMMENTS_ON_THE_LINE.match(text, at)
        if comments and _REST_IS_BLANK.match(text, comments.end()):
            inner, end = self._indent_at(last.head), comments.end()
            member = self._newline + inner + name + self._written(value, inner)
        else:
            end, member = at, f" {name}{json.dumps(value, ensure_ascii=False)}"
        self._set_text(text[:at] + comma + text[at:end] + member + trailing + text[end:])

    def _written(self, value: object, indent: str) -> str:
        written = json.dumps(value, ensure_ascii=False, indent=self._step)
        return written.replace("\n", self._newline + indent)

    def _indent_at(self, position: int) -> str:
        line = self.text[self.text.rfind("\n", 0, position) + 1 : position]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _set_text(self, text: str) -> None:
        self._root, self.text = parse(text, json5=self._json5), text
