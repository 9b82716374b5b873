"""A small JSON file of kept data, which several processes may update."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from memorykit.errors import Busy, MemorykitError, require_known_format
from memorykit.home import files

LOCK_SECONDS = 30.0


class Ledger:
    def __init__(self, path: Path, version: int = 1) -> None:
        self.path = path
        self._version = version

    def read(self) -> dict[str, Any]:
        """The stored data, empty if there is none. Takes no lock, since updates are atomic."""
        try:
            stored = json.loads(files.with_retries(self.path.read_bytes))
            version, data = int(stored["format"]), dict(stored["data"])
        except FileNotFoundError:
            return {}
        except (ValueError, KeyError, TypeError) as error:
            raise MemorykitError(
                f"{self.path} is damaged. It holds no memories: move it away and try again."
            ) from error
        require_known_format(self.path, version, self._version)
        return data

    @contextmanager
    def update(self, timeout: float = LOCK_SECONDS) -> Iterator[dict[str, Any]]:
        """Yield the data under a lock, and store it unless the block raises."""
        from filelock import FileLock, Timeout

        self.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        lock = FileLock(f"{self.path}.lock")
        try:
            lock.acquire(timeout, poll_interval=0.002)
        except Timeout as error:
            raise Busy(f"Another process is holding {self.path}. Try again.") from error
        try:
            data = self.read()
            yield data
            self._write(data)
        finally:
            lock.release()

    def _write(self, data: dict[str, Any]) -> None:
        text = json.dumps({"format": self._version, "data": data}, ensure_ascii=False)
        with files.replacing(self.path) as partial:
            # A path that is not valid Unicode becomes a JSON escape, and reads back the same.
            files.write_new(partial, text.encode("utf-8", "backslashreplace"))
