"""Keep in history what another program cut out of a note, so that `undo` can bring it back."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice

from memorykit.features.history.undo import changes_with_undos
from memorykit.store.changelog import Changelog
from memorykit.store.erased import ErasedLines, lost_lines
from memorykit.store.plan import FileChange
from memorykit.store.records import Damaged, Record
from memorykit.workspace.workspace import Workspace

#: How many of a note's latest changes may lie between two looks by the listener.
_RECENT = 10


def keep_overwritten(workspace: Workspace, path: str, old: bytes, new: bytes | None) -> int | None:
    """Keep `old` if someone else cut most of it, or deleted it. Returns its id in history."""
    if not _is_mostly_cut(old, new, lost_lines(old, new)):
        return None
    store, log = workspace.store, workspace.store.changelog
    with store.lock():
        erased = ErasedLines(store.kept)
        old, new = erased.removed_from(old), new and erased.removed_from(new)
        known = _lines_kept(log, path, old)
        lost = [line for line in lost_lines(old, new) if line not in known]
        if not _is_mostly_cut(old, new, lost):
            return None
        _make_room(log, workspace.config.history.max_changes)
        action = f"{'deleted' if new is None else 'overwritten'} outside memorykit"
        files = (FileChange(path, old, new),)
        return log.add(Record(workspace.clock(), action, files, outside=True))


def _lines_kept(log: Changelog, path: str, old: bytes) -> set[str]:
    """Lines that our own latest changes took out of a note, or that were kept of this version."""
    recent = (
        change
        for change, undone_by in changes_with_undos(log)
        if path in change.paths and not undone_by
    )
    lines: set[str] = set()
    for change in islice(recent, _RECENT):
        with suppress(Damaged):
            for file in log.read(change.id).files:
                if file.path == path and (file.before == old or not change.outside):
                    lines.update(lost_lines(file.before, file.after))
    return lines


def _make_room(log: Changelog, max_changes: int) -> None:
    """Limit outside changes to half of history: a git checkout can cut hundreds of notes."""
    outside = [change.id for change in log.changes() if change.outside]
    for id in outside[max(1, max_changes // 2 - 1) :]:
        log.path(id).unlink(missing_ok=True)


def _is_mostly_cut(old: bytes, new: bytes | None, lost: Sequence[str]) -> bool:
    if 2 * sum(map(len, lost)) <= sum(map(len, lost_lines(old, None))):
        return False
    # Rewording the one or two lines of a short note is ordinary editing.
    return len(lost) > 2 or 2 * len(new or b"") < len(old)
