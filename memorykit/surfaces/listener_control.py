"""Start and stop the listener, and get its status, from another process."""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from listener import process
from memorykit.config import load_config
from memorykit.errors import MemorykitError
from memorykit.surfaces import listener_client

_WAIT_SECONDS = 20.0


def listener_command(*arguments: str) -> list[str]:
    # -P: a folder named like one of our packages, where the command is run, is not imported.
    return [sys.executable, "-P", "-m", "memorykit.surfaces.service", *arguments]


def may_start_unasked() -> bool:
    is_allowed = (
        not os.environ.get(listener_client.NO_AUTOSTART) and load_config().listener.autostart
    )
    return is_allowed and not _is_running()


def start_in_background() -> None:
    """Start a listener and return at once. Of several, all but one end by themselves."""
    environment = dict(os.environ)
    for name in ("MEMORYKIT_HOME", "MEMORYKIT_MODELS"):  # it will not share our working folder
        if environment.get(name):
            environment[name] = os.path.abspath(os.path.expanduser(environment[name]))
    process.start_detached(
        listener_command("background"), Path(listener_client.log_file()), environment
    )


def start() -> dict[str, Any]:
    """Have a listener serve every registered vault: in the background, if there is none yet."""
    if not _is_running():
        start_in_background()
    if not _wait_until(lambda: listener_client.ask("refresh") is not None):
        raise MemorykitError(f"The listener did not start. See {listener_client.log_file()}.")
    return status()


def status() -> dict[str, Any]:
    """The listener's report, or {"running": False}. Raises if it runs and does not answer."""
    report: dict[str, Any] | None = listener_client.ask("status")
    if report is None and _is_running():
        raise _unresponsive()
    return report or {"running": False}


def stop() -> bool:
    """Stop the listener, and return whether one was running."""
    if not status()["running"]:
        return False
    listener_client.ask("stop")
    if not _wait_until(lambda: not _is_running()):
        raise _unresponsive()
    return True


def _is_running() -> bool:
    from listener.server import is_served

    return is_served(Path(listener_client.folder()))


def _unresponsive() -> MemorykitError:
    from listener.client import Absent, read_address

    try:
        name = f"process {read_address(listener_client.folder())['pid']}"
    except Absent:
        name = "its process"
    return MemorykitError(f"The listener runs but does not answer. Try again, or end {name}.")


def _wait_until(condition: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + _WAIT_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.03)
    return True
