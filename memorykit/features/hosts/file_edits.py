"""The kinds of thing that we put into a host's files. Each can be put in, and taken out again.

Parts are equal when they take the same place in a file, whatever their `content`: so two hosts
can share one, and a record needs no more than that place. All are pure, and raise ValueError for
a file that they cannot read.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from typing import Any, Protocol

from memorykit.features.hosts import guidance
from memorykit.features.hosts.formats import toml_text, yaml_list
from memorykit.features.hosts.formats.json_text import JsonText
from memorykit.features.hosts.formats.json_tree import Address
from memorykit.features.hosts.launch import FOLDER_VARIABLES
from memorykit.notes.lines import Text, version_of

_SEAL = "Written by memorykit. Once edited, it is yours and is left alone. Seal: "
_SEAL_LINE = re.compile(rf"^.*{re.escape(_SEAL)}(\w+).*\n?".encode(), re.MULTILINE)
_COMMENTS = {".md": "<!-- {} -->\n", ".js": "// {}\n"}


class Part(Protocol):
    def add_to(self, data: bytes) -> bytes: ...

    def remove_from(self, data: bytes, original: bytes) -> bytes:
        """`data` without this part. Empty containers that the `original` file had are kept."""


class EditedByUser(Exception):
    """A file with our name that someone else wrote or edited."""


def _content() -> Any:
    return field(default=None, compare=False)


@dataclass(frozen=True)
class GuidanceBlock:
    def add_to(self, data: bytes) -> bytes:
        return guidance.with_block(data)

    def remove_from(self, data: bytes, original: bytes) -> bytes:
        return guidance.without_block(data)


@dataclass(frozen=True)
class OwnFile:
    """A whole file of ours. Where it can hold a comment, a checksum shows if it was edited."""

    suffix: str
    content: bytes = _content()

    def add_to(self, data: bytes) -> bytes:
        self._require_ours(data)
        written = self.content.replace(b"\r\n", b"\n")
        if comment := _COMMENTS.get(self.suffix):
            written = written.rstrip(b"\n") + b"\n\n"
            written += comment.format(_SEAL + version_of(written)).encode()
        return data if data.replace(b"\r\n", b"\n") == written else written

    def remove_from(self, data: bytes, original: bytes) -> bytes:
        self._require_ours(data)
        return b""

    def _require_ours(self, data: bytes) -> None:
        if data and self.suffix in _COMMENTS:
            data = data.replace(b"\r\n", b"\n")  # git may have converted it
            seal = _SEAL_LINE.search(data)
            if seal is None or seal[1].decode() != version_of(_SEAL_LINE.sub(b"", data)):
                raise EditedByUser


@dataclass(frozen=True)
class IgnoreRule:
    ROLE = "kept out of git"

    pattern: str

    def add_to(self, data: bytes) -> bytes:
        return self._with_rules(data, {*self._rules(data), self.pattern})

    def remove_from(self, data: bytes, original: bytes) -> bytes:
        return self._with_rules(data, self._rules(data) - {self.pattern})

    def _rules(self, data: bytes) -> set[str]:
        return set(guidance.block_lines(data, guidance.HASH_MARKERS))

    def _with_rules(self, data: bytes, rules: set[str]) -> bytes:
        if not rules:
            return guidance.without_block(data, guidance.HASH_MARKERS)
        return guidance.with_block(data, "\n".join(sorted(rules)), guidance.HASH_MARKERS)


@dataclass(frozen=True)
class YamlRows:
    content: list[Any] = _content()

    def add_to(self, data: bytes) -> bytes:
        return yaml_list.with_rows(data, self.content)

    def remove_from(self, data: bytes, original: bytes) -> bytes:
        return yaml_list.without_rows(data)


@dataclass(frozen=True)
class TomlTable:
    address: tuple[str, str]
    content: dict[str, Any] = _content()

    def add_to(self, data: bytes) -> bytes:
        text = _decoded(data)
        table = _merged(toml_text.table_in(text, *self.address), self.content)
        return _encoded(toml_text.with_table(text, *self.address, table), like=data)

    def remove_from(self, data: bytes, original: bytes) -> bytes:
        return _encoded(toml_text.without_table(_decoded(data), *self.address), like=data)


@dataclass(frozen=True)
class _InJson:
    address: Address
    json5: bool = False
    content: Any = _content()

    def add_to(self, data: bytes) -> bytes:
        document = self._read(data)
        self._add(document)
        return _encoded(document.text, like=data)

    def remove_from(self, data: bytes, original: bytes) -> bytes:
        document, before = self._read(data), self._read(original)
        untouched = document.text
        while address := next(self._our_addresses(document), None):
            document.remove(address)
            while (address := address[:-1]) and self._is_empty_leftover(document, before, address):
                document.remove(address)
        return data if document.text == untouched else _encoded(document.text, like=data)

    def _add(self, document: JsonText) -> None:
        raise NotImplementedError

    def _our_addresses(self, document: JsonText) -> Iterator[Address]:
        raise NotImplementedError

    def _read(self, data: bytes) -> JsonText:
        return JsonText(_decoded(data), json5=self.json5)

    def _is_empty_leftover(self, document: JsonText, before: JsonText, address: Address) -> bool:
        is_hook_group = len(address) > len(self.address)
        group = document.get(address)
        if is_hook_group and isinstance(group, dict) and group.keys() == {"matcher"}:
            return True
        return document.is_bare(address) and (is_hook_group or before.get(address) is None)

    def _items(self, document: JsonText) -> list[Any]:
        items = document.get(self.address)
        return items if isinstance(items, list) else []


@dataclass(frozen=True)
class JsonObject(_InJson):
    def _add(self, document: JsonText) -> None:
        current = document.get(self.address)
        merged = _merged(current, self.content)
        if not isinstance(current, dict):
            document.set(self.address, merged)
            return
        for key in current.keys() - merged.keys():
            document.remove((*self.address, key))
        for key, value in merged.items():
            document.set((*self.address, key), value)

    def _our_addresses(self, document: JsonText) -> Iterator[Address]:
        if document.get(self.address) is not None:
            yield self.address


@dataclass(frozen=True)
class JsonItem(_InJson):
    item: str = ""

    def _add(self, document: JsonText) -> None:
        if self.item not in self._items(document):
            document.set((*self.address, len(self._items(document))), self.item)

    def _our_addresses(self, document: JsonText) -> Iterator[Address]:
        if self.item in self._items(document):
            yield (*self.address, self._items(document).index(self.item))


@dataclass(frozen=True)
class JsonHook(_InJson):
    """A handler in an event's list, known by its command line."""

    host: str = ""
    #: The list holds groups, each with handlers under `hooks`.
    grouped: bool = False
    #: The tools that a new group is for. A group that exists keeps the matcher that it has.
    matcher: str = field(default="", compare=False)

    def _add(self, document: JsonText) -> None:
        if address := next(self._our_addresses(document), None):
            for key, value in self.content.items():
                document.set((*address, key), value)
            if "args" not in self.content:
                document.remove((*address, "args"))
        else:
            group = {"matcher": self.matcher} if self.matcher else {}
            added = {**group, "hooks": [self.content]} if self.grouped else self.content
            document.set((*self.address, len(self._items(document))), added)

    def _our_addresses(self, document: JsonText) -> Iterator[Address]:
        for position, item in enumerate(self._items(document)):
            group = item.get("hooks") if isinstance(item, dict) else None
            if self._is_ours(item):
                yield (*self.address, position)
            for inner, handler in enumerate(group if isinstance(group, list) else ()):
                if self._is_ours(handler):
                    yield (*self.address, position, "hooks", inner)

    def _is_ours(self, handler: object) -> bool:
        if not isinstance(handler, dict):
            return False
        arguments = handler["args"] if isinstance(handler.get("args"), list) else []
        line = " ".join(map(str, [handler.get("command") or handler.get("bash"), *arguments]))
        return re.search(rf"memorykit\b.* hook --host {self.host}\b", line) is not None


_KINDS: dict[str, Any] = {
    "guidance": GuidanceBlock,
    "file": OwnFile,
    "ignore": IgnoreRule,
    "yaml-rows": YamlRows,
    "toml-table": TomlTable,
    "json-object": JsonObject,
    "json-item": JsonItem,
    "json-hook": JsonHook,
}


def to_json(part: Any) -> dict[str, Any]:
    kind = next(name for name, made_by in _KINDS.items() if type(part) is made_by)
    place = {
        attribute.name: getattr(part, attribute.name)
        for attribute in fields(part)
        if attribute.compare
    }
    return {"kind": kind, **place}


def from_json(record: dict[str, Any]) -> Part:
    """A part from the install record. It lacks its content, so it can only be removed."""
    place = {
        key: tuple(value) if isinstance(value, list) else value for key, value in record.items()
    }
    part: Part = _KINDS[str(place.pop("kind"))](**place)
    return part


def _merged(current: object, ours: dict[str, Any]) -> dict[str, Any]:
    """Our entry merged into the `current` one, keeping the user's own keys and variables."""
    merged = dict(current) if isinstance(current, dict) else {}
    for key, value in ours.items():
        if isinstance(value, dict):
            theirs = merged[key] if isinstance(merged.get(key), dict) else {}
            value = {name: theirs[name] for name in theirs if name not in FOLDER_VARIABLES} | value
        elif key == "env_vars" and isinstance(merged.get(key), list):
            value = [*merged[key], *(name for name in value if name not in merged[key])]
        if value == {}:
            merged.pop(key, None)
        else:
            merged[key] = value
    return merged


def _decoded(data: bytes) -> str:
    text = Text.decode(data)
    if text.doubt:
        raise ValueError(text.doubt)
    return "".join(text.lines)


def _encoded(content: str, *, like: bytes) -> bytes:
    text = Text.decode(like)
    return text.bom + content.encode(text.encoding)
