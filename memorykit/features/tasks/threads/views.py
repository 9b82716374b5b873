"""Threads as they are shown: in brief or in full, with credentials masked."""

from collections import defaultdict
from dataclasses import dataclass, replace

from memorykit.features.tasks.note_cache import NoteCache
from memorykit.notes.layout import THREADS
from memorykit.notes.note import Note
from memorykit.notes.threads import ARCHIVED, Step, Thread, is_thread, read_thread
from memorykit.text.secrets import mask
from memorykit.workspace.workspace import Workspace


@dataclass(frozen=True)
class Brief:
    id: str
    path: str
    title: str
    status: str
    reason: str
    updated: str
    parent: str | None
    depends_on: tuple[str, ...]
    related: tuple[str, ...]
    #: How many steps are done, and how many are not.
    done: int
    to_do: int
    last_step: str
    #: The threads that it depends on, and that are not archived yet.
    waiting_for: tuple[str, ...] = ()


@dataclass(frozen=True)
class Detail(Thread):
    waiting_for: tuple[str, ...]
    children: tuple[Brief, ...]
    #: The open threads that depend on it.
    blocks: tuple[str, ...]


def briefs(workspace: Workspace) -> list[Brief]:
    """Of every thread, the one that was last worked on first."""
    found = _SHELF.all(workspace)
    unfinished = {one.id for one in found if one.status != ARCHIVED}
    for position, one in enumerate(found):
        if waiting_for := tuple(id for id in one.depends_on if id in unfinished):
            found[position] = replace(one, waiting_for=waiting_for)
    return sorted(found, key=lambda one: one.updated, reverse=True)


def detail(workspace: Workspace, thread: Thread) -> Detail:
    """A link is written in one file. Its other end is worked out here."""
    others = sorted(briefs(workspace), key=lambda one: one.id)
    unfinished = [one for one in others if one.status != ARCHIVED]
    related = [*thread.related, *(one.id for one in others if thread.id in one.related)]
    shown = replace(
        thread,
        title=mask(thread.title),
        goal=mask(thread.goal),
        reason=mask(thread.reason),
        related=tuple(dict.fromkeys(related)),
        steps=tuple(map(_masked, thread.steps)),
    )
    return Detail(
        **vars(shown),
        waiting_for=tuple(one.id for one in unfinished if one.id in thread.depends_on),
        children=tuple(one for one in others if one.parent == thread.id),
        blocks=tuple(one.id for one in unfinished if thread.id in one.depends_on),
    )


def as_tree(threads: list[Brief]) -> list[tuple[int, Brief]]:
    """Each with its depth, children right after their parent."""
    listed = {one.id for one in threads}
    children = defaultdict[str | None, list[Brief]](list)
    for one in threads:
        children[one.parent if one.parent in listed else None].append(one)
    placed: dict[str, tuple[int, Brief]] = {}
    # Threads that a hand edit has made each other's parents come last.
    stack = [(0, one) for one in reversed([*children[None], *threads])]
    while stack:
        depth, one = stack.pop()
        if one.id not in placed:
            placed[one.id] = depth, one
            stack += [(depth + 1, child) for child in reversed(children[one.id])]
    return list(placed.values())


def _brief(note: Note) -> Brief:
    thread = read_thread(note)
    return Brief(
        id=thread.id,
        path=thread.path,
        title=mask(thread.title),
        status=thread.status,
        reason=thread.reason and mask(thread.reason),
        updated=thread.updated,
        parent=thread.parent,
        depends_on=thread.depends_on,
        related=thread.related,
        done=sum(step.done for step in thread.steps),
        to_do=len(thread.to_do),
        last_step=mask(thread.steps[-1].text) if thread.steps else "",
    )


def _masked(step: Step) -> Step:
    return replace(step, text=mask(step.text), by=step.by and mask(step.by))


_SHELF = NoteCache(THREADS, is_thread, _brief)
