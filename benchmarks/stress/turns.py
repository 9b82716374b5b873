"""Eight writers and a listener in one vault: is any refused as busy, or left to starve?"""

import time
from dataclasses import dataclass
from pathlib import Path

from benchmarks.common import listening
from benchmarks.stress.vaults import processes
from memorykit import Memory, Vault
from memorykit.errors import Busy

WRITERS = 8


@dataclass(frozen=True)
class Waits:
    writes: int
    refused: int
    lost: int
    #: The most writes that others finished while one was waiting, and the longest wait.
    most_overtaken: int
    longest_seconds: float


def _write(root: Path, writer: int, each: int, start, finished, results) -> None:
    with Memory.open(root) as memory:
        start.wait()
        for number in range(each):
            before, started, refused = finished.value, time.monotonic(), False
            try:
                memory.remember("K", f"Writer w{writer}n{number}x has had its turn")
            except Busy:
                refused = True
            with finished.get_lock():
                results.put((refused, finished.value - before, time.monotonic() - started))
                finished.value += 1


def turns(folder: Path, each: int = 34, entries: int = 1000) -> Waits:
    root = folder.resolve() / "turns"
    Vault.init(root).close()
    knowledge = root / "memory/knowledge.md"
    knowledge.write_text(
        "".join(f"### [K] Fact {n}\n- **Note**: It is {n}\n\n" for n in range(entries))
    )
    shared = processes.Barrier(WRITERS), processes.Value("i"), processes.Queue()
    writers = [
        processes.Process(target=_write, args=(root, n, each, *shared)) for n in range(WRITERS)
    ]
    with listening(root):
        for writer in writers:
            writer.start()
        results = [shared[-1].get(timeout=600) for _ in range(WRITERS * each)]
        for writer in writers:
            writer.join()
    refused, overtaken, seconds = zip(*results, strict=True)
    lost = len(results) - sum(refused) - knowledge.read_text().count("] Writer w")
    return Waits(len(results), sum(refused), lost, max(overtaken), round(max(seconds), 1))
