"""Whether a hit has to do with the question at all.

A score only says that one passage is better than another. Relevance rests on measures that mean
the same in any vault: the raw cosine, and how much of the question's wording a passage holds.
The constants were fitted to real questions and off-topic prompts, in vaults of three sizes.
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
    """Each `margin` is zero where a passage becomes worth showing."""

    def __init__(self, question: Question, words: WordScores, ids: Integers, passages: int) -> None:
        self._coverage = words.coverage[ids]
        # A long prompt shares a few rare words with something by chance alone.
        length = math.sqrt(max(sum(question.terms.values()) / _USUAL_TERMS, 1))
        self._evidence = np.minimum(words.evidence[ids] / length, _MOST_EVIDENCE)
        # So does any question with a large vault, though that soon levels off.
        self._size = math.log10(min(max(passages, 30), 1000))

    def by_words(self) -> Floats:
        margin = self._coverage + 0.5 * self._evidence - 0.05 * self._size - 0.86
        return _squashed(3 * margin) * (self._coverage > 0)

    def by_both(self, likeness: Floats, foreign: Flags) -> Floats:
        """`likeness` is a cosine placed on its model's scale."""
        words = 0.36 * self._coverage + 0.22 * self._evidence
        margin = likeness + words + 0.42 * foreign - 0.29 * self._size - 0.24
        # Models are poor at identifiers and names, which the words have already settled.
        settled = self.by_words() * (self._coverage >= _MOST_OF_THE_QUESTION)
        judged: Floats = np.maximum(_squashed(2.5 * margin), settled)
        return judged


def _squashed(margin: Floats) -> Floats:
    squashed: Floats = (1 + np.tanh(margin / 2)) / 2
    return squashed
