"""What has been reviewed: entries as they then stood, settled pairs and dismissed warnings.

The list is in the vault, so that `undo` takes back even a decision that changed no note, and so
that a second machine does not ask again. A hash stops fitting when the wording changes.
"""

from collections.abc import Iterable

from memorykit.notes.entries import Entry, cached_per_entry
from memorykit.notes.labels import WORDING
from memorykit.notes.lines import version_of
from memorykit.notes.references import without_references
from memorykit.store.draft import Draft
from memorykit.text.private import without_private
from memorykit.text.words import words
from memorykit.workspace.hash_lists import HashList

REVIEWED = HashList("reviewed", "Hashes of the entries that have been reviewed.")


@cached_per_entry
def fingerprint(entry: Entry) -> str:
    """A hash of what the entry says. A new source, date, link target or place leaves it alone."""
    fields = (*WORDING, "context", "applies_to", None)
    parts = (part for part in entry.body.parts if part.field in fields)
    lines = [entry.title, *(line for part in parts for line in part.lines)]
    wording = " ".join(map(without_references, lines))
    return version_of(f"{entry.type} {entry.status} {entry.soft} {' '.join(wording.split())}")


def pair_fingerprint(*texts: str) -> str:
    """A hash of texts that were judged together, in any order, as a note or the index has them."""
    public = (without_references(without_private(text, "")) for text in texts)
    return version_of("\n".join(sorted(" ".join(words(text)) for text in public)))


def mark_reviewed(draft: Draft, entries: Iterable[Entry]) -> None:
    REVIEWED.add(draft, map(fingerprint, entries))
