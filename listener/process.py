"""Start a listener's process so that it outlives its starter, and replace it with a new one."""

import os
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path

MAX_LOG_BYTES = 1_000_000


def start_detached(command: Sequence[str], log: Path, environment: Mapping[str, str]) -> None:
    """It shares no pipe, terminal or working folder with the caller, who may be waited for."""
    log.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    with log.open("ab") as output:
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            cwd=log.parent.anchor,
            env=environment,
            start_new_session=True,
            creationflags=flags,
        )
    threading.Thread(target=process.wait, daemon=True).start()  # reaps it, should we outlive it


def limit_log(log: Path) -> None:
    """Drop the older half of a long log. Its writers append, so they need not be told."""
    if log.is_file() and log.stat().st_size > MAX_LOG_BYTES:
        log.write_bytes(log.read_bytes()[-MAX_LOG_BYTES // 2 :].partition(b"\n")[2])


def replace_self(command: Sequence[str]) -> None:
    sys.stdout.flush()
    sys.stderr.flush()
    if sys.platform == "win32":  # its exec neither quotes arguments nor keeps the console
        os._exit(subprocess.call(command))
    os.execv(command[0], list(command))


def release_free_memory() -> None:
    """glibc keeps what a large object leaves behind, unless it is asked to hand it back."""
    import ctypes
    import gc

    gc.collect()
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
