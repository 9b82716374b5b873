"""Which vectors are near-duplicates of each other.

A cosine alone would pair every two notes of one template. Duplicates are also much nearer to each
other than to what else is around them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from indexer.arrays import Floats, Integers

_BLOCK = 512
#: The nearest are tried as duplicates; the next few tell how crowded the neighbourhood is.
_CANDIDATES, _AROUND = 3, 8


@dataclass(frozen=True)
class Threshold:
    """What a pair must reach: a cosine, and a lead over the neighbourhoods of both."""

    cosine: float
    lead: float


def near_duplicates(
    vectors: Floats, languages: Integers, rows: Sequence[int], same: Threshold, foreign: Threshold
) -> Iterator[tuple[int, int]]:
    """The near-duplicate pairs that have one of `rows`.

    Each language is a neighbourhood of its own, because a translation is further away than a
    neighbour in the same language.
    """
    found: list[tuple[int, int, float]] = []
    for language in np.unique(languages):
        columns = np.flatnonzero(languages == language)
        for row, (others, cosines) in zip(rows, _nearest(vectors, rows, columns), strict=True):
            threshold = same if languages[row] == language else foreign
            close = zip(others[:_CANDIDATES].tolist(), cosines[:_CANDIDATES].tolist(), strict=True)
            found += [(row, other, cosine) for other, cosine in close if cosine >= threshold.cosine]
    pairs = {(min(first, other), max(first, other)): cosine for first, other, cosine in found}
    crowding = _crowding(vectors, languages, sorted({row for pair in pairs for row in pair}))
    for (first, other), cosine in sorted(pairs.items()):
        around = crowding[first, int(languages[other])] + crowding[other, int(languages[first])]
        threshold = same if languages[first] == languages[other] else foreign
        if cosine - around / 2 >= threshold.lead:
            yield first, other


def _crowding(
    vectors: Floats, languages: Integers, rows: Sequence[int]
) -> dict[tuple[int, int], float]:
    crowding = {}
    for language in np.unique(languages).tolist():
        columns = np.flatnonzero(languages == language)
        for row, (_, cosines) in zip(rows, _nearest(vectors, rows, columns), strict=True):
            around = cosines[1:]
            crowding[row, language] = float(around.mean()) if len(around) > _CANDIDATES else 0.0
    return crowding


def _nearest(
    vectors: Floats, rows: Sequence[int], columns: Integers
) -> Iterator[tuple[Integers, Floats]]:
    """For each row: the nearest of `columns` but itself, nearest first, and their cosines."""
    others, count = vectors[columns].T, min(_AROUND + 1, len(columns))
    for start in range(0, len(rows), _BLOCK):
        block = np.asarray(rows[start : start + _BLOCK])
        for row, cosines in zip(block, vectors[block] @ others, strict=True):
            best = np.argpartition(-cosines, count - 1)[:count]
            best = best[np.argsort(-cosines[best], kind="stable")]
            best = best[columns[best] != row][:_AROUND]
            yield columns[best], cosines[best]
