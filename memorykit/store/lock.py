"""The vault's lock: one writer at a time, among processes and threads."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from memorykit.errors import Busy

LOCK_SECONDS = 60.0
_GATE_POLL_SECONDS = 0.01
_LOCK_POLL_SECONDS = 0.001


class _Held(threading.local):
    def __init__(self) -> None:
        self.folders: set[Path] = set()


_held = _Held()


def is_held(folder: Path) -> bool:
    """Whether this thread holds the lock, through any store."""
    return folder in _held.folders


@contextmanager
def hold(folder: Path, timeout: float) -> Iterator[None]:
    from filelock import FileLock, Timeout

    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    deadline = time.monotonic() + timeout
    lock = FileLock(folder / "write.lock")
    try:
        # The next in line waits inside the gate, so a busy holder cannot take the lock back.
        with FileLock(folder / "gate.lock").acquire(timeout, poll_interval=_GATE_POLL_SECONDS):
            lock.acquire(max(0.0, deadline - time.monotonic()), poll_interval=_LOCK_POLL_SECONDS)
    except Timeout:
        raise Busy("Another memorykit process is writing to this vault. Try again.") from None
    _held.folders.add(folder)
    try:
        yield
    finally:
        _held.folders.discard(folder)
        lock.release()
