"""The entries that are curated, and how a changed one is put back."""

from memorykit.errors import Refused
from memorykit.notes.entries import Entry
from memorykit.notes.layout import COLD, HAND_KEPT
from memorykit.notes.tags import TYPE_OF_FILE
from memorykit.store.draft import Draft

#: Where capture leaves its candidates, out of git.
CAPTURED = "memory/captured/"


def curated_paths(draft: Draft) -> list[str]:
    return [*TYPE_OF_FILE, *HAND_KEPT, *draft.paths(COLD), *draft.paths(CAPTURED)]


def curated_entries(draft: Draft) -> list[Entry]:
    return [entry for note in draft.notes(curated_paths(draft)) for entry in note.entries]


def require_changeable(draft: Draft, path: str) -> None:
    if obstacle := draft.obstacle(draft.require(path)):
        raise Refused(str(obstacle))


def save_entry(draft: Draft, old: Entry, new: Entry) -> bool:
    """For a change that leaves the title as it is. Says whether there was one."""
    if new.lines == old.lines:
        return False
    require_changeable(draft, old.path)
    draft.edit(old.path, [new.edit()])
    return True
