"""Search every scope, and put the hits in one order."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from memorykit.features.recall.expand_hit import FullMemory, expand_hit, for_agent
from memorykit.features.recall.intents import Intent
from memorykit.features.tasks.checkpoints.folder import outdated
from memorykit.notes.entries import CURRENT
from memorykit.search import QUERY_READ, RELEVANT, Hit, SearchResult
from memorykit.workspace.scopes import Scope, Scopes

#: Hits read beyond those that could be given, to name some of what is left out.
_SPARE = 8
_MOST_PASSED_OVER = 300


@dataclass(frozen=True)
class Question:
    task: str
    intent: Intent | None = None
    #: More options for the search.
    options: dict[str, Any] = field(default_factory=dict)
    #: Names of files that must not be given.
    withheld: tuple[str, ...] = ()


def search(scopes: Scopes, query: str, **options: Any) -> SearchResult:
    """A search of all the scopes, with refs that say which, and credentials masked."""
    ranked: list[tuple[float, Hit]] = []
    reasons = []
    for scope in scopes.readable:
        found = scope.workspace.index.search(query, **options)
        reasons.append(found.degraded)
        ranked += [(match, for_agent(scope, hit)) for match, hit in _comparable(found.hits)]
    ranked.sort(key=lambda pair: -pair[0])
    limit = options.get("limit") or scopes.all[0].workspace.config.search.top_k
    return SearchResult([hit for _, hit in ranked[:limit]], _joined(reasons))


def relevant_memories(
    scopes: Iterable[Scope], question: Question, wanted: int
) -> tuple[list[FullMemory], str | None]:
    """The best first, and each only once; and why the search was degraded, if it was."""
    candidates, reasons = [], []
    task = question.task.strip()[:QUERY_READ]  # a prompt may hold a pasted log of any size
    for scope in scopes:
        old_checkpoints = outdated(scope.workspace)
        limit = wanted + _SPARE + min(len(old_checkpoints) * _SPARE, _MOST_PASSED_OVER)
        found = scope.workspace.index.search(
            task, limit=limit, min_relevance=RELEVANT, **question.options
        )
        current = [hit for hit in found.hits if hit.path not in old_checkpoints][: wanted + _SPARE]
        reasons.append(found.degraded)
        hits = [*_comparable(current), *_habits_for_the_intent(scope, question)]
        candidates += [
            _scored(expand_hit(scope, hit), match, question.intent)
            for match, hit in hits
            if is_allowed(hit, question.withheld)
        ]
    candidates.sort(key=lambda whole: (whole.memory.inferred, -whole.memory.score))
    return without_repeats(candidates), _joined(reasons)


def is_allowed(hit: Hit, withheld: tuple[str, ...]) -> bool:
    name = hit.path.rpartition("/")[2].lower()
    return hit.status in CURRENT and not hit.history and name not in withheld


def without_repeats(candidates: Iterable[FullMemory]) -> list[FullMemory]:
    """Without what an earlier one already says: in another scope, or as part of its lines."""
    kept: list[FullMemory] = []
    said = set()
    for whole in candidates:
        # Equal words on two days are two events.
        day = whole.memory.date if whole.memory.type in ("E", None) else None
        wording = (whole.memory.text, whole.memory.context, day)
        if wording not in said and not any(map(whole.overlaps, kept)):
            said.add(wording)
            kept.append(whole)
    return kept


def _comparable(hits: list[Hit]) -> list[tuple[float, Hit]]:
    """Scores compare only within a vault, and relevance between vaults.

    So a vault's hits keep their order, and take its relevances from the highest down.
    """
    return list(zip(sorted((hit.relevance for hit in hits), reverse=True), hits, strict=True))


def _habits_for_the_intent(scope: Scope, question: Question) -> list[tuple[float, Hit]]:
    """A habit like "when debugging, reproduce it first" fits any such task, however worded."""
    if (intent := question.intent) is None:
        return []
    options = {**question.options, "mode": "words", "rerank": False, "types": ("B",)}
    hits = scope.workspace.index.search(intent.names, limit=_SPARE, **options).hits
    return [(RELEVANT, hit) for hit in hits if intent.is_named_in(hit.text)]


def _scored(whole: FullMemory, match: float, intent: Intent | None) -> FullMemory:
    scores = {"relevance": match}
    if intent:
        scores["intent"] = intent.lift(whole.memory.text, whole.memory.type)
    return whole._replace(memory=replace(whole.memory, score=sum(scores.values()), scores=scores))


def _joined(reasons: Iterable[str | None]) -> str | None:
    return "; ".join(dict.fromkeys(filter(None, reasons))) or None
