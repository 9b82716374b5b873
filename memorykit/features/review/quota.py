"""Keep a vault within its quotas. Entries move to the cold folder; no memory is deleted."""

import math
from collections.abc import Sequence

from memorykit.entries.language import vault_language
from memorykit.entries.move import move_entries
from memorykit.entries.refresh import refresh_generated
from memorykit.entries.sizes import Quota, quotas
from memorykit.entries.statuses import UNDECIDED
from memorykit.features.history.undo import drop_history
from memorykit.notes.blocks import open_fence
from memorykit.notes.entries import IMPORTANT, Entry
from memorykit.notes.layout import COLD, cold_path
from memorykit.notes.tags import TYPE_OF_FILE
from memorykit.search.heat import Heat, by_heat
from memorykit.store.draft import Draft
from memorykit.store.plan import Purpose
from memorykit.workspace.workspace import Workspace

#: Well under the limit, so that the next few entries do not set it off again.
TARGET = 0.85


def enforce_quota(workspace: Workspace) -> str | None:
    """The heartbeat's step. Returns what it did, or a warning."""
    done: list[str | None] = []
    if _is_over(_quota(workspace, "entries")):
        done.append(_move_coldest(workspace, "entries"))
    if _is_over(_quota(workspace, "disk")):
        # What can be made again goes first, and the move itself adds to history.
        done += [
            _free_disk_space(workspace),
            _move_coldest(workspace, "disk"),
            _free_disk_space(workspace),
        ]
    for quota in quotas(workspace, workspace.draft()):
        if _is_over(quota):
            done.append(f"The {quota.name} quota is still at {quota.share:.0%}: raise it.")
        elif not any(done):
            done.append(quota.warning)
    return " ".join(filter(None, done)) or None


def _quota(workspace: Workspace, name: str) -> Quota | None:
    return next(
        (quota for quota in quotas(workspace, workspace.draft()) if quota.name == name), None
    )


def _is_over(quota: Quota | None) -> bool:
    return quota is not None and quota.used > quota.limit


def _excess(workspace: Workspace, name: str) -> int:
    quota = _quota(workspace, name)
    return max(quota.used - math.floor(TARGET * quota.limit), 0) if quota else 0


def _free_disk_space(workspace: Workspace) -> str | None:
    if not (before := _excess(workspace, "disk")):
        return None
    workspace.index.scrub()
    compacted = max(before - (left := _excess(workspace, "disk")), 0)
    freed = compacted + (drop_history(workspace, left) if left else 0)
    return f"Shed {freed / 1000:,.0f} KB of index space and old history." if freed else None


def _move_coldest(workspace: Workspace, name: str) -> str | None:
    def build(draft: Draft) -> tuple[int, dict[str, str]]:
        leaving = _fewest_to_move(_movable(workspace, draft), name, _excess(workspace, name))
        if not leaving:
            return 0, {}
        refs = _move_to_cold(draft, leaving, vault_language(draft, workspace.config))
        refresh_generated(draft, workspace.config)
        return len(leaving), refs

    moved, refs = workspace.write("move to cold", build, Purpose.UPKEEP).result
    workspace.usage.follow(refs)
    entries = "entry" if moved == 1 else "entries"
    return f"Moved the coldest {moved} {entries} to {COLD}, still searched." if moved else None


def _movable(workspace: Workspace, draft: Draft) -> list[tuple[Entry, Heat]]:
    """The entries that may move, coldest first. Only those of the category files may."""
    entries = []
    for note in draft.notes(TYPE_OF_FILE):
        path = cold_path(TYPE_OF_FILE[note.path])
        cold, is_searched = draft.note(path), workspace.store.counts(path)
        if is_searched and not draft.obstacle(note) and not (cold and draft.obstacle(cold)):
            # The last entry would take an open fence along, and swallow those after it.
            closed = note.entries[:-1] if open_fence(note.blocks, note.written) else note.entries
            entries += [e for e in closed if e.importance < IMPORTANT and e.status not in UNDECIDED]
    return by_heat(entries, workspace.usage, workspace.today())[::-1]


def _fewest_to_move(movable: Sequence[tuple[Entry, Heat]], name: str, excess: int) -> list[Entry]:
    def size(entry: Entry) -> int:
        return 1 if name == "entries" else len("\n".join(entry.lines).encode()) + 1

    if name == "disk" and sum(size(entry) for entry, _ in movable) < excess:
        # The index or the logs fill it. To empty the category files would gain nothing.
        return [entry for entry, heat in movable if heat.tier == "cold"]
    leaving = []
    for entry, _ in movable:
        if excess > 0:
            leaving.append(entry)
            excess -= size(entry)
    return leaving


def _move_to_cold(draft: Draft, entries: Sequence[Entry], language: str) -> dict[str, str]:
    """Map old refs to new. A file's entries move at once: each move reads every reference."""
    chosen, refs = {entry.ref for entry in entries}, dict[str, str]()
    for path in sorted({entry.path for entry in entries}):
        # Read again: an earlier move may have rewritten references in these.
        leaving = [entry for entry in draft.require(path).entries if entry.ref in chosen]
        _, followed = move_entries(draft, leaving, cold_path(TYPE_OF_FILE[path]), language)
        refs |= followed.refs
    return refs
