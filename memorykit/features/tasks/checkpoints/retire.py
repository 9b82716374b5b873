"""Carry out a reviewed plan, and take a checkpoint back from it."""

from dataclasses import dataclass, field, replace
from datetime import timedelta

from memorykit.errors import BadInput, Conflict, Refused
from memorykit.features.tasks import validate
from memorykit.features.tasks.checkpoints import folder, quarantine
from memorykit.features.tasks.checkpoints.plan import FAST, Group, Plan
from memorykit.features.tasks.checkpoints.protection import NOT_COVERED, Protected, Protections
from memorykit.features.tasks.checkpoints.quarantine import Approval
from memorykit.features.tasks.checkpoints.resume import no_such_checkpoint
from memorykit.features.tasks.checkpoints.summaries import MAX_TOKENS, count_tokens, covers
from memorykit.features.tasks.threads import files
from memorykit.notes.checkpoints import (
    YES,
    Checkpoint,
    checkpoint_form,
    is_cursor,
    path_of,
    written_time,
)
from memorykit.notes.layout import CHECKPOINT_SUMMARIES, CHECKPOINTS
from memorykit.notes.note import Note
from memorykit.store.draft import Draft
from memorykit.store.plan import Purpose
from memorykit.text.secrets import mask
from memorykit.workspace.workspace import Workspace

CHANGED = "changed since the plan was made"


@dataclass(frozen=True)
class ApplyResult:
    vault: str
    lane: str
    summaries: tuple[str, ...]
    quarantined: tuple[str, ...]
    #: What the plan named and may not go after all.
    protected: tuple[Protected, ...]
    #: When the quarantine ends.
    due: str
    changed: list[str] = field(default_factory=list)
    #: Undoing it takes them out of quarantine, and leaves the summaries.
    change: int | None = None


@dataclass(frozen=True)
class PinResult:
    cursor: str
    vault: str
    path: str
    pinned: bool
    #: It has come back from quarantine.
    restored: bool
    changed: list[str]
    change: int | None


def apply(workspace: Workspace, plan: Plan) -> ApplyResult:
    """Carry out a plan in two atomic writes: the summaries, then, once they read back, the move."""
    for number, group in enumerate(plan.groups, 1):
        _check(workspace, number, group)
    config = workspace.config.checkpoints
    minutes = config.fast_quarantine_minutes if plan.lane == FAST else 60 * config.quarantine_hours

    def summarize(draft: Draft) -> None:
        for group in plan.groups:
            if not _has_summary(existing := draft.note(group.path), group):
                if existing and existing.version != group.on_disk:
                    raise Conflict(f"{group.path} has changed since the plan was made. Plan again.")
                folder.keep_out_of_git(draft, CHECKPOINTS)
                draft.write(group.path, group.summary.encode())

    def move(draft: Draft) -> ApplyResult:
        # Rounded up to the second in which it is written, so no quarantine is ever shorter.
        end = workspace.now() + timedelta(minutes=minutes, microseconds=999_999 if minutes else 0)
        return _move(workspace, draft, plan, written_time(end))

    with workspace.store.lock():
        summarized = workspace.write("checkpoint summaries", summarize, Purpose.UPKEEP).plan
        applied, moved, change = workspace.write("checkpoint apply", move, Purpose.UPKEEP)
    changed = [*summarized.paths, *moved.paths]
    return replace(applied, changed=changed, change=change)


def pin(workspace: Workspace, cursor: str, pinned: bool = True) -> PinResult:
    """Pin or unpin a checkpoint. Pinning one that is in quarantine restores it."""

    def build(draft: Draft) -> bool:
        restored = pinned and _restore(draft, cursor)
        checkpoint = folder.read_live(draft, cursor)
        if checkpoint is None:
            raise _not_live(draft, cursor)
        if checkpoint.pinned != pinned:
            form = checkpoint_form(draft.require(path_of(cursor)))
            mark = YES[form.language] if pinned else ""
            files.edit(draft, path_of(cursor), form.setting("pinned", mark))
        return restored

    action = "checkpoint pin" if pinned else "checkpoint pin --remove"
    restored, plan, change = workspace.write(action, build, Purpose.UPKEEP)
    return PinResult(
        cursor=cursor,
        vault=str(workspace.root),
        path=path_of(cursor),
        pinned=pinned,
        restored=restored,
        changed=plan.paths,
        change=change,
    )


def _check(workspace: Workspace, number: int, group: Group) -> None:
    name = group.path.removeprefix(CHECKPOINT_SUMMARIES)
    if name == group.path or not is_cursor(name) or not name.endswith(".md"):
        raise BadInput(f"Summary {number} must be a .md file in {CHECKPOINT_SUMMARIES}.")
    validate.require_counted(workspace, group.path)
    validate.text(group.summary, f"summary of group {number}", required=True)
    if (tokens := count_tokens(group.summary)) > MAX_TOKENS:
        raise Refused(
            f"Nothing was changed: summary {number} has {tokens:,} tokens, over the limit of "
            f"{MAX_TOKENS:,}. Shorten it."
        )


def _has_summary(summary: Note | None, group: Group) -> bool:
    text = "".join(summary.text.lines) if summary else ""
    return group.summary in (text, mask(text))


def _move(workspace: Workspace, draft: Draft, plan: Plan, due: str) -> ApplyResult:
    found = {
        cursor: folder.read_live(draft, cursor) or quarantine.original(draft, cursor)
        for group in plan.groups
        for cursor in group.retire
    }
    protections = Protections(workspace, draft, filter(None, found.values()))
    moved, protected, now = [], [], written_time(workspace.now())
    for group in plan.groups:
        summary = draft.note(group.path)
        if summary is None or not _has_summary(summary, group):
            raise Conflict(f"{group.path} did not read back as it was written. Plan again.")
        for cursor, version in group.retire.items():
            checkpoint = found[cursor]
            reasons = _reasons_to_stay(checkpoint, protections, plan.lane) if checkpoint else []
            reasons += [] if checkpoint and checkpoint.version == version else [CHANGED]
            reasons += [] if covers(group.summary, cursor) else [NOT_COVERED]
            if reasons or checkpoint is None:
                protected.append(Protected(cursor, tuple(reasons)))
                continue
            approval = Approval(
                cursor=cursor,
                task=checkpoint.task,
                saved=checkpoint.saved,
                summary=group.path,
                summary_version=summary.version,
                lane=plan.lane,
                approved=now,
                due=due,
            )
            _quarantine(draft, approval)
            moved.append(cursor)
    paths = tuple(group.path for group in plan.groups)
    return ApplyResult(str(workspace.root), plan.lane, paths, tuple(moved), tuple(protected), due)


def _reasons_to_stay(checkpoint: Checkpoint, protections: Protections, lane: str) -> list[str]:
    return protections.reasons(checkpoint) + (
        [] if lane == FAST else protections.too_young(checkpoint)
    )


def _quarantine(draft: Draft, approval: Approval) -> None:
    folder.keep_out_of_git(draft, quarantine.FOLDER)
    if (data := draft.read(path_of(approval.cursor))) is not None:
        draft.write(quarantine.original_path(approval.cursor), data)
        draft.write(path_of(approval.cursor), None)
    quarantine.write_approval(draft, approval)


def _restore(draft: Draft, cursor: str) -> bool:
    data = draft.read(quarantine.original_path(cursor)) if is_cursor(cursor) else None
    if data is None:
        return False
    # A backup may have brought it back already, and it may have been edited since.
    if draft.read(path_of(cursor)) is None:
        folder.keep_out_of_git(draft, CHECKPOINTS)
        draft.write(path_of(cursor), data)
    draft.write(quarantine.original_path(cursor), None)
    draft.write(quarantine.approval_path(cursor), None)
    return True


def _not_live(draft: Draft, cursor: str) -> Exception:
    if quarantine.original(draft, cursor):
        return Refused(f"{cursor} is in quarantine, and has no pin. `restore` brings it back.")
    if approval := quarantine.read_approval(draft, cursor):
        return Refused(f"{cursor} was purged. What remains of it is in {approval.summary}.")
    return no_such_checkpoint(cursor)
