"""What a setting is: its default, its description, and the values it accepts."""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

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
