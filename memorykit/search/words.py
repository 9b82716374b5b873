"""The word engine of an index, kept in step with its passages."""

import os
from collections.abc import Mapping, Sequence
from functools import cache

from indexer import analysis
from indexer.words import fts5
from indexer.words.engine import WordEngine
from memorykit.search.database import Database

_has_fts5 = cache(fts5.available)


def engine_name(wanted: str) -> str:
    return "fts5" if wanted == "fts5" and _has_fts5() else "whoosh"


def terms_of(searched: str) -> list[str]:
    """With stop words, so that a query of nothing else ("to do") still finds its text."""
    return analysis.terms(searched, keep_stop_words=True)


class Words:
    """FTS5 shares the passages' transaction. Whoosh cannot, so both sides keep a token."""

    def __init__(self, database: Database, name: str) -> None:
        self._database = database
        self._token_file = None
        self.engine: WordEngine
        if name == "fts5" or database.in_memory:
            self.engine = fts5.Fts5Engine(database.connection)
        else:
            from indexer.words.whoosh import WhooshEngine

            self.engine = WhooshEngine(database.folder / "whoosh")
            self._token_file = database.folder / "whoosh" / "token"

    def in_step(self) -> bool:
        if self._token_file is None:
            return True
        try:
            return bool(self._token_file.read_bytes() == self._database.get("words_token"))
        except FileNotFoundError:
            return False

    def change(self, remove: Sequence[int], add: Mapping[int, Sequence[str]]) -> None:
        """Inside the transaction that has made the same change to the passages."""
        if not self.in_step():
            self.rebuild()
        elif remove or add:
            if self._token_file:
                self._token_file.unlink()
            self.engine.change(remove, add)
            self._agree()

    def rebuild(self) -> None:
        """Inside a transaction. No posting of a removed passage outlives this."""
        self.engine.clear()
        rows = self._database.rows("SELECT id, searched FROM passages")
        self.engine.change([], {passage: terms_of(searched) for passage, searched in rows})
        self._agree()

    def _agree(self) -> None:
        if self._token_file:
            token = os.urandom(8)
            self._token_file.write_bytes(token)
            self._database.set("words_token", token)
