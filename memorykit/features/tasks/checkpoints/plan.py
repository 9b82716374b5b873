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
    unknowns,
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
        """With the summary of one group edited. Groups count from 1."""
        if not 1 <= group <= len(self.groups):
            raise BadInput(f"The plan has no group {group}. It has {len(self.groups)}.")
        groups = list(self.groups)
        groups[group - 1] = replace(
            groups[group - 1], summary=summary, tokens=count_tokens(summary)
        )
        return replace(self, groups=tuple(groups))

    @classmethod
    def from_dict(cls, stored: Any) -> Self:
        """From what `checkpoint plan --json` prints."""
        try:
            require_known_format("This plan", stored["format"], FORMAT)
            groups = tuple(Group(**group) for group in stored["groups"])
            texts = [text for one in groups for text in (one.path, one.summary, *one.retire.keys())]
            if stored["lane"] in (NORMAL, FAST) and all(isinstance(text, str) for text in texts):
                return cls(str(stored["id"]), stored["lane"], groups, ())
        except (KeyError, TypeError, AttributeError):
            pass
        raise BadInput("This is no plan. Make one with `memorykit checkpoint plan --json`.")


def approved_plan(workspace: Workspace, plan: Plan | str | Path) -> Plan:
    """An id holds only as long as its plan is still what would be proposed."""
    if isinstance(plan, Plan):
        return plan
    if isinstance(plan, Path):
        try:
            return Plan.from_dict(json.loads(plan.read_bytes()))
        except ValueError as error:
            raise BadInput(f"{plan} is not valid JSON ({error}). Mend it, or plan again.") from None
    for lane in (NORMAL, FAST):
        if (proposed := make_plan(workspace, lane)).id == plan:
            return proposed
    raise Conflict(
        f"{plan!r} is not the plan for the checkpoints as they are now. Run "
        "`memorykit checkpoint plan`, and review it again."
    )


def make_plan(workspace: Workspace, lane: str) -> Plan:
    draft, live = workspace.draft(), folder.live(workspace)
    crowds = list(_crowds(workspace, live))
    members = {one.cursor: one for _, _, crowd, _ in crowds for one in crowd}
    protections = Protections(workspace, draft, members.values())
    reasons = {one.cursor: unknowns(one) for one in live}
    reasons |= {cursor: protections.reasons(one) for cursor, one in members.items()}
    groups, seen = list(_approved_anew(workspace, draft)), set[str]()
    for kind, name, crowd, keep in crowds:
        surplus = [one for one in crowd[:-keep] if one.cursor not in seen]
        seen.update(one.cursor for one in surplus)
        for one in surplus if lane == NORMAL else ():
            reasons[one.cursor] += protections.too_young(one)
        if free := [one for one in surplus if not reasons[one.cursor]]:
            groups.append(group := _group(workspace, draft, kind, name, free))
            reasons |= {one.cursor: [NOT_COVERED] for one in free if one.cursor not in group.retire}
    groups = [group for group in groups if group.retire]
    protected = (Protected(one.cursor, tuple(reasons[one.cursor])) for one in by_time(live))
    id = version_of(repr((lane, groups)))
    return Plan(id, lane, tuple(groups), tuple(one for one in protected if one.reasons))


def _crowds(
    workspace: Workspace, live: Sequence[Checkpoint]
) -> Iterator[tuple[str, str, list[Checkpoint], int]]:
    """Each task or folder that has too many: its checkpoints, oldest first, and how many stay."""
    config = workspace.config.checkpoints
    for own in by_task(live).values():
        if len(own) > config.task_limit:
            yield "task", own[-1].task, own, config.task_keep
    folders: dict[str, list[Checkpoint]] = {}
    for one in by_time(live):
        folders.setdefault(one.folder, []).append(one)
    for name, own in folders.items():
        if name and len(own) > config.folder_limit:
            yield "folder", name, own, config.folder_keep


def _approved_anew(workspace: Workspace, draft: Draft) -> Iterator[Group]:
    """An edit to a summary stops the purge of what it covers, until someone approves again."""
    stopped: dict[str, list[Checkpoint]] = {}
    for cursor in quarantine.waiting(workspace):
        with suppress(MemorykitError):  # `purge` names a damaged one
            approval = quarantine.read_approval(draft, cursor)
            original = quarantine.original(draft, cursor)
            if approval and original and draft.read(path_of(cursor)) is None:
                summary = draft.note(approval.summary)
                if summary is None or summary.version != approval.summary_version:
                    stopped.setdefault(approval.summary, []).append(original)
    for path, own in stopped.items():
        yield _group(workspace, draft, "quarantine", own[0].task, by_time(own), path)


def _group(
    workspace: Workspace,
    draft: Draft,
    kind: str,
    name: str,
    checkpoints: list[Checkpoint],
    path: str = "",
) -> Group:
    stem = slug(name.replace("\\", "/").rpartition("/")[2] if kind == "folder" else name, kind)
    mark = version_of(" ".join(one.cursor for one in checkpoints))[:6]
    path = path or f"{CHECKPOINT_SUMMARIES}{stem}-{mark}.md"
    if written := draft.note(path):
        summary = mask("".join(written.text.lines))
    else:
        language = vault_language(draft, workspace.config)
        summary = draft_summary(name, checkpoints, language)
    retire = {one.cursor: one.version for one in checkpoints if covers(summary, one.cursor)}
    on_disk = written.version if written else None
    return Group(kind, mask(name), retire, path, summary, count_tokens(summary), on_disk)
