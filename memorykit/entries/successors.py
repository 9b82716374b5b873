"""Which later entry may have replaced a given one, when nobody marked it.

Similarity finds the candidates but cannot judge them, so both entries stay current until someone
settles the pair: by superseding the old one, or by saying that both hold.
"""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from heapq import nlargest
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

from indexer.analysis import terms
from memorykit.entries.reviewed import REVIEWED, pair_fingerprint
from memorykit.errors import MemorykitError
from memorykit.search import Hit
from memorykit.text.compare import numbers, overlap
from memorykit.workspace.workspace import Workspace

if TYPE_CHECKING:
    from indexer.arrays import Floats
    from indexer.models.scale import CosineScale

HOW_TO_SETTLE = (
    "To settle such a pair for good, call `review` with ref=OLD, replacement=LATER and decision "
    "`supersede` (it is outdated) or `keep` (both hold). "
    "In a shell: `memorykit review OLD supersede|keep --replacement LATER`."
)
#: The chance from which a successor is shown. It is low because an outdated fact that passes for
#: current does far more harm than a neighbour that is shown for nothing.
POSSIBLE = 0.05
#: The chance from which a pair is worth someone's time, or a mark among many memories.
LIKELY = 0.25

_MOST_SUCCESSORS = 2
#: How many later entries are weighed for an old one, and how many old ones for a new one.
_CANDIDATES, _NEAREST = 8, 3
#: The mean similarity of unrelated entries on any model's scale. In a small vault it stands in
#: for the mean that cannot be measured, with the weight of `_PRIOR_ENTRIES` entries.
_UNRELATED, _PRIOR_ENTRIES = -0.5, 10
#: The neighbours, after the nearest, that tell how crowded a subject is; and the least that any
#: of them counts for, which is also what a missing one counts for.
_NEIGHBOURS, _SPARSE = 6, 0.3
#: In a small vault every entry has a nearest one. Below this it is no more than a stranger.
_LEAST_SIMILARITY = 0.4
_YOUNG_VAULT, _NEAR_ON_THE_SCALE = 30, 0.25
#: Similarities that are closer than this are hard to tell apart.
_SOFTNESS = 0.15
#: A replacement usually keeps the type, so a rival of another type counts for this much less.
_OTHER_TYPE = 0.25
#: The share of their words that two entries need when there are no vectors to compare.
_SHARED_WORDS, _SHARED_WORDS_OF_A_CHANGE = 0.4, 0.15
_COMPARED_BY_WORDS = 2000
_CHANGE = re.compile(
    r"\b(?:(?<!for )now|no longer|any ?more|instead|switched|moved|dropped|replace[ds]|migrated"
    r"|upgraded|changed to|(?:down|up) from|from here on|correction)\b"
    r"|改为|改用|改成|不再|不用.{1,20}了|现在|已经|调整|换成|迁移到|升级到|提高到|降低到|推迟|更正",
    re.IGNORECASE,
)


class Signs(NamedTuple):
    """What speaks for or against one entry having replaced another."""

    #: Their similarity, beyond what each has with the vault as a whole.
    similarity: float
    #: How far the new one is behind all the later entries, taken together, in nearness to the old.
    behind_a_later_one: float
    #: The same for the old one, among the entries that are earlier than the new.
    behind_an_earlier_one: float
    #: Among many entries on one subject, being near says little.
    crowding: float
    announces_a_change: float
    #: Pitfalls and their fixes pile up; one rarely ends another.
    is_a_pitfall: float


#: Of a logistic model, as `python -m benchmarks.successors --fit` prints them.
_WEIGHTS, _BIAS = Signs(0.47, -2.84, -4.37, -3.86, 1.36, -1.94), 0.8


def find_successors(
    workspace: Workspace, refs: Iterable[str], least: float = POSSIBLE
) -> dict[str, list[Hit]]:
    """For each of `refs` that has any: the later entries that may have replaced it.

    The likeliest comes first, with that chance as its score. No model is loaded. A recall must not
    fail for the sake of this, so an index that cannot be read gives none.
    """
    successors: dict[str, list[Hit]] = {}
    with suppress(MemorykitError, OSError):
        if wanted := dict.fromkeys(refs):
            for old, new in _unsettled(workspace, _likeliest(_Finder(workspace), wanted, least)):
                successors.setdefault(old.ref, []).append(new)
    return successors


def possible_replacements(
    workspace: Workspace, refs: Iterable[str], least: float
) -> list[tuple[Hit, Hit]]:
    """The unsettled pairs of an entry and its successor in which one of `refs` is either."""
    if not (wanted := set(refs)):
        return []
    finder = _Finder(workspace)
    known = [entry for entry in finder.entries.values() if entry.ref in wanted]
    near = (other for entry in known for other in (entry, *finder.nearest(entry)))
    pairs = _likeliest(finder, dict.fromkeys(entry.ref for entry in near), least)
    return _unsettled(workspace, [pair for pair in pairs if wanted & {pair[0].ref, pair[1].ref}])


def announces_a_change(text: str) -> bool:
    return bool(_CHANGE.search(text))


class VectorComparison:
    """Compares the entries of one vault by their stored vectors."""

    def __init__(self, entries: Sequence[Hit], vectors: "Floats", scale: "CosineScale") -> None:
        import numpy as np

        self._entries, self.vectors, self._scale = entries, vectors, scale
        self.rows = {entry.ref: row for row, entry in enumerate(entries)}
        self._candidates: dict[int, list[tuple[Hit, Signs]]] = {}
        self._surroundings: dict[int, tuple[float, float]] = {}
        self._types = np.array([entry.type or "" for entry in entries])
        order = sorted(range(len(entries)), key=lambda row: _written_at(entries[row]))
        self._ages = np.argsort(order)
        others = max(len(entries) - 1, 1)
        mean_cosines = (np.vecdot(vectors, vectors.sum(axis=0)) - 1) / others
        self._means = (scale.place(mean_cosines) - _UNRELATED) * others / (others + _PRIOR_ENTRIES)

    def candidates(self, old: int) -> list[tuple[Hit, Signs]]:
        """The later entries that are nearest to the one in row `old`, each with its signs."""
        if old not in self._candidates:
            self._candidates[old] = list(self._weigh(old))
        return self._candidates[old]

    def nearest(self, row: int) -> list[Hit]:
        return [self._entries[other] for other in _nearest_rows(self._similarities(row), _NEAREST)]

    def _weigh(self, old: int) -> Iterator[tuple[Hit, Signs]]:
        entries, similarities = self._entries, self._similarities(old)
        rivals, crowding = self._as_rivals(similarities, old), _crowding(similarities)
        best_later = _soft_maximum(rivals[self._ages > self._ages[old]])
        nearest = _nearest_rows(rivals, 20 * _CANDIDATES)
        later = (row for row in nearest if _may_replace(entries[row], entries[old]))
        for new in islice(later, _CANDIDATES):
            if self._is_chance(old, new):
                continue
            best_earlier, crowding_of_new = self._surroundings_of(new)
            signs = Signs(
                similarity=float(similarities[new]),
                behind_a_later_one=max(best_later - float(rivals[new]), 0),
                behind_an_earlier_one=max(best_earlier - float(rivals[new]), 0),
                crowding=(crowding + crowding_of_new) / 2,
                announces_a_change=announces_a_change(entries[new].text),
                is_a_pitfall=entries[old].type == "S",
            )
            yield entries[new], signs

    def _is_chance(self, old: int, new: int) -> bool:
        """A young vault has no mean to go by, so the model's own scale must find them near."""
        if len(self._entries) >= _YOUNG_VAULT or announces_a_change(self._entries[new].text):
            return False
        return bool(self._scale.place(self.vectors[old] @ self.vectors[new]) < _NEAR_ON_THE_SCALE)

    def _surroundings_of(self, new: int) -> tuple[float, float]:
        """How near the earlier entries come to the one in row `new`, and how crowded it is."""
        if new not in self._surroundings:
            similarities = self._similarities(new)
            earlier = self._as_rivals(similarities, new)[self._ages < self._ages[new]]
            self._surroundings[new] = _soft_maximum(earlier), _crowding(similarities)
        return self._surroundings[new]

    def _as_rivals(self, similarities: "Floats", row: int) -> "Floats":
        rivals: Floats = similarities - _OTHER_TYPE * (self._types != self._types[row])
        return rivals

    def _similarities(self, row: int) -> "Floats":
        import numpy as np

        placed = self._scale.place(np.vecdot(self.vectors, self.vectors[row])) - _UNRELATED
        similarities: Floats = placed - (self._means + self._means[row]) / 2
        similarities[row] = -math.inf
        return similarities


#: By index. It gives the same vectors until it changes, so a listener compares each entry once.
_COMPARISONS: WeakKeyDictionary[object, VectorComparison] = WeakKeyDictionary()


class _Finder:
    """Compares by vectors, and by words where an entry has no vector yet."""

    def __init__(self, workspace: Workspace) -> None:
        index = workspace.index
        embedded, vectors = index.entry_vectors()
        scale = index.cosine_scale() if embedded else None
        self._comparison = _COMPARISONS.get(index) if scale else None
        if scale and not (self._comparison and self._comparison.vectors is vectors):
            self._comparison = _COMPARISONS[index] = VectorComparison(embedded, vectors, scale)
        self._rows = self._comparison.rows if self._comparison else {}
        is_complete = self._rows and not index.status().pending
        listed = embedded if is_complete else index.passages(kinds=["entry"], limit=None).hits
        self.entries = {entry.ref: entry for entry in listed}
        self._without_vectors = [entry for entry in listed if entry.ref not in self._rows]

    def nearest(self, entry: Hit) -> list[Hit]:
        if self._comparison and entry.ref in self._rows:
            return self._comparison.nearest(self._rows[entry.ref])
        own, others = _words(entry.text), islice(self.entries.values(), _COMPARED_BY_WORDS)
        return nlargest(1 + _NEAREST, others, key=lambda other: overlap(own, _words(other.text)))

    def successors(self, old: Hit) -> list[Hit]:
        """The candidates to have replaced `old`, likeliest first, with the chance as the score."""
        chances: list[tuple[float, Hit]] = []
        by_words: Iterable[Hit] = self.entries.values()
        if self._comparison and old.ref in self._rows:
            for new, signs in self._comparison.candidates(self._rows[old.ref]):
                chances.append((1.0 if _differ_in_a_value(old, new) else _chance(signs), new))
            by_words = self._without_vectors
        later = [new for new in by_words if _may_replace(new, old)][:_COMPARED_BY_WORDS]
        chances += [(_chance_by_words(old, new), new) for new in later]
        chances.sort(key=lambda pair: (pair[0], _written_at(pair[1])), reverse=True)
        return [replace(new, score=round(chance, 3)) for chance, new in chances[:_MOST_SUCCESSORS]]


def _likeliest(finder: _Finder, refs: Iterable[str], least: float) -> list[tuple[Hit, Hit]]:
    """Pairs of an entry and a successor. One that was itself replaced brings its own successor."""
    pairs = []
    for old in filter(None, map(finder.entries.get, refs)):
        found = [new for new in finder.successors(old) if new.score >= least]
        if found and found[0].score >= LIKELY:
            latest = [new for new in finder.successors(found[0])[:1] if new.score >= LIKELY]
            found = [found[0], *latest, *found[1:]]
        distinct = {new.ref: new for new in found}.values()
        pairs += [(old, new) for new in distinct][:_MOST_SUCCESSORS]
    return pairs


def _unsettled(workspace: Workspace, pairs: Sequence[tuple[Hit, Hit]]) -> list[tuple[Hit, Hit]]:
    """Settled pairs are dropped last, so that settling one does not raise the next best."""
    settled = REVIEWED.read(workspace.draft()) if pairs else set()
    return [(old, new) for old, new in pairs if pair_fingerprint(old.text, new.text) not in settled]


def _may_replace(new: Hit, old: Hit) -> bool:
    """An event stays true unless it recorded a decision, and an inferred habit ends no rule."""
    if new.ref == old.ref or new.soft > old.soft:
        return False
    are_apart = old.applies_to and new.applies_to and set(old.applies_to).isdisjoint(new.applies_to)
    if are_apart and not announces_a_change(new.text):
        return False
    if new.date == old.date and new.path != old.path:  # which of the two came first is not known
        return announces_a_change(new.text) and not announces_a_change(old.text)
    if _written_at(new) < _written_at(old):
        return False
    return old.type != "E" or (announces_a_change(new.text) and _is_a_decision(old.text))


def _is_a_decision(text: str) -> bool:
    from memorykit.text.cues import states_something_lasting

    return announces_a_change(text) or states_something_lasting(text)


def _written_at(entry: Hit) -> tuple[str, str, int]:
    return entry.date or "", entry.path, entry.line


def _nearest_rows(similarities: "Floats", count: int) -> list[int]:
    best = (-similarities).argpartition(min(count, len(similarities)) - 1)[:count]
    rows: list[int] = best[(-similarities[best]).argsort(kind="stable")].tolist()
    return rows


def _soft_maximum(similarities: "Floats") -> float:
    """The highest, and more where others come close. "None of them" competes too."""
    import numpy as np

    scaled = np.append(similarities, _SPARSE) / _SOFTNESS
    return _SOFTNESS * float(scaled.max() + np.log(np.exp(scaled - scaled.max()).sum()))


def _crowding(similarities: "Floats") -> float:
    around = similarities[_nearest_rows(similarities, 1 + _NEIGHBOURS)[1:]].clip(_SPARSE).tolist()
    return (math.fsum(around) + _SPARSE * (_NEIGHBOURS - len(around))) / _NEIGHBOURS


def _chance(signs: Signs) -> float:
    if signs.similarity < _LEAST_SIMILARITY:
        return 0.0
    odds = _BIAS + sum(weight * sign for weight, sign in zip(_WEIGHTS, signs, strict=True))
    return (1 + math.tanh(odds / 2)) / 2


def _chance_by_words(old: Hit, new: Hit) -> float:
    if _differ_in_a_value(old, new):
        return 1.0
    shared = overlap(_words(old.text), _words(new.text))
    if announces_a_change(new.text):
        return shared if shared >= _SHARED_WORDS_OF_A_CHANGE else 0.0
    # A sentence opens with its subject. The same said of another subject is a sibling fact.
    is_same_subject = shared >= _SHARED_WORDS and terms(old.text)[0] in terms(new.text)
    return shared if is_same_subject else 0.0


def _differ_in_a_value(old: Hit, new: Hit) -> bool:
    """The same words with one other number: vectors cannot tell that from a sibling fact."""
    if _words(old.text) != _words(new.text) or len(_words(old.text)) < 2:
        return False
    return len(set(numbers(old.text)) - set(numbers(new.text))) == 1


@lru_cache(maxsize=2 * _COMPARED_BY_WORDS)
def _words(text: str) -> frozenset[str]:
    """The terms that say what an entry is about: no numbers, and no word of a change."""
    return frozenset(terms(_CHANGE.sub(" ", text))).difference(numbers(text))
