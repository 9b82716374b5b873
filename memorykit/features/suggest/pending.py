"""The untagged items that nobody has decided on, and how many of them look worth keeping."""

import math
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from memorykit import __version__
from memorykit.entries.tombstones import FORGOTTEN, Tombstones
from memorykit.features.suggest.classify import LIKELY, classify
from memorykit.features.suggest.untagged import UntaggedItem, untagged_items
from memorykit.home.cache import Cache
from memorykit.notes.lines import version_of
from memorykit.store.draft import Draft
from memorykit.workspace.hash_lists import HashList
from memorykit.workspace.workspace import Workspace

DISMISSED = HashList("dismissed", "Hashes of log items that are not to be suggested again.")


class LogItems(NamedTuple):
    #: One of each, where a log says the same twice.
    pending: list[UntaggedItem]
    dismissed: list[UntaggedItem]


def read_log_items(draft: Draft, paths: Iterable[str] | None = None) -> LogItems:
    dismissed_ids, found = DISMISSED.read(draft), LogItems([], [])
    for item in {item.id: item for item in reversed(list(_items(draft, paths)))}.values():
        is_pending = dismissed_ids.isdisjoint(item.part_ids)
        (found.pending if is_pending else found.dismissed).append(item)
    return found


def _items(draft: Draft, paths: Iterable[str] | None) -> Iterator[UntaggedItem]:
    forgotten = Tombstones(draft)
    for log in draft.notes(paths):
        if log.log_date and not draft.obstacle(log):
            items = untagged_items(log)
            yield from (item for item in items if not any(map(forgotten.holds, item.parts)))


class Count(NamedTuple):
    number: int
    #: No log was left for later.
    is_complete: bool


def count_pending(workspace: Workspace, draft: Draft, budget: float = math.inf) -> Count:
    """How many items look worth keeping by their words alone, so that no model is loaded.

    Logs that were not counted before are read newest first, until `budget` bytes are used up.
    """
    cache = Cache(workspace.root, "pending")
    before = cache.read()
    # A log's likely items hold until the log, one of these lists or the program changes.
    lists = [draft.read(path) for path in (DISMISSED.path, FORGOTTEN.path)]
    decided = version_of(f"{__version__} {lists!r}")
    logs = [note for note in draft.notes() if note.log_date]
    likely: dict[str, list[str]] = {}
    for log in sorted(logs, key=lambda log: str(log.log_date), reverse=True):
        key = version_of(f"{decided} {log.path} {log.version}")
        if key in before:
            likely[key] = before[key]
        elif budget > 0:
            budget -= len(log.data)
            items = read_log_items(draft, [log.path]).pending
            likely[key] = [item.id for item in items if is_likely_by_words(item)]
    if likely != before:
        cache.replace(likely)
    ids = {id for in_log in likely.values() for id in in_log}
    return Count(len(ids - _ruled_out(workspace).read().keys()), len(likely) == len(logs))


def is_likely_by_words(item: UntaggedItem) -> bool:
    return classify(item.text, item.above).confidence >= LIKELY


def record_ruled_out(workspace: Workspace, ids: Collection[str]) -> None:
    """Keep the count from announcing items that `suggest`, which looks closer, does not list."""
    cache = _ruled_out(workspace)
    if not (recorded := cache.read()).keys() >= set(ids):
        cache.replace(recorded | dict.fromkeys(ids, True))


def _ruled_out(workspace: Workspace) -> Cache:
    return Cache(workspace.root, "ruled-out")


def pending_notice(number: int, is_complete: bool = True) -> str | None:
    items = "1 untagged log item looks" if number == 1 else f"{number:,} untagged log items look"
    items = items if is_complete else f"At least {items}"
    return f"{items} worth keeping at first sight: `memorykit suggest`" if number else None
