"""Results as JSON values, the same on every surface."""

import json
from collections.abc import Mapping
from dataclasses import Field, fields, is_dataclass
from datetime import date
from enum import Enum
from pathlib import PurePath
from typing import Any

from memorykit.errors import MemorykitError
from memorykit.text.secrets import mask


def is_public(field: "Field[Any]") -> bool:
    """A result's field is internal if it starts with `_`, or its `repr` leaves it out."""
    return field.repr and not field.name.startswith("_")


def to_plain(value: object) -> Any:
    """`value` in dicts, lists, texts and numbers. Internal fields are left out."""
    if is_dataclass(value):
        names = [field.name for field in fields(value) if is_public(field)]
        return {name: to_plain(getattr(value, name)) for name in names}
    if isinstance(value, Enum):
        return value.value
    if isinstance(value, Mapping):
        return {str(key): to_plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [to_plain(inner) for inner in value]
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, PurePath):
        return str(value)
    return value


def masked(value: Any) -> Any:
    """Plain values as they may go to an agent."""
    if isinstance(value, dict):
        return {key: masked(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [masked(inner) for inner in value]
    return mask(value) if isinstance(value, str) else value


def to_json(value: object) -> str:
    return json.dumps(to_plain(value), ensure_ascii=False)


def error_as_json(error: MemorykitError | OSError) -> dict[str, dict[str, str]]:
    """What `--json` prints, and `/rpc` answers, in place of a result."""
    if isinstance(error, OSError):
        where = f"{error.filename}: " if error.filename else ""
        error = MemorykitError(f"{where}{error.strerror or error}.")
    return {"error": {"code": error.code, "message": mask(str(error))}}
