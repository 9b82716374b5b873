"""What ranking needs of every passage, in arrays by id. It catches up by reading what changed."""

import numpy as np

from indexer import vectors
from indexer.arrays import Flags, Integers, grown
from indexer.layout import NO_DOCUMENT, Layout
from memorykit.search.database import Database
from memorykit.search.filters import RETIRED

_COLUMNS = (
    *("id", "file", "length", "language", "previous", "running", "counts_as", "day", "expires"),
    f"({RETIRED})",
    "(running AND substr(text, -1) IN ('?', '？'))",
)
_SPARE = 1024
_VECTORS_AT_ONCE = 2048


class Snapshot:
    _generation: int
    _vectors_generation: int
    _size: int
    _table: Integers
    _vectors: vectors.VectorTable | None

    def __init__(self) -> None:
        self._reset(None)

    def catch_up(self, db: Database) -> None:
        if (epoch := db.get("epoch")) != self._epoch:
            self._reset(epoch)
        generation = db.get("generation")
        if generation == self._generation:
            return
        changed = _changed_rows(db, "passages", _COLUMNS, self._generation)
        vacant = _changed_rows(db, "vacancies", ("id",), self._generation)[:, 0]
        highest = int(max(changed[:, 0].max(initial=0), vacant.max(initial=0)))
        if highest >= len(self._table):
            self._table = grown(self._table, highest + _SPARE + highest // 16)
        self._table[vacant] = 0
        self._table[changed[:, 0]] = changed
        self._size = max(self._size, highest + 1)
        self._generation = generation
        self._split_columns()

    def catch_up_vectors(self, db: Database, width: int) -> vectors.VectorTable:
        """The vectors, read only when a search first needs them. Call `catch_up` before this."""
        if self._vectors is None or self._vectors.width != width:
            self._vectors, self._vectors_generation = vectors.VectorTable(width), -1
        table, since = self._vectors, self._vectors_generation
        if since != self._generation:
            table.reserve(len(self._table))
            for changed in ("vacancies", "passages"):
                table.remove(_changed_rows(db, changed, ("id",), since)[:, 0])
            cursor = db.run(
                "SELECT id, vector FROM passages CROSS JOIN vectors USING (key)"
                " WHERE generation > ? AND length(vector) = ?",
                *(since, vectors.packed_size(width)),
            )
            while rows := cursor.fetchmany(_VECTORS_AT_ONCE):
                ids, packed = zip(*rows, strict=True)
                table.put(np.array(ids), vectors.unpack(packed))
            self._vectors_generation = self._generation
        return table

    def current(self, today: int) -> Flags:
        """The passages that are not history on that day."""
        expired = (self._expires > 0) & (self._expires < today)
        current: Flags = self.layout.present & ~self._retired & ~expired
        return current

    def _reset(self, epoch: bytes | None) -> None:
        self._epoch = epoch
        self._generation = self._vectors_generation = -1
        self._table = np.zeros((1, len(_COLUMNS)), np.int64)
        self._size = 1
        self._vectors = None
        self._split_columns()

    def _split_columns(self) -> None:
        columns = np.ascontiguousarray(self._table[: self._size].T)
        ids, self.files, lengths, language, before, running, counts_as = columns[:7]
        self.days, self._expires, retired, asks = columns[7:]
        #: Lines that end in a question.
        self.is_question = asks.astype(np.bool_)
        self._retired = retired.astype(np.bool_)
        #: For a filed item or a piece of a long entry, the entry; else NO_DOCUMENT.
        self.counts_as = counts_as
        after = np.zeros_like(before)
        after[before] = ids
        after[NO_DOCUMENT] = NO_DOCUMENT
        group = self.files * running
        self.layout = Layout(ids > 0, lengths.astype(np.float32), language, before, after, group)


def _changed_rows(db: Database, table: str, columns: tuple[str, ...], since: int) -> Integers:
    # One string crosses from SQLite several times quicker than a tuple for each row.
    row = " || ',' || ".join(columns)
    listed = db.value(f"SELECT group_concat({row}) FROM {table} WHERE generation > ?", since)
    return np.fromstring(listed or "", np.int64, sep=",").reshape(-1, len(columns))
