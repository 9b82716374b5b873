"""Make, replace and remove a file: whole or not at all, and alike on every system."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

BINARY: int = getattr(os, "O_BINARY", 0)
#: Windows refuses to replace or remove a file that anyone has open, as a reader or a virus scanner
#: does for a moment, and to open one that is being replaced.
RETRIES = 50 if sys.platform == "win32" else 0
_RETRY_SECONDS = 0.02


def with_retries(action: Callable[[], T]) -> T:
    for _ in range(RETRIES):
        with suppress(PermissionError):
            return action()
        time.sleep(_RETRY_SECONDS)
    return action()


def rename(source: str | Path, target: str | Path) -> None:
    """Move `source` to `target`, replacing any file that is there."""
    with_retries(lambda: os.replace(source, target))


def remove(place: str | Path) -> None:
    with suppress(FileNotFoundError, NotADirectoryError):
        with_retries(lambda: os.unlink(place))


def write_new(
    place: str | Path, data: bytes, *, like: str | Path | None = None, durable: bool = True
) -> None:
    """Make a file, with the mode, owner and attributes of `like`. A failure leaves none."""
    mode = 0o600 if like else 0o666
    descriptor = os.open(place, os.O_WRONLY | os.O_CREAT | os.O_EXCL | BINARY, mode)
    try:
        with open(descriptor, "wb") as file:
            file.write(data)
            file.flush()
            if like:
                _copy_metadata(like, place)
            if durable:
                os.fsync(descriptor)
    except OSError:
        remove(place)
        raise


@contextmanager
def replacing(path: Path, partial_name: str | None = None) -> Iterator[Path]:
    """A free name beside `path`, whose file takes its place unless the block raises.

    The name is the same each time, so that crashes leave no heap: writers must hold a lock.
    """
    partial = path.with_name(partial_name or f"{path.name}.new")
    remove(partial)
    try:
        yield partial
        rename(partial, path)
    except BaseException:
        remove(partial)
        raise


def _copy_metadata(source: str | Path, target: str | Path) -> None:
    import shutil

    with suppress(OSError):
        if sys.platform != "win32":
            status = os.stat(source)
            with suppress(PermissionError):
                os.chown(target, -1, status.st_gid)
                os.chown(target, status.st_uid, -1)
        shutil.copystat(source, target)
    os.utime(target)
