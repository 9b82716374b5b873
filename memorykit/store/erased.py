"""Digests of lines that were removed with no record, so that history never takes them back in.

The listener still holds the old version of a note when `forget` cuts it, and offers it to history.
Once it has let go of such versions it clears the list, since other notes may hold the same lines.
"""

import hashlib
from collections.abc import Iterable
from itertools import filterfalse
from pathlib import Path

from memorykit.home.ledger import Ledger
from memorykit.notes.lines import Edit, Text
from memorykit.store.plan import FileChange

_MAX_LINES = 50_000


class ErasedLines:
    def __init__(self, kept: Path) -> None:
        self._ledger = Ledger(kept / "erased.json")

    def __bool__(self) -> bool:
        return bool(self._ledger.read())

    def clear(self) -> None:
        with self._ledger.update() as data:
            data.clear()

    def add(self, files: Iterable[FileChange]) -> None:
        gone = [_digest(line) for file in files for line in lost_lines(file.before, file.after)]
        if gone:
            with self._ledger.update() as data:
                data["lines"] = [*data.get("lines", ()), *gone][-_MAX_LINES:]

    def removed_from(self, content: bytes) -> bytes:
        erased = set(self._ledger.read().get("lines", ()))
        if not erased:
            return content
        text = Text.decode(content)
        cuts = [Edit(n, n) for n, line in enumerate(text.lines, 1) if _digest(line) in erased]
        if not cuts:
            return content
        return b"" if text.doubt else text.edited(cuts)


def lost_lines(before: bytes | None, after: bytes | None) -> list[str]:
    """The lines of `before` that `after` does not have, without their indent or blank ones."""
    old, new = (map(str.strip, Text.decode(data or b"").bare_lines) for data in (before, after))
    return list(filterfalse({"", *new}.__contains__, old))


def _digest(line: str) -> str:
    return hashlib.sha256(line.strip().encode()).hexdigest()[:12]
