"""BM25 over an engine's postings, on a scale that means the same for every query."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from indexer.arrays import Floats, Integers
from indexer.layout import NO_DOCUMENT, Layout
from indexer.words.engine import WordEngine

_SATURATION = 0.9
_LENGTH_PENALTY = 0.5
# Running text does not repeat its subject, so a term counts in part for the lines around it:
# one and two lines later, one and two lines earlier.
_CARRIED = (0.6, 0.42, 0.42, 0.3)


@dataclass(frozen=True)
class WordScores:
    """Arrays by document id."""

    #: BM25 as a share of what a document of usual length that holds each term once would get.
    strength: Floats
    #: What the terms that it lacks, and the lines around it hold, add to that.
    carried: Floats
    #: The share of the query that it holds, 0 to 1, with rare terms counting for more.
    coverage: Floats
    #: How much it holds: 1 for each term that no other document has, less for common ones.
    evidence: Floats
    #: The same with each share squared, so that many common terms do not add up to a rare one.
    rare_evidence: Floats


def score(
    engine: WordEngine, query: Mapping[str, float], layout: Layout, optional: Mapping[str, float]
) -> WordScores:
    """Score every document for a query, given as its terms with their weights.

    `optional` terms add strength to a document that has them, and take nothing from the others.
    """
    strength, carried, coverage, rare, scratch = np.zeros((5, len(layout)), np.float32)
    documents = int(np.count_nonzero(layout.present))
    usual_length = max(float(layout.lengths.sum()) / max(documents, 1), 1.0)
    possible, unique = 0.0, _idf(1, documents)
    for term, weight in {**optional, **query}.items():
        ids, counts = engine.postings(term)
        # A second store may be a moment ahead of the layout.
        known = ids < len(layout)
        ids, counts = ids[known], counts[known]
        idf = _idf(len(ids), documents)
        worth = weight * idf
        damping = 1 - _LENGTH_PENALTY + _LENGTH_PENALTY * layout.lengths[ids] / usual_length
        gains = worth * counts * (_SATURATION + 1) / (counts + _SATURATION * damping)
        strength[ids] += gains
        _carry(ids, gains.astype(np.float32), layout, carried, scratch)
        if term in query:
            coverage[ids] += worth
            rare[ids] += weight * (idf / unique) ** 2
            possible += worth
    possible = possible or 1.0
    return WordScores(
        strength=strength / possible,
        carried=carried / possible,
        coverage=coverage / possible,
        evidence=coverage / unique,
        rare_evidence=rare,
    )


def _carry(ids: Integers, gains: Floats, layout: Layout, carried: Floats, most: Floats) -> None:
    """Add to `carried` one term's best gain nearby. `most` is all zeros, before and after."""
    later, earlier = layout.after[ids], layout.before[ids]
    nearby = (later, layout.after[later], earlier, layout.before[earlier])
    for neighbours, share in zip(nearby, _CARRIED, strict=True):
        most[neighbours] = np.maximum(most[neighbours], share * gains)
    most[ids] = most[NO_DOCUMENT] = 0
    for neighbours in nearby:
        carried[neighbours] += most[neighbours]
        most[neighbours] = 0


def _idf(frequency: int, documents: int) -> float:
    """Inverse document frequency: above zero, unlike FTS5's, so words rank in a tiny vault."""
    # Among two notes, a word that both have is not yet a common one.
    frequency, documents = max(frequency, 1), max(documents, 20)
    return math.log(1 + (max(documents - frequency, 0) + 0.5) / (frequency + 0.5))
