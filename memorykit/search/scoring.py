"""Score every passage for a question, part by part."""

from dataclasses import dataclass

import numpy as np

from indexer import fusion
from indexer.arrays import Flags, Floats
from indexer.vectors import VectorTable
from indexer.words.bm25 import WordScores
from memorykit.config.schema import SearchConfig
from memorykit.search.periods import Period
from memorykit.search.question import Question
from memorykit.search.snapshot import Snapshot

# What happened is written down on the day or some days later, and seldom before.
_DAYS_EARLY = 2
_DAYS_LATE = 7
# A passage that still awaits its vector is given the similarity that goes with its words.
_DEVIATIONS_PER_FULL_MATCH = 4.0
# A line that asks resembles the question closely, and still is no answer to it. Any more
# than this, and a search for one's own open question would put the line after it first.
_ASKING_SHARE = 0.15


@dataclass(frozen=True)
class Meaning:
    query: Floats
    table: VectorTable


@dataclass(frozen=True)
class Scored:
    parts: dict[str, Floats]
    #: The passages that anything speaks for.
    found: Flags
    #: How far each passage is from the period that the question names: 1 within, down to 0.
    timely: Floats | None


def score_all(
    question: Question,
    snapshot: Snapshot,
    words: WordScores | None,
    meaning: Meaning | None,
    weights: SearchConfig,
) -> Scored:
    layout = snapshot.layout
    parts: dict[str, Floats] = {}
    found = np.zeros(len(layout), np.bool_)
    carried = np.zeros(len(layout), np.float32)
    if words:
        parts["words"] = weights.words_weight * words.strength
        carried = weights.words_weight * words.carried
        found |= words.strength > 0
        if question.is_sentence and weights.context_weight:
            found |= words.carried > 0
    if meaning:
        known = meaning.table.present[: len(layout)]
        similarity = meaning.table.similarity(meaning.query, len(layout))
        standard = fusion.standard_scores(similarity, known, layout.languages)
        if words:
            foreign = layout.languages != question.language
            standard += fusion.across_languages(standard, foreign, words.coverage)
            native = known & ~foreign
            standard = fusion.behind_own_language(standard, similarity, native, known & foreign)
            standard += _DEVIATIONS_PER_FULL_MATCH * words.strength * ~known
        parts["meaning"] = weights.meaning_weight * standard
        found |= known
    own = sum(parts.values(), np.zeros_like(carried))
    context = carried + fusion.context(own + carried, layout)
    if question.is_sentence:
        context -= _ASKING_SHARE * np.maximum(own, 0) * snapshot.asks
    else:
        # Whoever types keywords wants the lines that match, before the lines next to them.
        context = np.minimum(context, np.maximum(own, 0))
    parts["context"] = weights.context_weight * context
    timely = None
    if question.periods:
        timely = np.max([_nearness(snapshot, period) for period in question.periods], axis=0)
        parts["date"] = weights.date_weight * timely
        found |= timely == 1
    return Scored(parts, found, timely)


def _nearness(snapshot: Snapshot, period: Period) -> Floats:
    first, last = period.first.toordinal(), period.last.toordinal()
    outside = np.maximum((first - snapshot.days) / _DAYS_EARLY, (snapshot.days - last) / _DAYS_LATE)
    nearness: Floats = np.clip(1 - outside, 0, 1).astype(np.float32)
    return nearness
