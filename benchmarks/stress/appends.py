"""The store alone, at its worst: a file is rewritten nonstop while another process appends."""

import time
from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from benchmarks.stress.vaults import processes
from memorykit.config import Config
from memorykit.store.plan import FileChange, Plan
from memorykit.store.store import Store


@dataclass(frozen=True)
class Race:
    lines: int
    rewrites: int
    lost: int
    doubled: int


def append_lines(log: Path, lines: int) -> None:
    for number in range(lines):
        with log.open("ab", buffering=0) as file:
            if number % 5000 == 2500:
                time.sleep(0.1)  # as a slow command in `command >> log` does
            file.write(b"%d\n" % number)


def appends(folder: Path, lines: int = 600_000) -> Race:
    log = folder.resolve() / "appends" / "log.md"
    log.parent.mkdir()
    log.write_bytes(b"rewrite 0\n")
    store, seen, rewrites = Store(log.parent, Config, datetime.now), Counter[bytes](), 0
    appender = processes.Process(target=append_lines, args=(log, lines))
    appender.start()
    while appender.is_alive():
        # Taking out the lines that were read keeps the file short, and the rewrites frequent.
        before = log.read_bytes().rpartition(b"\n")[0] + b"\n"
        rewrites += 1
        store.apply(Plan("trim", (FileChange(log.name, before, b"rewrite %d\n" % rewrites),)))
        seen.update(before.splitlines())
    store.recover()
    seen.update(log.read_bytes().splitlines())
    counts = [seen[b"%d" % number] for number in range(lines)]
    return Race(lines, rewrites, counts.count(0), sum(count > 1 for count in counts))
