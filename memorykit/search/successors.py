"""Of two entries that say nearly the same in nearly the same words, the newer comes first.

That is how a correction reads when nobody marked it. One in other words cannot be told from a
neighbouring fact, so `entries/successors.py` only shows it beside the old one.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace

from indexer.analysis import terms
from memorykit.search.results import Hit
from memorykit.text.compare import numbers, overlap

_COMPARED = 10
#: Of the words of both, the share that they must have in common to be about the same thing.
_SHARED_WORDS = 0.6


def newer_first(hits: list[Hit], asked: Collection[str]) -> list[Hit]:
    """`hits`, with each correction lifted above what it corrects. `asked` is the query's terms."""
    head = hits[:_COMPARED]
    term_sets = [set(terms(hit.text)) if _states_a_fact(hit) else set() for hit in head]
    lifted = list(head)
    for late, newer in enumerate(head):
        for early, older in enumerate(head[:late]):
            if _replaces(newer, older, term_sets[late], term_sets[early], asked):
                gain = round(older.score - newer.score + 0.001 * _days_rank(newer, head), 4)
                scores = newer.scores | {"newer": gain}
                lifted[late] = replace(newer, score=round(newer.score + gain, 4), scores=scores)
                break
    return sorted(lifted, key=lambda hit: -hit.score) + hits[_COMPARED:]


def _states_a_fact(hit: Hit) -> bool:
    """Whether a later hit could correct this one. Events of different days all hold."""
    return bool(hit.date) and hit.type not in (None, "E")


def _replaces(newer: Hit, older: Hit, new: set[str], old: set[str], asked: Collection[str]) -> bool:
    if not (new and old) or (newer.date or "") <= (older.date or "") or newer.soft > older.soft:
        return False
    if newer.history or not (old - new).isdisjoint(asked):
        return False  # something that was asked for is only in the older one
    old, new = old - set(numbers(older.text)), new - set(numbers(newer.text))
    return overlap(old, new) >= _SHARED_WORDS


def _days_rank(hit: Hit, among: Sequence[Hit]) -> int:
    """How many of `among` are older, so that the newest of several successors leads."""
    return sum((other.date or "") < (hit.date or "") for other in among)
