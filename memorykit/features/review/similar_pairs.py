"""Entries that may say the same, or the opposite. Similarity only ever asks; it never decides."""

import math
import re
import zlib
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from datetime import date

import numpy as np

from indexer.analysis import terms
from indexer.arrays import Floats
from indexer.models.scale import scale_of
from memorykit.features.review.nearest_vectors import Threshold, near_duplicates
from memorykit.features.review.results import Pair
from memorykit.notes.body import Statement
from memorykit.notes.entries import Entry
from memorykit.notes.labels import STATUSES
from memorykit.notes.parsed_item import ParsedItem
from memorykit.search.models import embedding_model
from memorykit.text.compare import contradiction
from memorykit.text.words import language_of
from memorykit.workspace.workspace import Workspace

#: For a pair in one language, and for a pair in two. By meaning, they are shares of the way from
#: a model's cosine for strangers up to 1. `benchmarks/paraphrases.py` tells how they were chosen.
_BY_MEANING = Threshold(0.39, 0.33), Threshold(0.34, 0.32)
_BY_WORDS = Threshold(0.6, 0.3), Threshold(0.6, 0.3)
_VALUE = re.compile(r"(?<![A-Za-z0-9_])\d+(?:[.,:]\d+)*")
_WORD_SLOTS = 2048
_EMBED_SECONDS = 20.0


class Similarity:
    """Compares entries by meaning if all have vectors, else by their words."""

    def __init__(self, workspace: Workspace, entries: Sequence[Entry]) -> None:
        self._entries = entries
        self._row = {entry.ref: row for row, entry in enumerate(entries)}
        embeddings, self.degraded = _embeddings(workspace, entries) if entries[1:] else (None, None)
        self._vectors = _word_vectors(entries) if embeddings is None else embeddings
        self._thresholds = _BY_WORDS if embeddings is None else _scaled_thresholds(workspace)

    def pairs(self, refs: Collection[str]) -> list[Pair]:
        """The pairs that have one of `refs`, the most alike first."""
        wanted = {self._row[ref] for ref in refs if ref in self._row}
        rows = sorted(wanted)
        languages = np.array([language_of(entry.text) == "zh" for entry in self._entries], np.int64)
        near = set(near_duplicates(self._vectors, languages, rows, *self._thresholds))
        near |= {
            pair for pair in _same_but_for_values(self._entries) if not wanted.isdisjoint(pair)
        }
        pairs = []
        for row, other in sorted(near):
            cosine = float(self._vectors[row] @ self._vectors[other])
            older, newer = sorted((self._entries[row], self._entries[other]), key=_age)
            if not (older.type == newer.type == "E" and older.date != newer.date):
                kind = "contradiction" if _disagree(older, newer) else "lookalike"
                pairs.append(Pair(older.ref, newer.ref, kind, round(cosine, 3)))
        return sorted(pairs, key=lambda pair: -pair.similarity)

    def between(self, first: str, second: str) -> float:
        return round(float(self._vectors[self._row[first]] @ self._vectors[self._row[second]]), 3)

    def nearest_first(self, to: str, refs: Sequence[str]) -> list[str]:
        if to not in self._row:
            return list(refs)
        cosines = (self._vectors @ self._vectors[self._row[to]]).tolist()
        return sorted(refs, key=lambda ref: -cosines[self._row[ref]] if ref in self._row else 1)


def _same_but_for_values(entries: Sequence[Entry]) -> Iterator[tuple[int, int]]:
    """Pair each entry with the last one that has the same words, numbers aside.

    Among many notes of one pattern, vectors cannot tell another value from another subject.
    """
    latest: dict[frozenset[str], int] = {}
    cues = terms("correction now instead 更正")
    for row in sorted(range(len(entries)), key=lambda row: _age(entries[row])):
        wording = _VALUE.sub(" ", _wording(entries[row]))
        words = frozenset(terms(wording)).difference(cues)
        if len(words) > 1 and (earlier := latest.get(words)) is not None:
            yield min(earlier, row), max(earlier, row)
        latest[words] = row


def _wording(entry: Entry) -> str:
    return " ".join(statement.text for statement in entry.wording) or entry.title


def _embeddings(workspace: Workspace, entries: Sequence[Entry]) -> tuple[Floats | None, str | None]:
    index = workspace.index
    index.update(embed=False)
    index.embed_backlog(_EMBED_SECONDS)
    hits, matrix = index.vectors(kinds=["entry"], statuses=list(STATUSES))
    row_of = {hit.ref: row for row, hit in enumerate(hits)}
    known = [place for place, entry in enumerate(entries) if entry.ref in row_of]
    unfinished = "not every entry has a vector yet; `memorykit index` finishes them"
    if not known:
        return None, f"compared by words only: {index.status().degraded or unfinished}"
    vectors = np.zeros((len(entries), matrix.shape[1]), np.float32)
    vectors[known] = matrix[[row_of[entries[place].ref] for place in known]]
    return vectors, None if len(known) == len(entries) else unfinished


def _scaled_thresholds(workspace: Workspace) -> tuple[Threshold, Threshold]:
    chance = scale_of(embedding_model(workspace.config.index)).chance
    same, foreign = (
        Threshold(chance + threshold.cosine * (1 - chance), threshold.lead * (1 - chance))
        for threshold in _BY_MEANING
    )
    return same, foreign


def _word_vectors(entries: Sequence[Entry]) -> Floats:
    """Unit vectors of terms, the rare ones weighing more."""
    term_sets = [set(terms(_wording(entry))) for entry in entries]
    frequency = Counter(term for entry_terms in term_sets for term in entry_terms)
    vectors = np.zeros((len(entries), _WORD_SLOTS), np.float32)
    for row, entry_terms in enumerate(term_sets):
        for term in entry_terms:
            slot = zlib.crc32(term.encode("utf-8", "replace")) % _WORD_SLOTS
            vectors[row, slot] += math.log(1 + (len(entries) + 100) / frequency[term])
    unit: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    return unit


def _age(entry: Entry) -> tuple[date, str, int]:
    return entry.date or date.min, entry.path, entry.line


def _disagree(older: Entry, newer: Entry) -> bool:
    """Whether one denies what the other says, has other numbers, or says that it corrects."""
    old, new = _wording(older), _wording(newer)
    return bool(contradiction(old, new)) or (_corrects(new) and not _corrects(old))


def _corrects(text: str) -> bool:
    return ParsedItem(text, {"note": Statement.of(text)}).corrects
