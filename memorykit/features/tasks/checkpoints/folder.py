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

_SHELF = NoteCache(CHECKPOINTS, is_checkpoint, read_checkpoint)
_IGNORE = b"# Checkpoints name one machine's folders and chats, so they stay out of git.\n*\n"


def live(workspace: Workspace) -> list[Checkpoint]:
    return _SHELF.all(workspace)


def outdated(workspace: Workspace) -> set[str]:
    """The paths of all but each task's newest. Their next step is no longer the next."""
    return {path_of(one.cursor) for own in by_task(live(workspace)).values() for one in own[:-1]}


def live_one(draft: Draft, cursor: str) -> Checkpoint | None:
    note = draft.note(path_of(cursor)) if is_cursor(cursor) else None
    return read_checkpoint(note) if note else None


def keep_out_of_git(draft: Draft, folder: str) -> None:
    """A `.gitignore` that is there is the owner's, and an empty one lets git in."""
    if draft.read(f"{folder}.gitignore") is None:
        draft.write(f"{folder}.gitignore", _IGNORE)
