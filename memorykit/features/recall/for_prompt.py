"""The memories that come with a prompt, unasked."""

from collections.abc import Callable, Iterable, Set
from typing import Any

from memorykit.features.recall import usefulness
from memorykit.features.recall.budget import Allowance, Pack
from memorykit.features.recall.context import prepare, settings_of
from memorykit.features.recall.expand_hit import FullMemory
from memorykit.features.recall.queries import queries_for
from memorykit.features.recall.ranking import (
    WITHHELD,
    Candidate,
    Question,
    best_first,
    find_candidates,
)
from memorykit.features.recall.render import utf8_size
from memorykit.features.recall.small_talk import sounds_like_small_talk
from memorykit.search import RELEVANT
from memorykit.workspace.scopes import Scopes

#: The chance from which a memory is given, and from which it is named beside those that are.
USEFUL, DOUBTFUL = 0.2, 0.1

_MOST_NAMED = 2
_RERANKED = 8
#: How many times the odds are raised for a memory from the days that the prompt names.
_DATE_LIFT = 3


def recall_for_prompt(
    scopes: Scopes, prompt: str, *, given: Set[str], room: int, last_assistant: Callable[[], str]
) -> Pack:
    """What to add to a prompt, in `room` bytes. `given` has the fingerprints of what the chat has.

    `last_assistant` returns the message that the prompt answers. Only a short prompt needs it.
    """
    config = settings_of(scopes)
    allowance = Allowance.of(config, config.prompt_limit, None)
    room = min(allowance.characters, room)
    queries = queries_for(prompt, last_assistant) if config.prompt_limit else []
    likely, query = useful_memories(scopes, queries, DOUBTFUL), " ".join(queries)
    found, _ = prepare(scopes, likely, query, given, config.preview_over, room, utf8_size)
    useful = [memory for memory in found if memory.score >= USEFUL]
    pack = Pack(useful, allowance, room, utf8_size, given=given)
    if not pack.memories:
        return Pack([], allowance, room)
    taken = {memory.ref for memory in (*useful, *pack.memories)}
    # A ref holds its entry's title, so naming one that may be outdated would pass it for current.
    doubtful = [memory.ref for memory in found if memory.ref not in taken and not memory.successors]
    pack.add_refs("Perhaps related", doubtful[:_MOST_NAMED])
    return pack


def useful_memories(
    scopes: Scopes, queries: Iterable[str], least: float = USEFUL, **filters: Any
) -> list[FullMemory]:
    """The memories whose chance of being useful, their score, is at least `least` for any query.

    It never waits for a model. `filters` are those of a search.
    """
    return best_first(
        candidate.expand({"usefulness": round(chance, 3)})
        for query in queries
        for candidate, chance in _judged(scopes, query, filters)
        if chance >= least
    )


def candidates_for(scopes: Scopes, query: str, **filters: Any) -> list[Candidate]:
    """The best hits of every scope, which the decision compares with each other."""
    options = {"wait": False, "rerank": settings_of(scopes).prompt_rerank, "candidates": _RERANKED}
    question = Question(query, options=options | filters, withheld=WITHHELD)
    found = (find_candidates(scope, question, usefulness.CANDIDATES) for scope in scopes.readable)
    return [candidate for candidates, _ in found for candidate in candidates]


def _judged(scopes: Scopes, query: str, filters: dict[str, Any]) -> list[tuple[Candidate, float]]:
    """The candidates with their chances. Days that the query names lift a memory, and hide none."""
    from memorykit.search.periods import find_periods
    from memorykit.search.question import read_question

    workspace = scopes.all[0].workspace
    candidates = candidates_for(scopes, query, **filters)
    dated = find_periods(query, workspace.today())
    if dated.periods and read_question(query, workspace.today()).only_names_days:
        on_those_days = (found for found in candidates if found.hit.relevance >= RELEVANT)
        return [(found, found.hit.relevance) for found in on_those_days]
    judged = [
        (found, _lifted(chance) if found.hit.scores.get("date") else chance)
        for found, chance in _with_chances(candidates)
    ]
    if dated.periods and dated.rest.strip():
        judged += _with_chances(candidates_for(scopes, dated.rest, **filters))
    # Small talk finds other small talk in logs. What was filed on purpose is none.
    is_in_a_log = any(chance >= DOUBTFUL and not found.hit.type for found, chance in judged)
    if is_in_a_log and sounds_like_small_talk(workspace, query):
        return [(found, chance) for found, chance in judged if found.hit.type]
    return judged


def _with_chances(candidates: list[Candidate]) -> list[tuple[Candidate, float]]:
    chances = usefulness.chances([candidate.hit for candidate in candidates])
    return list(zip(candidates, chances, strict=True))


def _lifted(chance: float) -> float:
    return _DATE_LIFT * chance / (_DATE_LIFT * chance + 1 - chance)
