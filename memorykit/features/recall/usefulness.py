"""The chance that a hit is worth giving to an agent that did not ask for it.

Relevance judges each hit alone, and lets through much that merely shares the prompt's field. This
also asks whether the hit stands out among the others, by a logistic model that was fitted on
developers' prompts.
"""

import math
from collections.abc import Mapping, Sequence

from memorykit.search import Hit

#: The hits of each scope that are compared.
CANDIDATES = 12
_COMPARED = ("meaning", "likeness", "evidence")

#: As `python -m benchmarks.recall_fit` prints them.
WEIGHTS_WITH_VECTORS: dict[str, float] = {
    "bias": -3.49,
    "match": 0.45,
    "background": -0.85,
    "rare_words": 5.57,
    "unseen": 2.14,
    "unseen_likeness": 2.07,
    "behind": 0.79,
    "prompt_length": -0.55,
    "best_likeness": 1.49,
    "best_evidence": -0.72,
}
WEIGHTS_BY_WORDS: dict[str, float] = {"bias": -4, "coverage": 5, "rare_words": 2}


def chances(hits: Sequence[Hit]) -> list[float]:
    """For each hit of one prompt, from all scopes: the chance that it is useful."""
    rows = zip(features_with_vectors(hits), features_by_words(hits), strict=True)
    return [
        _logistic(both, WEIGHTS_WITH_VECTORS) if both else _logistic(words, WEIGHTS_BY_WORDS)
        for both, words in rows
    ]


def features_with_vectors(hits: Sequence[Hit]) -> list[dict[str, float]]:
    """Each hit's features; none for a hit that has no vector."""
    measured = [hit.measures for hit in hits if "likeness" in hit.measures]
    best = {name: max((row[name] for row in measured), default=0.0) for name in _COMPARED}
    background = _background([row["standard"] for row in measured])
    rows: list[dict[str, float]] = []
    for measures in (hit.measures for hit in hits):
        if "likeness" not in measures:
            rows.append({})
            continue
        unseen = float(measures["foreign"] and not measures["evidence"])
        rows.append(
            {
                "bias": 1.0,
                "match": 5 * measures["strength"] + measures["meaning"],
                "background": background,
                "rare_words": math.log1p(measures["rare_evidence"]),
                "unseen": unseen,
                "unseen_likeness": unseen * measures["likeness"],
                "behind": measures["meaning"] - best["meaning"],
                "prompt_length": math.log1p(measures["query_weight"]),
                "best_likeness": best["likeness"],
                "best_evidence": best["evidence"],
            }
        )
    return rows


def features_by_words(hits: Sequence[Hit]) -> list[dict[str, float]]:
    """Each hit's features where there is no model."""
    return [
        {
            "bias": 1.0,
            "coverage": hit.scores["coverage"],
            "rare_words": math.log1p(hit.measures["rare_evidence"]),
        }
        for hit in hits
    ]


def _background(values: list[float]) -> float:
    return sum(sorted(values, reverse=True)[2:8]) / 6


def _logistic(features: Mapping[str, float], weights: Mapping[str, float]) -> float:
    log_odds = sum(weight * features[name] for name, weight in weights.items())
    return (1 + math.tanh(log_odds / 2)) / 2
