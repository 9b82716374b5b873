"""The untagged items that nobody has decided on, and how many of them look worth keeping."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from memorykit import __version__
from memorykit.entries.tombstones import FORGOTTEN, Tombstones
from memorykit.features.suggest.classify import LIKELY, judge
from memorykit.features.suggest.untagged import Untagged, untagged_items
from memorykit.home.cache import Cache
from memorykit.notes.lines import version_of
from memorykit.store.draft import Draft
from memorykit.workspace.hash_lists import HashList
from memorykit.workspace.workspace import Workspace

DISMISSED = HashList("dismissed", "Hashes of log items that are not to be suggested again.")


def waiting_items(draft: Draft, paths: Iterable[str] | None = None) -> list[Untagged]:
    """One of each, where a log says the same twice."""
    dismissed, forgotten = DISMISSED.read(draft), Tombstones(draft)
    items: dict[str, Untagged] = {}
    for log in draft.notes(paths):
        if log.log_date and not draft.obstacle(log):
            for item in untagged_items(log):
                if item.id not in dismissed and not forgotten.holds(item.text):
                    items.setdefault(item.id, item)
    return list(items.values())


class Count(NamedTuple):
    number: int
    #: No log was left for later.
    is_whole: bool


def count_waiting(workspace: Workspace, draft: Draft, budget: float = math.inf) -> Count:
    """By headings and cue words alone, so that no model is loaded.

    Logs that were not counted before are read newest first, until `budget` bytes are used up.
    """
    cache = Cache(workspace.root, "waiting")
    known = cache.read()
    # A log's count holds until the log, one of these lists or the program changes.
    lists = [draft.read(path) for path in (DISMISSED.path, FORGOTTEN.path)]
    decided = version_of(f"{__version__} {lists!r}")
    logs = [note for note in draft.notes() if note.log_date]
    counts = {}
    for log in sorted(logs, key=lambda log: str(log.log_date), reverse=True):
        key = version_of(f"{decided} {log.path} {log.version}")
        if key in known:
            counts[key] = known[key]
        elif budget > 0:
            budget -= len(log.data)
            counts[key] = _count_in(draft, log.path)
    if counts != known:
        cache.replace(counts)
    return Count(sum(counts.values()), len(counts) == len(logs))


def _count_in(draft: Draft, log: str) -> int:
    return sum(judge(item).confidence >= LIKELY for item in waiting_items(draft, [log]))


def waiting_line(number: int, is_whole: bool = True) -> str | None:
    items = "1 untagged log item looks" if number == 1 else f"{number:,} untagged log items look"
    items = items if is_whole else f"At least {items}"
    return f"{items} worth keeping, by cue words alone: `memorykit suggest`" if number else None
