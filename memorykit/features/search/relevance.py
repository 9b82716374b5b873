"""Whether a hit has to do with the question at all.

A score only says that one passage is better than another. Relevance rests on measures that mean
the same in any vault: the raw cosine, and how much of the question's wording a passage holds.
"""

from dataclasses import dataclass

import numpy as np

from indexer.arrays import Flags, Floats, Integers
from indexer.words.bm25 import WordScores
from memorykit.features.search.question import Question


@dataclass(frozen=True)
class CosineScale:
    #: The cosine at which a passage in the question's script, and in another, becomes relevant.
    same: float
    foreign: float
    width: float


def scale_of(model: object) -> CosineScale:
    return CosineScale(0.72, 0.62, 0.04)


def of_words(question: Question, words: WordScores, ids: Integers) -> Floats:
    judged: Floats = np.minimum(words.coverage[ids] * 1.25, 1)
    return judged


def with_meaning(by_words: Floats, cosine: Floats, foreign: Flags, scale: CosineScale) -> Floats:
    margin = (cosine - np.where(foreign, scale.foreign, scale.same)) / scale.width
    judged: Floats = np.maximum(by_words, 1 / (1 + np.exp(-margin)))
    return judged
