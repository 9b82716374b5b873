"""Put one table into a TOML text, and take it out.

Both go by lines where they can: tomlkit counts the comment above a table as the end of the table
before it, and would remove the two together.
"""

import re
import tomllib
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import tomlkit

_HEADER = re.compile(r"\s*\[+(.*?)\]+\s*(?:#.*)?$")


def table_in(text: str, section: str, name: str) -> dict[str, Any] | None:
    tables = tomllib.loads(text).get(section, {})
    if not isinstance(tables, dict) or not isinstance(tables.get(name, {}), dict):
        raise ValueError(f"{section}.{name} is not a table")
    return tables.get(name)


def with_table(text: str, section: str, name: str, table: Mapping[str, Any]) -> str:
    current = table_in(text, section, name)
    if current == table:
        return text
    if current is None:
        newline = "\r\n" if "\r\n" in text else "\n"
        gap = newline * (0 if not text else 1 if text.endswith("\n") else 2)
        lines = [f"[{section}.{name}]"]
        lines += [f"{key} = {_inline(value).as_string()}" for key, value in table.items()]
        appended = text + gap + newline.join(lines) + newline
        with suppress(tomllib.TOMLDecodeError):  # as when the section is an inline table
            table_in(appended, section, name)
            return appended
    document: Any = tomlkit.parse(text)
    if current is None:
        document[section][name] = _inline(table)
    else:
        for key in current.keys() - table.keys():
            del document[section][name][key]
        for key, value in table.items():
            if current.get(key) != value:
                document[section][name][key] = _inline(value)
    return _checked(text, tomlkit.dumps(document), section, name)


def without_table(text: str, section: str, name: str) -> str:
    if table_in(text, section, name) is None:
        return text
    by_lines = _without_lines(text, [section, name])
    with suppress(ValueError):
        if table_in(by_lines, section, name) is None:
            return _checked(text, by_lines, section, name)
    document: Any = tomlkit.parse(text)
    del document[section][name]
    return _checked(text, tomlkit.dumps(document), section, name)


def _without_lines(text: str, address: list[str]) -> str:
    kept: list[str] = []
    is_ours = False
    for line in re.findall(r".*\n|.+", text):
        if header := _HEADER.match(line.rstrip()):
            is_ours = [key.strip(" \"'") for key in header[1].split(".")][:2] == address
            if is_ours and kept and not kept[-1].strip():
                kept.pop()
        if not is_ours or line.strip()[:1] in ("", "#"):
            kept.append(line)
    return "".join(kept)


def _inline(value: Any) -> Any:
    if not isinstance(value, Mapping):
        return tomlkit.item(value)
    table = tomlkit.inline_table()
    table.update(value)
    return table


def _checked(before: str, after: str, section: str, name: str) -> str:
    def others(text: str) -> str:
        settings = tomllib.loads(text)
        tables = settings.pop(section, {})
        tables.pop(name, None)
        return repr((settings, tables))

    if others(before) != others(after):
        raise ValueError(f"{section}.{name} cannot be changed without changing other settings")
    return after
