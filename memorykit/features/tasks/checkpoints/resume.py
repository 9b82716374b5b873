"""Read a checkpoint back, wherever it is now, and say what has changed since."""

from collections.abc import Container
from dataclasses import dataclass

from memorykit.errors import NotFound
from memorykit.features.tasks.checkpoints import folder, quarantine, repository
from memorykit.features.tasks.threads import files
from memorykit.notes.checkpoints import Checkpoint, Handoff, by_task, by_time, masked, path_of
from memorykit.notes.threads import thread_form, thread_id
from memorykit.store.draft import Draft
from memorykit.workspace.workspace import Workspace

LIVE, QUARANTINED, PURGED = "live", "quarantined", "purged"


@dataclass(frozen=True)
class ResumedCheckpoint:
    cursor: str
    #: live, quarantined or purged.
    state: str
    #: None once it is purged: then this is its tombstone.
    checkpoint: Checkpoint | None
    #: The cursor of its task's newest checkpoint, if that is another.
    newer: str | None
    #: How the repository has moved since, if it has.
    moved: str | None
    #: Once it is retired: the summary that covers it, and when it is due or was purged.
    summary: str | None = None
    due: str | None = None
    purged: str | None = None
    #: After a take-over.
    receipt: Handoff | None = None


@dataclass(frozen=True)
class ListedCheckpoint:
    cursor: str
    task: str
    saved: str
    owner: str
    next_step: str
    state: str
    pinned: bool = False
    due: str | None = None
    summary: str | None = None


def resume(workspace: Workspace, wanted: str) -> ResumedCheckpoint:
    """Read the checkpoint with the cursor `wanted`, or the newest of the task of that name."""
    draft, tasks = workspace.draft(), by_task(folder.live(workspace))

    def newer_than(task: str) -> str | None:
        of_task = tasks.get(task.casefold())
        return of_task[-1].cursor if of_task and of_task[-1].cursor != wanted else None

    if found := folder.read_live(draft, wanted):
        found = repository.in_its_folder_now(found)
        moved = repository.change_since(found)
        return ResumedCheckpoint(wanted, LIVE, masked(found), newer_than(found.task), moved)
    approval = quarantine.read_approval(draft, wanted)
    summary, due = (approval.summary, approval.due) if approval else (None, None)
    if found := quarantine.original(draft, wanted):
        found = repository.in_its_folder_now(found)
        newer, moved = newer_than(found.task), repository.change_since(found)
        return ResumedCheckpoint(wanted, QUARANTINED, masked(found), newer, moved, summary, due)
    if approval:
        purged = approval.purged or None
        return ResumedCheckpoint(
            wanted, PURGED, None, newer_than(approval.task), None, summary, None, purged
        )
    of_task = tasks.get(task_name(draft, wanted, tasks).casefold())
    if of_task and of_task[-1].cursor != wanted:
        return resume(workspace, of_task[-1].cursor)
    raise no_such_checkpoint(wanted)


def listing(workspace: Workspace, task: str | None, retired: bool) -> list[ListedCheckpoint]:
    """List checkpoints, newest first, and the live ones before the retired."""
    draft = workspace.draft()
    found = [
        ListedCheckpoint(
            item.cursor,
            item.task,
            item.saved,
            item.owner,
            masked(item.next_step),
            LIVE,
            item.pinned,
        )
        for item in reversed(by_time(folder.live(workspace)))
    ]
    cursors = quarantine.retired_cursors(workspace) if retired else []
    approvals = filter(None, (quarantine.read_approval(draft, cursor) for cursor in cursors))
    for item in sorted(approvals, key=lambda item: (item.saved, item.cursor), reverse=True):
        if draft.read(path_of(item.cursor)) is None:
            kept = quarantine.original(draft, item.cursor)
            owner, step = (kept.owner, masked(kept.next_step)) if kept else ("", "")
            state, due = (QUARANTINED, item.due) if kept else (PURGED, None)
            found.append(
                ListedCheckpoint(
                    item.cursor, item.task, item.saved, owner, step, state, False, due, item.summary
                )
            )
    wanted = task and task_name(draft, task, {item.task.casefold() for item in found}).casefold()
    return [item for item in found if not wanted or item.task.casefold() == wanted]


def task_name(draft: Draft, task: str, known: Container[str]) -> str:
    """A thread's id if `task` names one. A task needs no thread, and one that had checkpoints
    before it got its thread keeps its name. `known` holds the tasks' keys."""
    thread = files.find(draft, task)
    names = (thread_id(thread.path), task, thread_form(thread).title) if thread else (task,)
    return next((name for name in names if name.casefold() in known), names[0])


def no_such_checkpoint(cursor: str) -> NotFound:
    return NotFound(f"There is no checkpoint {cursor!r}. `memorykit checkpoint list` shows them.")
