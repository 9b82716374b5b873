"""One search, from the question to its hits: embed it, rank, break ties, rerank.

Whatever is missing, words still answer, and the result says what was skipped.
"""

from dataclasses import dataclass, field, replace
from datetime import date
from itertools import chain, repeat
from typing import TYPE_CHECKING

import numpy as np

from indexer.models import ModelUnavailable, Progress
from indexer.models.choice import ModelChoice
from indexer.models.scale import scale_of
from memorykit.config import Config
from memorykit.config.schema import SearchConfig
from memorykit.search import embedding
from memorykit.search.database import Connection
from memorykit.search.filters import Filters
from memorykit.search.heat import heat_of
from memorykit.search.models import VECTORS_OFF, embedding_model, reranking_model
from memorykit.search.question import Question
from memorykit.search.ranking import QueryVector, Ranker
from memorykit.search.results import Hit, SearchResult
from memorykit.search.snapshot import Snapshot
from memorykit.search.successors import newer_first
from memorykit.search.usage import Usage

if TYPE_CHECKING:
    from indexer.models.local import Reranker

_BACKLOG_SECONDS = 3.0
_LONG_BACKLOG = 1000
# Hits beyond the limit, which a broken tie may bring within it.
_RUNNERS_UP = 10
_NEAR_TIE = 0.1
_INFERRED_SHARE = 0.1
_MOST_COMPARED = 200


@dataclass(frozen=True)
class Request:
    question: Question
    mode: str
    limit: int
    filters: Filters
    #: How many of the best hits the reranker reads; 0 for none.
    reranked: int
    min_score: float
    min_relevance: float | None
    #: Whether to load models, and to embed passages that have no vector yet.
    wait: bool


@dataclass
class Search:
    connection: Connection
    snapshot: Snapshot
    backlog: embedding.Backlog
    config: Config
    usage: Usage
    today: date
    progress: Progress | None
    #: Whether a listener is embedding the backlog anyway.
    watched: bool
    #: Why the answer is less than it could be.
    degraded: list[str] = field(default_factory=list)

    def run(self, request: Request) -> SearchResult:
        question, weights = request.question, self.config.search
        query = None if request.mode == "words" else self._embed(question, request.wait)
        use_words = request.mode != "vectors" or query is None
        count = max(request.limit, request.reranked) + _RUNNERS_UP
        with self.connection.open() as db, db.reading():
            ranker = Ranker(db, self.snapshot, weights, self.today)
            hits = ranker.rank(question, query, use_words, request.filters, count)
        if request.min_relevance is not None:
            hits = [hit for hit in hits if hit.relevance >= request.min_relevance]
        if question.periods:  # it has said which days it wants, and they need not be the latest
            weights = replace(weights, recency_weight=0)
        hits = _break_ties(hits, self.usage, self.today, weights)
        hits = newer_first(hits, question.terms)
        if request.reranked:
            hits = self._rerank(hits, request)
        if request.min_score:
            hits = [hit for hit in hits if hit.score >= request.min_score]
        return SearchResult(hits[: request.limit], "; ".join(dict.fromkeys(self.degraded)) or None)

    def _embed(self, question: Question, wait: bool) -> QueryVector | None:
        """The question's vector, or None if there is none or no passage has one to compare."""
        model = embedding_model(self.config.index)
        try:
            if not self.config.index.vectors:
                raise ModelUnavailable(VECTORS_OFF)
            with self.connection.open() as db:
                if not db.value("SELECT 1 FROM passages LIMIT 1"):
                    return None
            _require_loaded(model, wait)
            vector = embedding.query_vector(model, question.topic, self.progress)
            self.backlog.require_width(model, len(vector))
            if wait:
                self._embed_backlog(model)
            if not self._has_vectors(model):
                return None
            return QueryVector(vector, scale_of(model))
        except ModelUnavailable as error:
            self.degraded.append(str(error))
            return None

    def _embed_backlog(self, model: ModelChoice) -> None:
        # Waiting for a backlog that will not be finished anyway would only slow the answer.
        if self.watched and self.backlog.size(model) > _LONG_BACKLOG:
            return
        try:
            self.backlog.embed(model, _BACKLOG_SECONDS, self.progress)
        except ModelUnavailable as error:  # the vectors that there are still answer
            self.degraded.append(str(error))

    def _has_vectors(self, model: ModelChoice) -> bool:
        pending = self.backlog.size(model)
        if not pending:
            return True
        with self.connection.open() as db:
            total = db.count_passages()
        self.degraded.append(
            f"{pending:,} of {total:,} passages have no vector yet, which `memorykit index` makes"
        )
        return pending < total

    def _rerank(self, hits: list[Hit], request: Request) -> list[Hit]:
        model = reranking_model(self.config.index)
        first, rest = hits[: request.reranked], hits[request.reranked :]
        try:
            _require_loaded(model, request.wait)
            reranker, weight = model.reranker(self.progress), self.config.search.rerank_weight
            return _add_rerank_scores(first, request.question.text, reranker, weight) + rest
        except ModelUnavailable as error:
            self.degraded.append(f"not reranked: {error}")
            return hits


def _require_loaded(model: ModelChoice, may_load: bool) -> None:
    if not (may_load or model.is_loaded):
        raise ModelUnavailable(model.failure or f"{model.name} is not loaded yet")


def _break_ties(hits: list[Hit], usage: Usage, today: date, weights: SearchConfig) -> list[Hit]:
    """Reorder by recency and use. Each is a small share of a score, so a better match wins."""
    recency = _recency(hits[:_MOST_COMPARED])
    recalls = usage.counts()
    adjusted = []
    for hit, newer in zip(hits, chain(recency, repeat(0.0)), strict=False):
        last_used = date.fromisoformat(hit.date) if hit.date else None
        if hit.ref in recalls:
            last_used = max(filter(None, (last_used, usage.last_recalled(hit.ref))), default=None)
        heat = heat_of(recalls.get(hit.ref, 0), last_used, hit.importance, today)
        shares = {
            "recency": weights.recency_weight * newer,
            "heat": weights.heat_weight * heat,
            "inferred": -_INFERRED_SHARE * hit.soft,
        }
        size = abs(hit.score)
        adjusted.append(
            _add_parts(hit, {name: size * share for name, share in shares.items() if share})
        )
    return _in_order(adjusted)


def _add_rerank_scores(hits: list[Hit], query: str, model: "Reranker", weight: float) -> list[Hit]:
    if not hits:
        return hits
    logits = model.score(query, ["\n".join((*hit.context, hit.text)) for hit in hits])
    gains = (weight * (logits - logits.min())).tolist()
    pairs = zip(hits, gains, strict=True)
    return _in_order([_add_parts(hit, {"rerank": gain}) for hit, gain in pairs])


def _recency(hits: list[Hit]) -> list[float]:
    """For each hit, 0.5 if it is the newest of its near-ties, -0.5 if the oldest, 0 without any.

    Age by itself would not tell a fact of last March from its correction in April.
    """
    scores = np.array([hit.score for hit in hits])
    days = np.array([int((hit.date or "0").replace("-", "")) for hit in hits], np.int64)
    near = np.abs(scores[:, None] - scores) <= _NEAR_TIE * np.maximum.outer(scores, scores)
    order = np.sign(days[:, None] - days) * (near & np.outer(days > 0, days > 0))
    shares: list[float] = (
        order.sum(axis=1) / np.maximum(np.abs(order).sum(axis=1), 1) / 2
    ).tolist()
    return shares


def _add_parts(hit: Hit, parts: dict[str, float]) -> Hit:
    if not parts:
        return hit
    rounded = {name: round(part, 4) for name, part in parts.items()}
    return replace(
        hit, score=round(hit.score + sum(parts.values()), 4), scores=hit.scores | rounded
    )


def _in_order(hits: list[Hit]) -> list[Hit]:
    """Equal scores go by address, so that the order does not depend on the index's past."""
    return sorted(hits, key=lambda hit: (-hit.score, hit.path, -hit.line))
