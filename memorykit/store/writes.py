"""A short list of the paths that memorykit wrote, by which other processes keep up."""

import json
import os
from pathlib import Path

from memorykit.home.files import replacing

_MAX_BYTES = 256 * 1024
_FORMAT = b"1 "


class WriteLog:
    """A first line that names this edition of the list, then a JSON list for each write."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def announce(self, paths: list[str]) -> None:
        try:
            if not 0 < self._path.stat().st_size < _MAX_BYTES:
                self.restart()
        except FileNotFoundError:
            self.restart()
        with self._path.open("ab") as file:
            file.write(json.dumps(paths).encode() + b"\n")

    def restart(self) -> None:
        with replacing(self._path) as fresh:
            fresh.write_bytes(_FORMAT + os.urandom(8).hex().encode() + b"\n")

    def since(self, mark: str | None) -> tuple[str, set[str] | None]:
        """A new mark, and the paths written after `mark`; None if they are not known."""
        try:
            with self._path.open("rb") as file:
                edition = file.readline().decode("ascii", "replace").strip()
                marked_edition, _, offset = (mark or "").rpartition("@")
                if marked_edition != edition or not offset.isdigit():
                    return f"{edition}@{file.seek(0, os.SEEK_END)}", None
                file.seek(int(offset))
                added = file.read()
        except FileNotFoundError:
            return "none", set() if mark == "none" else None
        new_mark = f"{edition}@{int(offset) + len(added)}"
        try:
            return new_mark, {path for line in added.splitlines() for path in json.loads(line)}
        except (ValueError, TypeError):
            return new_mark, None
