"""Change the index's rows, inside one transaction.

A passage whose text is unchanged keeps its id, terms and vector. Freed ids are used again, so
arrays by id stay the size of the vault however often it is edited.
"""

import marshal
from collections import defaultdict, deque

from indexer.analysis import is_stop_word
from memorykit.notes.note import Note
from memorykit.search.database import Database
from memorykit.search.recutting import recut
from memorykit.search.rows import Columns, Row, digest, name_of, outline_of
from memorykit.search.words import Words, terms_of

_CHANGING = ("generation", "fingerprint", "previous", "counts_as", *Columns._fields)
_UPDATE = f"UPDATE passages SET {', '.join(f'{name} = ?' for name in _CHANGING)} WHERE id = ?"
_INSERT = f"""
    INSERT INTO passages (id, file, length, key, embedded, {", ".join(_CHANGING)})
    VALUES (?1, ?2, ?3, ?4, EXISTS (SELECT 1 FROM vectors WHERE key = ?4){", ?" * len(_CHANGING)})
"""


class Writer:
    def __init__(self, database: Database, generation: int) -> None:
        self._database = database
        self._generation = generation
        self._removed: list[int] = []
        self._added: dict[int, list[str]] = {}
        self._last_id: int = database.value("SELECT max(id) FROM passages") or 0

    def put(self, note: Note, stamp: int | None) -> None:
        rows = recut(note, self._database.folder)
        file = self._file_row(note, stamp)
        old = self._database.rows(
            "SELECT id, key, fingerprint FROM passages WHERE file = ? ORDER BY line, id", file
        )
        fingerprints = {passage: fingerprint for passage, _, fingerprint in old}
        same_text: dict[bytes, deque[int]] = defaultdict(deque)
        for passage, key, _ in old:
            same_text[key].append(passage)
        kept = [same_text[row.key].popleft() if same_text[row.key] else None for row in rows]
        for passage in fingerprints.keys() - set(kept):
            self._remove_passage(passage)

        before = whole = 0
        for row, known in zip(rows, kept, strict=True):
            passage = known or self._new_id()
            whole = whole if row.columns.piece else passage
            place = (before if row.continues else 0, whole if row.columns.piece else 0)
            fingerprint = _fingerprint(row, place)
            if fingerprint != fingerprints.get(known):
                values = (self._generation, fingerprint, *place, *row.columns)
                self._write_passage(passage, file, row, values, is_new=known is None)
            before = passage

    def remove(self, path: str) -> None:
        file = self._database.value("SELECT id FROM files WHERE path = ?", path)
        for (passage,) in self._database.rows("SELECT id FROM passages WHERE file = ?", file):
            self._remove_passage(passage)
        self._database.run("DELETE FROM files WHERE id = ?", file)
        self._unresolve_links_to(path)

    def finish(self, words: Words) -> None:
        words.change(self._removed, self._added)

    def _file_row(self, note: Note, stamp: int | None) -> int:
        self._unresolve_links_to(note.path)
        state = (stamp, digest(note.data), outline_of(note))
        file: int | None = self._database.value("SELECT id FROM files WHERE path = ?", note.path)
        if file is None:
            insert = "INSERT INTO files (path, name, stamp, digest, outline) VALUES (?, ?, ?, ?, ?)"
            return self._database.run(insert, note.path, name_of(note.path), *state).lastrowid or 0
        update = "UPDATE files SET stamp = ?, digest = ?, outline = ? WHERE id = ?"
        self._database.run(update, *state, file)
        return file

    def _write_passage(
        self, passage: int, file: int, row: Row, values: tuple[object, ...], is_new: bool
    ) -> None:
        if is_new:
            terms = self._added[passage] = terms_of(row.columns.searched)
            length = len(terms) - sum(map(is_stop_word, terms))
            self._database.run(_INSERT, passage, file, length, row.key, *values)
        else:
            self._database.run(_UPDATE, *values, passage)
            self._database.run("DELETE FROM links WHERE passage = ?", passage)
        for link in row.links:
            self._database.run(
                "INSERT INTO links (passage, path, anchor, name, filed_wording) VALUES (?,?,?,?,?)",
                passage,
                *link,
            )

    def _remove_passage(self, passage: int) -> None:
        run = self._database.run
        run("INSERT OR IGNORE INTO released_keys SELECT key FROM passages WHERE id = ?", passage)
        run("DELETE FROM passages WHERE id = ?", passage)
        run("DELETE FROM links WHERE passage = ?", passage)
        run("INSERT INTO vacancies VALUES (?, ?)", passage, self._generation)
        self._removed.append(passage)

    def _new_id(self) -> int:
        vacant: int | None = self._database.value("SELECT min(id) FROM vacancies")
        if vacant:
            self._database.run("DELETE FROM vacancies WHERE id = ?", vacant)
        passage = vacant or self._last_id + 1
        self._last_id = max(self._last_id, passage)
        return passage

    def _unresolve_links_to(self, path: str) -> None:
        self._database.run("UPDATE links SET resolved = 0 WHERE name = ?", name_of(path))


def _fingerprint(row: Row, place: tuple[int, int]) -> bytes:
    # Version 2 is the last whose bytes depend on values alone, and it is far quicker than repr.
    return digest(marshal.dumps((*place, *row.columns, *map(tuple, row.links)), 2))
