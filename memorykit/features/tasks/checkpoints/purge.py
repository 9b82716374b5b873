"""Delete the originals that someone approved and that are due. This never approves anything."""

from dataclasses import dataclass, replace

from memorykit.errors import MemorykitError
from memorykit.features.tasks.checkpoints import quarantine
from memorykit.features.tasks.checkpoints.protection import NOT_COVERED, Protected, Protections
from memorykit.features.tasks.checkpoints.quarantine import Approval
from memorykit.notes.checkpoints import Checkpoint, path_of, written_time
from memorykit.store.draft import Draft
from memorykit.store.plan import Purpose
from memorykit.workspace.workspace import Workspace


@dataclass(frozen=True)
class PurgeResult:
    vault: str
    purged: tuple[str, ...] = ()
    #: Due, and kept for a reason.
    protected: tuple[Protected, ...] = ()
    #: How many are in quarantine and not due yet.
    waiting: int = 0


def purge(workspace: Workspace) -> PurgeResult:
    due, report = _due_and_kept(workspace, workspace.draft())
    if not due:
        return report
    _update_index(workspace)
    return workspace.write(
        "checkpoint purge", lambda d: _purge(workspace, d), Purpose.UPKEEP
    ).result


def purge_due(workspace: Workspace) -> str | None:
    """The heartbeat's step. Returns a line about what was done, if anything was due."""
    report = purge(workspace)
    lines = [f"Checkpoints purged from quarantine: {len(report.purged)}."] if report.purged else []
    if report.protected:
        count = len(report.protected)
        lines.append(f"Checkpoints due but kept: {count}. `memorykit checkpoint purge` says why.")
    return " ".join(lines) or None


def _update_index(workspace: Workspace) -> None:
    """Until the index has the summaries, a purge would leave nothing to find."""
    try:
        workspace.index.update(embed=False)
    except Exception as error:
        cause = str(error).rstrip(".")
        raise MemorykitError(
            f"No checkpoint was purged, because the index could not be updated: {cause}. "
            "Run `memorykit index`, then try again."
        ) from error


def _due_and_kept(
    workspace: Workspace, draft: Draft
) -> tuple[list[tuple[Checkpoint, Approval]], PurgeResult]:
    """The checkpoints that are due to be purged, and a report on the others."""
    due, kept, waiting = [], [], 0
    for cursor in quarantine.cursors_in_quarantine(workspace):
        try:
            original = quarantine.original(draft, cursor)
            approval = quarantine.read_approval(draft, cursor)
        except MemorykitError as error:
            kept.append(Protected(cursor, (str(error),)))
            continue
        if approval is None or approval.cursor != cursor:
            kept.append(Protected(cursor, ("never approved",)))
        elif not approval.is_due(workspace.now()):
            waiting += 1
        elif original:
            due.append((original, approval))
    return due, PurgeResult(str(workspace.root), (), tuple(kept), waiting)


def _purge(workspace: Workspace, draft: Draft) -> PurgeResult:
    due, report = _due_and_kept(workspace, draft)
    protections = Protections(workspace, draft, (original for original, _ in due))
    purged, kept = [], list(report.protected)
    for original, approval in due:
        reasons = protections.reasons(original) + _summary_problems(workspace, draft, approval)
        if draft.read(path_of(original.cursor)) is not None:
            reasons.append("back among the live checkpoints")
        if reasons:
            kept.append(Protected(original.cursor, tuple(reasons)))
        else:
            tombstone = replace(approval, purged=written_time(workspace.now()))
            quarantine.write_approval(draft, tombstone)
            draft.write(quarantine.original_path(original.cursor), None)
            purged.append(original.cursor)
    return replace(report, purged=tuple(purged), protected=tuple(kept))


def _summary_problems(workspace: Workspace, draft: Draft, approval: Approval) -> list[str]:
    summary = draft.note(approval.summary) if workspace.store.counts(approval.summary) else None
    if summary and summary.version == approval.summary_version:
        return []
    problem = "has changed" if summary else "is gone"
    return [f"{NOT_COVERED}: {approval.summary} {problem}, so plan and apply again"]
