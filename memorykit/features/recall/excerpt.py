"""The part of a long memory that matches a query."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from indexer.analysis import query_terms, terms
from memorykit.errors import MemorykitError
from memorykit.features.recall.results import RecalledMemory
from memorykit.text.sentences import split_sentences
from memorykit.workspace.scopes import Scope

_ELLIPSIS = "…"
#: Where no word matches, the memory is compared by meaning in this many parts.
_PARTS_EMBEDDED = 12


def as_excerpt(
    scope: Scope, memory: RecalledMemory, query: str, length: int, matched: str = ""
) -> RecalledMemory:
    """The memory, cut to about `length` characters around its best sentence if it is longer.

    `matched` is the passage that search found in it.
    """
    if len(memory.text) <= length:
        return memory
    pieces = _sentences(memory.text, length - 2 * len(_ELLIPSIS))
    best = _best_by_words(pieces, query)
    if best is None:
        best = _best_by_meaning(scope, pieces, query)
    if best is None:
        best = next((at for at, piece in enumerate(pieces) if piece.strip() in matched), 0)
    first, end = best, best + 1
    # What follows a statement is most often its exception, so that side grows first.
    while end < len(pieces) and len("".join(pieces[first : end + 1])) < length - 1:
        end += 1
    while first and len("".join(pieces[first - 1 : end])) < length - 1:
        first -= 1
    part = "".join(pieces[first:end]).strip()
    marked = _ELLIPSIS * (first > 0) + part + _ELLIPSIS * (end < len(pieces))
    if first and pieces[0].startswith("|"):  # a table's rows say little without its header
        marked = pieces[0] + marked
    return replace(memory, text=marked, preview=True)


def _sentences(text: str, longest: int) -> list[str]:
    """Pieces that join up to `text`: its sentences, and runs of words where one is too long."""
    run = re.compile(rf".{{1,{longest}}}\Z|.{{1,{longest - 1}}}\s|.{{1,{longest}}}", re.DOTALL)
    lines = text.splitlines(keepends=True)
    return [
        part for line in lines for whole in split_sentences(line) for part in run.findall(whole)
    ]


def _best_by_words(pieces: Sequence[str], query: str) -> int | None:
    """The piece that holds most of the query. A word that most pieces hold counts for little."""
    wanted = query_terms(query)
    held = [wanted.keys() & terms(piece) for piece in pieces]
    holders = Counter(term for found in held for term in found)
    scores = [
        sum(wanted[term] * math.log1p(len(pieces) / holders[term]) for term in found)
        for found in held
    ]
    return scores.index(max(scores)) if holders else None


def _best_by_meaning(scope: Scope, pieces: Sequence[str], query: str) -> int | None:
    """The first piece of the part that is nearest to the query. None without a loaded model."""
    index = scope.workspace.index
    step = math.ceil(len(pieces) / _PARTS_EMBEDDED)
    parts = ["".join(pieces[at : at + step]) for at in range(0, len(pieces), step)]
    with suppress(MemorykitError):
        if index.model_ready():
            vectors = index.embed([query, *parts])
            return step * int((vectors[1:] @ vectors[0]).argmax())
    return None
