"""Which vectors are each other's twins.

A cosine alone would pair every two notes of one template. Twins are also much nearer to each
other than to what else is around them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from indexer.arrays import Floats, Integers

_BLOCK = 512
#: The nearest are tried as twins; the next few tell how crowded the neighbourhood is.
_TWINS, _AROUND = 3, 8


@dataclass(frozen=True)
class Bar:
    """What a pair must reach: a cosine, and a lead over the neighbourhoods of both."""

    cosine: float
    lead: float


def twins(
    vectors: Floats, languages: Integers, rows: Sequence[int], same: Bar, foreign: Bar
) -> Iterator[tuple[int, int]]:
    """Pairs with one of `rows`. Each language is a neighbourhood of its own, because a
    translation is further away than a neighbour in the same language."""
    found: list[tuple[int, int, float]] = []
    for language in np.unique(languages):
        columns = np.flatnonzero(languages == language)
        for row, (others, cosines) in zip(rows, _nearest(vectors, rows, columns), strict=True):
            bar = same if languages[row] == language else foreign
            close = zip(others[:_TWINS].tolist(), cosines[:_TWINS].tolist(), strict=True)
            found += [(row, other, cosine) for other, cosine in close if cosine >= bar.cosine]
    pairs = {(min(one, other), max(one, other)): cosine for one, other, cosine in found}
    crowding = _crowding(vectors, languages, sorted({row for pair in pairs for row in pair}))
    for (one, other), cosine in sorted(pairs.items()):
        around = crowding[one, int(languages[other])] + crowding[other, int(languages[one])]
        bar = same if languages[one] == languages[other] else foreign
        if cosine - around / 2 >= bar.lead:
            yield one, other


def _crowding(
    vectors: Floats, languages: Integers, rows: Sequence[int]
) -> dict[tuple[int, int], float]:
    crowding = {}
    for language in np.unique(languages).tolist():
        columns = np.flatnonzero(languages == language)
        for row, (_, cosines) in zip(rows, _nearest(vectors, rows, columns), strict=True):
            around = cosines[1:]
            crowding[row, language] = float(around.mean()) if len(around) > _TWINS else 0.0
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
