"""An open index that mends itself, lent to one thread at a time."""

import shutil
import sqlite3
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from indexer import analysis
from indexer.words.engine import EngineDamaged
from memorykit import __version__
from memorykit.config import Config
from memorykit.errors import MemorykitError
from memorykit.search import rows, updating
from memorykit.search.database import Database, is_damage
from memorykit.search.snapshot import Snapshot
from memorykit.search.words import Words, engine_name

T = TypeVar("T")


@dataclass
class Opened:
    database: Database
    words: Words
    recipe: str
    snapshot: Snapshot = field(default_factory=Snapshot)
    #: How far the store's list of its own writes has been followed. None until a full scan.
    write_mark: str | None = None


class Damaged(Exception):
    """The index was found broken, and has been thrown away."""


class Connection:
    def __init__(self, folder: Path, config: Callable[[], Config]) -> None:
        self._folder = folder
        self._config = config
        self._lock = threading.RLock()
        self._database: Database | None = None
        self._opened: Opened | None = None

    def use(self, action: Callable[[Opened], T]) -> T:
        """Run `action` alone. Raises Damaged, after which the caller starts again."""
        with self._lock:
            try:
                return action(self._current())
            except (sqlite3.DatabaseError, EngineDamaged) as error:
                if isinstance(error, sqlite3.DatabaseError) and not is_damage(error):
                    raise MemorykitError(
                        f"The index in {self._folder} cannot be used: {error}. Try again."
                    ) from error
                database = self._database
                self.close()
                if database:
                    database.destroy()
                raise Damaged(str(error)) from error

    def close(self) -> None:
        with self._lock:
            if self._opened:
                self._opened.words.engine.close()
            if self._database:
                self._database.close()
            self._database = self._opened = None

    def _current(self) -> Opened:
        config = self._config()
        engine = engine_name(config.index.engine)
        recipe = repr((__version__, rows.RECIPE, analysis.RECIPE, engine, config.files.log_folders))
        if self._opened and self._opened.recipe == recipe:
            database = self._opened.database
            if not database.was_replaced() and database.get("recipe") == recipe:
                return self._opened
        self.close()
        database = self._database = Database(self._folder)
        words = Words(database, engine)
        if database.get("recipe") != recipe:
            with database.writing():
                if database.get("recipe") != recipe:
                    self._drop_engines(database, engine)
                    updating.clear(database, words)
                    database.set("recipe", recipe)
        self._opened = Opened(database, words, recipe)
        return self._opened

    def _drop_engines(self, database: Database, wanted: str) -> None:
        """The engine that is no longer used would keep the words of forgotten text."""
        shutil.rmtree(self._folder / "whoosh", ignore_errors=True)
        if wanted != "fts5" and not database.in_memory:
            database.run("DROP TABLE IF EXISTS word_instances")
            database.run("DROP TABLE IF EXISTS words")


def mending(operation: Callable[[], T]) -> T:
    """Run it; and once more, on a fresh index, if the old one proves damaged."""
    try:
        return operation()
    except Damaged:
        try:
            return operation()
        except Damaged as error:
            raise MemorykitError(
                f"The index cannot be built ({error}). Check the disk that holds the cache."
            ) from error
