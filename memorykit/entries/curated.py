"""The entries that review looks after, and how a changed one is put back in its file."""

import os
from contextlib import suppress

from memorykit.entries.reviewed import REVIEWED
from memorykit.errors import Refused
from memorykit.notes.entries import Entry
from memorykit.notes.layout import COLD, HAND_KEPT
from memorykit.notes.lines import version_of
from memorykit.notes.tags import TYPE_OF_FILE
from memorykit.store.draft import Draft
from memorykit.workspace.workspace import Workspace

#: Where capture leaves its candidates, out of git.
CAPTURED = "memory/captured/"


def curated_paths(draft: Draft) -> list[str]:
    return [*TYPE_OF_FILE, *HAND_KEPT, *draft.paths(COLD), *draft.paths(CAPTURED)]


def curated_entries(draft: Draft) -> list[Entry]:
    return [entry for note in draft.notes(curated_paths(draft)) for entry in note.entries]


def curated_stamp(workspace: Workspace) -> str:
    """A hash that changes with any of these files, and with the day, since entries expire."""
    signatures: list[object] = [workspace.today()]
    for path in (*curated_paths(workspace.draft()), REVIEWED.path):
        with suppress(OSError):
            stat = os.stat(workspace.root / path)
            signatures.append((path, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size, stat.st_ino))
    return version_of(repr(signatures))


def require_changeable(draft: Draft, path: str) -> None:
    if obstacle := draft.obstacle(draft.require(path)):
        raise Refused(str(obstacle))


def save_entry(draft: Draft, old: Entry, new: Entry) -> bool:
    """Put `new`, which has the same title, in the place of `old`. False if they are the same."""
    if new.lines == old.lines:
        return False
    require_changeable(draft, old.path)
    draft.edit(old.path, [new.edit()])
    return True
