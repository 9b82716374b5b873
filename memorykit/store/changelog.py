"""History on disk: a numbered file for each change, the oldest dropped past the limits."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from memorykit.config import Config
from memorykit.errors import NotFound
from memorykit.home import files
from memorykit.store.records import (
    Change,
    Damaged,
    Record,
    read_change,
    read_record,
    write_record,
)

_SUFFIX = ".change"


class Changelog:
    """The stored changes of one vault. Writing to it needs the vault's lock."""

    def __init__(self, folder: Path, config: Callable[[], Config]) -> None:
        self.folder = folder
        self._config = config

    def changes(self) -> Iterator[Change]:
        """The changes, newest first. A damaged record does not hide the others."""
        for id in sorted(self.sizes(), reverse=True):
            with suppress(FileNotFoundError, Damaged):
                yield read_change(self.path(id), id)

    def read(self, id: int) -> Record:
        try:
            return read_record(self.path(id))
        except FileNotFoundError:
            raise NotFound(
                f"History has no change {id}. `memorykit history` lists those that are kept."
            ) from None

    def add(self, record: Record, *, durable: bool = True) -> int:
        return self._add(lambda path: write_record(path, record, durable=durable))

    def adopt(self, stored: Path) -> int:
        """Take over a record from the journal, which needs no free space."""
        return self._add(lambda path: files.rename(stored, path))

    def drop_oldest(self, amount: int) -> int:
        """Drop the oldest changes until `amount` bytes are free. Returns how many are."""
        sizes = self.sizes()
        return self._drop(sizes, len(sizes), sum(sizes.values()) - amount)

    def sizes(self) -> dict[int, int]:
        sizes = {}
        with suppress(FileNotFoundError), os.scandir(self.folder) as entries:
            for entry in entries:
                if (number := entry.name.removesuffix(_SUFFIX)).isdecimal():
                    try:
                        sizes[int(number)] = entry.stat().st_size
                    except FileNotFoundError:
                        continue
        return sizes

    def path(self, id: int) -> Path:
        return self.folder / f"{id}{_SUFFIX}"

    def _add(self, store_at: Callable[[Path], None]) -> int:
        self.folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        sizes = self.sizes()
        id = max(sizes, default=0) + 1
        store_at(self.path(id))
        sizes[id] = self.path(id).stat().st_size
        limits = self._config().history
        self._drop(sizes, limits.max_changes, limits.max_mb * 1e6)
        return id

    def _drop(self, sizes: dict[int, int], max_count: int, max_bytes: float) -> int:
        """Delete the oldest past the limits. The newest stays, so that no id is used twice."""
        count, total, freed = len(sizes), sum(sizes.values()), 0
        for id in sorted(sizes)[:-1]:
            if count <= max_count and total - freed <= max_bytes:
                break
            files.remove(self.path(id))
            count, freed = count - 1, freed + sizes[id]
        return freed
