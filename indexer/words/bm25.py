"""BM25 over an engine's postings, on a scale that means the same for every query."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from indexer.arrays import Flags, Floats
from indexer.words.engine import WordEngine

_SATURATION = 1.2
_LENGTH_PENALTY = 0.5


@dataclass(frozen=True)
class WordScores:
    """Arrays by document id."""

    # BM25 as a share of what a document of usual length that holds every term once would get.
    strength: Floats
    # The share of the query that the document holds, 0 to 1, with rare terms counting for more.
    coverage: Floats
    # How many of the query's terms it holds, by their weights.
    matched: Floats


def score(
    engine: WordEngine, query: Mapping[str, float], lengths: Floats, present: Flags
) -> WordScores:
    """Score every document. `present` marks the ids in use, and `lengths` counts their terms."""
    strength, coverage, matched = np.zeros((3, len(lengths)), np.float32)
    documents = int(np.count_nonzero(present))
    usual_length = max(float(lengths.sum(where=present)) / max(documents, 1), 1.0)
    possible = 0.0
    for term, weight in query.items():
        ids, counts = engine.postings(term)
        # Another process may have added documents that the caller has yet to hear of.
        known = ids < len(lengths)
        ids, counts = ids[known], counts[known]
        worth = weight * _rarity(len(ids), documents)
        damping = 1 - _LENGTH_PENALTY + _LENGTH_PENALTY * lengths[ids] / usual_length
        strength[ids] += worth * counts * (_SATURATION + 1) / (counts + _SATURATION * damping)
        coverage[ids] += worth
        matched[ids] += weight
        possible += worth
    possible = possible or 1.0
    return WordScores(strength / possible, coverage / possible, matched)


def _rarity(holders: int, documents: int) -> float:
    """Always above zero, unlike FTS5's own, so that words still rank in a tiny collection."""
    holders = max(holders, 1)
    return math.log(1 + (max(documents - holders, 0) + 0.5) / (holders + 0.5))
