"""Read and change the config files: the user's, and the vault's, which overrides it."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from memorykit.config.schema import SETTINGS, Config
from memorykit.errors import BadConfig, did_you_mean
from memorykit.home import folders, locate
from memorykit.text.decode import decode

#: The version of the vault's format and of both config files.
FORMAT = 1
NEW_FILE = f"# `memorykit config list` shows every setting.\nformat = {FORMAT}\n"


def load_config(vault: Path | None = None) -> Config:
    values = read_values(folders.config_file(), in_vault=False)
    if vault is not None:
        values |= vault_overrides(vault, values)
    return Config().with_values(values)


def vault_overrides(vault: Path, user_values: Mapping[str, Any]) -> dict[str, Any]:
    """The vault's settings that are in force.

    In a clone that the user never installed in, they override the user's only to allow less.
    """
    values = read_values(folders.vault_config_file(vault), in_vault=True)
    contested = [
        key
        for key, value in values.items()
        if key in user_values and not _allows_no_more(key, value, user_values[key])
    ]
    if contested and not locate.is_trusted(vault):
        return {key: value for key, value in values.items() if key not in contested}
    return values


def _allows_no_more(key: str, value: Any, user_value: Any) -> bool:
    if key == "controls.mode":
        modes = SETTINGS[key].choices  # from on to disabled
        return modes.index(value) >= modes.index(user_value)
    return bool(value == user_value or (key == "controls.habits_only" and value))


def read_values(path: Path, *, in_vault: bool) -> dict[str, Any]:
    """The settings that one file sets, by dotted key."""
    try:
        table = dict(_parse(path.read_bytes()))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError) as error:
        raise BadConfig(f"{path} cannot be read: {error}. Fix it, or move it away.") from error
    version = table.pop("format", FORMAT)
    if type(version) is not int or version < 1:
        raise BadConfig(f"{path}: format must be a number without quotes, as in `format = 1`.")
    if version > FORMAT:
        raise BadConfig(f"{path} has format {version!r}; this memorykit reads {FORMAT}. Upgrade.")
    try:
        return {key: accept(key, value, in_vault=in_vault) for key, value in _flatten(table)}
    except BadConfig as error:
        raise BadConfig(f"{path}: {error}") from None


@lru_cache(maxsize=16)
def _parse(content: bytes) -> Mapping[str, Any]:
    """Every request reads the config files, which seldom change."""
    return tomllib.loads(decode(content).text)


def accept(key: str, value: object, *, in_vault: bool) -> Any:
    """`value` as the program uses it, or BadConfig."""
    if key not in SETTINGS:
        hint = did_you_mean(key, SETTINGS) or " `memorykit config list` shows them all."
        raise BadConfig(f"There is no setting {key!r}.{hint}")
    if in_vault and SETTINGS[key].user_only:
        raise BadConfig(f"A vault may not set {key}. Set it in {folders.config_file()}.")
    try:
        return SETTINGS[key].accept(value)
    except ValueError as expected:
        shown = re.sub(r"(?<=://)[^/]*@", "…@", repr(value))  # an address may hold a password
        raise BadConfig(f"{key} must be {expected}, not {shown}.") from None


def with_settings(current: bytes | None, values: Mapping[str, object]) -> bytes:
    """A config file's bytes with `values` set and its comments kept. None removes a key."""
    import tomlkit  # slow to import, and most commands only read

    document = tomlkit.parse(NEW_FILE if current is None else decode(current).text)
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


def parse_typed_value(key: str, text: str) -> Any:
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


def _flatten(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, object]]:
    for name, value in table.items():
        if isinstance(value, dict) and prefix + name not in SETTINGS:
            yield from _flatten(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
