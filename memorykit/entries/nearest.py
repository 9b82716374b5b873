"""The entries closest in meaning to one that was just written.

Similarity finds an outdated fact, but cannot tell it from a neighbour that still holds. Whoever is
saving can, so the receipt shows both.
"""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from memorykit.entries.receipts import NearEntry
from memorykit.entries.refs import locate_entry
from memorykit.errors import MemorykitError
from memorykit.notes.entries import Entry
from memorykit.search import Hit, Index
from memorykit.text.secrets import mask
from memorykit.workspace.workspace import Workspace

_SHOWN, _CANDIDATES, _LONGEST_TEXT = 3, 60, 600
#: Near on its model's scale, where 0 is chance and 1 a usual answer; or by words, with no vector.
_NEAR, _NEAR_BY_WORDS = 0.25, 0.2
#: Beside a near entry, another is shown if it ranks this high.
_STANDS_OUT = 0.9
#: Among few entries, what they have in common is hardly known, and is taken out only in part.
_FEW = 3


def nearest_entries(workspace: Workspace, ref: str, prefix: str) -> tuple[NearEntry, ...]:
    """Up to three other active entries, best first. An index that fails gives none."""
    entry, index = locate_entry(workspace.draft(), ref), workspace.index
    with suppress(MemorykitError, OSError):
        found = index.search(mask(entry.text), limit=_CANDIDATES, kinds="entry", statuses="active")
        others = {hit.ref: hit for hit in reversed(found.hits) if hit.ref != entry.ref}
        if not any(map(_is_near, others.values())):
            return ()
        cosines = _centred_cosines(index, entry.ref, list(others))
        ranks = {ref: _rank(entry, hit, cosines.get(ref, 0)) for ref, hit in others.items()}
        shown = [hit for ref, hit in others.items() if _is_near(hit) or ranks[ref] >= _STANDS_OUT]
        return tuple(
            NearEntry(prefix + hit.ref, _shortened(mask(hit.text)), hit.date, hit.version)
            for hit in sorted(shown, key=lambda hit: -ranks[hit.ref])[:_SHOWN]
        )
    return ()


def _is_near(hit: Hit) -> bool:
    shared_words = hit.scores["coverage"]
    if "likeness" not in hit.measures:
        return shared_words >= _NEAR_BY_WORDS
    return hit.measures["likeness"] + 2 * shared_words + 0.15 * hit.measures["foreign"] >= _NEAR


def _rank(entry: Entry, hit: Hit, centred_cosine: float) -> float:
    """A changed fact keeps its type, and a model rates another language lower than it deserves."""
    is_foreign, is_same_type = hit.measures["foreign"], hit.type == entry.type
    return 4 * centred_cosine + hit.scores["coverage"] + 0.3 * is_foreign + 0.4 * is_same_type


def _centred_cosines(index: Index, ref: str, others: Sequence[str]) -> dict[str, float]:
    """Each other entry's cosine with the one at `ref`, once their mean vector is taken out.

    All the entries of one project are alike, and that would drown what sets two of them apart.
    """
    hits, vectors = index.vectors(refs=[ref, *others], kinds="entry")
    refs = [hit.ref for hit in hits]
    if ref not in refs:
        return {}
    centred = vectors - vectors.sum(axis=0) / (len(refs) + _FEW)
    centred /= np.linalg.norm(centred, axis=1, keepdims=True)
    return dict(zip(refs, (centred @ centred[refs.index(ref)]).tolist(), strict=True))


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…"
