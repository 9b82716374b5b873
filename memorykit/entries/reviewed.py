"""Which entries have been reviewed, as they then stood.

The list is in the vault, so that `undo` takes back even a decision that changed no note, and so
that a second machine does not ask again.
"""

from collections.abc import Iterable

from memorykit.notes.entries import Entry
from memorykit.notes.labels import WORDING
from memorykit.notes.lines import version_of
from memorykit.notes.references import without_references
from memorykit.store.draft import Draft
from memorykit.workspace.hash_lists import HashList

REVIEWED = HashList("reviewed", "Hashes of the entries that have been reviewed.")


def fingerprint(entry: Entry) -> str:
    """Of what it says. A new source, date, link target or place is no change to review."""
    parts = (
        part for part in entry.body.parts if part.field in (*WORDING, "context", "applies_to", None)
    )
    lines = [entry.title, *(line for part in parts for line in part.lines)]
    said = " ".join(map(without_references, lines))
    return version_of(f"{entry.type} {entry.status} {entry.soft} {' '.join(said.split())}")


def mark_reviewed(draft: Draft, entries: Iterable[Entry]) -> None:
    REVIEWED.add(draft, map(fingerprint, entries))
