"""Put words, meaning and context on one scale, so that they can be added.

Ranks are not fused: a word match exists only in the query's own language, so its rank would bury
every answer that is written in another.
"""

import numpy as np

from indexer import languages
from indexer.arrays import Flags, Floats, Integers
from indexer.layout import NO_DOCUMENT, Layout

# A language with few documents borrows the whole collection's statistics, as if it had this many
# more. Otherwise its best document would stand out whatever the query.
_BORROWED = 20
# A document in another language cannot match words. It is credited with the match that usually
# goes with its similarity: this much for each standard deviation past the first.
_UNSEEN_WORDS = 0.7
# How much lower the cosine of a translation may be.
_LANGUAGE_GAP = 0.06
# The shares of the scores one and two lines before, one and two lines after, and the group's best.
_NEIGHBOUR_SHARES = (0.25, 0.15, 0.15, 0.1)
_GROUP_SHARE = 0.4
# What stands alone is its own context, or any line amid talk of the subject would outrank it.
_OWN_SHARE = _GROUP_SHARE + 0.2


def standard_scores(similarity: Floats, known: Flags, language: Integers) -> Floats:
    """By how many standard deviations each document is nearer than the others of its language.

    Models put texts of one language nearer each other, which says nothing of their meaning.
    """
    values, kinds = similarity[known].astype(np.float64), language[known]
    if len(values) < 2:
        return known.astype(np.float32)
    counts = np.bincount(kinds, minlength=languages.COUNT) + _BORROWED
    means = (np.bincount(kinds, values, languages.COUNT) + _BORROWED * values.mean()) / counts
    squares = np.bincount(kinds, (values - means[kinds]) ** 2, languages.COUNT)
    deviations = np.sqrt((squares + _BORROWED * values.var()) / counts)
    # Near-copies differ by noise alone, which must not be blown up into a ranking.
    deviations = np.maximum(deviations, 0.02)
    scores = (similarity - means[language]) / deviations[language]
    return np.where(known, scores, 0).astype(np.float32)


def across_languages(standard: Floats, foreign: Flags, coverage: Floats) -> Floats:
    """What each document in another language is credited for the words that it cannot match.

    The credit shrinks as words do match, which also limits the harm of a misread language.
    """
    unseen = foreign * (1 - coverage)
    return (_UNSEEN_WORDS * np.maximum(standard - 1, 0) * unseen).astype(np.float32)


def behind_own_language(standard: Floats, similarity: Floats, own: Flags, foreign: Flags) -> Floats:
    """The scores, with foreign documents capped below a much nearer one in the query's language.

    Sharing a name is enough to make a document stand out among the foreign ones.
    """
    if not own.any():
        return standard
    nearest = int(np.where(own, similarity, -np.inf).argmax())
    behind = similarity[nearest] - _LANGUAGE_GAP - similarity
    capped = np.minimum(standard, standard[nearest] - behind)
    return np.where(foreign & (behind > 0), capped, standard).astype(np.float32)


def context(scores: Floats, layout: Layout) -> Floats:
    """What each document gains from the text around it."""
    good = np.maximum(scores, 0)
    good[NO_DOCUMENT] = 0
    before, after = good[layout.before], good[layout.after]
    around = (before, before[layout.before], after, after[layout.after])
    group_best = np.zeros(int(layout.group.max()) + 1, np.float32)
    np.maximum.at(group_best, layout.group, good)
    gain = _GROUP_SHARE * group_best[layout.group]
    for neighbours, share in zip(around, _NEIGHBOUR_SHARES, strict=True):
        gain += share * neighbours
    return np.where(layout.group == NO_DOCUMENT, _OWN_SHARE * good, gain)
