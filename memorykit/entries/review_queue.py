"""Which entries wait for review, since when, and whether a review is due. Needs no model."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple

from memorykit.entries import statuses
from memorykit.entries.curated import curated_entries, curated_paths
from memorykit.entries.reviewed import REVIEWED, fingerprint
from memorykit.errors import MemorykitError
from memorykit.home.ledger import Ledger
from memorykit.notes.entries import Entry
from memorykit.notes.lines import version_of
from memorykit.store.draft import Draft
from memorykit.workspace.workspace import Workspace

DUE_ENTRIES, DUE_CHARACTERS, DUE_DAYS = 5, 1200, 7

#: A notice is on the way to a prompt, and can be worked out again.
_WAIT_SECONDS = 0.2
_WHY = {
    "many": "",
    "long": f", one of {DUE_CHARACTERS:,} characters or more",
    "old": f", one for {DUE_DAYS} days or more",
    "started": ", from a review that was started",
}


@dataclass(frozen=True)
class Due:
    waiting: int
    due: bool
    #: many, long, old or started.
    reason: str | None
    #: One line; empty unless a review is due.
    notice: str


class PendingEntry(NamedTuple):
    entry: Entry
    #: changed, candidate, conflicted or restated.
    reason: str
    since: date


class Survey(NamedTuple):
    entries: list[Entry]
    waiting: list[PendingEntry]
    due: Due


def review_notice(workspace: Workspace, readonly: bool = False) -> str:
    """The line for recalls and receipts. Neither may fail for its sake."""
    with suppress(MemorykitError, OSError):
        if workspace.config.controls.mode in ("on", "paused"):
            return current_due(workspace, readonly).notice
    return ""


def current_due(workspace: Workspace, readonly: bool = False) -> Due:
    """Reads no note unless one has changed since the last survey."""
    summary = _summary(workspace).read()
    if summary.get("stamp") == _stamp(workspace, workspace.draft()):
        return _due(workspace, summary)
    return survey(workspace, readonly=readonly).due


def survey(workspace: Workspace, *, readonly: bool = False, start: bool = False) -> Survey:
    """With `start`, a review that is due stays so until all that waits now is decided."""
    draft, today = workspace.draft(), workspace.today()
    stamp = _stamp(workspace, draft)
    entries, reviewed = curated_entries(draft), REVIEWED.read(draft)
    state = _state(workspace).read()
    since: dict[str, str] = {}
    waiting = []
    for entry in entries:
        if reason := _reason(entry, reviewed, today):
            name = _name(entry)
            since[name] = state.get("since", {}).get(name, today.isoformat())
            waiting.append(PendingEntry(entry, reason, date.fromisoformat(since[name])))
    tail = [name for name in state.get("tail", ()) if name in since]
    summary = {
        "stamp": stamp,
        "waiting": len(waiting),
        "long": any(_is_long(one.entry) for one in waiting),
        "since": min(since.values(), default=None),
        "started": bool(tail),
    }
    due = _due(workspace, summary)
    if start and due.due and not tail:
        tail, summary["started"] = list(since), True
    if not readonly:
        with suppress(MemorykitError, OSError):
            _store(_state(workspace), {"since": since, "tail": tail}, state)
            _store(_summary(workspace), summary, _summary(workspace).read())
    return Survey(entries, waiting, due)


def _reason(entry: Entry, reviewed: set[str], today: date) -> str | None:
    status = entry.status_on(today)
    if status in statuses.UNDECIDED:
        return status
    if status != "active":
        return "restated" if statuses.is_restated(entry) else None
    return None if reviewed and fingerprint(entry) in reviewed else "changed"


def _is_long(entry: Entry) -> bool:
    """Its lines are never shorter than its text, and much cheaper to measure."""
    return len("\n".join(entry.lines)) >= DUE_CHARACTERS and len(entry.text) >= DUE_CHARACTERS


def _due(workspace: Workspace, summary: Mapping[str, Any]) -> Due:
    count, since = summary["waiting"], summary["since"]
    reasons = {
        "many": count >= DUE_ENTRIES,
        "long": summary["long"],
        "old": since and (workspace.today() - date.fromisoformat(since)).days >= DUE_DAYS,
        "started": summary["started"],
    }
    reason = next((name for name, holds in reasons.items() if holds), None)
    if reason is None:
        return Due(count, False, None, "")
    entries = "1 entry waits" if count == 1 else f"{count:,} entries wait"
    command = "memorykit --global review" if workspace.is_global else "memorykit review"
    return Due(count, True, reason, f"Review is due: {entries}{_WHY[reason]}. Run `{command}`.")


def _name(entry: Entry) -> str:
    """Only hashes are kept: an anchor repeats the wording."""
    return version_of(entry.ref)


def _stamp(workspace: Workspace, draft: Draft) -> str:
    """The day is part of it, since entries expire."""
    paths = [*curated_paths(draft), REVIEWED.path]
    return version_of(repr([workspace.today(), *_signatures(workspace, paths)]))


def _signatures(workspace: Workspace, paths: Iterable[str]) -> Iterable[object]:
    for path in paths:
        with suppress(OSError):
            status = os.stat(workspace.root / path)
            yield path, status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


def _state(workspace: Workspace) -> Ledger:
    return Ledger(workspace.store.kept / "review.json")


def _summary(workspace: Workspace) -> Ledger:
    """Apart from the state, which grows with the queue, because every recall reads it."""
    return Ledger(workspace.store.kept / "review-due.json")


def _store(ledger: Ledger, new: dict[str, Any], old: dict[str, Any]) -> None:
    if new != old:
        with ledger.update(_WAIT_SECONDS) as data:
            data.update(new)
