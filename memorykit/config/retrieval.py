"""Settings for the index and for ranking."""

import os
import re
from dataclasses import dataclass

from memorykit.config.settings import setting


def _weight(default: float, help: str) -> float:
    return setting(default, help, minimum=0, maximum=100, harmless=True)


def _model(value: object) -> str:
    name = value if isinstance(value, str) else ""
    path = os.path.expanduser(name)
    if not name or name.startswith(".") or (os.path.isabs(path) and not os.path.exists(path)):
        raise ValueError("a model's name, or the absolute path of a folder that exists")
    return name


def _endpoint(value: object) -> str:
    if not isinstance(value, str) or not re.fullmatch(r"(https?://[^\s/@]+(/\S*)?)?", value):
        raise ValueError('an address such as "http://localhost:11434/v1"')
    return value


@dataclass(frozen=True)
class IndexConfig:
    engine: str = setting("fts5", "The BM25 engine.", choices=("fts5", "whoosh"))
    vectors: bool = setting(True, "Search by meaning as well as by words.")
    model: str = setting(
        "granite",
        "The embedding model: granite, minilm, a name on Hugging Face, an absolute folder, "
        "or the name that index.endpoint knows.",
        convert=_model,
        user_only=True,
    )
    reranker: str = setting(
        "mmarco",
        "The model for --rerank: mmarco, a name on Hugging Face, or an absolute folder.",
        convert=_model,
        user_only=True,
    )
    endpoint: str = setting(
        "",
        "An OpenAI-compatible server to embed with, such as http://localhost:11434/v1.",
        convert=_endpoint,
        user_only=True,
    )
    endpoint_key_env: str = setting(
        "", "The environment variable that holds the endpoint's key.", user_only=True
    )


@dataclass(frozen=True)
class SearchConfig:
    top_k: int = setting(10, "How many hits a search returns.", minimum=1, harmless=True)
    min_score: float = setting(
        0.0, "Leave out hits that score less; 0 leaves out none.", minimum=0, harmless=True
    )
    words_weight: float = _weight(5.0, "What a match of all the query's words adds to a score.")
    meaning_weight: float = _weight(1.0, "What each standard deviation of similarity adds.")
    context_weight: float = _weight(1.0, "How far neighbouring lines and the file lift a passage.")
    date_weight: float = _weight(3.0, "What being from the period that the query names adds.")
    link_weight: float = _weight(0.3, "The share of a top hit's score that its references get.")
    recency_weight: float = _weight(
        0.06, "The share of its score that the newer of near-ties gains."
    )
    heat_weight: float = _weight(0.05, "The share that use, freshness and importance can add.")
    rerank_weight: float = _weight(1.5, "What each point from the reranker adds.")
