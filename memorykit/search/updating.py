"""Bring the index's words up to date with the files."""

import time
from collections import deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from memorykit.errors import MemorykitError
from memorykit.notes.note import Note
from memorykit.notes.problem import Problem
from memorykit.search.database import Database
from memorykit.search.linking import Linker, has_unresolved
from memorykit.search.rows import digest
from memorykit.search.words import Words
from memorykit.search.writer import Writer
from memorykit.store.store import Stamp, Store

# Between transactions other threads search, and a killed process keeps what it has done.
_TRANSACTION_SECONDS = 0.5
# A file may change again within one tick of its file system's clock, and keep its stamp.
_FINE_TICK_NS = 50_000_000
_COARSE_TICK_NS = 2_500_000_000
_TABLES = ("files", "passages", "vacancies", "links")


@dataclass
class Work:
    """The files to look at, each with its stamp or None if it is gone; and what came of it."""

    queue: deque[tuple[str, Stamp | None]] = field(default_factory=deque)
    added: int = 0
    changed: int = 0
    removed: int = 0
    skipped: list[Problem] = field(default_factory=list)
    left_out: list[Problem] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


def plan_everything(database: Database, store: Store, doubted: Iterable[str] = ()) -> Work:
    listing = store.scan()
    indexed = dict(database.rows("SELECT path, stamp FROM files"))
    indexed.update(dict.fromkeys(indexed.keys() & doubted))
    return Work(
        _differences(listing.files, indexed), skipped=[*listing.skipped], left_out=listing.left_out
    )


def plan_paths(database: Database, store: Store, paths: Iterable[str]) -> Work:
    """Named files are read whatever their stamps say. A folder stands for all that is in it."""
    wanted: dict[str, Stamp | None] = {}
    for path in paths:
        if stamp := store.stamp(path):
            wanted[path] = stamp
            continue
        known = "SELECT path, stamp FROM files WHERE path = ?1 OR path BETWEEN ?1||'/' AND ?1||'0'"
        indexed = dict(database.rows(known, path.encode("utf-8", "replace").decode()))
        inside = store.scan(path).files if (store.root / path).is_dir() else {}
        wanted.update(_differences(inside, indexed))
    return Work(deque(wanted.items()))


def _differences(
    on_disk: Mapping[str, Stamp], indexed: Mapping[str, int | None]
) -> deque[tuple[str, Stamp | None]]:
    gone = [(path, None) for path in indexed.keys() - on_disk.keys()]
    stale = [(path, stamp) for path, stamp in on_disk.items() if indexed.get(path) != hash(stamp)]
    return deque([*gone, *stale])


def clear(database: Database, words: Words) -> None:
    """Forget every file. Vectors stay until it is known which are still wanted."""
    database.run("INSERT OR IGNORE INTO released_keys SELECT key FROM vectors")
    for table in _TABLES:
        database.run(f"DELETE FROM {table}")
    words.rebuild()
    database.start_epoch()


@dataclass
class Updater:
    database: Database
    words: Words
    store: Store
    log_folders: tuple[str, ...]

    def advance(self, work: Work, patience: float) -> None:
        """One transaction's worth. Files are read inside it, so an older reading never wins."""
        with self.database.writing(patience) as generation:
            writer = Writer(self.database, generation)
            deadline = time.monotonic() + _TRANSACTION_SECONDS
            while work.queue and time.monotonic() < deadline:
                self._look_at(*work.queue.popleft(), writer, work)
            writer.finish(self.words)
            if not work.queue:
                Linker(self.database, generation).resolve_all()
                self._drop_unused_vectors()

    def has_loose_ends(self) -> bool:
        """Whether a process was killed before it had finished."""
        return has_unresolved(self.database) or not self.words.in_step()

    def _look_at(self, path: str, stamp: Stamp | None, writer: Writer, work: Work) -> None:
        known = self.database.value("SELECT digest FROM files WHERE path = ?", path)
        # It may have come back since the scan, and been indexed by another process.
        stamp = stamp or self.store.stamp(path)
        settled = hash(stamp) if stamp and _has_settled(stamp) else None
        data = self._read(path, work) if stamp else None
        if data is None:
            if known:
                writer.remove(path)
                work.removed += 1
        elif digest(data) == known:
            self.database.run("UPDATE files SET stamp = ? WHERE path = ?", settled, path)
        else:
            note = Note(path, data, self.log_folders)
            writer.put(note, settled)
            work.problems += note.problems
            work.changed += bool(known)
            work.added += not known

    def _read(self, path: str, work: Work) -> bytes | None:
        try:
            return self.store.read(path)
        except (MemorykitError, OSError) as error:
            work.skipped.append(Problem(path, 1, str(error).removeprefix(f"{path}: ")))
            return None

    def _drop_unused_vectors(self) -> None:
        self.database.run(
            "DELETE FROM vectors WHERE key IN (SELECT key FROM released_keys"
            " WHERE NOT EXISTS (SELECT 1 FROM passages WHERE key = released_keys.key))"
        )
        self.database.run("DELETE FROM released_keys")


def _has_settled(stamp: Stamp) -> bool:
    now = time.time_ns()
    tick = _FINE_TICK_NS if stamp.ctime_ns % 10_000_000 else _COARSE_TICK_NS
    return abs(now - stamp.mtime_ns) > tick and abs(now - stamp.ctime_ns) > tick
