"""What a word engine does. Scoring is not part of it, so every engine ranks alike."""

from collections.abc import Mapping, Sequence
from typing import Protocol

from indexer.arrays import Integers


class EngineDamaged(Exception):
    """The engine's files cannot be read, and must be built again."""


class WordEngine(Protocol):
    def change(self, remove: Sequence[int], add: Mapping[int, Sequence[str]]) -> None:
        """Remove documents by id, then add documents, each an id with its terms."""

    def postings(self, term: str) -> tuple[Integers, Integers]:
        """The ids of the documents that hold the term, ascending, and how often each does."""

    def clear(self) -> None:
        """Remove every document, and all trace of those removed before."""

    def close(self) -> None: ...
