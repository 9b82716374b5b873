"""One search, from the query to its hits. Whatever is missing, words answer and it says why."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from indexer.models import ModelUnavailable, Progress
from indexer.models.choice import ModelChoice
from memorykit.errors import BadInput
from memorykit.search import embedding, ordering, relevance
from memorykit.search.connection import Connection, Opened
from memorykit.search.filters import Filters
from memorykit.search.models import embedding_model, reranking_model
from memorykit.search.question import MODES, Question, read_question
from memorykit.search.ranking import Embedded, Ranker
from memorykit.search.results import Hit, SearchResult
from memorykit.search.successors import newer_first

if TYPE_CHECKING:
    from memorykit.workspace.workspace import Workspace

VECTORS_OFF = "index.vectors is false"
RERANKED = 20

_BACKLOG_SECONDS = 3.0
_LONG_BACKLOG = 1000
# Hits beyond the limit, which a broken tie may bring within it.
_RUNNERS_UP = 10
_MOST_HITS = 100_000


@dataclass(frozen=True)
class Request:
    question: Question
    mode: str
    limit: int
    filters: Filters


@dataclass
class Search:
    workspace: "Workspace"
    connection: Connection
    backlog: embedding.Backlog
    wait: bool
    progress: Progress | None
    #: Whether a listener is embedding the backlog anyway.
    watched: bool
    shortfalls: list[str] = field(default_factory=list)

    def read(self, query: str, mode: str, limit: int | None, filters: Filters) -> Request:
        if mode not in MODES:
            raise BadInput(f"There is no search mode {mode!r}. Use one of {', '.join(MODES)}.")
        if limit is not None and limit < 1:
            raise BadInput(f"A limit of {limit} leaves nothing to show. Give 1 or more.")
        limit = min(limit or self.workspace.config.search.top_k, _MOST_HITS)
        return Request(read_question(query, self.workspace.today()), mode, limit, filters)

    def answer(
        self,
        request: Request,
        rerank: bool,
        candidates: int | None,
        min_score: float | None,
        min_relevance: float | None,
    ) -> SearchResult:
        weights = self.workspace.config.search
        reranked = (candidates or RERANKED) if rerank else 0
        embedded = None if request.mode == "words" else self._embed(request.question)

        def rank(opened: Opened) -> list[Hit]:
            ranker = Ranker(opened, weights, self.workspace.today())
            use_words = request.mode != "vectors" or embedded is None
            count = max(request.limit, reranked) + _RUNNERS_UP
            with opened.database.reading():
                return ranker.rank(request.question, embedded, use_words, request.filters, count)

        hits = self.connection.use(rank)
        hits = ordering.break_ties(hits, self.workspace.usage, self.workspace.today(), weights)
        hits = newer_first(hits, request.question.terms)
        if min_relevance is not None:
            hits = [hit for hit in hits if hit.relevance >= min_relevance]
        if reranked:
            hits = self._rerank(hits, request.question, reranked)
        if floor := weights.min_score if min_score is None else min_score:
            hits = [hit for hit in hits if hit.score >= floor]
        return SearchResult(
            hits[: request.limit], "; ".join(dict.fromkeys(self.shortfalls)) or None
        )

    def _embed(self, question: Question) -> Embedded | None:
        config = self.workspace.config.index
        model = embedding_model(config)
        try:
            if not config.vectors:
                raise ModelUnavailable(VECTORS_OFF)
            if not self.connection.use(_has_passages):
                return None
            self._require_at_hand(model)
            vector = model.embedder(self.progress).embed([question.text], queries=True)[0]
            self.backlog.require_width(model, len(vector))
            if self.wait and not self._left_to_the_listener(model):
                self._embed_backlog(model)
            return Embedded(vector, relevance.scale_of(model)) if self._has_vectors(model) else None
        except ModelUnavailable as error:
            self.shortfalls.append(str(error))
            return None

    def _embed_backlog(self, model: ModelChoice) -> None:
        try:
            self.backlog.work(model, _BACKLOG_SECONDS, self.progress)
        except ModelUnavailable as error:  # the vectors that there are still answer
            self.shortfalls.append(str(error))

    def _left_to_the_listener(self, model: ModelChoice) -> bool:
        """Waiting for a backlog that will not be finished anyway would only slow the answer."""
        return self.watched and self._pending(model) > _LONG_BACKLOG

    def _pending(self, model: ModelChoice) -> int:
        return self.connection.use(lambda opened: embedding.pending(opened.database, model))

    def _has_vectors(self, model: ModelChoice) -> bool:
        waiting = self._pending(model)
        if not waiting:
            return True
        total = self.connection.use(lambda opened: embedding.passage_count(opened.database))
        self.shortfalls.append(
            f"{waiting:,} of {total:,} passages have no vector yet, which `memorykit index` makes"
        )
        return waiting < total

    def _rerank(self, hits: list[Hit], question: Question, count: int) -> list[Hit]:
        config = self.workspace.config
        model = reranking_model(config.index)
        try:
            self._require_at_hand(model)
            reranker = model.reranker(self.progress)
            weight = config.search.rerank_weight
            return ordering.rerank(hits, question.text, reranker, count, weight)
        except ModelUnavailable as error:
            self.shortfalls.append(f"not reranked: {error}")
            return hits

    def _require_at_hand(self, model: ModelChoice) -> None:
        if not self.wait and not model.is_loaded:
            raise ModelUnavailable(model.failure or f"{model.name} is not loaded yet")


def _has_passages(opened: Opened) -> bool:
    return bool(opened.database.value("SELECT 1 FROM passages LIMIT 1"))
