"""From every passage's score to the few best hits."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from indexer.arrays import Flags, Floats, Integers, best
from indexer.models.scale import CosineScale
from indexer.words import bm25
from memorykit.config.schema import SearchConfig
from memorykit.search.connection import Opened
from memorykit.search.filters import Filters
from memorykit.search.listing import JOINED, Reader
from memorykit.search.question import Question
from memorykit.search.relevance import Judge
from memorykit.search.results import Hit
from memorykit.search.scoring import Meaning, Scored, score_all

_HITS_WHOSE_LINKS_COUNT = 3
_LINKS_FOLLOWED = 8
# What is reached by a link stays below the hit that it was reached from.
_LINK_CEILING = 0.85
_RELEVANCE_OF_THE_DAYS_ASKED = np.float32(0.7)


@dataclass(frozen=True)
class Embedded:
    vector: Floats
    scale: CosineScale


@dataclass(frozen=True)
class Ranker:
    opened: Opened
    weights: SearchConfig
    today: date

    def rank(
        self,
        question: Question,
        embedded: Embedded | None,
        use_words: bool,
        filters: Filters,
        count: int,
    ) -> list[Hit]:
        database, snapshot = self.opened.database, self.opened.snapshot
        snapshot.catch_up(database)
        words = bm25.score(self.opened.words.engine, question.terms, snapshot.layout)
        meaning = None
        if embedded:
            table = snapshot.catch_up_vectors(database, len(embedded.vector))
            meaning = Meaning(embedded.vector, table)
        scored = score_all(question, snapshot, words if use_words else None, meaning, self.weights)
        allowed = self._allowed(filters)
        total = np.sum(list(scored.parts.values()), axis=0)
        self._follow_links(scored, total, allowed)
        chosen = self._count_once(total, scored.found & allowed, allowed, count)

        ids = np.array(list(chosen.values()), np.int64)
        measures = {"coverage": words.coverage[ids]}
        judge = Judge(question, words, ids, int(snapshot.layout.present.sum()))
        relevant = judge.by_words()
        if embedded and meaning:
            measures["cosine"] = meaning.table.cosine(embedded.vector, ids)
            foreign = snapshot.layout.languages[ids] != question.language
            by_both = judge.by_both(embedded.scale.place(measures["cosine"]), foreign)
            relevant = np.where(meaning.table.present[ids], by_both, relevant)
        if question.only_names_days and scored.timely is not None:
            relevant = np.maximum(
                relevant, _RELEVANCE_OF_THE_DAYS_ASKED * (scored.timely[ids] == 1)
            )
        columns = {name: part[ids] for name, part in scored.parts.items()} | measures
        rows = zip(chosen, total[ids].tolist(), _by_row(columns), relevant.tolist(), strict=True)
        ranks = {
            shown: {"score": round(score, 4), "scores": scores, "relevance": round(judged, 3)}
            for shown, score, scores, judged in rows
        }
        return Reader(database, self.today).ranked(ranks)

    def _allowed(self, filters: Filters) -> Flags:
        snapshot = self.opened.snapshot
        if not filters.narrows:
            today = self.today.toordinal()
            return snapshot.layout.present if filters.history else snapshot.current(today)
        listed = self.opened.database.value(
            f"SELECT group_concat(passages.id) FROM {JOINED} WHERE {filters.sql}", *filters.values
        )
        allowed = np.zeros(len(snapshot.layout), np.bool_)
        allowed[np.fromstring(listed or "", np.int64, sep=",")] = True
        return allowed

    def _follow_links(self, scored: Scored, total: Floats, allowed: Flags) -> None:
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
        links = self.opened.database.rows(
            "SELECT target, target_file FROM links JOIN passages ON passages.id = passage"
            " WHERE passage = ? AND target_file AND filed_wording IS NULL AND (target OR"
            " anchor = '' AND NOT instr(sources, links.path)) ORDER BY links.rowid LIMIT ?",
            *(source, _LINKS_FOLLOWED),
        )
        snapshot = self.opened.snapshot
        running = allowed & (snapshot.layout.group > 0) if links else allowed
        return [
            int(passage)
            for target, file in links
            for passage in (
                [target] if target else best(total, running & (snapshot.files == file), 1)
            )
            if passage < len(total)
        ]

    def _count_once(
        self, total: Floats, found: Flags, allowed: Flags, count: int
    ) -> dict[int, int]:
        """The passages to show, each with the one that earned its score: an item for its entry."""
        counts_as = self.opened.snapshot.counts_as
        looked_at = 2 * count
        while True:
            ids: Integers = best(total, found, looked_at)
            entries = np.where(counts_as[ids] < len(allowed), counts_as[ids], 0)
            chosen: dict[int, int] = {}
            for shown, earner in zip(np.where(allowed[entries], entries, ids), ids, strict=True):
                if len(chosen) < count:
                    chosen.setdefault(int(shown), int(earner))
            if len(chosen) == count or len(ids) < looked_at:
                return chosen
            looked_at *= 4


def _by_row(columns: dict[str, Floats]) -> list[dict[str, float]]:
    rounded = [column.astype(np.float64).round(4).tolist() for column in columns.values()]
    return [dict(zip(columns, row, strict=True)) for row in zip(*rounded, strict=True)]
