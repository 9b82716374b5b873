"""Settings for the index and for ranking."""

from dataclasses import dataclass

from memorykit.config.settings import setting


@dataclass(frozen=True)
class IndexConfig:
    engine: str = setting("fts5", "The BM25 engine.", choices=("fts5", "whoosh"))
    vectors: bool = setting(True, "Search by meaning as well as by words.")


@dataclass(frozen=True)
class SearchConfig:
    top_k: int = setting(10, "How many hits a search returns.", minimum=1, harmless=True)
