"""A vault that is only looked at: a model is used if it is loaded, and is never loaded for it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Unpack

from indexer.arrays import Floats
from memorykit.errors import MemorykitError
from memorykit.features.search import Found, Listing
from memorykit.features.search.filters import FilterOptions, valid_text
from memorykit.features.search.index import Index
from memorykit.features.workspace import Workspace
from memorykit.notes.layout import CHECKPOINTS, PAGES, THREADS

_IS_NOT_FILED = "counts_as IN (0, passages.id)"
#: These have pages of their own, and their bookkeeping would bury the newest memories.
_IS_NO_RECORD = (
    "file NOT IN (SELECT id FROM files WHERE "
    + " OR ".join(f"path GLOB '{folder}*'" for folder in (THREADS, CHECKPOINTS, PAGES))
    + ")"
)


class BrowsingIndex(Index):
    def search(self, query: str, **options: Any) -> Found:
        return super().search(query, **{**options, "wait": False})

    def embed(self, texts: Sequence[str]) -> Floats:
        if self._workspace.config.index.vectors and not self.model_ready():
            raise MemorykitError("The model is not loaded.")
        return super().embed(texts)

    def embed_backlog(self, seconds: float | None = None) -> int:
        return super().embed_backlog(seconds) if self.model_ready() else 0

    def containing(
        self, fragments: Sequence[str], offset: int, limit: int, **options: Unpack[FilterOptions]
    ) -> Listing:
        """What holds every fragment, newest first. A filed item is left to its entry."""
        filters = self._filters(options)
        wanted = ["text LIKE ? ESCAPE '!'"] * len(fragments) or [_IS_NO_RECORD]
        conditions = [filters.sql, _IS_NOT_FILED, *wanted]
        values = (*filters.values, *map(_like_pattern, fragments))
        narrowed = replace(filters, sql=" AND ".join(conditions), values=values)
        return self._read(lambda reader: reader.page(narrowed, offset, limit))


class BrowsingWorkspace(Workspace):
    @cached_property
    def index(self) -> BrowsingIndex:
        return BrowsingIndex(self)


def _like_pattern(fragment: str) -> str:
    return "%" + "".join(f"!{c}" if c in "!%_" else c for c in valid_text(fragment)) + "%"
