"""How a condensed draft names the entries that it stands for, and what they said then."""

import re
from collections.abc import Iterable

from memorykit.errors import Conflict
from memorykit.notes.entries import Entry
from memorykit.notes.lines import version_of
from memorykit.notes.references import references_in
from memorykit.store.draft import Draft

_CONDENSED_BY = "condensed by"
_STAMP = re.compile(r"\(originals (\w+)\)$")


def condensed_source(model: str, originals: Iterable[Entry]) -> str:
    return f"{_CONDENSED_BY} {model} (originals {_stamp(originals)})"


def is_condensed(entry: Entry) -> bool:
    return entry.body.value("source").startswith(_CONDENSED_BY)


def unchanged_originals(draft: Draft, entry: Entry) -> list[Entry]:
    """The entries that accepting this draft supersedes. Raises Conflict if one has changed."""
    if not is_condensed(entry):
        return []
    related = references_in(entry.body.value("related").split("\n"))
    targets = (draft.links.resolve(entry.path, link) for link in related)
    originals = [
        draft.require(link.path).section(link.heading)
        for link in targets
        if link.path and link.heading
    ]
    stamp = _STAMP.search(entry.body.value("source"))
    if stamp and stamp[1] != _stamp(originals):
        raise Conflict(
            f"An entry that {entry.ref} condenses has changed since this draft was made. "
            "Reject the draft; the entries stay as they are."
        )
    return originals


def _stamp(originals: Iterable[Entry]) -> str:
    """A hash of their wording and status: a new source or a repeat outdates no draft."""
    return version_of(repr(sorted((entry.text, entry.status) for entry in originals)))
