"""Write several files so that neither a crash nor another writer can lose text.

A journal entry is a stored change, named `NUMBER-TOKEN.KIND.STATE`. While it is `staging`, the
vault is as it was, but for hidden files. Once it is `ready`, every new version is on the disk and
they take their places in order. If they all do, the entry becomes history; if not, those that did
are rolled back. Live or after a crash, `_finish` decides which.
"""

import os
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from enum import StrEnum
from pathlib import Path

from memorykit.errors import Conflict, Refused
from memorykit.home.files import remove, rename
from memorykit.store import disk
from memorykit.store.changelog import Changelog
from memorykit.store.merge import merge
from memorykit.store.paths import Paths, read_file
from memorykit.store.plan import FileChange
from memorykit.store.records import Record, read_record, write_record
from memorykit.store.revert import Irreversible, reversal
from memorykit.store.step import Step, blank

#: How long to wait for a writer that found the old file by name and has yet to open it.
GRACE_SECONDS = 0.05
#: How long to wait for one that has it open. What it writes later, a later command merges in.
PATIENCE_SECONDS = 1.0
_ATTEMPTS = 3


class Kind(StrEnum):
    RECORDED = "recorded"
    UNRECORDED = "unrecorded"
    #: Part of finishing another entry, so never rolled back itself.
    REPAIR = "repair"


class Journal:
    """Applies changes through the journal. All but `entries` need the vault's lock."""

    def __init__(
        self, folder: Path, paths: Paths, history: Changelog, announce: Callable[[list[str]], None]
    ) -> None:
        self._folder = folder
        self._paths = paths
        self._history = history
        self._announce = announce

    def entries(self) -> list[Path]:
        """The unfinished entries, newest first, since a repair belongs to the entry before it."""
        try:
            names = os.listdir(self._folder)
        except (FileNotFoundError, NotADirectoryError):
            return []
        return [self._folder / name for name in sorted(names, reverse=True) if name[0].isdigit()]

    def run(self, record: Record, kind: Kind) -> int:
        """Make the change, and return its id in history."""
        entry = self._new_entry(kind, "staging")
        steps = self.steps(entry, record)
        write_record(entry, record)
        try:
            for step, like in zip(steps, _mode_sources(steps), strict=True):
                step.stage(like)
            for folder in {os.path.dirname(step.target) for step in steps}:
                disk.sync_folder(folder)
            entry = _set_state(entry, "ready")
        except OSError:
            self._discard(entry, steps)
            raise
        disk.sync_folder(str(self._folder))
        taken = 0
        try:
            for step in steps:
                step.take()
                taken += 1
                folder = os.path.dirname(step.target)
                if taken == len(steps) or os.path.dirname(steps[taken].target) != folder:
                    disk.sync_folder(folder)
        finally:
            # An interrupt can fall between a step and its count.
            taken += taken < len(steps) and steps[taken].was_taken() and _is_staged(steps[taken])
            _wait_for_writers(steps[:taken])
            id = self._finish(entry, record, steps, taken)
        return id

    def recover(self) -> None:
        """Complete or roll back every entry that a dead process left."""
        for entry in self.entries():
            record = read_record(entry)
            steps = self.steps(entry, record)
            if entry.suffix == ".staging":
                self._discard(entry, steps)
            else:
                taken = next((n for n, s in enumerate(steps) if not s.was_taken()), len(steps))
                self._finish(entry, record, steps, taken)

    def steps(self, entry: Path, record: Record) -> list[Step]:
        name = entry.name.partition(".")[0]
        return [Step.of(file, self._paths, f"{name}-{n}") for n, file in enumerate(record.files)]

    def _new_entry(self, kind: Kind, state: str) -> Path:
        entries = self.entries()
        number = int(entries[0].name.partition("-")[0]) + 1 if entries else 0
        return self._folder / f"{number:09}-{os.urandom(4).hex()}.{kind}.{state}"

    def _finish(self, entry: Path, record: Record, steps: list[Step], taken: int) -> int:
        kind = Kind(entry.name.split(".")[1])
        try:
            for step in steps[:taken]:
                self._release_displaced(step, record)
            if taken < len(steps) and kind is not Kind.REPAIR:
                stuck = self._roll_back(replace(record, files=record.files[:taken]))
                if stuck and kind is Kind.RECORDED:
                    action = f"{record.action} (interrupted)"
                    self._history.add(replace(record, action=action, files=stuck))
        finally:
            self._announce([step.change.path for step in steps[:taken]])
        if taken == len(steps) and kind is Kind.RECORDED:
            return self._history.adopt(entry)
        self._discard(entry, steps)
        return 0

    def _discard(self, entry: Path, steps: list[Step]) -> None:
        # Under the other name, a step whose staged file is gone would pass for taken.
        entry = _set_state(entry, "staging")
        for step in steps:
            step.clear()
        remove(entry)

    def _release_displaced(self, step: Step, record: Record) -> None:
        """Merge in whatever another program wrote to the displaced file, then delete it."""
        if displaced := step.displaced:
            still_open = disk.has_writer(displaced)
            before, late = step.change.before or b"", read_file(displaced) or b""
            if late.startswith(blank(before)):
                late = before + late[len(before) :]
            if still_open and late.startswith(before):
                late = late[: max(len(before), late.rfind(b"\n") + 1)]
            if late != before:
                self._merge_late_write(step, late, record)
            if still_open:
                entry = self._new_entry(Kind.REPAIR, "ready")
                watched = replace(record, files=(FileChange(step.change.path, late, b"\n"),))
                write_record(entry, watched)
                rename(displaced, self.steps(entry, watched)[0].old)
        step.clear()

    def _merge_late_write(self, step: Step, late: bytes, record: Record) -> None:
        path, before = step.change.path, step.change.before or b""
        for _ in range(_ATTEMPTS):
            current = read_file(step.target)
            if current is None or current == late or not late:
                break
            if late.startswith(before):
                if step.append_once(late[len(before) :], current):
                    return
            elif (merged := merge(before, current, late)) is None:
                break
            elif self._repair(record, [FileChange(path, current, merged)]):
                return
        if late and late != read_file(step.target):
            self._keep_conflict_copy(path, late, record)

    def _keep_conflict_copy(self, path: str, content: bytes, record: Record) -> None:
        stem, suffix = os.path.splitext(path)
        stamp = f"{record.time:%Y%m%d-%H%M%S}-{os.urandom(3).hex()}"
        copy = FileChange(f"{stem}.sync-conflict-{stamp}{suffix}", None, content)
        self.run(replace(record, files=(copy,)), Kind.REPAIR)

    def _roll_back(self, record: Record) -> tuple[FileChange, ...]:
        """Revert files, last first. Returns those that must stay, behind one edited since."""
        for _ in range(_ATTEMPTS):
            staying, reversals = list(record.files), []
            while staying and (reverted := self._reversal(staying[-1])):
                staying.pop()
                reversals.append(reverted)
            if self._repair(record, reversals):
                return tuple(staying)
        return record.files

    def _reversal(self, file: FileChange) -> FileChange | None:
        try:
            return reversal(file, self._paths.read(file.path))
        except (Irreversible, Refused):
            return None

    def _repair(self, record: Record, files: Sequence[FileChange]) -> bool:
        with suppress(Conflict):
            if needed := tuple(file for file in files if file.before != file.after):
                self.run(replace(record, files=needed), Kind.REPAIR)
            return True
        return False


def _set_state(entry: Path, state: str) -> Path:
    renamed = entry.with_suffix(f".{state}")
    if renamed != entry:
        rename(entry, renamed)
    return renamed


def _is_staged(step: Step) -> bool:
    """Whether the step has left files, rather than found its own deleted by someone else."""
    return os.path.lexists(step.new) or os.path.lexists(step.old)


def _mode_sources(steps: list[Step]) -> list[str | None]:
    """For each step, the file whose mode it takes: its own, or the one that it is moved from."""
    deleted = [step for step in steps if step.change.after is None]
    by_content = {step.change.before: step.target for step in deleted}
    by_name = {os.path.basename(step.target): step.target for step in deleted}
    return [
        step.target
        if step.change.before is not None
        else by_content.get(step.change.after) or by_name.get(os.path.basename(step.target))
        for step in steps
    ]


def _wait_for_writers(steps: list[Step]) -> None:
    displaced = [file_path for step in steps if (file_path := step.displaced)]
    if displaced:
        time.sleep(GRACE_SECONDS)
    deadline = time.monotonic() + PATIENCE_SECONDS
    for file_path in displaced:
        while disk.has_writer(file_path) and time.monotonic() < deadline:
            time.sleep(0.002)
