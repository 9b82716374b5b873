"""The vaults that the listener has open, and the two threads that they share."""

import logging
import os
import threading
import time
from pathlib import Path

from memorykit.errors import MemorykitError
from memorykit.home import registry
from memorykit.surfaces.service.served import TICK_SECONDS, ServedVault

logger = logging.getLogger(__name__)

#: A vault that is only searched is closed after this long without a request.
IDLE_SECONDS = 3600
_LAST_WRITE_SECONDS = 10.0


class Vaults:
    def __init__(self) -> None:
        #: Registered vaults that cannot be opened, each with the reason.
        self.unopened: dict[str, str] = {}
        self._open: dict[Path, ServedVault] = {}
        #: One each, since opening a vault may wait for a write to it.
        self._opening_locks: dict[Path, threading.Lock] = {}
        self._closed = False
        self._embedding_due = threading.Event()
        self._jobs_due = threading.Event()
        self._jobs = threading.Thread(target=self._run_jobs, daemon=True)
        self._jobs.start()
        threading.Thread(target=self._embed, daemon=True).start()

    def all(self) -> list[ServedVault]:
        return list(self._open.values())

    def get(self, root: Path) -> ServedVault:
        with self._opening_locks.setdefault(root, threading.Lock()):
            if root not in self._open:
                self._open[root] = ServedVault(root, self._wake)
            return self._open[root]

    def follow_registry(self) -> None:
        """Open what the user has registered, and close what nobody needs."""
        registered = {registration.vault for registration in registry.registrations()}
        unopened = {}
        for root in registered:
            try:
                self.get(root)
            except (MemorykitError, OSError) as error:
                unopened[str(root)] = str(error)
                if str(root) not in self.unopened:
                    logger.warning("%s", error)
        self.unopened = unopened
        for root, served in list(self._open.items()):
            served.allow_writes(root in registered)
            is_idle = time.monotonic() > served.last_asked + IDLE_SECONDS
            if (is_idle and root not in registered) or not os.path.isdir(root):
                with self._opening_locks[root]:
                    self._open.pop(root, None)
                served.close()

    def close(self) -> None:
        self._closed = True
        self._wake()
        self._jobs.join(_LAST_WRITE_SECONDS)  # a write that is cut short is finished later
        for served in self.all():
            served.close()

    def _wake(self) -> None:
        self._embedding_due.set()
        self._jobs_due.set()

    def _embed(self) -> None:
        """Embed for the vaults in turns, so that a long backlog holds up no other vault."""
        while self._embedding_due.wait() and not self._closed:
            self._embedding_due.clear()
            for served in self.all():
                if served.embed_some():
                    self._embedding_due.set()

    def _run_jobs(self) -> None:
        while not self._closed:
            self._jobs_due.clear()
            pauses = [served.run_due_jobs() for served in self.all() if not self._closed]
            self._jobs_due.wait(min([TICK_SECONDS, *pauses]))
