"""Does ten times the vault cost about ten times the time?"""

import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.stress.vaults import make_vault, open_later
from memorykit import Vault
from memorykit.__main__ import collect_rarely

JOBS: dict[str, Callable[[Vault], object]] = {
    "migrate": lambda vault: vault.migrate(),
    "distill": lambda vault: vault.distill(),
    "distill, nothing new": lambda vault: vault.distill(),
    "index": lambda vault: vault.index(),
    "index, nothing new": lambda vault: vault.index(),
    "search": lambda vault: vault.search("网关 proxy retry"),
    "check": lambda vault: vault.check(),
    "backup": lambda vault: vault.backups.create(),
}


def cpu_seconds(root: Path, days: int) -> dict[str, float]:
    make_vault(root, days)
    taken = {}
    for name, job in JOBS.items():
        start = time.process_time()
        with open_later(root) as vault:
            job(vault)
        taken[name] = time.process_time() - start
    return taken


def scaling(folder: Path, rounds: int, days: int = 180) -> dict[str, tuple[float, float]]:
    """Each job's best time on the usual vault, and on one of ten times its size."""
    collect_rarely()  # as a command does
    cpu_seconds(folder / "warm-up", 8)  # so that imports count for neither
    runs = [
        [cpu_seconds(folder / f"scale-{size}-{n}", size) for size in (days, 10 * days)]
        for n in range(rounds)
    ]
    return {
        name: (min(small[name] for small, _ in runs), min(large[name] for _, large in runs))
        for name in JOBS
    }
