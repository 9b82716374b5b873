"""Change a config file's text, keeping its comments."""

import tomllib
from collections.abc import Mapping
from typing import Any

import tomlkit

from memorykit.config.reading import FORMAT, config_text
from memorykit.config.schema import SETTINGS

NEW_FILE = f"# `memorykit config list` shows every setting.\nformat = {FORMAT}\n"


def with_settings(current: bytes | None, values: Mapping[str, object]) -> bytes:
    """None for a value takes its key out."""
    document = tomlkit.parse(NEW_FILE if current is None else config_text(current))
    for key, value in values.items():
        section, _, name = key.rpartition(".")
        if value is None:
            table = document.get(section) if section else document
            if isinstance(table, dict):
                table.pop(name, None)
            continue
        table = document.setdefault(section, tomlkit.table()) if section else document
        table[name] = list(value) if isinstance(value, tuple) else value
    return tomlkit.dumps(document).encode()


def as_typed(key: str, text: str) -> Any:
    """What a person means by `text` for this key: no quotes are needed, and `a,b` is a list."""
    default = SETTINGS[key].default if key in SETTINGS else ""
    try:
        (value,) = tomllib.loads(f"value = {text}").values()
    except ValueError:
        value = text
    if isinstance(default, str):
        return value if isinstance(value, str) else text
    if isinstance(default, tuple) and not isinstance(value, list) and not text.startswith("["):
        listed = value if isinstance(value, str) else text
        return [part.strip() for part in listed.split(",") if part.strip()]
    return {"true": True, "false": False}.get(text.lower(), value)
