"""What memorykit changed in a vault, and taking it back."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from memorykit.entries.refresh import refresh_generated
from memorykit.errors import BadInput, Conflict, NotFound
from memorykit.store.changelog import Changelog
from memorykit.store.plan import FileChange, Plan, Purpose
from memorykit.store.records import Change, Damaged, Record
from memorykit.store.revert import Irreversible, reversal, with_generated_text_of, without_lines

if TYPE_CHECKING:
    from memorykit.workspace.workspace import Workspace


@dataclass(frozen=True)
class Event:
    id: int
    time: datetime
    action: str
    paths: tuple[str, ...]
    #: The undo that took it back.
    undone_by: int | None
    #: Someone else made it, and memorykit only kept what it replaced.
    outside: bool
    diff: str | None


@dataclass(frozen=True)
class UndoResult:
    vault: str
    #: The change that was taken back.
    undone: int
    action: str
    changed: list[str]
    #: The undo's own place in history. None for a dry run, or if nothing was left to change.
    change: int | None
    dry_run: bool
    diff: str


class History:
    def __init__(self, workspace: "Workspace") -> None:
        self._workspace = workspace
        self._store = workspace.store
        self._log = workspace.store.changelog

    def list(
        self, path: str | None = None, *, limit: int | None = 10, diff: bool = True
    ) -> Sequence[Event]:
        """The latest changes, newest first; with `path`, those to that file or folder."""
        if limit is not None and limit < 1:
            raise BadInput(f"The limit must be 1 or more, not {limit}.")
        under = relative_path(self._store.root, path or "")
        touching = (
            (change, undone_by)
            for change, undone_by in changes_with_undos(self._log)
            if any(is_within(touched, under) for touched in change.paths)
        )
        return [
            _event(change, undone_by, self._diff(change.id, under) if diff else None)
            for change, undone_by in islice(touching, limit)
        ]

    def get(self, id: int) -> Event:
        record = self._log.read(id)
        return _event(record.change(id), self._undone_by(id), _diff(record, ""))

    def undo(self, id: int | None = None, *, dry_run: bool = False) -> UndoResult:
        """Take back a change: by default our latest that is neither an undo nor undone.

        Later edits stay. If one touches the same lines, nothing changes and Conflict says why.
        """
        with self._store.lock():
            id = self._latest() if id is None else id
            record = self._log.read(id)
            if undo_id := self._undone_by(id):
                raise Conflict(
                    f"Change {id} is undone already. `memorykit undo {undo_id}` redoes it."
                )
            plan = self._plan_undo(id, record)
            applied = None if dry_run else self._store.apply(plan, reverts=id)
            if not dry_run and not applied:  # or the next undo would stop at the same change
                self._log.add(Record(self._workspace.clock(), plan.action, (), reverts=id))
        vault, change = str(self._store.root), applied.id if applied else None
        return UndoResult(vault, id, record.action, plan.paths, change, dry_run, plan.diff())

    def _undone_by(self, id: int) -> int | None:
        return next(
            (undo for change, undo in changes_with_undos(self._log) if change.id == id), None
        )

    def _latest(self) -> int:
        for change, undone_by in changes_with_undos(self._log):
            if change.paths and not (undone_by or change.reverts or change.outside):
                return change.id
        raise NotFound("There is nothing to undo. `memorykit history` lists what is kept.")

    def _diff(self, id: int, under: str) -> str | None:
        try:
            return _diff(self._log.read(id), under)
        except (NotFound, Damaged):
            return None

    def _plan_undo(self, id: int, record: Record) -> Plan:
        """The plan that undoes a change. Summaries, which later changes rewrite, are made anew."""
        draft, regenerate = self._workspace.draft(), False
        reversals = []
        for file in reversed(record.files):
            current = draft.read(file.path)
            aligned = with_generated_text_of(current, file)
            regenerate |= aligned != file
            reversals.append(self._reversal(id, record, aligned, current))
        for file in self._store.without_aliases(reversals):
            draft.write(file.path, file.after)
        if regenerate:
            refresh_generated(draft, self._workspace.config)
        return draft.plan(f"undo {id}", Purpose.RESTORE)

    def _reversal(
        self, id: int, record: Record, file: FileChange, current: bytes | None
    ) -> FileChange:
        try:
            if record.lines_before is None:
                return reversal(file, current)
            return without_lines(file.path, file.after or b"", record.lines_before, current)
        except Irreversible as reason:
            later = [
                str(change.id)
                for change, undone_by in changes_with_undos(self._log)
                if change.id > id
                and file.path in change.paths
                and not (undone_by or change.reverts)
            ]
            first = f"Undo {', '.join(later[:5])} first, or fix" if later else "Fix"
            raise Conflict(
                f"Change {id} ({record.action}) cannot be undone: {file.path} {reason}. "
                f"{first} it by hand from `memorykit history --id {id}`."
            ) from None


def changes_with_undos(log: Changelog) -> Iterator[tuple[Change, int | None]]:
    """The changes, newest first, each with the id of the undo that reverted it, if any."""
    undone_by: dict[int, int] = {}
    for change in log.changes():
        if change.reverts and change.id not in undone_by:
            undone_by.setdefault(change.reverts, change.id)
        yield change, undone_by.get(change.id)


def drop_history(workspace: "Workspace", amount: int) -> int:
    """Drop the oldest changes until `amount` bytes are free, or only the newest is left.

    Returns the bytes freed.
    """
    with workspace.store.lock():
        return workspace.store.changelog.drop_oldest(amount)


def relative_path(root: Path, path: str) -> str:
    """A path as typed, as the vault names it. The root is the empty path."""
    typed = Path(path)
    if typed.is_absolute():
        inside = [form for form in (typed, typed.resolve()) if form.is_relative_to(root)]
        if not inside:
            raise BadInput(f"{path} is not in the vault, which is {root}.")
        typed = inside[0].relative_to(root)
    return "/".join(typed.parts)


def is_within(path: str, under: str) -> bool:
    return not under or path == under or path.startswith(f"{under}/")


def _event(change: Change, undone_by: int | None, diff: str | None) -> Event:
    return Event(
        change.id, change.time, change.action, change.paths, undone_by, change.outside, diff
    )


def _diff(record: Record, under: str) -> str:
    diff = "".join(file.diff() for file in record.files if is_within(file.path, under))
    if (start := record.lines_before) is None:
        return diff
    return re.sub(r"(?m)^@@ -0,0 \+1", f"@@ -{start},0 +{start + 1}", diff, count=1)
