"""Score every passage for a question, part by part, and pick the few best."""

import math
from dataclasses import dataclass
from datetime import date

import numpy as np

from indexer import fusion
from indexer.arrays import Flags, Floats, Integers, best
from indexer.models.scale import CosineScale
from indexer.vectors import VectorTable
from indexer.words import bm25
from memorykit.config.schema import SearchConfig
from memorykit.notes.dates import Period
from memorykit.search.database import Database
from memorykit.search.filters import Filters
from memorykit.search.listing import JOINED, HitReader
from memorykit.search.question import Question
from memorykit.search.relevance import Judge
from memorykit.search.results import Hit
from memorykit.search.snapshot import Snapshot

# What happened is written down on the day or some days later, and seldom before.
_DAYS_EARLY = 2
_DAYS_LATE = 7
# As shares of the best match, and of `date_weight`.
_MATCH_FOR_FULL_LIFT = 0.3
_LEAST_DATE_LIFT = 0.05
# A passage that still awaits its vector is given the similarity that goes with its words.
_DEVIATIONS_PER_FULL_MATCH = 4.0
# A line that asks resembles the question closely, and still is no answer to it. Any more
# than this, and a search for one's own open question would put the line after it first.
_ASKING_SHARE = 0.15
_HITS_WHOSE_LINKS_COUNT = 3
_LINKS_FOLLOWED = 8
# What is reached by a link stays below the hit that it was reached from.
_LINK_CEILING = 0.85
_RELEVANCE_OF_THE_DAYS_ASKED = np.float32(0.7)


@dataclass(frozen=True)
class QueryVector:
    vector: Floats
    scale: CosineScale


@dataclass(frozen=True)
class _Semantic:
    query: Floats
    table: VectorTable


@dataclass(frozen=True)
class _Scores:
    parts: dict[str, Floats]
    #: The passages that match in any way.
    found: Flags
    #: How near each passage is to the period that the question names: 1 within, down to 0.
    in_period: Floats | None
    #: Similarity in standard deviations, before and after the adjustments for language.
    measures: dict[str, Floats]


@dataclass(frozen=True)
class Ranker:
    db: Database
    snapshot: Snapshot
    weights: SearchConfig
    today: date

    def rank(
        self,
        question: Question,
        query: QueryVector | None,
        use_words: bool,
        filters: Filters,
        count: int,
    ) -> list[Hit]:
        """The best `count` hits that the filters allow, with their scores and relevance."""
        db, snapshot = self.db, self.snapshot
        snapshot.catch_up(db)
        words = bm25.score(db.words, question.terms, snapshot.layout, question.date_terms)
        meaning = None
        if query:
            table = snapshot.catch_up_vectors(db, len(query.vector))
            meaning = _Semantic(query.vector, table)
        scored = _score_passages(
            question, snapshot, words if use_words else None, meaning, self.weights
        )
        allowed = self._allowed(filters)
        total = np.sum(list(scored.parts.values()), axis=0)
        self._follow_links(scored, total, allowed)
        chosen = self._best_distinct(total, scored.found & allowed, allowed, count)

        ids = np.array(list(chosen.values()), np.int64)
        passages = int(snapshot.layout.present.sum())
        foreign = snapshot.layout.languages[ids] != question.language
        scores = {name: part[ids] for name, part in scored.parts.items()}
        scores["coverage"] = words.coverage[ids]
        measures = {
            "strength": words.strength[ids],
            "evidence": words.evidence[ids],
            "rare_evidence": words.rare_evidence[ids],
            "query_weight": np.full(len(ids), sum(question.terms.values()), np.float32),
            "passages": np.full(len(ids), passages, np.float32),
            "foreign": foreign.astype(np.float32),
        }
        judge = Judge(question, words, ids, passages)
        relevant = judge.by_words()
        if query and meaning:
            scores["cosine"] = meaning.table.cosine(query.vector, ids)
            likeness, has_vector = query.scale.place(scores["cosine"]), meaning.table.present[ids]
            relevant = np.where(has_vector, judge.by_both(likeness, foreign), relevant)
            by_vector = {name: measure[ids] for name, measure in scored.measures.items()}
            for name, measure in (by_vector | {"likeness": likeness}).items():
                measures[name] = np.where(has_vector, measure, np.nan)
        if question.only_names_days and scored.in_period is not None:
            on_the_day = scored.in_period[ids] == 1
            relevant = np.maximum(relevant, _RELEVANCE_OF_THE_DAYS_ASKED * on_the_day)
        fields = {
            "score": [round(score, 4) for score in total[ids].tolist()],
            "scores": _by_row(scores),
            "measures": _by_row(measures),
            "relevance": [round(value, 3) for value in relevant.tolist()],
        }
        ranks = {
            shown: {name: values[row] for name, values in fields.items()}
            for row, shown in enumerate(chosen)
        }
        return HitReader(db, self.today).ranked(ranks)

    def _allowed(self, filters: Filters) -> Flags:
        snapshot = self.snapshot
        if not filters.narrows:
            today = self.today.toordinal()
            return snapshot.layout.present if filters.history else snapshot.current(today)
        listed = self.db.value(
            f"SELECT group_concat(passages.id) FROM {JOINED} WHERE {filters.sql}", *filters.values
        )
        allowed = np.zeros(len(snapshot.layout), np.bool_)
        allowed[np.fromstring(listed or "", np.int64, sep=",")] = True
        return allowed

    def _follow_links(self, scored: _Scores, total: Floats, allowed: Flags) -> None:
        """One hop: what the best hits refer to gains a share of their score. Changes `total`."""
        if not self.weights.link_weight:
            return
        lift = np.zeros_like(total)
        for source in best(total, scored.found & allowed, _HITS_WHOSE_LINKS_COUNT):
            for target in self._targets(int(source), total, allowed):
                room = _LINK_CEILING * total[source] - total[target]
                lift[target] = max(
                    lift[target], min(self.weights.link_weight * total[source], room)
                )
        if lift.any():
            scored.parts["links"] = lift
            scored.found[lift > 0] = True
            total += lift

    def _targets(self, source: int, total: Floats, allowed: Flags) -> list[int]:
        """A link to a whole note leads to its best passage. Sources are not followed."""
        links = self.db.rows(
            "SELECT target, target_file FROM links JOIN passages ON passages.id = passage"
            " WHERE passage = ? AND target_file AND filed_wording IS NULL AND (target OR"
            " anchor = '' AND NOT instr(sources, links.path)) ORDER BY links.rowid LIMIT ?",
            *(source, _LINKS_FOLLOWED),
        )
        snapshot = self.snapshot
        running = allowed & (snapshot.layout.group > 0) if links else allowed
        return [
            int(passage)
            for target, file in links
            for passage in (
                [target] if target else best(total, running & (snapshot.files == file), 1)
            )
            if passage < len(total)
        ]

    def _best_distinct(
        self, total: Floats, found: Flags, allowed: Flags, count: int
    ) -> dict[int, int]:
        """The passages to show, each with the one that earned its score: an item for its entry."""
        counts_as = self.snapshot.counts_as
        looked_at = 2 * count
        while True:
            ids: Integers = best(total, found, looked_at)
            entries = np.where(counts_as[ids] < len(allowed), counts_as[ids], 0)
            chosen: dict[int, int] = {}
            for shown, scorer in zip(np.where(allowed[entries], entries, ids), ids, strict=True):
                if len(chosen) < count:
                    chosen.setdefault(int(shown), int(scorer))
            if len(chosen) == count or len(ids) < looked_at:
                return chosen
            looked_at *= 4


def _score_passages(
    question: Question,
    snapshot: Snapshot,
    words: bm25.WordScores | None,
    meaning: _Semantic | None,
    weights: SearchConfig,
) -> _Scores:
    layout = snapshot.layout
    parts: dict[str, Floats] = {}
    measures: dict[str, Floats] = {}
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
        measures["standard"] = standard.copy()
        if words:
            foreign = layout.languages != question.language
            standard += fusion.across_languages(standard, foreign, words.coverage)
            native = known & ~foreign
            standard = fusion.behind_own_language(standard, similarity, native, known & foreign)
            standard += _DEVIATIONS_PER_FULL_MATCH * words.strength * ~known
        measures["meaning"] = standard
        parts["meaning"] = weights.meaning_weight * standard
        found |= known
    own = sum(parts.values(), np.zeros_like(carried))
    context = carried + fusion.context(own + carried, layout)
    if question.is_sentence:
        context -= _ASKING_SHARE * np.maximum(own, 0) * snapshot.is_question
    else:
        # Whoever types keywords wants the lines that match, before the lines next to them.
        context = np.minimum(context, np.maximum(own, 0))
    parts["context"] = weights.context_weight * context
    in_period = None
    if question.periods:
        in_period = np.max(
            [_nearness_to_period(snapshot, period) for period in question.periods], axis=0
        )
        parts["date"] = weights.date_weight * in_period
        if not question.only_names_days:
            parts["date"] *= _share_of_date_lift(own + weights.context_weight * context)
        found |= in_period == 1
    return _Scores(parts, found, in_period, measures)


def _nearness_to_period(snapshot: Snapshot, period: Period) -> Floats:
    first, last, days = period.first.toordinal(), period.last.toordinal(), snapshot.days
    if period.first == date.min or period.last == date.max:  # "before March" takes in no March
        return np.array((first <= days) & (days <= last), np.float32)
    outside = np.maximum((first - days) / _DAYS_EARLY, (days - last) / _DAYS_LATE)
    nearness: Floats = np.clip(1 - outside, 0, 1).astype(np.float32)
    return nearness


def _share_of_date_lift(match: Floats) -> Floats:
    """A date lifts what matches. In full for all, a busy week would bury a match from another."""
    enough = _MATCH_FOR_FULL_LIFT * max(float(match.max(initial=0)), 1e-6)
    share: Floats = np.clip(match / enough, _LEAST_DATE_LIFT, 1).astype(np.float32)
    return share


def _by_row(columns: dict[str, Floats]) -> list[dict[str, float]]:
    """Each row of the columns by name, rounded, and without the values that are NaN."""
    rounded = [column.astype(np.float64).round(4).tolist() for column in columns.values()]
    return [
        {name: value for name, value in zip(columns, row, strict=True) if not math.isnan(value)}
        for row in zip(*rounded, strict=True)
    ]
