"""What a review shows."""

from dataclasses import dataclass, replace
from datetime import date

from memorykit.entries.review_queue import Due


@dataclass(frozen=True)
class Evidence:
    #: A log line's ref, or the field that it comes from: Evidence or History.
    source: str
    text: str


@dataclass(frozen=True)
class QueueItem:
    ref: str
    version: str
    type: str | None
    title: str
    status: str
    text: str
    #: changed, candidate, conflicted, restated, lookalike, contradiction.
    reasons: tuple[str, ...]
    #: None for an entry that is only here because a waiting one reads like it.
    since: date | None
    #: Only in a batch.
    evidence: tuple[Evidence, ...] = ()
    evidence_left_out: int = 0
    #: Characters cut from an entry that is too long for any batch. `show` gives the whole.
    text_left_out: int = 0


@dataclass(frozen=True)
class Pair:
    #: The older one is first.
    first: str
    second: str
    #: lookalike or contradiction. Both are guesses, for someone to judge.
    kind: str
    similarity: float


@dataclass(frozen=True)
class Queue:
    items: list[QueueItem]
    pairs: list[Pair]
    due: Due
    #: Why lookalikes were not looked for by meaning, or not among all entries.
    degraded: str | None


@dataclass(frozen=True)
class Batch:
    items: list[QueueItem]
    pairs: list[Pair]
    #: Queued entries that are not in this batch, and were not skipped.
    remaining: int
    due: Due
    degraded: str | None

    def prefixed(self, prefix: str) -> "Batch":
        items = [replace(item, ref=prefix + item.ref) for item in self.items]
        pairs = [replace(p, first=prefix + p.first, second=prefix + p.second) for p in self.pairs]
        return replace(self, items=items, pairs=pairs)
