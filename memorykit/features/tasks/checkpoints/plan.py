"""Propose which checkpoints to retire. A plan changes nothing, and is stored nowhere."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from memorykit.entries.language import vault_language
from memorykit.errors import BadInput, Conflict, MemorykitError, require_known_format
from memorykit.features.tasks.checkpoints import folder, quarantine
from memorykit.features.tasks.checkpoints.protection import (
    NOT_COVERED,
    Protected,
    Protections,
    unknown_fields,
)
from memorykit.features.tasks.checkpoints.summaries import count_tokens, covers, draft_summary
from memorykit.notes.checkpoints import Checkpoint, by_task, by_time, path_of
from memorykit.notes.file_names import slug
from memorykit.notes.layout import CHECKPOINT_SUMMARIES
from memorykit.notes.lines import version_of
from memorykit.store.draft import Draft
from memorykit.text.secrets import mask
from memorykit.workspace.workspace import Workspace

FORMAT = 1
NORMAL, FAST = "normal", "fast"


@dataclass(frozen=True)
class Group:
    #: task, folder, or quarantine for those whose summary has changed since it was approved.
    kind: str
    name: str
    #: The checkpoints to retire: each one's version, by cursor.
    retire: Mapping[str, str]
    path: str
    summary: str
    tokens: int
    #: The version of the file at `path`, if there is one already.
    on_disk: str | None = None


@dataclass(frozen=True)
class Plan:
    id: str
    lane: str
    groups: tuple[Group, ...]
    protected: tuple[Protected, ...]
    format: int = FORMAT

    def with_summary(self, group: int, summary: str) -> Self:
        """The plan with the summary of one group edited. Groups count from 1."""
        if not 1 <= group <= len(self.groups):
            raise BadInput(f"The plan has no group {group}. It has {len(self.groups)}.")
        groups = list(self.groups)
        groups[group - 1] = replace(
            groups[group - 1], summary=summary, tokens=count_tokens(summary)
        )
        return replace(self, groups=tuple(groups))

    @classmethod
    def from_dict(cls, stored: Any) -> Self:
        """Read a plan from what `checkpoint plan --json` prints."""
        try:
            require_known_format("This plan", stored["format"], FORMAT)
            groups = tuple(Group(**group) for group in stored["groups"])
            texts = [
                text
                for group in groups
                for text in (group.path, group.summary, *group.retire.keys())
            ]
            if stored["lane"] in (NORMAL, FAST) and all(isinstance(text, str) for text in texts):
                return cls(str(stored["id"]), stored["lane"], groups, ())
        except (KeyError, TypeError, AttributeError):
            pass
        raise BadInput("This is no plan. Make one with `memorykit checkpoint plan --json`.")


def approved_plan(workspace: Workspace, plan: Plan | str | Path) -> Plan:
    """The plan that is meant. An id holds only while its plan is still what would be proposed."""
    if isinstance(plan, Plan):
        return plan
    if isinstance(plan, Path):
        try:
            return Plan.from_dict(json.loads(plan.read_bytes()))
        except ValueError as error:
            raise BadInput(f"{plan} is not valid JSON ({error}). Fix it, or plan again.") from None
    for lane in (NORMAL, FAST):
        if (proposed := make_plan(workspace, lane)).id == plan:
            return proposed
    raise Conflict(
        f"{plan!r} is not the plan for the checkpoints as they are now. Run "
        "`memorykit checkpoint plan`, and review it again."
    )


def make_plan(workspace: Workspace, lane: str) -> Plan:
    draft, live = workspace.draft(), folder.live(workspace)
    over_limit = list(_over_limit(workspace, live))
    members = {
        checkpoint.cursor: checkpoint
        for _, _, checkpoints, _ in over_limit
        for checkpoint in checkpoints
    }
    protections = Protections(workspace, draft, members.values())
    reasons = {checkpoint.cursor: unknown_fields(checkpoint) for checkpoint in live}
    reasons |= {cursor: protections.reasons(checkpoint) for cursor, checkpoint in members.items()}
    groups, seen = list(_needing_new_approval(workspace, draft)), set[str]()
    for kind, name, checkpoints, keep in over_limit:
        surplus = [
            checkpoint for checkpoint in checkpoints[:-keep] if checkpoint.cursor not in seen
        ]
        seen.update(checkpoint.cursor for checkpoint in surplus)
        for checkpoint in surplus if lane == NORMAL else ():
            reasons[checkpoint.cursor] += protections.too_young(checkpoint)
        if free := [checkpoint for checkpoint in surplus if not reasons[checkpoint.cursor]]:
            groups.append(group := _group(workspace, draft, kind, name, free))
            reasons |= {
                checkpoint.cursor: [NOT_COVERED]
                for checkpoint in free
                if checkpoint.cursor not in group.retire
            }
    groups = [group for group in groups if group.retire]
    protected = (
        Protected(checkpoint.cursor, tuple(reasons[checkpoint.cursor]))
        for checkpoint in by_time(live)
    )
    id = version_of(repr((lane, groups)))
    return Plan(
        id, lane, tuple(groups), tuple(checkpoint for checkpoint in protected if checkpoint.reasons)
    )


def _over_limit(
    workspace: Workspace, live: Sequence[Checkpoint]
) -> Iterator[tuple[str, str, list[Checkpoint], int]]:
    """Each task or folder that has too many: its checkpoints, oldest first, and how many stay."""
    config = workspace.config.checkpoints
    for members in by_task(live).values():
        if len(members) > config.task_limit:
            yield "task", members[-1].task, members, config.task_keep
    folders: dict[str, list[Checkpoint]] = {}
    for checkpoint in by_time(live):
        folders.setdefault(checkpoint.folder, []).append(checkpoint)
    for name, members in folders.items():
        if name and len(members) > config.folder_limit:
            yield "folder", name, members, config.folder_keep


def _needing_new_approval(workspace: Workspace, draft: Draft) -> Iterator[Group]:
    """The groups whose summary was edited, which stops their purge until the next approval."""
    stopped: dict[str, list[Checkpoint]] = {}
    for cursor in quarantine.cursors_in_quarantine(workspace):
        with suppress(MemorykitError):  # `purge` names a damaged one
            approval = quarantine.read_approval(draft, cursor)
            original = quarantine.original(draft, cursor)
            if approval and original and draft.read(path_of(cursor)) is None:
                summary = draft.note(approval.summary)
                if summary is None or summary.version != approval.summary_version:
                    stopped.setdefault(approval.summary, []).append(original)
    for path, covered in stopped.items():
        yield _group(workspace, draft, "quarantine", covered[0].task, by_time(covered), path)


def _group(
    workspace: Workspace,
    draft: Draft,
    kind: str,
    name: str,
    checkpoints: list[Checkpoint],
    path: str = "",
) -> Group:
    stem = slug(name.replace("\\", "/").rpartition("/")[2] if kind == "folder" else name, kind)
    mark = version_of(" ".join(checkpoint.cursor for checkpoint in checkpoints))[:6]
    path = path or f"{CHECKPOINT_SUMMARIES}{stem}-{mark}.md"
    if written := draft.note(path):
        summary = mask("".join(written.text.lines))
    else:
        language = vault_language(draft, workspace.config)
        summary = draft_summary(name, checkpoints, language)
    retire = {
        checkpoint.cursor: checkpoint.version
        for checkpoint in checkpoints
        if covers(summary, checkpoint.cursor)
    }
    on_disk = written.version if written else None
    return Group(kind, mask(name), retire, path, summary, count_tokens(summary), on_disk)
