"""Many writers at once: is every item there, once, in the logs and in the entries?"""

import time
from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from benchmarks.stress.vaults import TOKEN, day, files_of, is_rewriting, processes
from memorykit import Vault
from memorykit.errors import Conflict
from memorykit.home import folders

WRITERS = 8
ITEMS_A_DAY = 100


class Company:
    """Processes that write to one vault. The date moves on as they add, so logs get trimmed."""

    def __init__(self, root: Path, items: int) -> None:
        self.root, self.journal = root, folders.kept_dir(root) / "journal"
        self.each, self.saves = items // 10, items // 20
        self.echoes = items - WRITERS * self.each - self.saves
        self.added, self.runs, self.conflicts = (processes.Value("i") for _ in range(3))
        self.started, self.finished = processes.Barrier(WRITERS + 3), processes.Event()

    def tokens(self) -> list[str]:
        counts = {"w": WRITERS * self.each, "a": self.echoes, "e": self.saves}
        return [f"item{who}{n}x" for who, count in counts.items() for n in range(count)]

    def now(self) -> datetime:
        return day(self.added.value // ITEMS_A_DAY)

    def write(self, writer: int) -> None:
        with Vault.open(self.root, clock=self.now) as vault:
            self.started.wait()
            for n in range(writer * self.each, (writer + 1) * self.each):
                vault.add("PEKBS"[n % 5], f"itemw{n}x was added; and this clause can be trimmed")
                with self.added.get_lock():
                    self.added.value += 1

    def echo(self) -> None:
        """As `echo >> log` does, to the log that the writers share."""
        self.started.wait()
        for n in range(self.echoes):
            self._wait_for_turn(n / self.echoes, pause=0.002)
            with (self.root / f"memory/{self.now():%Y-%m-%d}.md").open("ab") as log:
                log.write(f"- [K] itema{n}x was echoed\n".encode())

    def edit(self) -> None:
        """Load, type and save, in place or by rename. On a shared log it would itself overwrite."""
        self.started.wait()
        for n in range(self.saves):
            self._wait_for_turn(n / self.saves, pause=0.02)
            log = self.root / f"memory/{self.now():%Y-%m-%d}-editor.md"
            lines = log.read_bytes().splitlines(True) if log.exists() else [b"# Notes\n", b"\n"]
            lines.insert(2 if n % 5 == 0 else len(lines), f"- [S] iteme{n}x was typed\n".encode())
            saved = log.with_suffix(".tmp") if n % 2 else log
            saved.write_bytes(b"".join(lines))
            saved.replace(log)

    def distill(self) -> None:
        with Vault.open(self.root, clock=self.now) as vault:
            self.started.wait()
            while not self.finished.is_set():
                start = time.monotonic()
                try:
                    vault.distill()
                    self.runs.value += 1
                except Conflict:
                    self.conflicts.value += 1
                self.finished.wait(time.monotonic() - start)  # the writers get half the time

    def _wait_for_turn(self, progress: float, pause: float) -> None:
        """Save the writes for moments when a rewrite is under way, unless they fall far behind."""
        time.sleep(pause)
        while True:
            lag = self.added.value / (WRITERS * self.each) - progress
            if lag > 0.05 or self.added.value == WRITERS * self.each:
                return
            if lag > -0.05 and is_rewriting(self.journal):
                return
            time.sleep(0.001)


@dataclass(frozen=True)
class Tally:
    items: int
    #: Missing from the logs, or from the entries.
    lost: list[str]
    doubled: list[str]
    conflict_copies: int
    distillations: int
    #: Runs that gave up because the editor kept saving. They change nothing.
    given_up: int


def writers(folder: Path, items: int = 10_000) -> Tally:
    root = folder.resolve() / "writers"
    (root / "memory").mkdir(parents=True)
    company = Company(root, items)
    distiller = processes.Process(target=company.distill)
    others = [processes.Process(target=company.write, args=(n,)) for n in range(WRITERS)]
    others += [processes.Process(target=job) for job in (company.echo, company.edit)]
    try:
        for process in (distiller, *others):
            process.start()
        while any(process.is_alive() for process in (distiller, *others)):
            if any(process.exitcode for process in (distiller, *others)):
                break
            if not any(process.is_alive() for process in others):
                company.finished.set()
            time.sleep(0.05)
        if any(process.exitcode != 0 for process in (distiller, *others)):
            raise RuntimeError("a process failed")
    finally:
        for process in (distiller, *others):
            if process.is_alive():
                process.kill()
    with Vault.open(root, clock=company.now) as vault:
        vault.distill()
    notes = files_of(root / "memory")
    logged, filed = Counter[str](), Counter[str]()
    for name, content in notes.items():
        if "conflict" not in name:
            counter, start = (logged, "- [") if name[0].isdigit() else (filed, "### ")
            for line in content.decode().splitlines():
                counter.update(TOKEN.findall(line)[:1] if line.startswith(start) else ())
    tokens = company.tokens()
    return Tally(
        len(tokens),
        [token for token in tokens if not logged[token] or not filed[token]],
        [token for token in tokens if logged[token] > 1 or filed[token] > 1],
        sum("conflict" in name for name in notes),
        company.runs.value,
        company.conflicts.value,
    )
