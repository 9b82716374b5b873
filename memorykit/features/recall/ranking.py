"""Search every scope, and put the hits in one order."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from indexer.analysis import terms
from memorykit.features.recall.expand_hit import FullMemory, expand_hit, for_agent
from memorykit.features.recall.intents import Intent
from memorykit.features.tasks.checkpoints.folder import outdated
from memorykit.notes.entries import CURRENT
from memorykit.notes.passages import label_in
from memorykit.search import QUERY_READ, RELEVANT, Hit, SearchResult
from memorykit.text.compare import is_negated, overlap
from memorykit.workspace.scopes import Scope, Scopes

#: The names of files that are never given unasked.
WITHHELD = ("accounts.md",)

#: Hits read beyond those that could be given, to name some of what is left out.
_SPARE = 8
#: How deep a search goes when copies, or a task's old checkpoints, fill its first hits.
_DEEP_SEARCH = 400
#: The share of their words that two days' notes have in common if one repeats the other.
_SAME_WORDING = 0.75


@dataclass(frozen=True)
class Question:
    task: str
    intent: Intent | None = None
    #: More options for the search.
    options: dict[str, Any] = field(default_factory=dict)
    #: Names of files that must not be given.
    withheld: tuple[str, ...] = ()


class Candidate(NamedTuple):
    """A hit that may be given, standing also for its copies on other days."""

    scope: Scope
    hit: Hit
    repeated_on: tuple[str, ...] = ()

    def expand(self, scores: dict[str, float]) -> FullMemory:
        full = expand_hit(self.scope, self.hit)
        score = sum(scores.values())
        memory = replace(full.memory, score=score, scores=scores, repeated_on=self.repeated_on)
        return full._replace(memory=memory)


def search(scopes: Scopes, query: str, **options: Any) -> SearchResult:
    """Search all the scopes. Refs say which one a hit is from, and credentials are masked."""
    ranked: list[tuple[float, Hit]] = []
    reasons = []
    for scope in scopes.readable:
        found = scope.workspace.index.search(query, **options)
        reasons.append(found.degraded)
        shown = (for_agent(scope, hit) for hit in found.hits)
        ranked += zip(_comparable_scores(found.hits), shown, strict=True)
    ranked.sort(key=lambda pair: -pair[0])
    limit = options.get("limit") or scopes.all[0].workspace.config.search.top_k
    return SearchResult([hit for _, hit in ranked[:limit]], _join_reasons(reasons))


def relevant_memories(
    scopes: Iterable[Scope], question: Question, wanted: int
) -> tuple[list[FullMemory], str | None]:
    """The memories that bear on a question, best first; and why the search was degraded, if so."""
    memories, reasons = [], []
    for scope in scopes:
        candidates, degraded = find_candidates(scope, question, wanted + _SPARE, RELEVANT)
        reasons.append(degraded)
        relevances = _comparable_scores([candidate.hit for candidate in candidates])
        habits = [(RELEVANT, habit) for habit in _habits_for_the_intent(scope, question)]
        for relevance, candidate in [*zip(relevances, candidates, strict=True), *habits]:
            scores = {"relevance": relevance}
            if question.intent:
                scores["intent"] = question.intent.lift(candidate.hit.text, candidate.hit.type)
            memories.append(candidate.expand(scores))
    return best_first(memories), _join_reasons(reasons)


def find_candidates(
    scope: Scope, question: Question, count: int, min_relevance: float | None = None
) -> tuple[list[Candidate], str | None]:
    """A scope's best `count` current hits; and why the search was degraded, if it was."""
    task = question.task.strip()[:QUERY_READ]  # a prompt may hold a pasted log of any size
    old_checkpoints = outdated(scope.workspace)
    for limit in (count + _SPARE, count + _DEEP_SEARCH):
        found = scope.workspace.index.search(
            task, limit=limit, min_relevance=min_relevance, **question.options
        )
        current = [hit for hit in found.hits if hit.path not in old_checkpoints]
        allowed = [hit for hit in current if is_allowed(hit, question.withheld)]
        candidates = _without_copies(scope, allowed, count)
        if len(candidates) == count or len(found.hits) < limit:
            break
    return candidates, found.degraded


def is_allowed(hit: Hit, withheld: tuple[str, ...]) -> bool:
    """Whether the hit is current, and in no file of those names."""
    name = hit.path.rpartition("/")[2].lower()
    return hit.status in CURRENT and not hit.history and name not in withheld


def best_first(memories: Iterable[FullMemory]) -> list[FullMemory]:
    """The memories by score, with inferred habits last, each only once, and no bare label."""
    ranked = sorted(memories, key=lambda full: (full.memory.inferred, -full.memory.score))
    return without_repeats(full for full in ranked if not label_in(full.memory.text))


def without_repeats(memories: Iterable[FullMemory]) -> list[FullMemory]:
    """The memories, less any that an earlier one holds: in another scope, or among its lines."""
    kept: list[FullMemory] = []
    wordings = set()
    for full in memories:
        # Equal words on two days are two events.
        day = full.memory.date if full.memory.type == "E" else None
        wording = (full.memory.text, full.memory.context, full.memory.applies_to, day)
        if wording not in wordings and not any(map(full.overlaps, kept)):
            wordings.add(wording)
            kept.append(full)
    return kept


def _without_copies(scope: Scope, hits: Sequence[Hit], count: int) -> list[Candidate]:
    """The first `count` hits, with one for each untagged note that is written day after day."""
    groups: list[tuple[set[str], list[Hit]]] = []
    for hit in hits:
        is_daily = hit.date and not hit.type
        words = {term for term in terms(hit.text) if not term[0].isdigit()} if is_daily else set()
        for known, copies in groups if words else ():
            if overlap(words, known) >= _SAME_WORDING and _may_repeat(hit, copies):
                copies.append(hit)
                break
        else:
            groups += [(words, [hit])] * (len(groups) < count)
    return [_best_copy(scope, copies) for _, copies in groups]


def _may_repeat(hit: Hit, copies: Sequence[Hit]) -> bool:
    is_another_day = all(copy.date != hit.date for copy in copies)
    return is_another_day and is_negated(hit.text) == is_negated(copies[0].text)


def _best_copy(scope: Scope, copies: Sequence[Hit]) -> Candidate:
    """The copy of the days asked about, else the one with most words asked for, else the newest."""
    best = max(
        copies,
        key=lambda hit: (hit.scores.get("date", 0), hit.scores.get("coverage", 0), hit.date or ""),
    )
    days = sorted((hit.date for hit in copies if hit.date and hit is not best), reverse=True)
    return Candidate(scope, best, tuple(days))


def _comparable_scores(hits: Sequence[Hit]) -> list[float]:
    """For each of one vault's hits, a score that compares with another vault's.

    Search scores compare only within a vault, and relevances between vaults. So the hits keep their
    order, and take the vault's relevances from the highest down.
    """
    return sorted((hit.relevance for hit in hits), reverse=True)


def _habits_for_the_intent(scope: Scope, question: Question) -> list[Candidate]:
    """A habit like "when debugging, reproduce it first" fits any such task, however worded."""
    if (intent := question.intent) is None or not scope.is_trusted:
        return []
    options = {**question.options, "mode": "words", "rerank": False, "types": ("B",)}
    hits = scope.workspace.index.search(intent.names, limit=_SPARE, **options).hits
    named = (hit for hit in hits if intent.is_named_in(hit.text))
    return [Candidate(scope, hit) for hit in named if is_allowed(hit, question.withheld)]


def _join_reasons(reasons: Iterable[str | None]) -> str | None:
    return "; ".join(dict.fromkeys(filter(None, reasons))) or None
