"""Read a whole folder of small notes again and again, at the cost of listing it."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

from memorykit.errors import MemorykitError
from memorykit.notes.note import Note
from memorykit.store.store import Stamp
from memorykit.workspace.workspace import Workspace

T = TypeVar("T")

#: A file can change again within its clock's tick, and keep its stamp.
_TICK_NS = 2_000_000_000


class NoteCache(Generic[T]):
    def __init__(
        self, folder: str, is_wanted: Callable[[str], bool], read: Callable[[Note], T]
    ) -> None:
        self._folder, self._is_wanted, self._read = folder, is_wanted, read
        # By vault, since the MCP server opens a new workspace for each call.
        self._known: dict[Path, dict[str, tuple[Stamp, T]]] = {}

    def all(self, workspace: Workspace) -> list[T]:
        """What each note reads as, in order of path. Unreadable ones are left to `check`."""
        settled = time.time_ns() - _TICK_NS
        known, found = self._known.get(workspace.root, {}), {}
        for path, stamp in workspace.store.scan(self._folder).files.items():
            if (before := known.get(path)) and before[0] == stamp:
                found[path] = before
            elif self._is_wanted(path):
                with suppress(MemorykitError):
                    if (data := workspace.store.read(path)) is not None:
                        found[path] = stamp, self._read(Note(path, data))
        self._known[workspace.root] = {
            path: pair
            for path, pair in found.items()
            if max(pair[0].mtime_ns, pair[0].ctime_ns) < settled
        }
        return [value for _, value in found.values()]
