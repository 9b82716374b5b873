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
    """Every thread in brief, the most recently worked on first."""
    found = _CACHE.all(workspace)
    unfinished = {thread.id for thread in found if thread.status != ARCHIVED}
    for position, thread in enumerate(found):
        if waiting_for := tuple(id for id in thread.depends_on if id in unfinished):
            found[position] = replace(thread, waiting_for=waiting_for)
    return sorted(found, key=lambda thread: thread.updated, reverse=True)


def detail(workspace: Workspace, thread: Thread) -> Detail:
    """A thread in full, with the links that other threads have to it."""
    others = sorted(briefs(workspace), key=lambda other: other.id)
    unfinished = [other for other in others if other.status != ARCHIVED]
    related = [*thread.related, *(other.id for other in others if thread.id in other.related)]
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
        waiting_for=tuple(other.id for other in unfinished if other.id in thread.depends_on),
        children=tuple(other for other in others if other.parent == thread.id),
        blocks=tuple(other.id for other in unfinished if thread.id in other.depends_on),
    )


def as_tree(threads: list[Brief]) -> list[tuple[int, Brief]]:
    """Each thread with its depth, children right after their parent."""
    listed = {thread.id for thread in threads}
    children = defaultdict[str | None, list[Brief]](list)
    for thread in threads:
        children[thread.parent if thread.parent in listed else None].append(thread)
    placed: dict[str, tuple[int, Brief]] = {}
    # Threads that a hand edit has made each other's parents come last.
    stack = [(0, thread) for thread in reversed([*children[None], *threads])]
    while stack:
        depth, thread = stack.pop()
        if thread.id not in placed:
            placed[thread.id] = depth, thread
            stack += [(depth + 1, child) for child in reversed(children[thread.id])]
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


_CACHE = NoteCache(THREADS, is_thread, _brief)
