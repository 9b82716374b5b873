"""The one SQLite file of a vault's index. It is a cache: if anything is wrong, it is remade."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from memorykit.errors import Busy

_FORMAT = 2
_FILE = "index.sqlite"
PATIENT_SECONDS = 600.0

_SCHEMA = """
CREATE TABLE meta (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE files (
    id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, name TEXT NOT NULL,
    stamp INTEGER, digest BLOB NOT NULL, outline TEXT NOT NULL
);
CREATE INDEX files_by_name ON files (name);
CREATE TABLE passages (
    id INTEGER PRIMARY KEY, file INTEGER NOT NULL, generation INTEGER NOT NULL,
    fingerprint BLOB NOT NULL, key BLOB NOT NULL, embedded INTEGER NOT NULL,
    previous INTEGER NOT NULL, counts_as INTEGER NOT NULL, length INTEGER NOT NULL,
    language INTEGER, running INTEGER, piece INTEGER, history INTEGER, day INTEGER, expires INTEGER,
    line INTEGER, end_line INTEGER, kind TEXT, type TEXT, status TEXT, domain TEXT, soft INTEGER,
    importance REAL, ref TEXT, version TEXT, title TEXT, sources TEXT, context TEXT, text TEXT,
    searched TEXT
);
CREATE INDEX passages_by_file ON passages (file, line);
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
CREATE TABLE vectors (key BLOB NOT NULL UNIQUE, vector BLOB NOT NULL);
CREATE TABLE released_keys (key BLOB PRIMARY KEY) WITHOUT ROWID;
INSERT INTO meta VALUES ('generation', 0);
"""

_NOT_DAMAGE = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_NOMEM, sqlite3.SQLITE_INTERRUPT)


class Database:
    """One connection. Its owner lets one thread at a time use it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._file = folder / _FILE
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.connection = self._open()
            self.in_memory = False
        except OSError:
            # A sandbox may forbid writing to the cache, and searching must work all the same.
            self.connection = _connect(":memory:")
            self.connection.executescript(_SCHEMA)
            self.in_memory = True
        self._identity = self._file_identity()

    def close(self) -> None:
        with suppress(sqlite3.Error):
            self.connection.close()

    def was_replaced(self) -> bool:
        return not self.in_memory and self._file_identity() != self._identity

    def destroy(self) -> None:
        """Close and delete it, unless another process has already put a new one in its place."""
        self.close()
        if not self.in_memory and self.folder.is_dir():
            with self._remaking():
                if not self.was_replaced():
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
    def writing(self, patience: float = PATIENT_SECONDS) -> Iterator[int]:
        """A transaction, and the generation to put on the passages that it changes."""
        self.run(f"PRAGMA busy_timeout = {int(patience * 1000)}")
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
        """Tell every process that what it holds in memory is void, and not just behind."""
        self.set("epoch", os.urandom(8))

    def compact(self) -> None:
        """Leave nothing of deleted rows in the file or its log."""
        self.run("PRAGMA busy_timeout = 30000")
        self.run("VACUUM")
        if self.value("PRAGMA wal_checkpoint(TRUNCATE)"):
            raise Busy("Another process is reading the index. Try again shortly.")

    def bytes(self) -> int:
        total = 0
        for file in self.folder.rglob("*"):
            with suppress(OSError):
                total += file.stat().st_size
        return total

    def _open(self) -> sqlite3.Connection:
        (self.folder / "writable").touch()  # os.access does not know of sandboxes
        if connection := self._open_if_sound():
            return connection
        with self._remaking():
            if connection := self._open_if_sound():
                return connection
            self._delete_files()
            draft = _connect(str(self._file) + "-draft")
            draft.executescript(f"BEGIN; {_SCHEMA} PRAGMA user_version = {_FORMAT}; COMMIT;")
            draft.execute("PRAGMA journal_mode = WAL")
            draft.close()
            os.replace(f"{self._file}-draft", self._file)
            return _connect(str(self._file))

    def _open_if_sound(self) -> sqlite3.Connection | None:
        try:
            connection = _connect(f"{self._file.absolute().as_uri()}?mode=rw")
        except sqlite3.DatabaseError as error:
            if is_damage(error):
                return None
            raise
        if connection.execute("PRAGMA user_version").fetchone()[0] == _FORMAT:
            return connection
        connection.close()
        return None

    @contextmanager
    def _remaking(self) -> Iterator[None]:
        from filelock import FileLock

        with FileLock(self.folder / "lock"):
            yield

    def _delete_files(self) -> None:
        for file in self.folder.glob(f"{_FILE}*"):
            file.unlink(missing_ok=True)
        shutil.rmtree(self.folder / "whoosh", ignore_errors=True)

    def _file_identity(self) -> int | None:
        try:
            return self._file.stat().st_ino
        except OSError:
            return None


def is_damage(error: sqlite3.DatabaseError) -> bool:
    return _code(error) not in (*_NOT_DAMAGE, sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED)


def _code(error: sqlite3.Error) -> int:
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
