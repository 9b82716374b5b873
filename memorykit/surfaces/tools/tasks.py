"""`thread` and `checkpoint`."""

from typing import Annotated, Literal

from pydantic import Field

from memorykit.features.tasks.checkpoints import render as checkpoint_render
from memorykit.features.tasks.threads import render as thread_render
from memorykit.memory import Memory
from memorykit.surfaces.tools.definition import Reply, needed, tool
from memorykit.surfaces.tools.reading import Scope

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
    all: Annotated[bool, Field(description="status: archived too")] = False,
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
            return Reply(found, thread_render.in_full(found, _LISTED))
        briefs = threads.status(all=all)
        return Reply(briefs, thread_render.overview(briefs, _LISTED))
    needs, beside = depends_on or (), related or ()
    if action == "create":
        title = needed(title, "title", action)
        written = threads.create(
            title, goal, parent=parent, depends_on=needs, related=beside, session=session
        )
        return Reply(written, thread_render.receipt(written))
    id = needed(id, "id", action)
    match action:
        case "advance":
            step = needed(text, "text", action)
            written = threads.advance(id, step, by=by, done=done, fix=fix, session=session)
        case "interrupt":
            written = threads.interrupt(id, needed(text, "text", action), by=by, session=session)
        case "resume":
            written = threads.resume(id, by=by)
        case "archive":
            written = threads.archive(id, text, by=by, session=session)
        case "link":
            written = threads.link(
                id, parent=parent, depends_on=needs, related=beside, remove=remove
            )
    return Reply(written, thread_render.receipt(written))


@tool()
def checkpoint(
    memory: Memory,
    action: Literal[
        "save", "resume", "takeover", "list", "plan", "apply", "restore", "purge", "pin"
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
    all: Annotated[bool, Field(description="list: retired too")] = False,
    remove: Annotated[bool, Field(description="unpin")] = False,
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
    checkpoints, words = memory.vault(scope).checkpoints, checkpoint_render
    folder = folder or str(memory.folder)
    match action:
        case "save":
            saved = checkpoints.save(
                needed(task, "task", action),
                needed(next_step, "next_step", action),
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
            cursor, owner = needed(cursor, "cursor", action), needed(owner, "owner", action)
            found = checkpoints.takeover(cursor, owner, previous=previous, session=session)
            return Reply(found, words.resumed(found))
        case "list":
            listed = checkpoints.list(task, all=all)
            return Reply(listed, words.listed(listed, _LISTED))
        case "plan":
            proposed = checkpoints.plan(fast=fast)
            return Reply(proposed, words.planned(proposed))
        case "apply":
            applied = checkpoints.apply(needed(plan, "plan", action), summaries or ())
            return Reply(applied, words.applied(applied))
        case "purge":
            purged = checkpoints.purge()
            return Reply(purged, words.purged(purged))
        case "restore":
            pinned = checkpoints.restore(needed(cursor, "cursor", action))
        case "pin":
            pinned = checkpoints.pin(needed(cursor, "cursor", action), remove=remove)
    return Reply(pinned, words.pinned(pinned))
