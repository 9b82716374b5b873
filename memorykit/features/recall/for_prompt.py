"""The memories that come with a prompt, unasked."""

from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import replace

from memorykit.entries.successors import LIKELY, POSSIBLE
from memorykit.features.recall import usefulness
from memorykit.features.recall.budget import Allowance, Pack
from memorykit.features.recall.context import prepare, settings_of
from memorykit.features.recall.queries import queries_for
from memorykit.features.recall.ranking import (
    WITHHELD,
    Candidate,
    Question,
    best_first,
    find_candidates,
)
from memorykit.features.recall.render import utf8_size
from memorykit.features.recall.results import RecalledMemory
from memorykit.features.recall.small_talk import sounds_like_small_talk
from memorykit.search import RELEVANT
from memorykit.search.periods import find_periods
from memorykit.search.question import read_question
from memorykit.workspace.scopes import Scopes

#: The chance from which a memory is given, and from which it is named beside those that are.
USEFUL, DOUBTFUL = 0.25, 0.1
#: A prompt seldom needs many memories, so one is given only at this share of the best one's chance.
_SHARE_OF_THE_BEST = 0.5
_MOST_NAMED = 2
_RERANKED = 8
#: How many times the odds are raised for a memory from the days that the prompt names.
_DATE_LIFT = 3
#: A successor comes if the chance that the old memory is both needed and replaced is this high.
_TOLERATED_RISK = 0.04
#: A true successor tends to match the prompt too. Its odds change by this factor for each standard
#: deviation that its similarity is from a usual candidate's. One that is no candidate has `_FAR`.
_LIFT_PER_DEVIATION, _USUAL, _FAR = 1.65, 1.5, 0.5
_FAINTEST_PAIR = 0.01

RatedCandidates = list[tuple[Candidate, float]]


def recall_for_prompt(
    scopes: Scopes, prompt: str, *, given: Set[str], room: int, last_assistant: Callable[[], str]
) -> Pack:
    """What to add to a prompt, in `room` bytes. `given` has the fingerprints of what the chat has.

    `last_assistant` returns the message that the prompt answers. Only a short prompt needs it.
    A memory's score is its chance of being useful. No model is waited for.
    """
    config = settings_of(scopes)
    allowance = Allowance.of(config, config.prompt_limit, None)
    room = min(allowance.characters, room)
    queries = queries_for(prompt, last_assistant) if config.prompt_limit else []
    rated = [pair for query in queries for pair in _rate_candidates(scopes, query)]
    likely = best_first(
        candidate.expand({"usefulness": round(chance, 3)})
        for candidate, chance in rated
        if chance >= DOUBTFUL
    )
    query, preview_over = " ".join(queries), config.preview_over
    new, _ = prepare(scopes, likely, query, given, preview_over, room, utf8_size, _FAINTEST_PAIR)

    # A date's lift must not raise the cut-off for other days.
    best = max((chance for found, chance in rated if not found.hit.scores.get("date")), default=0)
    cut_off = max(USEFUL, _SHARE_OF_THE_BEST * best)
    nearness = {
        candidate.scope.prefix + candidate.hit.ref: candidate.hit.measures["standard"]
        for candidate, _ in rated
        if "standard" in candidate.hit.measures
    }
    useful = [_with_needed_successors(old, nearness) for old in new if old.score >= cut_off]
    if config.prompt_rerank:
        useful.sort(key=lambda memory: -memory.search_scores.get("rerank", 0))
    pack = Pack(useful[: allowance.memories + _MOST_NAMED], allowance, room, utf8_size, given=given)
    if not pack.memories:
        return Pack([], allowance, room)
    if not pack.left_out:
        pack.add_refs("Perhaps related", _doubtful_refs(new, [*useful, *pack.memories]))
    return pack


def candidates_for(scopes: Scopes, query: str) -> list[Candidate]:
    """The best hits of every scope, which the decision compares with each other."""
    options = {"wait": False, "rerank": settings_of(scopes).prompt_rerank, "candidates": _RERANKED}
    question = Question(query, options=options, withheld=WITHHELD)
    found = (find_candidates(scope, question, usefulness.CANDIDATES) for scope in scopes.readable)
    return [candidate for candidates, _ in found for candidate in candidates]


def _rate_candidates(scopes: Scopes, query: str) -> RatedCandidates:
    """The candidates with their chances. Days that the query names lift a memory, and hide none."""
    workspace = scopes.all[0].workspace
    candidates = candidates_for(scopes, query)
    named = find_periods(query, workspace.today())
    if named.periods and read_question(query, workspace.today()).only_names_days:
        on_those_days = (found for found in candidates if found.hit.relevance >= RELEVANT)
        return [(found, found.hit.relevance) for found in on_those_days]
    rated = [
        (found, _times_the_odds(chance, _DATE_LIFT) if found.hit.scores.get("date") else chance)
        for found, chance in _with_chances(candidates)
    ]
    if named.periods and named.rest.strip():
        rated += _with_chances(candidates_for(scopes, named.rest))
    # Small talk finds other small talk in logs. What was filed on purpose is none.
    is_in_a_log = any(chance >= DOUBTFUL and not found.hit.type for found, chance in rated)
    if is_in_a_log and sounds_like_small_talk(workspace, query):
        return [(found, chance) for found, chance in rated if found.hit.type]
    return rated


def _with_chances(candidates: list[Candidate]) -> RatedCandidates:
    chances = usefulness.chances([candidate.hit for candidate in candidates])
    return list(zip(candidates, chances, strict=True))


def _with_needed_successors(old: RecalledMemory, nearness: Mapping[str, float]) -> RecalledMemory:
    """`old` without its faint successors. The surer the prompt is about it, the more are kept."""

    def is_needed(later: RecalledMemory) -> bool:
        deviations = max(nearness.get(later.ref, _FAR), _FAR) - _USUAL if nearness else 0
        chance = _times_the_odds(later.score, _LIFT_PER_DEVIATION**deviations)
        return later.score >= LIKELY or chance * old.score >= _TOLERATED_RISK

    return replace(old, successors=tuple(filter(is_needed, old.successors)))


def _doubtful_refs(found: Sequence[RecalledMemory], told: Sequence[RecalledMemory]) -> list[str]:
    """A ref holds its entry's title, so one that may be outdated is not named."""
    told_refs = {memory.ref for memory in told}
    return [
        memory.ref
        for memory in found
        if memory.ref not in told_refs
        and all(later.score < POSSIBLE for later in memory.successors)
    ][:_MOST_NAMED]


def _times_the_odds(chance: float, factor: float) -> float:
    return factor * chance / (factor * chance + 1 - chance)
