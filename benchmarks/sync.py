"""Do two machines that sync through git end up the same, with nothing lost?

Each seed is a history of ordinary work on two machines, with syncs, offline spells and forgetting
at random. Every text holds a word of its own, by which it is looked for at the end.
"""

import argparse
import os
import random
import re
import subprocess
import sys
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

from benchmarks.common import configure, print_table, scratch_home
from memorykit import Memory, Vault
from memorykit.errors import MemorykitError
from memorykit.home import folders
from memorykit.notes.entries import Entry
from memorykit.notes.layout import is_conflict_copy
from memorykit.notes.note import Note
from memorykit.notes.parsed_item import parse_item
from memorykit.notes.tags import TYPE_OF_FILE

WORD = re.compile(r"word\d+x")
#: Few subjects, so that the two machines often give one title to different facts.
TEXTS = (
    ("K", "The staging host, they say, runs {}"),
    ("K", "Service {} listens on the second port"),
    ("K", "网关 {} 每天夜里重启"),
    ("S", "Flaky test; fix: pin {} to the last release"),
    ("E", "Shipped {} to the first customers"),
    ("B", "Always run {} before a deploy"),
    ("P", "Prefers {} for writing notes"),
)
PROJECTS = "memory/projects.md"


@dataclass
class Outcome:
    seed: int
    steps: Counter[str] = field(default_factory=Counter)
    conflicts: int = 0
    #: What went wrong, a line each.
    faults: list[str] = field(default_factory=list)


class History:
    def __init__(self, folder: Path, seed: int) -> None:
        self.outcome, self.chance = Outcome(seed), random.Random(seed)
        self.now = datetime(2026, 3, 4, 12).astimezone()
        self.homes, self.remote = [folder / "desk", folder / "laptop"], folder / "remote.git"
        #: Words that were written; deleted or overwritten by hand; and forgotten.
        self.written, self.deleted, self.forgotten = set[str](), set[str](), set[str]()
        subprocess.run(["git", "init", "-q", "--bare", self.remote], check=True)
        for home in self.homes:
            home.mkdir()
            with self.on(home) as memory:
                configure("language = 'en'\n[index]\nvectors = false\n")
                memory.sync(str(self.remote))

    @contextmanager
    def on(self, home: Path) -> Iterator[Memory]:
        before = os.environ["MEMORYKIT_HOME"]
        os.environ["MEMORYKIT_HOME"] = str(home)
        try:
            with Memory.open(folders.global_vault(), clock=lambda: self.now) as memory:
                yield memory
        finally:
            os.environ["MEMORYKIT_HOME"] = before

    def run(self, steps: int) -> Outcome:
        weights = {
            self.remember: 5, self.log: 4, self.distill: 2, self.revise: 2, self.add_to_entry: 1,
            self.rename: 1, self.archive: 1, self.forget: 1.5, self.append_by_hand: 2,
            self.edit_by_hand: 1, self.advance_thread: 1, self.wait: 2, self.sync: 6,
            self.sync_offline: 0.5,
        }  # fmt: skip
        for step in self.chance.choices(list(weights), list(weights.values()), k=steps):
            self.now += timedelta(minutes=1)
            with self.on(self.chance.choice(self.homes)) as memory:
                if step(memory, memory.vault("global")) is not False:
                    self.outcome.steps[step.__name__] += 1
        for home in (*self.homes, *self.homes):
            with self.on(home) as memory:
                memory.vault("global").distill()
                self.sync(memory, memory.vault("global"))
        self.outcome.faults += self._faults()
        return self.outcome

    # The steps. One that finds nothing to work on returns False.

    def remember(self, memory: Memory, vault: Vault) -> None:
        type, text = self.chance.choice(TEXTS)
        memory.remember(type, text.format(self._word()), scope="global")

    def log(self, memory: Memory, vault: Vault) -> None:
        type, text = self.chance.choice(TEXTS)
        vault.add(type, text.format(self._word()))

    def distill(self, memory: Memory, vault: Vault) -> None:
        vault.distill()

    def revise(self, memory: Memory, vault: Vault) -> object:
        entry = self._entry(vault, "KBP")
        return bool(entry) and memory.revise(entry.ref, f"It has become {self._word()} since then")

    def add_to_entry(self, memory: Memory, vault: Vault) -> object:
        if entry := self._entry(vault, "K"):
            vault.add("K", f"It also needs {self._word()} → {entry.ref.removeprefix('memory/')}")
        return bool(entry) and vault.distill()

    def rename(self, memory: Memory, vault: Vault) -> object:
        entry = self._entry(vault, "KS")
        return bool(entry) and vault.rename(entry.ref, f"Topic {self.now:%d %H %M}")

    def archive(self, memory: Memory, vault: Vault) -> object:
        entry = self._entry(vault, "PEKBS")
        is_active = bool(entry) and entry.status == "active"
        return is_active and memory.set_status(entry.ref, "archived", reason="asked")

    def forget(self, memory: Memory, vault: Vault) -> object:
        if entry := self._entry(vault, "PEKBS"):
            self.forgotten.update(WORD.findall("\n".join(entry.lines)))
        return bool(entry) and vault.forget(entry.ref, confirm=vault.forget(entry.ref).token)

    def append_by_hand(self, memory: Memory, vault: Vault) -> None:
        path = vault.root / self.chance.choice([PROJECTS, f"memory/{self.now:%Y-%m-%d}.md"])
        path.parent.mkdir(exist_ok=True)
        with path.open("a", encoding="utf-8") as file:
            file.write(f"- Talked about {self._word()} at lunch\n")

    def edit_by_hand(self, memory: Memory, vault: Vault) -> object:
        """Reword or delete a line that was written by hand."""
        notes = {
            path: text for path, text in _notes(vault.root).items() if not is_conflict_copy(path)
        }
        lines = [(p, line) for p in notes for line in notes[p].splitlines(True) if "lunch" in line]
        if not lines:
            return False
        path, line = self.chance.choice(lines)
        self.deleted.update(WORD.findall(line))
        new = WORD.sub(self._word(), line) if self.chance.random() < 0.7 else ""
        return (vault.root / path).write_text(notes[path].replace(line, new), encoding="utf-8")

    def advance_thread(self, memory: Memory, vault: Vault) -> None:
        if not (vault.root / "memory/threads/move-billing.md").exists():
            vault.threads.create("Move billing", "No card data here")
        vault.threads.advance("move-billing", f"Exported {self._word()}")

    def wait(self, memory: Memory, vault: Vault) -> None:
        self.now += timedelta(days=self.chance.choice([1, 1, 5]))

    def sync(self, memory: Memory, vault: Vault) -> None:
        for report in memory.sync().vaults:
            self.outcome.conflicts += len(report.conflicts)
            self.outcome.faults += [f"not synced: {problem}" for problem in report.problems]

    def sync_offline(self, memory: Memory, vault: Vault) -> None:
        away = self.remote.rename(self.remote.with_name("away"))
        with suppress(MemorykitError):
            memory.sync()
            self.outcome.faults.append("an offline sync did not say so")
        away.rename(self.remote)

    def _word(self) -> str:
        self.written.add(word := f"word{len(self.written)}x")
        return word

    def _entry(self, vault: Vault, types: str) -> Entry | None:
        entries = [entry for entry in _entries(_notes(vault.root)) if entry.type in types]
        return self.chance.choice(entries) if entries else None

    def _faults(self) -> Iterator[str]:
        for home in self.homes:
            with self.on(home) as memory:
                if any(report.sent or report.received for report in memory.sync().vaults):
                    yield "not settled: another sync still had work"
                for problem in memory.vault("global").check().problems:
                    if not is_conflict_copy(problem.path):
                        yield f"check: {problem}"
        desk, laptop = (_notes(home / "data/global") for home in self.homes)
        yield from (f"differs: {p}" for p in {*desk, *laptop} if desk.get(p) != laptop.get(p))
        kept = {path: text for path, text in desk.items() if path != "MEMORY.md"}
        present = set(WORD.findall("".join(kept.values())))
        yield from (f"lost: {w}" for w in self.written - self.deleted - self.forgotten - present)
        tip = subprocess.run(["git", "-C", self.remote, "archive", "main"], capture_output=True)
        stored = [tip.stdout, *(content for home in self.homes for content in _stored(home))]
        left = set(WORD.findall(b"\n".join(stored).decode("latin-1")))
        yield from (f"not forgotten: {word}" for word in self.forgotten & left)
        yield from _misplaced_items(kept)


def _notes(root: Path) -> dict[str, str]:
    files = sorted(root.rglob("*.md"))
    return {file.relative_to(root).as_posix(): file.read_text(encoding="utf-8") for file in files}


def _entries(notes: dict[str, str]) -> list[Entry]:
    categories = (Note(path, notes[path].encode()) for path in TYPE_OF_FILE if path in notes)
    return [entry for note in categories for entry in note.entries]


def _stored(home: Path) -> Iterator[bytes]:
    """Every file of a machine, with its undo history and its copy of the remote unpacked."""
    for file in filter(Path.is_file, home.rglob("*")):
        yield (content := file.read_bytes())
        if file.suffix == ".change":
            yield zlib.decompress(content.partition(b"\n")[2])
    objects = ["git", "--git-dir", home / "cache/sync/mirror.git", "cat-file", "--batch"]
    yield subprocess.run([*objects, "--batch-all-objects"], capture_output=True, check=True).stdout


def _misplaced_items(notes: dict[str, str]) -> Iterator[str]:
    """Log items that are doubled, or that point at an entry which never had their word."""
    logs = [log for path, text in notes.items() if (log := Note(path, text.encode())).log_date]
    items = [(log, item) for log in logs for item in log.items if item.type]
    counts = Counter(
        word for _, item in items for word in WORD.findall(item.lines[0].split("→")[0])
    )
    yield from (f"doubled: {word}" for word, count in counts.items() if count > 1)
    in_copies = "".join(text for path, text in notes.items() if is_conflict_copy(path))
    entries = {entry.ref: "\n".join(entry.lines) for entry in _entries(notes)}
    for log, item in items:
        link, words = parse_item(item, log.path).filed_to, WORD.findall(item.lines[0].split("→")[0])
        entry = entries.get(f"memory/{link.path}#{link.anchor}") if link else None
        if entry and words and words[0] not in entry + in_copies:
            yield f"wrong entry: {words[0]}"


def run_history(folder: Path, seed: int, steps: int = 40) -> Outcome:
    folder.mkdir(parents=True)
    return History(folder, seed).run(steps)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="The first seed.")
    parser.add_argument("--histories", type=int, default=200)
    parser.add_argument("--keep", type=Path, help="Keep the machines in this folder.")
    options, outcomes = parser.parse_args(), []
    with scratch_home(options.keep) as folder:
        for seed in range(options.first, options.first + options.histories):
            outcomes.append(outcome := run_history(folder / str(seed), seed))
            for fault in outcome.faults:
                print(f"seed {seed}: {fault}", flush=True)
    steps = sum((outcome.steps for outcome in outcomes), Counter())
    rows = [
        ("Histories", len(outcomes)),
        *((f"Steps: {name.replace('_', ' ')}", count) for name, count in steps.most_common()),
        ("Conflicts reported", sum(outcome.conflicts for outcome in outcomes)),
        ("Histories with a fault", failed := sum(bool(outcome.faults) for outcome in outcomes)),
    ]
    print_table(["", "Count"], rows)
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
