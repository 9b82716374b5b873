"""A vault's index: kept current by content, searched by words and by meaning.

A note becomes a hit through `index` (the entry point), `update` and `rows` (files to rows, kept in
`database`), `embedding` (their vectors), then `question`, `search` and `ranking`.

The results are light to import. `Index` brings numpy, so it is imported on first use.
"""

from typing import TYPE_CHECKING, Any

from memorykit.search.results import (
    QUERY_READ,
    RELEVANT,
    Hit,
    IndexReport,
    IndexStatus,
    Listing,
    SearchResult,
)

if TYPE_CHECKING:
    from memorykit.search.index import Index

__all__ = [
    "QUERY_READ",
    "RELEVANT",
    "Hit",
    "Index",
    "IndexReport",
    "IndexStatus",
    "Listing",
    "SearchResult",
    "drop_idle_models",
    "loaded_models",
]


def drop_idle_models(seconds: float) -> int:
    """Free the models that this process has not used for so long. Returns how many they were."""
    from indexer.models.cache import MODELS

    return MODELS.drop_idle(seconds)


def loaded_models() -> list[str]:
    from indexer.models.cache import MODELS

    return MODELS.loaded()


def __getattr__(name: str) -> Any:
    if name != "Index":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from memorykit.search.index import Index

    return Index
