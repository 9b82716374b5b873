"""The checkpoints that are live, in `memory/checkpoints/`."""

from memorykit.features.tasks.note_cache import NoteCache
from memorykit.notes.checkpoints import (
    Checkpoint,
    by_task,
    is_checkpoint,
    is_cursor,
    path_of,
    read_checkpoint,
)
from memorykit.notes.layout import CHECKPOINTS
from memorykit.store.draft import Draft
from memorykit.workspace.workspace import Workspace

_CACHE = NoteCache(CHECKPOINTS, is_checkpoint, read_checkpoint)
_IGNORE = b"# Checkpoints name one machine's folders and chats, so they stay out of git.\n*\n"


def live(workspace: Workspace) -> list[Checkpoint]:
    return _CACHE.all(workspace)


def outdated(workspace: Workspace) -> set[str]:
    """The paths of all but each task's newest. Their next step is no longer the next."""
    return {
        path_of(checkpoint.cursor)
        for of_task in by_task(live(workspace)).values()
        for checkpoint in of_task[:-1]
    }


def read_live(draft: Draft, cursor: str) -> Checkpoint | None:
    note = draft.note(path_of(cursor)) if is_cursor(cursor) else None
    return read_checkpoint(note) if note else None


def keep_out_of_git(draft: Draft, folder: str) -> None:
    """Write a `.gitignore` unless there is one: an empty one is how the owner lets git in."""
    if draft.read(f"{folder}.gitignore") is None:
        draft.write(f"{folder}.gitignore", _IGNORE)
