"""Save a checkpoint, and take one over."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from memorykit.entries.language import vault_language
from memorykit.errors import BadInput, Conflict, NotFound
from memorykit.features.tasks import validate
from memorykit.features.tasks.checkpoints import folder, in_use, quarantine, repository
from memorykit.features.tasks.checkpoints.resume import resume, task_name
from memorykit.features.tasks.threads import files
from memorykit.notes.checkpoints import (
    Checkpoint,
    Done,
    Failed,
    Handoff,
    by_task,
    checkpoint_form,
    path_of,
    read_checkpoint,
    write_checkpoint,
    written_time,
)
from memorykit.notes.file_names import slug
from memorykit.notes.layout import CHECKPOINTS
from memorykit.notes.threads import read_thread
from memorykit.store.draft import Draft
from memorykit.text.words import fold
from memorykit.workspace.workspace import Workspace

#: A pair, or one text in which ` :: ` stands between the two.
Pair = str | tuple[str, str] | Done | Failed

_LONGEST_ITEM = 2000
_FAILURES_CARRIED = 20


@dataclass(frozen=True)
class SavedCheckpoint:
    cursor: str
    vault: str
    path: str
    task: str
    owner: str
    commit: str
    changed: list[str]
    #: The id to give `undo`.
    change: int | None


def checked_parts(
    goal: str | None,
    requirements: str | None,
    constraints: Iterable[str] | None,
    done: Iterable[Pair] | None,
    failed: Iterable[Pair] | None,
) -> dict[str, Any]:
    """The parts that were given, as a checkpoint holds them."""
    parts: dict[str, Any] = {}
    if goal is not None:
        parts["goal"] = validate.text(goal, "goal")
    if requirements is not None:
        parts["requirements"] = validate.line(requirements, "requirements version")
    if constraints is not None:
        texts = (validate.text(item, "constraint") for item in _listed(constraints))
        parts["constraints"] = tuple(filter(None, texts))
    if done is not None:
        parts["done"] = tuple(Done(*_pair(item, "evidence")) for item in _listed(done) if item)
    if failed is not None:
        parts["failed"] = tuple(Failed(*_pair(item, "reason")) for item in _listed(failed) if item)
    return parts


def save(
    workspace: Workspace,
    task: str,
    parts: dict[str, Any],
    owner: str | None,
    working_folder: Path,
    depends_on: Iterable[str],
    session: str | None,
) -> SavedCheckpoint:
    """Save a checkpoint. What `parts` leaves out is carried over from the task's last one."""
    directory = _checked_folder(working_folder)
    commit, needed = repository.head(directory) or "", tuple(_listed(depends_on))

    def build(draft: Draft) -> Checkpoint:
        tasks = by_task(folder.live(workspace))
        name = task_name(draft, task, tasks)
        earlier = tasks.get(name.casefold(), [])
        last = earlier[-1] if earlier else _blank_checkpoint(draft, name)
        _require_owner(last, owner)
        _require_readable(draft, needed)
        number = 1 + max((checkpoint.number for checkpoint in earlier), default=0)
        cursor = f"{slug(name, 'task')}-{number}-{os.urandom(3).hex()}"
        new = replace(
            last,
            cursor=cursor,
            owner=owner or last.owner,
            folder=directory,
            commit=commit,
            saved=written_time(workspace.now()),
            depends_on=needed,
            **parts,
        )
        is_emptied = parts.get("failed") == ()
        new = replace(new, failed_earlier=() if is_emptied else _failed_earlier(last, new))
        validate.require_counted(workspace, path_of(cursor))
        language = vault_language(draft, workspace.config, f"{new.goal}\n{new.next_step}")
        folder.keep_out_of_git(draft, CHECKPOINTS)
        draft.write(path_of(cursor), write_checkpoint(new, language))
        return new

    new, plan, change = workspace.write("checkpoint save", build)
    if session:
        in_use.record_use(workspace, new, session)
    return SavedCheckpoint(
        cursor=new.cursor,
        vault=str(workspace.root),
        path=path_of(new.cursor),
        task=new.task,
        owner=new.owner,
        commit=commit,
        changed=plan.paths,
        change=change,
    )


def take_over(workspace: Workspace, cursor: str, owner: str, previous: str | None) -> Handoff:
    """Give a checkpoint to `owner`. A second take-over must name its owner as `previous`."""

    def build(draft: Draft) -> Handoff:
        found = resume(workspace, cursor)
        if found.cursor != cursor:
            raise BadInput(f"{cursor} is a task. Read {found.cursor}, and take that one over.")
        if found.newer:
            raise Conflict(
                f"{cursor} is not the newest checkpoint of its task. Read {found.newer}, and take "
                "that one over."
            )
        if found.state != "live":
            raise Conflict(f"{cursor} is {found.state}. Restore it, or save a new checkpoint.")
        note = draft.require(path_of(cursor))
        checkpoint = read_checkpoint(note)
        if previous != checkpoint.owner and (checkpoint.handoffs or previous is not None):
            raise Conflict(_ownership_conflict(checkpoint))
        receipt = Handoff(written_time(workspace.now()), checkpoint.owner, owner)
        files.edit(draft, note.path, checkpoint_form(note).setting("owner", owner))
        form = checkpoint_form(draft.require(note.path))
        files.edit(draft, note.path, [form.adding("handoffs", str(receipt))])
        return receipt

    return workspace.write("checkpoint takeover", build).result


def _failed_earlier(last: Checkpoint, new: Checkpoint) -> tuple[Failed, ...]:
    """The attempts that `new` lists neither as failed nor as done, so that none is repeated."""
    listed = {fold(item.what) for item in new.failed} | {fold(item.what) for item in new.done}
    attempts = {fold(item.what): item for item in (*last.failed_earlier, *last.failed)}
    return tuple(item for what, item in attempts.items() if what not in listed)[-_FAILURES_CARRIED:]


def _ownership_conflict(checkpoint: Checkpoint) -> str:
    since = f", who took it over at {checkpoint.handoffs[-1].time}" if checkpoint.handoffs else ""
    owner = checkpoint.owner or "nobody"
    return (
        f"{checkpoint.cursor} belongs to {owner}{since}. Leave it to them, or name them "
        "with --previous to take it anyway."
    )


def _blank_checkpoint(draft: Draft, task: str) -> Checkpoint:
    """What a task's first checkpoint starts from."""
    thread = files.find(draft, task)
    return Checkpoint("", task, goal=read_thread(thread).goal if thread else "")


def _require_owner(last: Checkpoint, owner: str | None) -> None:
    if owner and last.owner and owner != last.owner:
        raise Conflict(
            f"Nothing was saved: {last.task} belongs to {last.owner}. Take {last.cursor} over "
            "first, or save under another task."
        )


def _require_readable(draft: Draft, cursors: Iterable[str]) -> None:
    for cursor in cursors:
        if not (folder.read_live(draft, cursor) or quarantine.original(draft, cursor)):
            raise NotFound(f"There is no checkpoint {cursor!r} to depend on. Check the cursor.")


def _checked_folder(working_folder: Path) -> str:
    directory = os.path.realpath(os.path.expanduser(working_folder))
    if not os.path.isdir(directory):
        raise BadInput(f"The working folder {directory} is no folder. Check the path.")
    return validate.text(directory, "working folder")


def _listed(values: Iterable[Any]) -> list[Any]:
    return [values] if isinstance(values, str) else list(values)


def _pair(pair: Pair, detail_name: str) -> tuple[str, str]:
    if isinstance(pair, str):
        what, _, detail = pair.partition(" :: ")
    else:
        what, detail = vars(pair).values() if isinstance(pair, Done | Failed) else pair
    item = validate.line(what, "item", required=True, limit=_LONGEST_ITEM)
    return item, validate.text(detail, detail_name)
