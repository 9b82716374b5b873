"""The notes as they were last seen, so that one which an editor or agent wipes can be restored."""

import zlib
from collections.abc import Callable, Collection

from memorykit.errors import Refused
from memorykit.store.erased import ErasedLines
from memorykit.store.store import Stamp, Store

#: Compressed. Notes beyond it go unprotected.
MAX_BYTES = 32_000_000


class Originals:
    def __init__(self, store: Store, changed: Callable[[str, bytes, bytes | None], object]) -> None:
        """`changed` is called with a path, its old bytes, and its new ones or None."""
        self._store = store
        self._changed = changed
        self._copies: dict[str, tuple[Stamp, bytes]] = {}
        self._bytes = 0

    def follow(self, changed: Collection[str], *, everything: bool) -> None:
        """Look again at these paths, and with `everything` at all whose stamps differ."""
        if erased := ErasedLines(self._store.kept):
            with self._store.lock():  # so no erasure is half done
                self._reread(changed, everything=True)
                erased.clear()
        else:
            self._reread(changed, everything)

    def _reread(self, changed: Collection[str], everything: bool) -> None:
        paths = set(changed)
        if everything:
            on_disk = self._store.scan().files
            paths |= self._copies.keys() - on_disk.keys()
            paths |= {path for path, stamp in on_disk.items() if stamp != self._stamp(path)}
        stamps = {path: self._store.stamp(path) for path in paths}
        # Those that exist come first, so that a note which was only renamed is known as such.
        for path in sorted(paths, key=lambda path: stamps[path] is None):
            try:
                new = self._store.read(path) if self._store.counts(path) else self._last_seen(path)
            except Refused:
                continue  # unreadable, which is not the same as gone
            old = self._last_seen(path)
            if old and old != new and not (new is None and self._has_identical_note(path)):
                self._changed(path, old, new)
            self._store_copy(path, stamps[path], new)

    def _stamp(self, path: str) -> Stamp | None:
        return self._copies[path][0] if path in self._copies else None

    def _last_seen(self, path: str) -> bytes | None:
        return zlib.decompress(self._copies[path][1]) if path in self._copies else None

    def _has_identical_note(self, path: str) -> bool:
        content = self._copies[path][1]
        return any(copy == content and other != path for other, (_, copy) in self._copies.items())

    def _store_copy(self, path: str, stamp: Stamp | None, data: bytes | None) -> None:
        if path in self._copies:
            self._bytes -= len(self._copies.pop(path)[1])
        if stamp and data is not None:
            copy = zlib.compress(data if self._bytes < MAX_BYTES else b"", level=1)
            self._copies[path] = (stamp, copy)
            self._bytes += len(copy)
