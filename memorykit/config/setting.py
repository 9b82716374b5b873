"""What a setting is: its default, its description, and the values it accepts."""

import json
import math
import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from pathlib import PureWindowsPath
from typing import Any, TypeVar
from urllib.parse import urlsplit

T = TypeVar("T")


@dataclass(frozen=True)
class Setting:
    default: Any
    help: str
    choices: tuple[str, ...] = ()
    minimum: float | None = None
    maximum: float | None = None
    #: It names an endpoint, key, command or outside path, so a vault's own config may not set it.
    user_only: bool = False
    #: An agent may change it over MCP.
    harmless: bool = False
    #: Replaces the check by type. Raises ValueError with what it expected.
    convert: Callable[[Any], Any] | None = None

    def accept(self, value: object) -> Any:
        """`value` as the program uses it. Raises ValueError with what was expected."""
        if self.convert:
            return self.convert(value)
        if isinstance(self.default, bool):
            if not isinstance(value, bool):
                raise ValueError("true or false")
            return value
        if isinstance(self.default, int | float):
            return self._accept_number(value)
        if isinstance(self.default, tuple):
            return list_of_texts(value)
        if self.choices and value not in self.choices:
            raise ValueError("one of " + ", ".join(json.dumps(choice) for choice in self.choices))
        if not isinstance(value, str):
            raise ValueError("text in quotes")
        return value

    def _accept_number(self, value: object) -> float:
        whole = isinstance(self.default, int)
        low = -math.inf if self.minimum is None else self.minimum
        high = math.inf if self.maximum is None else self.maximum
        if (
            isinstance(value, int | float)
            and not isinstance(value, bool)
            and (isinstance(value, int) or (not whole and math.isfinite(value)))
            and low <= value <= high
        ):
            return value if whole else float(value)
        bounds = "" if self.minimum is None else f" from {low:g}"
        bounds += "" if self.maximum is None else f" up to {high:g}"
        raise ValueError(("a whole number" if whole else "a number") + bounds)


def setting(default: T, help: str, **rules: Any) -> T:
    """Declare a field of a config section. `rules` are the other fields of `Setting`."""
    return field(default=default, metadata={"setting": Setting(default, help, **rules)})


def list_of_texts(value: object) -> tuple[str, ...]:
    if not isinstance(value, list | tuple) or not all(isinstance(part, str) for part in value):
        raise ValueError('a list of texts, such as ["a", "b"]')
    return tuple(value)


def absolute_folders(value: object) -> tuple[str, ...]:
    paths = tuple(map(os.path.expanduser, list_of_texts(value)))
    if not all(map(os.path.isabs, paths)):
        raise ValueError('a list of absolute paths, such as ["~/Notes"]')
    return paths


def paths_inside_the_vault(value: object) -> tuple[str, ...]:
    paths = list_of_texts(value)
    for path in map(PureWindowsPath, paths):  # reads both kinds of slash
        if path.anchor or ".." in path.parts or str(path).startswith("~"):
            raise ValueError("paths inside the vault, relative to its root")
    return tuple(path.replace("\\", "/").removeprefix("./").rstrip("/") for path in paths)


def date_or_switch(value: object) -> date | bool:
    if isinstance(value, bool):
        return value
    try:
        return date.fromisoformat(str(value))
    except ValueError:
        raise ValueError("a date such as 2026-03-04, true or false") from None


def model_name(value: object) -> str:
    name = value if isinstance(value, str) else ""
    path = os.path.expanduser(name)
    if not name or name.startswith(".") or (os.path.isabs(path) and not os.path.exists(path)):
        raise ValueError("a model's name, or the absolute path of a folder that exists")
    return name


def embedding_url(value: object) -> str:
    if not isinstance(value, str) or not re.fullmatch(r"(https?://[^\s/@]+(/\S*)?)?", value):
        raise ValueError('an address such as "http://localhost:11434/v1"')
    return value


def llm_url(value: object) -> str:
    if isinstance(value, str):
        address = urlsplit(value)
        if not value or (address.scheme in ("http", "https") and address.hostname):
            return value
    raise ValueError('an address such as "http://localhost:8080/v1"')
