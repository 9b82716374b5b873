"""Results kept beside a vault's index. Losing them costs only time, so no failure is raised."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from memorykit.errors import MemorykitError
from memorykit.home import folders
from memorykit.home.ledger import LOCK_SECONDS, Ledger


class Cache:
    def __init__(self, root: Path, name: str) -> None:
        self._ledger = Ledger(folders.index_dir(root) / f"{name}.json")

    def read(self) -> dict[str, Any]:
        with suppress(MemorykitError, OSError):
            return self._ledger.read()
        return {}

    def replace(self, data: Mapping[str, Any], timeout: float = LOCK_SECONDS) -> None:
        with suppress(MemorykitError, OSError), self._ledger.update(timeout) as stored:
            stored.clear()
            stored |= data
