"""What a vault takes up, and how that stands to its quotas."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from memorykit.home import folders
from memorykit.notes.layout import COLD
from memorykit.notes.tags import TYPE_OF_FILE
from memorykit.store import archive
from memorykit.store.draft import Draft
from memorykit.workspace.workspace import Workspace

WARN_AT = 0.8
#: Backups are made on purpose, and the cold folder is where room is made.
_COUNTED = ("notes", "index", "history")


@dataclass(frozen=True)
class Quota:
    #: entries, or disk (in bytes).
    name: str
    used: int
    limit: int
    share: float

    @property
    def warning(self) -> str | None:
        if self.used < WARN_AT * self.limit:
            return None
        if self.name == "entries":
            key, amount = "max_entries", f"{self.used} of {self.limit} entries"
        else:
            key, amount = "max_mb", f"{self.used / 1e6:.2f} of {self.limit / 1e6:g} MB"
        return (
            f"The vault is at {self.share:.0%} of quota.{key} ({amount}). "
            f"Past 100% the coldest entries move to {COLD}."
        )


def disk_use(workspace: Workspace, draft: Draft) -> dict[str, int]:
    """The bytes that the vault takes up, by kind."""
    sizes = {path: stamp.size for path, stamp in draft.listing().files.items()}
    cold = sum(size for path, size in sizes.items() if path.startswith(COLD))
    kept_folder = workspace.store.kept
    history = sum(workspace.store.changelog.sizes().values())
    backups = _size_of(archive.archive_folder(kept_folder))
    other = (
        _size_of(kept_folder) - history - backups + _size_of(workspace.root / folders.VAULT_MARKER)
    )
    return {
        "notes": sum(sizes.values()) - cold,
        "cold": cold,
        "index": _size_of(folders.index_dir(workspace.root)),
        "history": history,
        "backups": backups,
        "other": max(other, 0),
    }


def quotas(workspace: Workspace, draft: Draft) -> list[Quota]:
    """The quotas that are set, each with how much of it is used."""
    config, found = workspace.config.quota, []
    if config.max_entries:
        entries = sum(len(note.entries) for note in draft.notes(TYPE_OF_FILE))
        found.append(_quota("entries", entries, config.max_entries))
    if config.max_mb:
        disk = disk_use(workspace, draft)
        limit = max(round(config.max_mb * 1e6), 1)
        found.append(_quota("disk", sum(disk[kind] for kind in _COUNTED), limit))
    return found


def _quota(name: str, used: int, limit: int) -> Quota:
    return Quota(name, used, limit, round(used / limit, 4))


def _size_of(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):  # another process may be replacing it
                total += os.lstat(os.path.join(parent, name)).st_size
    return total
