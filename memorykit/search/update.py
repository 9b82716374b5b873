"""Bring the index's rows and words up to date with the files: compare, read, write, link."""

import json
import marshal
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from indexer.analysis import is_stop_word
from indexer.models import Progress
from memorykit.errors import MemorykitError
from memorykit.notes.links import name_key
from memorykit.notes.note import Note
from memorykit.notes.problem import Problem
from memorykit.search.database import Connection, Database
from memorykit.search.linking import Linker, has_unresolved, unresolve_links
from memorykit.search.rows import (
    Columns,
    Row,
    changed_rows_of,
    digest,
    outline_of,
    terms_of,
)
from memorykit.store.copies import original_of
from memorykit.store.store import Stamp, Store

Parse = Callable[[str, bytes], Note]

# Between transactions other threads search, and a killed process keeps what it has done.
_TRANSACTION_SECONDS = 0.5
# A file may change again within one tick of its file system's clock, and keep its stamp.
_FINE_TICK_NS = 50_000_000
_COARSE_TICK_NS = 2_500_000_000

_CHANGING = ("generation", "fingerprint", "previous", "counts_as", "origin", *Columns._fields)
_UPDATE = f"UPDATE passages SET {', '.join(f'{name} = ?' for name in _CHANGING)} WHERE id = ?"
_SHIFT = """
    UPDATE passages SET line = line + ?1, end_line = end_line + ?1, fingerprint = ''
    WHERE id IN (SELECT value FROM json_each(?2))
"""
_STORED = "SELECT id, origin, line FROM passages WHERE file = ? ORDER BY line, id"
_FINGERPRINTS = """
    SELECT id, key, fingerprint FROM passages
    WHERE id IN (SELECT value FROM json_each(?)) ORDER BY line, id
"""
_INSERT = f"""
    INSERT INTO passages (id, file, length, key, embedded, {", ".join(_CHANGING)})
    VALUES (?1, ?2, ?3, ?4, EXISTS (SELECT 1 FROM vectors WHERE key = ?4){", ?" * len(_CHANGING)})
"""


@dataclass
class Update:
    """The files still to look at, each with its stamp or None if it is gone, and the outcome."""

    queue: deque[tuple[str, Stamp | None]] = field(default_factory=deque)
    #: Whether to look for flaws in the notes, which takes a reading of all their entries.
    finds_problems: bool = False
    #: How many files the index holds afterwards.
    files: int = 0
    added: int = 0
    updated: int = 0
    removed: int = 0
    skipped: list[Problem] = field(default_factory=list)
    left_out: list[Problem] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


def update_words(
    connection: Connection,
    store: Store,
    parse: Parse,
    paths: list[str] | None,
    timeout: float,
    progress: Progress | None = None,
    find_problems: bool = False,
) -> Update:
    """Index every changed file, or only `paths` and what memorykit has written since last time."""
    with connection.open() as planned_on:
        mark, written = store.written_since(planned_on.write_mark)
        if paths is None or written is None:
            update = _plan_everything(planned_on, store, also=paths or ())
        else:
            update = _plan_paths(planned_on, store, {*paths, *written})
    update.finds_problems, total = find_problems, len(update.queue)
    while True:
        with connection.open() as db:
            # The last two are left behind by a process that was killed.
            if update.queue or has_unresolved(db) or not db.words_in_step():
                _run_transaction(db, store, parse, update, timeout)
            update.files = db.count_files()
        if progress and total:
            progress("index", total - len(update.queue), total)
        if not update.queue:
            planned_on.write_mark = mark
            return update
        time.sleep(0.002)  # lets a waiting thread take its turn


def _plan_everything(db: Database, store: Store, also: Iterable[str] = ()) -> Update:
    listing = store.scan()
    indexed = dict(db.rows("SELECT path, stamp FROM files"))
    indexed.update(dict.fromkeys(indexed.keys() & also))
    copies = {path: of for path in listing.files if (of := original_of(store.root, path))}
    files = {path: stamp for path, stamp in listing.files.items() if path not in copies}
    left_out = [Problem(path, 1, f"a copy of {original}") for path, original in copies.items()]
    return Update(
        _differences(files, indexed),
        skipped=[*listing.skipped],
        left_out=sorted([*listing.left_out, *left_out]),
    )


def _plan_paths(db: Database, store: Store, paths: Iterable[str]) -> Update:
    """Named files are read whatever their stamps say. A folder stands for all that is in it."""
    wanted: dict[str, Stamp | None] = {}
    for path in paths:
        if stamp := store.stamp(path):
            wanted[path] = stamp
            continue
        known = "SELECT path, stamp FROM files WHERE path = ?1 OR path BETWEEN ?1||'/' AND ?1||'0'"
        indexed = dict(db.rows(known, path.encode("utf-8", "replace").decode()))
        inside = store.scan(path).files if (store.root / path).is_dir() else {}
        wanted.update(_differences(inside, indexed))
    return Update(deque(wanted.items()))


def _differences(
    on_disk: Mapping[str, Stamp], indexed: Mapping[str, int | None]
) -> deque[tuple[str, Stamp | None]]:
    gone = [(path, None) for path in indexed.keys() - on_disk.keys()]
    stale = [(path, stamp) for path, stamp in on_disk.items() if indexed.get(path) != hash(stamp)]
    return deque([*gone, *stale])


def _run_transaction(
    db: Database, store: Store, parse: Parse, update: Update, timeout: float
) -> None:
    """Index the next files. They are read inside the transaction, so an older read never wins."""
    with db.writing(timeout) as generation:
        writer = _RowWriter(db, generation)
        deadline = time.monotonic() + _TRANSACTION_SECONDS
        while update.queue and time.monotonic() < deadline:
            path, stamp = update.queue.popleft()
            indexed = db.value("SELECT digest FROM files WHERE path = ?", path)
            # It may have come back since the scan, and been indexed by another process.
            stamp = stamp or store.stamp(path)
            settled = hash(stamp) if stamp and _has_settled(stamp) else None
            is_wanted = stamp and not original_of(store.root, path)
            data = _read(store, path, update) if is_wanted else None
            if data is None:
                if indexed:
                    writer.remove(path)
                    update.removed += 1
            elif digest(data) == indexed:
                db.run("UPDATE files SET stamp = ? WHERE path = ?", settled, path)
            else:
                note = parse(path, data)
                writer.put(note, settled)
                update.problems += note.problems if update.finds_problems else ()
                update.updated += bool(indexed)
                update.added += not indexed
        writer.finish()
        if not update.queue:
            Linker(db, generation).resolve_all()
            _drop_unused_vectors(db)


def _read(store: Store, path: str, update: Update) -> bytes | None:
    try:
        return store.read(path)
    except (MemorykitError, OSError) as error:
        update.skipped.append(Problem(path, 1, str(error).removeprefix(f"{path}: ")))
        return None


def _has_settled(stamp: Stamp) -> bool:
    now = time.time_ns()
    tick = _FINE_TICK_NS if stamp.ctime_ns % 10_000_000 else _COARSE_TICK_NS
    return abs(now - stamp.mtime_ns) > tick and abs(now - stamp.ctime_ns) > tick


def _drop_unused_vectors(db: Database) -> None:
    db.run(
        "DELETE FROM vectors WHERE key IN (SELECT key FROM released_keys"
        " WHERE NOT EXISTS (SELECT 1 FROM passages WHERE key = released_keys.key))"
    )
    db.run("DELETE FROM released_keys")


class _RowWriter:
    """Changes the index's rows, inside one transaction.

    A passage whose text is unchanged keeps its id, terms and vector. Freed ids are used again, so
    arrays by id stay the size of the vault however often it is edited.
    """

    def __init__(self, db: Database, generation: int) -> None:
        self._db = db
        self._generation = generation
        self._removed: list[int] = []
        self._added: dict[int, list[str]] = {}
        self._last_id: int = db.value("SELECT max(id) FROM passages") or 0

    def put(self, note: Note, stamp: int | None) -> None:
        file = self._write_file(note, stamp)
        old, rows = self._keep_unchanged_entries(note, file)
        fingerprints = {passage: fingerprint for passage, _, fingerprint in old}
        unresolve_links(self._db, note.path, changed=list(fingerprints))
        same_text: dict[bytes, deque[int]] = defaultdict(deque)
        for passage, key, _ in old:
            same_text[key].append(passage)
        kept = [same_text[row.key].popleft() if same_text[row.key] else None for row in rows]
        for passage in fingerprints.keys() - set(kept):
            self._remove_passage(passage)

        previous = whole = 0
        for row, known in zip(rows, kept, strict=True):
            passage = known or self._new_id()
            whole = whole if row.columns.piece else passage
            place = (previous if row.continues else 0, whole if row.columns.piece else 0)
            fingerprint = _fingerprint(row, place)
            if known is None or fingerprint != fingerprints[known]:
                values = (self._generation, fingerprint, *place, row.origin, *row.columns)
                self._write_passage(passage, file, row, values, is_new=known is None)
            previous = passage

    def remove(self, path: str) -> None:
        file = self._db.value("SELECT id FROM files WHERE path = ?", path)
        for (passage,) in self._db.rows("SELECT id FROM passages WHERE file = ?", file):
            self._remove_passage(passage)
        self._db.run("DELETE FROM files WHERE id = ?", file)
        unresolve_links(self._db, path)

    def finish(self) -> None:
        self._db.change_words(self._removed, self._added)

    def _keep_unchanged_entries(
        self, note: Note, file: int
    ) -> tuple[list[tuple[int, bytes, bytes]], list[Row]]:
        """Move their rows to their new lines. Returns the file's other rows: stored, and wanted."""
        stored = self._db.rows(_STORED, file)
        old_lines = {origin: line for _, origin, line in reversed(stored) if origin}
        rows, new_lines = changed_rows_of(note, old_lines)
        moves = {origin: line - old_lines[origin] for origin, line in new_lines.items()}
        shifted = defaultdict[int, list[int]](list)
        for passage, origin, _ in stored:
            if by := moves.get(origin):
                shifted[by].append(passage)
        # They keep their generation, so that nobody reads their words and vectors again.
        self._db.run_many(_SHIFT, [(by, json.dumps(ids)) for by, ids in shifted.items()])
        if shifted:
            self._db.set("shifted", self._generation)
        others = [passage for passage, origin, _ in stored if origin not in new_lines]
        return self._db.rows(_FINGERPRINTS, json.dumps(others)), rows

    def _write_file(self, note: Note, stamp: int | None) -> int:
        state = (stamp, digest(note.data), outline_of(note))
        file: int | None = self._db.value("SELECT id FROM files WHERE path = ?", note.path)
        if file is None:
            insert = "INSERT INTO files (path, name, stamp, digest, outline) VALUES (?, ?, ?, ?, ?)"
            return self._db.run(insert, note.path, name_key(note.path), *state).lastrowid or 0
        update = "UPDATE files SET stamp = ?, digest = ?, outline = ? WHERE id = ?"
        self._db.run(update, *state, file)
        return file

    def _write_passage(
        self, passage: int, file: int, row: Row, values: tuple[object, ...], is_new: bool
    ) -> None:
        if is_new:
            terms = self._added[passage] = terms_of(row.columns.searched)
            length = len(terms) - sum(map(is_stop_word, terms))
            self._db.run(_INSERT, passage, file, length, row.key, *values)
        else:
            self._db.run(_UPDATE, *values, passage)
            self._db.run("DELETE FROM links WHERE passage = ?", passage)
        for link in row.links:
            self._db.run(
                "INSERT INTO links (passage, path, anchor, name, filed_wording) VALUES (?,?,?,?,?)",
                passage,
                *link,
            )

    def _remove_passage(self, passage: int) -> None:
        run = self._db.run
        run("INSERT OR IGNORE INTO released_keys SELECT key FROM passages WHERE id = ?", passage)
        run("DELETE FROM passages WHERE id = ?", passage)
        run("DELETE FROM links WHERE passage = ?", passage)
        run("INSERT INTO vacancies VALUES (?, ?)", passage, self._generation)
        self._removed.append(passage)

    def _new_id(self) -> int:
        vacant: int | None = self._db.value("SELECT min(id) FROM vacancies")
        if vacant:
            self._db.run("DELETE FROM vacancies WHERE id = ?", vacant)
        passage = vacant or self._last_id + 1
        self._last_id = max(self._last_id, passage)
        return passage


def _fingerprint(row: Row, place: tuple[int, int]) -> bytes:
    # Version 2 is the last whose bytes depend on values alone, and it is far quicker than repr.
    return digest(marshal.dumps((*place, row.origin, *row.columns, *map(tuple, row.links)), 2))
