"""Whether a hit has to do with the question at all.

A score only says that one passage is better than another. Relevance rests on measures that mean
the same in any vault: the raw cosine, and how much of the question's wording a passage holds.
The constants were fitted to real questions and off-topic prompts, in vaults of three sizes.
The prompt hook, which speaks unasked, has a stricter test of its own.
"""

import math

import numpy as np

from indexer.arrays import Flags, Floats, Integers
from indexer.words.bm25 import WordScores
from memorykit.search.question import Question

_USUAL_TERMS = 10
_MOST_EVIDENCE = 3
_MOST_OF_THE_QUESTION = 0.75


class Judge:
    """Computes the relevance of some passages. A `margin` of zero gives a relevance of 0.5."""

    def __init__(self, question: Question, words: WordScores, ids: Integers, passages: int) -> None:
        self._coverage = words.coverage[ids]
        # A long prompt shares a few rare words with something by chance alone.
        length = math.sqrt(max(sum(question.terms.values()) / _USUAL_TERMS, 1))
        self._evidence = np.minimum(words.evidence[ids] / length, _MOST_EVIDENCE)
        # So does any question with a large vault, though that soon levels off.
        self._log_passages = math.log10(min(max(passages, 30), 1000))

    def by_words(self) -> Floats:
        """The relevances where there are no vectors."""
        margin = self._coverage + 0.5 * self._evidence - 0.05 * self._log_passages - 0.86
        return _sigmoid(3 * margin) * (self._coverage > 0)

    def by_both(self, likeness: Floats, foreign: Flags) -> Floats:
        """The relevances by words and meaning. `likeness` is a cosine on its model's scale."""
        words = 0.36 * self._coverage + 0.22 * self._evidence
        margin = likeness + words + 0.42 * foreign - 0.29 * self._log_passages - 0.24
        # Models are poor at identifiers and names, so a near-full match of the words stands.
        by_words = self.by_words() * (self._coverage >= _MOST_OF_THE_QUESTION)
        relevance: Floats = np.maximum(_sigmoid(2.5 * margin), by_words)
        return relevance


def _sigmoid(margin: Floats) -> Floats:
    value: Floats = (1 + np.tanh(margin / 2)) / 2
    return value
