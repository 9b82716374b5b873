"""The listener's process: it answers requests, and does its housekeeping between them."""

import logging
import os
import re
import signal
import sys
import threading
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any

import memorykit
from listener import process
from listener.server import Server
from memorykit import search
from memorykit.config import load_config
from memorykit.errors import MemorykitError
from memorykit.surfaces import listener_client, listener_control
from memorykit.surfaces.serialize import to_plain
from memorykit.surfaces.service.requests import REQUESTS
from memorykit.surfaces.service.served import TICK_SECONDS
from memorykit.surfaces.service.vaults import Vaults
from memorykit.workspace import chats

logger = logging.getLogger(__name__)

_SETTLING_SECONDS = 1.0
#: A request gives up the interpreter at each of its many system calls, and a thread that is busy
#: with another vault then keeps it for this long. Python's default is 5 ms.
_SWITCH_SECONDS = 0.0001


def serve(*, background: bool, ready: Callable[[dict[str, Any]], None] | None = None) -> None:
    """Serve until told to stop. Raises AlreadyServed if this user has a listener."""
    for name in listener_client.CALLERS_VARIABLES:
        os.environ.pop(name, None)
    _set_up_logging(background)
    sys.setswitchinterval(_SWITCH_SECONDS)
    daemon = Daemon(background)
    for stop_signal in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop_signal, lambda *_: daemon.stop())
    daemon.run(ready)
    if daemon.restarts:
        logger.info("memorykit was upgraded, so the listener restarts.")
        process.replace_self(
            listener_control.listener_command("background" if background else "foreground")
        )


def _set_up_logging(background: bool) -> None:
    handler: logging.Handler = logging.StreamHandler()
    if background:  # on Windows, the stderr that it was given stops appending once the log is cut
        handler = logging.FileHandler(
            listener_client.log_file(), encoding="utf-8", errors="backslashreplace", delay=True
        )
    logging.basicConfig(
        handlers=[handler], format="%(asctime)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S"
    )
    logging.getLogger(__package__).setLevel(logging.INFO)


class Daemon:
    def __init__(self, background: bool) -> None:
        self.restarts = False
        self._background = background
        self._started = datetime.now().astimezone().isoformat(timespec="seconds")
        self._installed = self._last_seen_installed = _installation()
        self._stopping = threading.Event()
        self._vaults = Vaults()
        self._error: str | None = None

    def run(self, ready: Callable[[dict[str, Any]], None] | None) -> None:
        with Server(Path(listener_client.folder()), self._answer) as server:
            server.callback(self._vaults.close)
            self._housekeeping()
            if ready:
                ready(self._status())
            if self._background:  # a hook has just started it, and a prompt is on its way
                for served in self._vaults.all():
                    served.load_models_soon()
            chats.forget_old_chats()
            while not self._stopping.wait(self._pause()) and server.reachable:
                self._housekeeping()
                self._restart_if_upgraded()

    def stop(self) -> None:
        # From a thread of its own: a signal may arrive while this one is inside the event.
        threading.Thread(target=self._stopping.set).start()

    def _housekeeping(self) -> None:
        try:
            self._vaults.follow_registry()
            process.limit_log(Path(listener_client.log_file()))
            minutes = load_config().listener.idle_model_minutes
            if minutes and search.drop_idle_models(minutes * 60):
                process.release_free_memory()
            self._error = None
        except (MemorykitError, OSError) as error:
            if self._error != str(error):
                logger.warning("%s", error)
            self._error = str(error)

    def _pause(self) -> float:
        return TICK_SECONDS if _installation() == self._installed else _SETTLING_SECONDS

    def _restart_if_upgraded(self) -> None:
        """Restart after an upgrade, once the files have stopped changing."""
        previous, self._last_seen_installed = self._last_seen_installed, _installation()
        if previous != self._installed and previous == self._last_seen_installed:
            self.restarts = previous is not None  # None: it was uninstalled
            self._stopping.set()

    def _answer(self, message: dict[str, Any]) -> dict[str, Any]:
        """The answer to a request. With no result in it, the caller does the work itself."""
        name = message["name"]
        if name in ("status", "stop", "refresh"):
            if name == "stop":
                self.stop()
            if name == "refresh":
                self._housekeeping()
            return {"result": self._status()}
        if self._stopping.is_set():  # its vaults are being closed
            return {"error": "the listener is stopping"}
        if message["version"] != memorykit.__version__ or _installation() != self._installed:
            if self._background and _is_newer(message["version"]):
                self.stop()  # it was installed elsewhere, and its next hook starts its own
            return {"error": "the listener is of another version"}
        try:
            return {"result": to_plain(REQUESTS[name](self._vaults, **message["arguments"]))}
        except (MemorykitError, OSError) as error:
            return {"error": str(error)}

    def _status(self) -> dict[str, Any]:
        return {
            "running": True,
            "pid": os.getpid(),
            "version": memorykit.__version__,
            "started": self._started,
            "background": self._background,
            "log": listener_client.log_file() if self._background else None,
            "models": search.loaded_models(),
            "vaults": [served.status() for served in self._vaults.all()],
            "unopened": self._vaults.unopened,
            "fault": self._error,
        }


def _installation() -> tuple[int, int] | None:
    """A stamp that changes whenever the package is installed again."""
    try:
        status = os.stat(memorykit.__file__)
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns


def _is_newer(version: str) -> bool:
    def numbers(text: str) -> list[int]:
        return [int(number) for number in re.findall(r"\d+", text)]

    return numbers(version) > numbers(memorykit.__version__)
