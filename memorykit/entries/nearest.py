"""The entries closest in meaning to one that was just written.

Similarity finds an outdated fact, but cannot tell it from a neighbour that still holds. Whoever is
saving can, so the receipt shows both.
"""

from contextlib import suppress

from memorykit.entries.receipts import NearEntry
from memorykit.entries.refs import locate_entry
from memorykit.errors import MemorykitError
from memorykit.notes.entries import Entry
from memorykit.search import Hit
from memorykit.text.secrets import mask
from memorykit.workspace.workspace import Workspace

_SHOWN, _CANDIDATES, _LONGEST_TEXT = 3, 30, 600
#: Closeness is a cosine on its model's scale, where 0 is chance and 1 a usual answer, plus these.
_SHARED_WORDS, _OTHER_LANGUAGE, _SAME_TYPE = 1.0, 0.3, 0.15
_NEAR = 0.35
#: With no vector, this share of the words must be shared.
_NEAR_BY_WORDS = 0.2


def nearest_entries(workspace: Workspace, ref: str, prefix: str) -> tuple[NearEntry, ...]:
    """Up to three other active entries, best first. An index that fails gives none."""
    entry = locate_entry(workspace.draft(), ref)
    with suppress(MemorykitError, OSError):
        text = mask(entry.text)
        found = workspace.index.search(text, limit=_CANDIDATES, kinds="entry", statuses="active")
        closeness: dict[str, tuple[float, Hit]] = {}
        for hit in found.hits:
            if hit.ref != entry.ref and (score := _closeness(entry, hit)) >= _NEAR:
                closeness.setdefault(hit.ref, (score, hit))
        best = sorted(closeness.values(), key=lambda scored: -scored[0])[:_SHOWN]
        return tuple(
            NearEntry(prefix + hit.ref, _shortened(mask(hit.text)), hit.date, hit.version)
            for _, hit in best
        )
    return ()


def _closeness(entry: Entry, hit: Hit) -> float:
    shared_words = hit.scores["coverage"]
    if "likeness" not in hit.measures:
        return shared_words * _NEAR / _NEAR_BY_WORDS
    return (
        hit.measures["likeness"]
        + _SHARED_WORDS * shared_words
        + _OTHER_LANGUAGE * hit.measures["foreign"]
        + _SAME_TYPE * (hit.type == entry.type)
    )


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else f"{text[:_LONGEST_TEXT]}…"
