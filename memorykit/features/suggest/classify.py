"""Decide which type an item is, and how likely it is to be worth keeping.

Each file in weights/ is a softmax regression: one over an item's words, and one for each known
embedding model over its vector. `python -m benchmarks.suggest_fit` makes them.
"""

import math
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from memorykit.features.suggest.cues import type_of_heading
from memorykit.features.suggest.features import features_of
from memorykit.notes.tags import TYPES

#: From this confidence on, an item is suggested.
LIKELY = 0.6
#: The label of an item that is not worth keeping.
NOISE = "-"
LABELS = (*TYPES, NOISE)
WEIGHTS = Path(__file__).with_name("weights")
#: The name of the classifier that needs no model.
WORDS = "words"

#: How the two classifiers' scores add up. Chosen by cross-validation over workspaces.
_WORDS_SHARE, _EMBEDDING_SHARE = 0.45, 0.65


class Classification(NamedTuple):
    type: str
    confidence: float
    reason: str


def classify(
    text: str, above: Sequence[str] = (), embedding_scores: Sequence[float] | None = None
) -> Classification:
    """Classify an item by its words and, if given, by the scores of its embedding."""
    type, confidence = decide(score(WORDS, features_of(text, above)), embedding_scores)
    if heading := next((title for title in reversed(above) if type_of_heading(title) == type), ""):
        return Classification(type, confidence, f"under “{heading}”")
    return Classification(type, confidence, "by meaning" if embedding_scores else "by its words")


def decide(
    word_scores: Sequence[float], embedding_scores: Sequence[float] | None = None
) -> tuple[str, float]:
    """The likeliest type, and the mean of the chances that the item is of any type and of that."""
    scores = word_scores
    if embedding_scores is not None:
        pairs = zip(word_scores, embedding_scores, strict=True)
        scores = [_WORDS_SHARE * words + _EMBEDDING_SHARE * vector for words, vector in pairs]
    odds = {label: math.exp(value) for label, value in zip(LABELS, scores, strict=True)}
    type, total = max(TYPES, key=odds.__getitem__), sum(odds.values())
    confidence = (total - odds[NOISE] + odds[type]) / (2 * total)
    return type, min(round(confidence, 2), 0.99)


def score(classifier: str, features: Mapping[str, float]) -> list[float]:
    """One score for each of LABELS."""
    weights = load_weights(classifier)
    known = [(weights[name], value) for name, value in features.items() if name in weights]
    return [sum(row[column] * value for row, value in known) for column in range(len(LABELS))]


def weights_file(classifier: str) -> Path:
    """A classifier is WORDS or the name of an embedding model."""
    return WEIGHTS / f"{classifier.rpartition('/')[2].lower()}.tsv"


@cache
def load_weights(classifier: str) -> dict[str, tuple[float, ...]]:
    lines = weights_file(classifier).read_text(encoding="utf-8").splitlines()[1:]
    rows = (line.split("\t") for line in lines)
    return {name: tuple(map(float, weights)) for name, *weights in rows}
