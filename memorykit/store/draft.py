"""A plan in the making: the vault as it would be, with no file touched yet."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import count

from memorykit.errors import MemorykitError, NotFound
from memorykit.notes.lines import Edit
from memorykit.notes.links import Links
from memorykit.notes.note import Note
from memorykit.notes.problem import Problem
from memorykit.store.plan import FileChange, Plan, Purpose
from memorykit.store.store import Listing, Store


class Draft:
    """Collects edits. It reads each file once and sees its own writes, so it is a steady view."""

    def __init__(self, store: Store, parse: Callable[[str, bytes], Note]) -> None:
        self._store = store
        self._parse = parse
        self._before: dict[str, bytes | None] = {}
        self._after: dict[str, bytes | None] = {}
        self._notes: dict[str, Note] = {}
        self._listings: dict[str, Listing] = {}
        self._links: Links | None = None
        #: Files to leave alone for now, with the reason.
        self.held: dict[str, str] = {}

    def listing(self, under: str = "") -> Listing:
        if under not in self._listings:
            self._listings[under] = self._store.scan(under.rstrip("/"))
        return self._listings[under]

    def paths(self, under: str = "") -> list[str]:
        written = (path for path in self._after if path.startswith(under))
        known = {*self.listing(under).files, *filter(self._store.counts, written)}
        return sorted(path for path in known if self._after.get(path, b"") is not None)

    def free_path(self, stem: str) -> str:
        """The first of `stem.md`, `stem-2.md`… that is free, even where case is ignored."""
        taken = {path.casefold() for path in self.paths(stem[: stem.rfind("/") + 1])}
        paths = (f"{stem}-{number}.md" if number > 1 else f"{stem}.md" for number in count(1))
        return next(p for p in paths if p.casefold() not in taken and self.read(p) is None)

    def read(self, path: str) -> bytes | None:
        if path in self._after:
            return self._after[path]
        if path not in self._before:
            self._before[path] = self._store.read(path)
        return self._before[path]

    def note(self, path: str) -> Note | None:
        if path not in self._notes:
            data = self.read(path)
            if data is None:
                return None
            self._notes[path] = self._parse(path, data)
        return self._notes[path]

    def require(self, path: str) -> Note:
        if note := self.note(path):
            return note
        raise NotFound(f"There is no file {path} in {self._store.root}.")

    def notes(self, paths: Iterable[str] | None = None) -> Iterator[Note]:
        """The notes at `paths`, or all, that can be read; `check` names the others."""
        for path in self.paths() if paths is None else paths:
            if note := self._readable(path):
                yield note

    @property
    def links(self) -> Links:
        if self._links is None:
            self._links = Links(self.paths(), self._readable)
        return self._links

    def obstacle(self, note: Note) -> Problem | None:
        """Why upkeep must leave this note alone, if it must."""
        if note.unwritable:
            return note.unwritable
        if note.conflict_line:
            message = "Left alone until its git conflict is resolved. Try `memorykit check --fix`."
            return Problem(note.path, note.conflict_line, message)
        if self.is_read_only(note.path):
            return Problem(note.path, 1, "Left alone because it is read-only. Make it writable.")
        return Problem(note.path, 1, self.held[note.path]) if note.path in self.held else None

    def is_read_only(self, path: str) -> bool:
        file = self._store.root / path
        return file.exists() and not os.access(file, os.W_OK)

    def write(self, path: str, data: bytes | None) -> None:
        """Set a file's bytes; None deletes it."""
        current = self.read(path)
        if data == current:
            return
        if data is None or current is None:
            self._links = None
        self._after[path] = data
        self._notes.pop(path, None)

    def edit(self, path: str, edits: Iterable[Edit]) -> None:
        if wanted := list(edits):
            self.write(path, self.require(path).edited(wanted))

    def plan(self, action: str, purpose: Purpose = Purpose.RECORD) -> Plan:
        """The plan of all edits, in the order of each file's first write, deletions last."""
        changes = [
            FileChange(path, self._before[path], after)
            for path, after in self._after.items()
            if after != self._before[path]
        ]
        return Plan(action, tuple(sorted(changes, key=lambda file: file.after is None)), purpose)

    def _readable(self, path: str) -> Note | None:
        with suppress(MemorykitError, OSError):
            return self.note(path)
        return None
