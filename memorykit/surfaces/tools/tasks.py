"""`thread` and `checkpoint`."""

from typing import Annotated, Literal, TypeVar

from pydantic import Field

from memorykit.errors import BadInput
from memorykit.features.checkpoints import wording as checkpoint_words
from memorykit.features.threads import wording as thread_words
from memorykit.memory import Memory
from memorykit.surfaces.tools.definition import Reply, tool
from memorykit.surfaces.tools.reading import Scope

T = TypeVar("T")

#: An agent pays for every line. `show` gives it a thread's whole file.
_LISTED = 50


@tool()
def thread(
    memory: Memory,
    action: Literal["create", "advance", "status", "interrupt", "resume", "archive", "link"],
    id: str | None = None,
    title: str | None = None,
    goal: str | None = None,
    text: Annotated[str | None, Field(description="the step, why, or outcome")] = None,
    done: bool = True,
    fix: Annotated[str | None, Field(description="if text is a pitfall; saves a skill")] = None,
    by: str | None = None,
    parent: str | None = None,
    depends_on: list[str] | None = None,
    related: list[str] | None = None,
    remove: Annotated[bool, Field(description="unlink")] = False,
    scope: Scope = "project",
    session: str | None = None,
) -> Reply:
    """A long task's log, shared by all chats. create(title, goal) gives an id; advance(id, text)
    after each step; status lists open threads, or one id in full; interrupt(id, text);
    archive when finished; link(id, parent|depends_on|related).
    """
    threads = memory.vault(scope).threads
    if action == "status":
        if id:
            found = threads.status(id)
            return Reply(found, thread_words.in_full(found, _LISTED))
        briefs = threads.status()
        return Reply({"threads": briefs}, thread_words.overview(briefs, _LISTED))
    needs, beside = depends_on or (), related or ()
    if action == "create":
        title = _needed(title, "title", action)
        written = threads.create(
            title, goal, parent=parent, depends_on=needs, related=beside, session=session
        )
        return Reply(written, thread_words.receipt(written))
    id = _needed(id, "id", action)
    match action:
        case "advance":
            step = _needed(text, "text", action)
            written = threads.advance(id, step, by=by, done=done, fix=fix, session=session)
        case "interrupt":
            written = threads.interrupt(id, _needed(text, "text", action), by=by, session=session)
        case "resume":
            written = threads.resume(id, by=by)
        case "archive":
            written = threads.archive(id, text, by=by, session=session)
        case "link":
            written = threads.link(
                id, parent=parent, depends_on=needs, related=beside, remove=remove
            )
    return Reply(written, thread_words.receipt(written))


@tool(destructive=True)
def checkpoint(
    memory: Memory,
    action: Literal[
        "save", "resume", "takeover", "list", "plan", "apply", "restore", "purge", "pin", "unpin"
    ],
    cursor: str | None = None,
    task: Annotated[str | None, Field(description="thread id, or any name")] = None,
    next_step: str | None = None,
    goal: str | None = None,
    requirements: Annotated[str | None, Field(description="their version")] = None,
    constraints: list[str] | None = None,
    done: Annotated[list[str] | None, Field(description="each 'what :: evidence'")] = None,
    failed: Annotated[list[str] | None, Field(description="each 'what :: why'")] = None,
    owner: Annotated[str | None, Field(description="your name")] = None,
    previous: Annotated[str | None, Field(description="who took it over before you")] = None,
    folder: str | None = None,
    depends_on: list[str] | None = None,
    fast: Annotated[bool, Field(description="plan; only if the user asks")] = False,
    plan: str | None = None,
    summaries: Annotated[list[str] | None, Field(description="edited, one per group")] = None,
    scope: Scope = "project",
    session: str | None = None,
) -> Reply:
    """A task's whole state, to survive compaction or a handoff. save(task, next_step) gives a
    cursor; fields left out carry over, lists given replace. resume(cursor or task) reads it.
    takeover(cursor, owner) before continuing another's task. plan proposes a clean-up;
    apply(plan id) only once the user approves it.
    """
    checkpoints, words = memory.vault(scope).checkpoints, checkpoint_words
    folder = folder or str(memory.folder)
    match action:
        case "save":
            saved = checkpoints.save(
                _needed(task, "task", action),
                _needed(next_step, "next_step", action),
                goal=goal,
                requirements=requirements,
                constraints=constraints,
                done=done,
                failed=failed,
                owner=owner,
                folder=folder,
                depends_on=depends_on or (),
                session=session,
            )
            return Reply(saved, words.saved(saved))
        case "resume":
            found = checkpoints.resume(cursor or task, folder=folder, session=session)
            return Reply(found, words.resumed(found))
        case "takeover":
            cursor, owner = _needed(cursor, "cursor", action), _needed(owner, "owner", action)
            found = checkpoints.take_over(cursor, owner, previous=previous, session=session)
            return Reply(found, words.resumed(found))
        case "list":
            listed = checkpoints.list(task, retired=True)
            return Reply({"checkpoints": listed}, words.listed(listed, _LISTED))
        case "plan":
            proposed = checkpoints.plan(fast=fast)
            return Reply(proposed, words.planned(proposed))
        case "apply":
            edited = dict(enumerate(summaries or (), 1))
            applied = checkpoints.apply(_needed(plan, "plan", action), edited)
            return Reply(applied, words.applied(applied))
        case "purge":
            purged = checkpoints.purge()
            return Reply(purged, words.purged(purged))
    pinned = checkpoints.pin(_needed(cursor, "cursor", action), action != "unpin")
    return Reply(pinned, words.pinned(pinned))


def _needed(value: T | None, name: str, action: str) -> T:
    if value is None:
        raise BadInput(f"{action} needs {name}. Call it again with that.")
    return value
