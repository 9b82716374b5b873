"""The chance that a hit is worth giving to an agent that did not ask for it.

Relevance judges each hit alone, and lets through much that merely shares the prompt's field. This
also asks whether the hit stands out among the others, by a logistic model that was fitted on
developers' prompts. Similarity is placed on its model's own scale, so the weights serve any model.
"""

import math
from collections.abc import Mapping, Sequence

from memorykit.search import RELEVANT, Hit

#: How many hits of each scope are compared.
CANDIDATES = 12

#: As `python -m benchmarks.recall_fit` prints them.
WEIGHTS_WITH_VECTORS = {
    "bias": -2.83,
    "rare_words": 5.28,
    "rare_words_in_a_small_vault": -2.23,
    "rare_words_behind_best": 0.77,
    "prompt_length": -1.0,
    "all_words": -1.55,
    "match": 0.25,
    "meaning_behind_best": 0.68,
    "best_likeness": 1.24,
    "likeness_ahead": 1.64,
    "translated": 1.83,
    "likeness_if_translated": 1.99,
}
WEIGHTS_BY_WORDS = {
    "bias": -5.91,
    "rare_words": 4.54,
    "rare_words_in_a_small_vault": -1.72,
    "rare_words_behind_best": 1.52,
    "prompt_length": -0.25,
    "strength": 5.85,
    "other_language": 1.95,
}

#: In a vault of about so many passages, any word is rare.
_SMALL_VAULT = 8
#: What a match of all the words is worth, in standard deviations of similarity.
_FULL_MATCH = 5
#: The likeness of unrelated texts, which stands in for a runner-up that is missing.
_UNRELATED = -0.5
_MOST_OF_THE_PROMPT = 0.75


def chances(hits: Sequence[Hit]) -> list[float]:
    """For each hit of one prompt, from all scopes: the chance that it is useful."""
    rows = zip(hits, features_with_vectors(hits), features_by_words(hits), strict=True)
    return [
        max(
            _logistic(both, WEIGHTS_WITH_VECTORS) if both else _logistic(words, WEIGHTS_BY_WORDS),
            _chance_if_named(hit),
        )
        for hit, both, words in rows
    ]


def features_by_words(hits: Sequence[Hit]) -> list[dict[str, float]]:
    """Each hit's features, for when there are no vectors."""
    return [
        shared | {"strength": hit.measures["strength"], "other_language": hit.measures["foreign"]}
        for hit, shared in zip(hits, _shared_features(hits), strict=True)
    ]


def features_with_vectors(hits: Sequence[Hit]) -> list[dict[str, float]]:
    """Each hit's features; none for a hit that has no vector yet."""
    embedded = [hit.measures for hit in hits if "likeness" in hit.measures]
    best_meaning = max([0.0, *(measures["meaning"] for measures in embedded)])
    likenesses = sorted((measures["likeness"] for measures in embedded), reverse=True)
    best, runner_up, *_ = [*likenesses, _UNRELATED, _UNRELATED]

    def features(measures: Mapping[str, float]) -> dict[str, float]:
        # A memory in another language cannot show its match in words, and has a lower cosine.
        translated = float(measures["foreign"] and not measures["evidence"])
        return {
            # Beside `rare_words`, this counts the common ones: they raise the cosine for nothing.
            "all_words": math.log1p(measures["evidence"]),
            "match": _FULL_MATCH * measures["strength"] + measures["meaning"],
            "meaning_behind_best": measures["meaning"] - best_meaning,
            "best_likeness": best,
            "likeness_ahead": max(measures["likeness"] - runner_up, 0),
            "translated": translated,
            "likeness_if_translated": translated * measures["likeness"],
        }

    return [
        shared | features(hit.measures) if "likeness" in hit.measures else {}
        for hit, shared in zip(hits, _shared_features(hits), strict=True)
    ]


def _shared_features(hits: Sequence[Hit]) -> list[dict[str, float]]:
    """The features that both models have. A long prompt shares some rare words by chance."""
    rare_words = [math.log1p(hit.measures["rare_evidence"]) for hit in hits]
    return [
        {
            "bias": 1.0,
            "rare_words": rare,
            "rare_words_in_a_small_vault": rare / (1 + hit.measures["passages"] / _SMALL_VAULT),
            "rare_words_behind_best": rare - max(rare_words),
            "prompt_length": math.log1p(hit.measures["query_weight"]),
        }
        for hit, rare in zip(hits, rare_words, strict=True)
    ]


def _chance_if_named(hit: Hit) -> float:
    """A hit that holds nearly all of the prompt need not stand out: it may be one of many."""
    is_named = hit.scores["coverage"] >= _MOST_OF_THE_PROMPT and hit.measures["query_weight"] > 1
    return hit.relevance if is_named and hit.relevance >= RELEVANT else 0.0


def _logistic(features: Mapping[str, float], weights: Mapping[str, float]) -> float:
    log_odds = sum(weight * features[name] for name, weight in weights.items())
    return (1 + math.tanh(log_odds / 2)) / 2
