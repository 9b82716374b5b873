"""Ask the listener, if there is one. It only saves time: on None, answer alone.

This runs before every prompt, so it does without `pathlib`, `typing` and `platformdirs`, which
together take longer to import than a whole answer takes.
"""

from __future__ import annotations

import os
import sys

from listener import client
from memorykit import __version__

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

GREETING_SECONDS = 2.0
ANSWER_SECONDS = 15.0
#: Set to anything: no listener is started unasked.
NO_AUTOSTART = "MEMORYKIT_NO_LISTENER"
#: These speak for one command or chat, and the listener serves them all.
CALLERS_VARIABLES = ("MEMORYKIT_VAULT", "MEMORYKIT_OFF")
_OPTIONS_WITH_VALUE = ("--host", "--event", "--vault")


def ask(
    name: str,
    /,
    *,
    greeting_seconds: float = GREETING_SECONDS,
    seconds: float = ANSWER_SECONDS,
    **arguments: object,
) -> Any:
    """The result of a request in `requests.py`, as JSON values; None if there is none."""
    message = {"name": name, "version": __version__, "arguments": arguments}
    try:
        answer = client.request(
            folder(), message, greeting_seconds=greeting_seconds, seconds=seconds
        )
    except client.NoAnswer:
        return None
    return answer.get("result")


def split_arguments(arguments: list[str]) -> tuple[list[str], dict[str, str]]:
    """The plain words and the options of a command line, without click. Nothing is an error."""
    words, options = [], {}
    remaining = iter(arguments)
    for argument in remaining:
        name, equals, value = argument.partition("=")
        if not argument.startswith("-"):
            words.append(argument)
        elif name in _OPTIONS_WITH_VALUE and not equals:
            options[name] = next(remaining, "")
        else:
            options[name] = value
    return words, options


def is_switched_off() -> bool:
    """Whether this process has opted out of memory, which the listener cannot see for itself."""
    return os.environ.get("MEMORYKIT_OFF", "0") not in ("", "0")


def vault_location(chosen_vault: str | None) -> dict[str, Any]:
    """What the listener needs to find the vaults that this process would find."""
    named = chosen_vault or os.environ.get("MEMORYKIT_VAULT")
    return {
        "chosen": os.path.realpath(os.path.expanduser(named)) if named else None,
        "start": os.getcwd(),
    }


def folder() -> str:
    """Where the listener keeps its address, lock and log: in the user's data folder."""
    if profile := os.environ.get("MEMORYKIT_HOME"):
        data = os.path.join(os.path.abspath(os.path.expanduser(profile)), "data")
    else:
        data = os.path.join(_platform_data_folder(), "memorykit")
    return os.path.join(data, "listener")


def log_file() -> str:
    return os.path.join(folder(), "log.txt")


def _platform_data_folder() -> str:
    if sys.platform == "win32":
        return os.environ.get("LOCALAPPDATA") or os.path.expanduser(r"~\AppData\Local")
    usual = "~/Library/Application Support" if sys.platform == "darwin" else "~/.local/share"
    return os.environ.get("XDG_DATA_HOME", "").strip() or os.path.expanduser(usual)
