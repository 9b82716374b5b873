"""One open vault, as every feature sees it: its config, its files, its index and the time."""

from collections.abc import Callable
from datetime import date, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

from memorykit.config import load_config
from memorykit.errors import Conflict, NotFound
from memorykit.home import folders
from memorykit.notes.note import Note
from memorykit.search.usage import Usage
from memorykit.store.draft import Draft
from memorykit.store.plan import Plan, Purpose
from memorykit.store.store import Store

if TYPE_CHECKING:
    from memorykit.search import Index

T = TypeVar("T")
Clock = Callable[[], datetime]

_ATTEMPTS = 8
_CACHED_BYTES = 8_000_000


class WriteResult(NamedTuple, Generic[T]):
    result: T
    plan: Plan
    #: The id to give `undo`. None for a dry run, and when there was nothing to change.
    change: int | None


def local_time() -> datetime:
    return datetime.now().astimezone()


class Workspace:
    def __init__(self, root: Path, clock: Clock | None = None) -> None:
        self.root = folders.real_path(root)
        if self.is_global:
            self.root.mkdir(parents=True, exist_ok=True, mode=0o700)
        if not self.root.is_dir():
            flaw = "is a file, not a folder" if self.root.exists() else "does not exist"
            advice = "Check the path, or run `memorykit init`."
            if folders.is_private_vault(self.root):  # `init` would make one in the repository
                advice = "Run `memorykit sync` to get it back, or `memorykit update` for a new one."
            raise NotFound(f"The vault {root} {flaw}. {advice}")
        self.clock = clock or local_time
        self.config = load_config(self.root)
        self.store = Store(self.root, lambda: self.config, self.clock)
        if self.store.recover():
            self.config = load_config(self.root)  # the interrupted change may have been to it
        self._parsed: dict[str, Note] = {}
        self._parsed_bytes = 0

    @property
    def is_global(self) -> bool:
        return self.root == folders.global_vault()

    def now(self) -> datetime:
        return self.clock()

    def today(self) -> date:
        return self.clock().date()

    def refresh_config(self) -> bool:
        """Read the config again, and say if it changed. On BadConfig the last good one stays."""
        previous, self.config = self.config, load_config(self.root)
        if self.config.files != previous.files:
            self._parsed = {}
        return self.config != previous

    @cached_property
    def index(self) -> "Index":
        from memorykit.search import Index

        return Index(self)

    @cached_property
    def usage(self) -> Usage:
        return Usage(self.store.kept, self.clock)

    def draft(self) -> Draft:
        return Draft(self.store, self.parse)

    def write(
        self,
        action: str,
        build: Callable[[Draft], T],
        purpose: Purpose = Purpose.RECORD,
        *,
        dry_run: bool = False,
        record: bool = True,
    ) -> WriteResult[T]:
        """Make the changes that `build` drafts. It runs again if an editor saves in between."""
        if dry_run:
            draft = self.draft()
            return WriteResult(build(draft), draft.plan(action, purpose), None)
        attempts = 0
        with self.store.lock():
            while True:
                draft = self.draft()
                result = build(draft)
                plan = draft.plan(action, purpose)
                try:
                    change = self.store.apply(plan, record=record)
                    return WriteResult(result, plan, change.id if change else None)
                except Conflict:
                    attempts += 1
                    if attempts == _ATTEMPTS:
                        raise

    def close(self) -> None:
        if index := vars(self).pop("index", None):
            index.close()

    def parse(self, path: str, data: bytes) -> Note:
        """The parsed note, reused while its bytes are the same: parsing costs more than reading."""
        note = self._parsed.get(path)
        if note is None or note.data != data:
            self._parsed_bytes += len(data) - (len(note.data) if note else 0)
            if self._parsed_bytes > _CACHED_BYTES:
                self._parsed, self._parsed_bytes = {}, len(data)
            note = self._parsed[path] = Note(path, data, self.config.files.log_folders)
        return note
