"""Why a checkpoint may not be retired or purged. `plan`, `apply` and `purge` all ask here."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from urllib.parse import unquote

from memorykit.features.tasks.checkpoints import folder, in_use
from memorykit.notes.checkpoints import Checkpoint, by_task, path_of
from memorykit.notes.layout import CHECKPOINT_SUMMARIES
from memorykit.store.draft import Draft
from memorykit.workspace.workspace import Workspace

NEWEST = "the newest of its task"
PINNED = "pinned"
IN_USE = "in use by an active chat"
NOT_COVERED = "not covered by a reviewed summary"


@dataclass(frozen=True)
class Protected:
    cursor: str
    reasons: tuple[str, ...]


class Protections:
    """What protects the given checkpoints now. They may be live or in quarantine."""

    def __init__(self, workspace: Workspace, draft: Draft, asked: Iterable[Checkpoint]) -> None:
        self._workspace = workspace
        self._live = folder.live(workspace)
        self._in_use = in_use.in_use(workspace)
        self._needed_by = _linked_from(draft, {checkpoint.cursor for checkpoint in asked})
        for checkpoint in self._live:
            self._needed_by |= dict.fromkeys(checkpoint.depends_on, checkpoint.cursor)
        self._tasks = by_task(self._live)

    def reasons(self, checkpoint: Checkpoint) -> list[str]:
        return list(self._reasons(checkpoint))

    def too_young(self, checkpoint: Checkpoint) -> list[str]:
        """The reason to keep a recent checkpoint, which only the normal lane has."""
        hours, time = self._workspace.config.checkpoints.min_age_hours, checkpoint.time
        age = self._workspace.now().timestamp() - time.timestamp() if time else None
        return [f"under {hours:g} hours old"] if age is not None and age < hours * 3600 else []

    def _reasons(self, checkpoint: Checkpoint) -> Iterator[str]:
        others = [
            other
            for other in self._tasks.get(checkpoint.task_key, ())
            if other.cursor != checkpoint.cursor
        ]
        if (
            checkpoint.task
            and by_task([*others, checkpoint])[checkpoint.task_key][-1] is checkpoint
        ):
            yield NEWEST
        if checkpoint.pinned:
            yield PINNED
        if checkpoint.cursor in self._in_use:
            yield IN_USE
        if dependent := self._needed_by.get(checkpoint.cursor):
            yield f"depended on by {dependent}"
        yield from unknown_fields(checkpoint)


def unknown_fields(checkpoint: Checkpoint) -> list[str]:
    facts = {"task": checkpoint.task, "time": checkpoint.time, "folder": checkpoint.folder}
    return [f"of unknown {name}" for name, value in facts.items() if not value]


def _linked_from(draft: Draft, cursors: set[str]) -> dict[str, str]:
    """For each checkpoint that a note links to, that note. Retiring it would break the link."""
    if not cursors:
        return {}
    named = re.compile("|".join(map(re.escape, cursors)))
    paths = (path for path in draft.paths() if not path.startswith(CHECKPOINT_SUMMARIES))
    linked = {}
    for note in draft.notes(paths):
        if named.search(unquote("".join(note.text.lines))):
            for reference in note.references:
                cursor = posixpath.basename(reference.path).removesuffix(".md")
                if cursor in cursors and note.path != path_of(cursor):
                    linked[cursor] = note.path
    return linked
