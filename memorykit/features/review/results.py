"""What a review shows."""

from dataclasses import dataclass, field, replace
from datetime import date
from typing import Self

from memorykit.entries.review_queue import Due


@dataclass(frozen=True)
class Evidence:
    #: A log line's ref, or the field that it comes from: Evidence or History.
    source: str
    text: str


@dataclass(frozen=True)
class Proposal:
    """An LLM's verdict. `accept` carries it out, and `reject` drops it."""

    #: replaces, contradicts or both hold; for a log line, worth keeping.
    verdict: str
    #: The refs that were judged: the older entry and the later one, or the log line.
    sources: tuple[str, ...]
    model: str


@dataclass(frozen=True)
class QueueItem:
    ref: str
    version: str
    type: str | None
    title: str
    #: An entry's status, or untagged for a suggested log line.
    status: str
    text: str
    #: The most urgent first: conflicted, drifted, proposed, contradiction, candidate, restated,
    #: replacement, lookalike, changed; or suggested.
    reasons: tuple[str, ...]
    #: None for an entry that is only here because it is paired with a waiting one.
    since: date | None
    #: Only in a batch.
    evidence: tuple[Evidence, ...] = ()
    evidence_left_out: int = 0
    #: Characters cut from an entry that is too long for any batch. `show` gives the whole.
    text_left_out: int = 0
    #: The decisions that make sense for it. The first is the one that says yes.
    decisions: tuple[str, ...] = ()
    #: What it names that has moved or gone from the code.
    drift: tuple[str, ...] = ()
    proposal: Proposal | None = None

    def prefixed(self, prefix: str) -> Self:
        proposal = self.proposal
        if proposal:
            proposal = replace(proposal, sources=tuple(prefix + ref for ref in proposal.sources))
        return replace(self, ref=prefix + self.ref, proposal=proposal)


@dataclass(frozen=True)
class Pair:
    #: The older one is first.
    first: str
    second: str
    #: lookalike, contradiction, or replacement (the second may have replaced the first).
    #: All are guesses, for someone to judge.
    kind: str
    similarity: float


@dataclass(frozen=True)
class Queue:
    items: list[QueueItem]
    pairs: list[Pair]
    due: Due
    #: Why lookalikes were not looked for by meaning, or not among all entries.
    degraded: str | None
    #: Untagged log lines that an LLM proposes to keep.
    suggestions: list[QueueItem] = field(default_factory=list)


@dataclass(frozen=True)
class Batch:
    items: list[QueueItem]
    pairs: list[Pair]
    #: Queued entries that are not in this batch, and were not skipped.
    remaining: int
    due: Due
    degraded: str | None
    #: A few untagged log lines that look worth keeping, if they were asked for.
    suggestions: list[QueueItem] = field(default_factory=list)

    def prefixed(self, prefix: str) -> Self:
        return replace(
            self,
            items=[item.prefixed(prefix) for item in self.items],
            pairs=[
                replace(p, first=prefix + p.first, second=prefix + p.second) for p in self.pairs
            ],
            suggestions=[item.prefixed(prefix) for item in self.suggestions],
        )


class KeptCount(int):
    """How many entries were kept. `change` is the id to give `undo`; None if there were none."""

    change: int | None = None
