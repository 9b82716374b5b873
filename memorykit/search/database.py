"""The SQLite file of a vault's index, and its word engine.

It is a cache: a damaged one is made again, and one that cannot be written is copied to memory.
"""

import os
import shutil
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from indexer import analysis
from indexer.words import fts5
from indexer.words.engine import EngineDamaged, WordEngine
from memorykit import __version__
from memorykit.config import Config
from memorykit.errors import Busy, MemorykitError
from memorykit.search import rows

LONG_TIMEOUT_SECONDS = 600.0

_FORMAT = 2
_FILE = "index.sqlite"
_RETRY_DISK_SECONDS = 60
# Errors that say nothing against the file's content. Any other is taken for damage.
_DISK_ERRORS = (
    *(sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN),
    *(sqlite3.SQLITE_READONLY, sqlite3.SQLITE_PERM),
)
_PASSING_ERRORS = (
    *(sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL),
    *(sqlite3.SQLITE_NOMEM, sqlite3.SQLITE_INTERRUPT),
)

# Only `clear` makes these tables, so changing them needs a new `rows.RECIPE`, and costs no vector.
_ROW_TABLES = """
CREATE TABLE files (
    id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, name TEXT NOT NULL,
    stamp INTEGER, digest BLOB NOT NULL, outline BLOB NOT NULL
);
CREATE INDEX files_by_name ON files (name);
CREATE TABLE passages (
    id INTEGER PRIMARY KEY, file INTEGER NOT NULL, generation INTEGER NOT NULL,
    fingerprint BLOB NOT NULL, key BLOB NOT NULL, embedded INTEGER NOT NULL,
    previous INTEGER NOT NULL, counts_as INTEGER NOT NULL, length INTEGER NOT NULL,
    language INTEGER, running INTEGER, piece INTEGER, history INTEGER, day INTEGER, expires INTEGER,
    line INTEGER, end_line INTEGER, kind TEXT, type TEXT, status TEXT, domain TEXT, soft INTEGER,
    importance REAL, ref TEXT, version TEXT, title TEXT, sources TEXT, context TEXT, text TEXT,
    applies_to TEXT, origin TEXT, searched TEXT
);
CREATE INDEX passages_by_file ON passages (file, line, id, origin);
CREATE INDEX passages_by_ref ON passages (ref);
CREATE INDEX passages_by_key ON passages (key);
CREATE INDEX passages_by_generation ON passages (generation);
CREATE INDEX passages_by_day ON passages (day, file, line);
CREATE INDEX passages_to_embed ON passages (day) WHERE NOT embedded;
CREATE TABLE vacancies (id INTEGER PRIMARY KEY, generation INTEGER NOT NULL);
CREATE INDEX vacancies_by_generation ON vacancies (generation);
CREATE TABLE links (
    passage INTEGER NOT NULL, path TEXT NOT NULL, anchor TEXT NOT NULL, name TEXT NOT NULL,
    filed_wording TEXT,
    resolved INTEGER NOT NULL DEFAULT 0, target_file INTEGER, target INTEGER
);
CREATE INDEX links_by_passage ON links (passage);
CREATE INDEX links_by_name ON links (name);
CREATE INDEX links_by_target ON links (target_file, target);
CREATE INDEX links_to_resolve ON links (resolved) WHERE NOT resolved;
"""
_SCHEMA = """
CREATE TABLE meta (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE vectors (key BLOB NOT NULL UNIQUE, vector BLOB NOT NULL);
CREATE TABLE released_keys (key BLOB PRIMARY KEY) WITHOUT ROWID;
INSERT INTO meta VALUES ('generation', 0);
"""


class Reopened(Exception):
    """The index was replaced, by a new file or by a copy in memory. The operation must restart."""


class Connection:
    """Opens the database on demand, and lends it to one thread at a time."""

    def __init__(self, folder: Path, config: Callable[[], Config]) -> None:
        self._folder = folder
        self._config = config
        self._lock = threading.RLock()
        self._database: Database | None = None
        self._disk_error: str | None = None
        self._disk_failed_at = 0.0

    @contextmanager
    def open(self) -> Iterator["Database"]:
        """The database. If it fails, this raises Reopened and the next call gives a working one."""
        with self._lock:
            try:
                yield self._current()
            except (sqlite3.DatabaseError, EngineDamaged, OSError) as error:
                if isinstance(error, OSError) and not self._is_about_the_index(error):
                    raise
                if _code(error) in _PASSING_ERRORS:
                    raise MemorykitError(
                        f"The index in {self._folder} cannot be used: {error}. Try again."
                    ) from error
                database = self._database
                self.close()
                if not _is_damage(error):
                    self._use_memory(error)
                elif database:
                    database.destroy()
                raise Reopened(str(error)) from error

    def close(self) -> None:
        with self._lock:
            if self._database:
                self._database.close()
            self._database = self._disk_error = None

    def _current(self) -> "Database":
        if self._disk_error and time.monotonic() - self._disk_failed_at > _RETRY_DISK_SECONDS:
            self._disk_error = None
        database, config = self._database, self._config()
        if database is None or not database.is_current(config, self._disk_error):
            if database:
                database.close()
            self._database = None
            try:
                database = Database(self._folder, self._disk_error)
            except (OSError, sqlite3.OperationalError) as error:
                if _is_damage(error) or _code(error) in _PASSING_ERRORS:
                    raise
                database = Database(self._folder, self._use_memory(error))
            self._database = database
            database.prepare(config)
        return database

    def _is_about_the_index(self, error: OSError) -> bool:
        """A failed write names no file. A failure to read the vault names one outside the index."""
        return error.filename is None or str(error.filename).startswith(str(self._folder))

    def _use_memory(self, error: Exception) -> str:
        """A full disk or a sandbox may forbid writing, and searching must work all the same."""
        reason = getattr(error, "strerror", None) or error
        self._disk_error = f"the index in {self._folder} cannot be written ({reason})"
        self._disk_failed_at = time.monotonic()
        return self._disk_error


class Database:
    """One SQLite connection, to the file or, given a `disk_error`, to a copy of it in memory."""

    words: WordEngine

    def __init__(self, folder: Path, disk_error: str | None) -> None:
        self.folder = folder
        self.file = folder / _FILE
        self.disk_error = disk_error
        #: How far the store's list of its own writes has been followed. None until a full scan.
        self.write_mark: str | None = None
        self.connection = self._copy_to_memory() if disk_error else self._open_file()
        self._inode = self._file_inode()
        self._recipe: str | None = None

    def prepare(self, config: Config) -> None:
        """Open the word engine, and empty an index that other code or settings have made."""
        recipe, is_whoosh = self._recipe_for(config), self.engine_name(config) == "whoosh"
        if is_whoosh:
            from indexer.words.whoosh import WhooshEngine

            self.words = WhooshEngine(self.folder / "whoosh")
        else:
            self.words = fts5.Fts5Engine(self.connection)
        self._token_file = self.folder / "whoosh" / "token" if is_whoosh else None
        if self.get("recipe") != recipe:
            with self.writing():
                if self.get("recipe") != recipe:
                    self._drop_other_engine(is_whoosh)
                    self.clear()
                    self.set("recipe", recipe)
        self._recipe = recipe

    def is_current(self, config: Config, disk_error: str | None) -> bool:
        """Whether it can stay open: no setting, and no other process, has outdated it."""
        return (
            self.disk_error == disk_error
            and not self._was_replaced()
            and self._recipe == self._recipe_for(config) == self.get("recipe")
        )

    def engine_name(self, config: Config) -> str:
        wants_fts5 = config.index.engine == "fts5" or self.disk_error
        return "fts5" if wants_fts5 and _has_fts5() else "whoosh"

    def close(self) -> None:
        if self._recipe:
            self.words.close()
        with suppress(sqlite3.Error):
            self.connection.close()

    def destroy(self) -> None:
        """Delete the closed file, unless another process has already put a new one in its place."""
        if not self.disk_error and self.folder.is_dir():
            with self._lock_folder():
                if not self._was_replaced():
                    self._delete_files()

    def rows(self, sql: str, *values: object) -> list[Any]:
        return self.connection.execute(sql, values).fetchall()

    def value(self, sql: str, *values: object) -> Any:
        found = self.rows(sql, *values)
        return found[0][0] if found else None

    def run(self, sql: str, *values: object) -> sqlite3.Cursor:
        return self.connection.execute(sql, values)

    def run_many(self, sql: str, rows: list[Any]) -> None:
        self.connection.executemany(sql, rows)

    def get(self, name: str) -> Any:
        return self.value("SELECT value FROM meta WHERE name = ?", name)

    def set(self, name: str, value: object) -> None:
        self.run("INSERT OR REPLACE INTO meta VALUES (?, ?)", name, value)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """One consistent view, whatever other processes commit meanwhile."""
        self.run("BEGIN")
        try:
            yield
        finally:
            self.connection.rollback()

    @contextmanager
    def writing(self, timeout: float = LONG_TIMEOUT_SECONDS) -> Iterator[int]:
        """A transaction, and the generation to put on the passages that it changes."""
        self.run(f"PRAGMA busy_timeout = {int(timeout * 1000)}")
        try:
            self.run("BEGIN IMMEDIATE")
        except sqlite3.OperationalError as error:
            if _code(error) == sqlite3.SQLITE_BUSY:
                raise Busy("Another process is updating the index. Try again shortly.") from error
            raise
        with self.connection:
            generation = self.get("generation") + 1
            self.set("generation", generation)
            yield generation

    def start_epoch(self) -> None:
        """Make every process discard what it holds in memory of this index."""
        self.set("epoch", os.urandom(8))

    def compact(self) -> None:
        """Leave nothing of deleted rows in the file or its log."""
        self.run("PRAGMA busy_timeout = 30000")
        self.run("VACUUM")
        if self.value("PRAGMA wal_checkpoint(TRUNCATE)"):
            raise Busy("Another process is reading the index. Try again shortly.")

    def size_on_disk(self) -> int:
        total = 0
        for file in self.folder.rglob("*"):
            with suppress(OSError):
                total += file.stat().st_size
        return total

    def count_files(self) -> int:
        return int(self.value("SELECT count(*) FROM files"))

    def count_passages(self) -> int:
        return int(self.value("SELECT count(*) FROM passages"))

    def clear(self) -> None:
        """Forget every file. Vectors stay until it is known which are still wanted."""
        self.run("INSERT OR IGNORE INTO released_keys SELECT key FROM vectors")
        for table in ("files", "passages", "vacancies", "links"):
            self.run(f"DROP TABLE IF EXISTS {table}")
        for statement in _ROW_TABLES.split(";"):
            self.run(statement)
        self.rebuild_words()
        self.start_epoch()

    def words_in_step(self) -> bool:
        """FTS5 shares the passages' transaction. Whoosh cannot, so both sides keep a token."""
        if self._token_file is None:
            return True
        try:
            return bool(self._token_file.read_bytes() == self.get("words_token"))
        except FileNotFoundError:
            return False

    def change_words(self, remove: Sequence[int], add: Mapping[int, Sequence[str]]) -> None:
        """Change the postings, inside the transaction that has so changed the passages."""
        if not self.words_in_step():
            self.rebuild_words()
        elif remove or add:
            if self._token_file:
                self._token_file.unlink()
            self.words.change(remove, add)
            self._renew_token()

    def rebuild_words(self) -> None:
        """Make the postings anew, inside a transaction. None of a removed passage outlives this."""
        self.words.clear()
        texts = self.rows("SELECT id, searched FROM passages")
        self.words.change([], {passage: rows.terms_of(searched) for passage, searched in texts})
        self._renew_token()

    def _renew_token(self) -> None:
        if self._token_file:
            token = os.urandom(8)
            self._token_file.write_bytes(token)
            self.set("words_token", token)

    def _drop_other_engine(self, is_whoosh: bool) -> None:
        """The engine that is no longer used would keep the words of forgotten text."""
        if not self.disk_error:
            shutil.rmtree(self.folder / "whoosh", ignore_errors=True)
        if is_whoosh:
            self.run("DROP TABLE IF EXISTS word_instances")
            self.run("DROP TABLE IF EXISTS words")

    def _recipe_for(self, config: Config) -> str:
        engine, log_folders = self.engine_name(config), config.files.log_folders
        return repr((__version__, rows.RECIPE, analysis.RECIPE, engine, log_folders))

    def _open_file(self) -> sqlite3.Connection:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (self.folder / "writable").touch()  # os.access does not know of sandboxes
        if connection := self._open_if_sound("mode=rw"):
            return connection
        with self._lock_folder():
            if connection := self._open_if_sound("mode=rw"):
                return connection
            self._delete_files()
            with closing(_connect(f"{self.file}-draft")) as draft:
                draft.executescript(f"BEGIN; {_SCHEMA} PRAGMA user_version = {_FORMAT}; COMMIT;")
                draft.execute("PRAGMA journal_mode = WAL")
            os.replace(f"{self.file}-draft", self.file)
            return _connect(str(self.file))

    def _open_if_sound(self, mode: str) -> sqlite3.Connection | None:
        if not self.file.exists():
            return None
        try:
            connection = _connect(f"{self.file.absolute().as_uri()}?{mode}")
        except sqlite3.DatabaseError as error:
            if _is_damage(error):
                return None
            raise
        if connection.execute("PRAGMA user_version").fetchone()[0] == _FORMAT:
            return connection
        connection.close()
        return None

    def _copy_to_memory(self) -> sqlite3.Connection:
        """A database in memory, with the file's rows and vectors if they can be read."""
        # Reading the write-ahead log takes a shared-memory file, for which there may be no room,
        # or else sole use of the database.
        has_log = os.path.exists(log := f"{self.file}-wal") and os.path.getsize(log)
        for mode in ("mode=ro", "mode=rw&vfs=unix-excl") if has_log else ("immutable=1",):
            with suppress(OSError, sqlite3.DatabaseError):
                if stored := self._open_if_sound(mode):
                    with closing(stored):
                        stored.backup(memory := _connect(":memory:"))
                    if memory.execute("PRAGMA quick_check(1)").fetchone() == ("ok",):
                        memory.execute("UPDATE meta SET value = randomblob(8) WHERE name = 'epoch'")
                        return memory
        memory = _connect(":memory:")
        memory.executescript(_SCHEMA)
        return memory

    @contextmanager
    def _lock_folder(self) -> Iterator[None]:
        from filelock import FileLock

        with FileLock(self.folder / "lock"):
            yield

    def _delete_files(self) -> None:
        for file in self.folder.glob(f"{_FILE}*"):
            file.unlink(missing_ok=True)
        shutil.rmtree(self.folder / "whoosh", ignore_errors=True)

    def _was_replaced(self) -> bool:
        return not self.disk_error and self._file_inode() != self._inode

    def _file_inode(self) -> int | None:
        try:
            return self.file.stat().st_ino
        except OSError:
            return None


_has_fts5 = cache(fts5.available)


def _is_damage(error: Exception) -> bool:
    return not isinstance(error, OSError) and _code(error) not in (*_DISK_ERRORS, *_PASSING_ERRORS)


def _code(error: Exception) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


def _connect(name: str) -> sqlite3.Connection:
    connection = sqlite3.connect(
        name,
        timeout=30,
        isolation_level=None,
        check_same_thread=False,
        uri=name.startswith("file:"),
    )
    try:
        connection.execute("PRAGMA synchronous = NORMAL")
        connection.execute("PRAGMA cache_size = -8000")
        connection.execute("PRAGMA wal_autocheckpoint = 4000")
        connection.execute("PRAGMA journal_size_limit = 8000000")
    except sqlite3.DatabaseError:
        connection.close()
        raise
    return connection
