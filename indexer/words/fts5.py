"""Postings in SQLite's FTS5, inside the caller's database and transaction."""

import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import closing

import numpy as np

from indexer.arrays import Integers

# Terms arrive analysed, so FTS5 is told to split them at spaces and nowhere else.
_TABLES = (
    """CREATE VIRTUAL TABLE IF NOT EXISTS words
       USING fts5(terms, columnsize = 0, tokenize = "ascii tokenchars '-_./:@+#~'''")""",
    "CREATE VIRTUAL TABLE IF NOT EXISTS word_instances USING fts5vocab(words, instance)",
)


def available() -> bool:
    with closing(sqlite3.connect(":memory:")) as connection:
        try:
            connection.execute("CREATE VIRTUAL TABLE probe USING fts5(terms)")
        except sqlite3.OperationalError:
            return False
    return True


class Fts5Engine:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._create()

    def change(self, remove: Sequence[int], add: Mapping[int, Sequence[str]]) -> None:
        self._connection.executemany("DELETE FROM words WHERE rowid = ?", zip(remove))
        self._connection.executemany(
            "INSERT INTO words (rowid, terms) VALUES (?, ?)",
            ((document, " ".join(add[document])) for document in sorted(add)),
        )

    def postings(self, term: str) -> tuple[Integers, Integers]:
        # One string is several times quicker to hand over than a row per occurrence.
        (listed,) = self._connection.execute(
            "SELECT group_concat(doc) FROM word_instances WHERE term = ?", (term,)
        ).fetchone()
        return np.unique(np.fromstring(listed or "", np.int64, sep=","), return_counts=True)

    def clear(self) -> None:
        self._connection.execute("DROP TABLE words")
        self._create()

    def close(self) -> None:
        """The connection is the caller's to close."""

    def _create(self) -> None:
        for table in _TABLES:
            self._connection.execute(table)
