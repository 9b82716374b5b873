"""The vault's lock: one writer at a time, among processes and threads, in order of arrival.

A file lock alone is unfair, so those who wait leave a ticket in a queue folder. The queue only
decides whose turn it is to try: the file lock keeps writers apart whatever happens to it.
"""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from memorykit.errors import Busy

if TYPE_CHECKING:
    from filelock import BaseFileLock

LOCK_SECONDS = 60.0
_VAULT_IS_BUSY = "Another memorykit process is writing to this vault. Try again."
_FIRST_POLL_SECONDS, _POLL_SECONDS = 0.002, 0.01
#: A ticket that is not renewed for this long is of a process that was killed or suspended.
_STALE_SECONDS = 2.0


class _Held(threading.local):
    def __init__(self) -> None:
        self.folders: set[Path] = set()


_held = _Held()


def is_held(folder: Path) -> bool:
    """Whether this thread holds the lock, through any store."""
    return folder in _held.folders


@contextmanager
def hold(folder: Path, timeout: float, busy: str = _VAULT_IS_BUSY) -> Iterator[None]:
    """Hold the lock in `folder`. Raises Busy if the queue stands still for `timeout` seconds."""
    from filelock import FileLock

    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    lock = FileLock(folder / "write.lock")
    ticket = folder / "queue" / f"{time.time_ns():020}-{os.urandom(4).hex()}"
    try:
        if not _wait_for_turn(lock, ticket, timeout):
            raise Busy(busy)
    finally:
        with suppress(OSError):
            ticket.unlink()
    _held.folders.add(folder)
    try:
        yield
    finally:
        _held.folders.discard(folder)
        lock.release()


def _wait_for_turn(lock: "BaseFileLock", ticket: Path, timeout: float) -> bool:
    """Acquire the lock once no earlier ticket is left. False if that takes too long."""
    from filelock import Timeout

    ahead, deadline = _count_ahead(ticket), time.monotonic() + timeout
    while True:
        if not ahead:
            with suppress(Timeout):
                lock.acquire(blocking=False)
                return True
        if time.monotonic() >= deadline:
            return False
        with suppress(OSError):  # on a full disk there is no queue, and the lock still works
            ticket.parent.mkdir(exist_ok=True)
            ticket.touch()
        time.sleep(_POLL_SECONDS if ahead else _FIRST_POLL_SECONDS)
        before, ahead = ahead, _count_ahead(ticket)
        if ahead < before:
            deadline = time.monotonic() + timeout


def _count_ahead(ticket: Path) -> int:
    """How many earlier tickets there are. Stale ones are deleted."""
    count = 0
    with suppress(OSError), os.scandir(ticket.parent) as queue:
        for other in queue:
            with suppress(OSError):
                if abs(time.time() - other.stat().st_mtime) > _STALE_SECONDS:
                    os.unlink(other)
                elif other.name < ticket.name:
                    count += 1
    return count
