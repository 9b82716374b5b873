"""The system calls that safe writing needs, and what stands in where a system lacks them."""

import errno
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache

from memorykit.home.files import BINARY

_AT_FDCWD = -100
_RENAME_EXCHANGE = 2


def append(file_path: str, data: bytes) -> bool:
    """Add to a file in one write. False if the file was replaced or removed meanwhile."""
    try:
        descriptor = os.open(file_path, os.O_WRONLY | os.O_APPEND | BINARY)
    except FileNotFoundError:
        return False
    try:
        written = os.write(descriptor, data)
        if written < len(data):
            end = os.lseek(descriptor, 0, os.SEEK_CUR)
            if os.fstat(descriptor).st_size == end:
                os.ftruncate(descriptor, end - written)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), file_path)
        os.fsync(descriptor)
        return os.path.samestat(os.fstat(descriptor), os.stat(file_path))
    except FileNotFoundError:
        return False
    finally:
        os.close(descriptor)


def exchange(first: str, second: str) -> bool:
    """Swap two files in one step. False if this system or file system cannot."""
    rename = _renameat2()
    if rename is None:
        return False
    return not rename(
        _AT_FDCWD, os.fsencode(first), _AT_FDCWD, os.fsencode(second), _RENAME_EXCHANGE
    )


def has_writer(file_path: str) -> bool:
    """Whether any process has the file open for writing. False where that cannot be known."""
    if sys.platform != "linux":
        return False
    import fcntl
    import signal

    try:
        with open(file_path, "rb") as file:
            # Opening a leased file signals the holder. SIGIO would kill us; SIGURG is ignored.
            fcntl.fcntl(file, fcntl.F_SETSIG, signal.SIGURG)
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_RDLCK)
            fcntl.fcntl(file, fcntl.F_SETLEASE, fcntl.F_UNLCK)
    except OSError as error:
        return error.errno == errno.EAGAIN and _grants_leases(file_path)
    return False


def sync_folder(folder: str) -> None:
    """Make renames in `folder` outlast a power cut, where folders can be synced."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _grants_leases(file_path: str) -> bool:
    """Network file systems refuse a lease with the same error, writer or none."""
    if sys.platform != "linux":
        return False
    try:
        device = os.stat(file_path).st_dev
        with open("/proc/self/mountinfo", encoding="utf-8", errors="replace") as mounts:
            kinds = [
                line.partition(" - ")[2]
                for line in mounts
                if line.split()[2] == f"{os.major(device)}:{os.minor(device)}"
            ]
    except OSError:
        return True
    return not any(kind.startswith(("nfs", "cifs", "smb")) for kind in kinds)


@cache
def _renameat2() -> Callable[..., int] | None:
    if sys.platform != "linux":
        return None
    import ctypes

    return getattr(ctypes.CDLL(None), "renameat2", None)
