"""A vault's review: what waits, a batch of it to judge, and the decisions."""

from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import replace
from datetime import date
from typing import TYPE_CHECKING, NamedTuple

from memorykit.entries.receipts import Outcome, Receipt, read_back, write_entry
from memorykit.entries.refs import locate_entry
from memorykit.entries.review_queue import Due, current_due, survey
from memorykit.entries.reviewed import REVIEWED, mark_reviewed
from memorykit.entries.statuses import is_set_aside
from memorykit.errors import BadInput
from memorykit.features.review import batches
from memorykit.features.review.decisions import Decider, Details, check_decision
from memorykit.features.review.results import Batch, Queue, QueueItem
from memorykit.notes.entries import Entry
from memorykit.store.draft import Draft
from memorykit.store.guard import refuse_credentials
from memorykit.store.plan import Purpose
from memorykit.text.secrets import mask
from memorykit.workspace.workspace import Workspace

if TYPE_CHECKING:
    from memorykit.features.review.similar_pairs import Likeness

#: What is wrong or withheld comes before what is merely new.
_URGENCY = ("conflicted", "contradiction", "candidate", "restated", "lookalike", "changed")


class _Found(NamedTuple):
    queue: Queue
    entries: dict[str, Entry]
    likeness: "Likeness"


class Review:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def status(self) -> Due:
        """Whether a review is due. Loads no model."""
        return current_due(self._workspace)

    def list(self) -> Queue:
        """All that waits, and the entries that read like it. The most urgent come first."""
        return self._find().queue

    def batch(self, skip: Collection[str] = ()) -> Batch:
        """The most urgent entry and those most related to it, passing over the refs in `skip`."""
        queue, entries, likeness = self._find()
        items, draft = {item.ref: item for item in queue.items}, self._workspace.draft()
        refs = [ref for ref, item in items.items() if item.since and ref not in skip]
        refs = [*refs[:1], *likeness.nearest_first(refs[0], refs[1:])] if refs else []
        wanted = set(refs)
        pairs = [pair for pair in queue.pairs if pair.first in wanted or pair.second in wanted]
        chosen = batches.fill(
            [batches.with_evidence(draft, items[ref], entries[ref]) for ref in group]
            for group in batches.groups(refs, pairs)
        )
        inside = {item.ref for item in chosen}
        pairs = [pair for pair in pairs if {pair.first, pair.second} <= inside]
        return Batch(chosen, pairs, len(wanted - inside), queue.due, queue.degraded)

    def decide(
        self,
        ref: str,
        decision: str,
        *,
        version: str,
        text: str | None = None,
        type: str | None = None,
        replacement: str | None = None,
        replacement_version: str | None = None,
        reason: str | None = None,
        dry_run: bool = False,
    ) -> Receipt:
        """shorten and correct take a `text`, retag a `type`, archive a `reason`. merge and
        supersede take the `replacement`: the entry that stays in this one's place."""
        details = Details(text, type, replacement, replacement_version, reason)
        build = self._builder(ref, decision, version, details)
        if dry_run:
            return self._preview(ref, build)
        with self._workspace.store.lock():
            self._workspace.write("", build, dry_run=True)  # what is refused starts no review
            survey(self._workspace, start=True)
            purpose = Purpose.RECORD if text or decision == "accept" else Purpose.UPKEEP
            return write_entry(self._workspace, f"review: {decision}", build, purpose=purpose)

    def keep_all(self) -> int:
        """Keep each entry that only waits for having changed, as after adopting a vault."""
        queue, entries, _ = self._find()
        plain = [entries[item.ref] for item in queue.items if item.reasons == ("changed",)]
        self._workspace.write(
            "review: keep all", lambda draft: mark_reviewed(draft, plain), Purpose.UPKEEP
        )
        return len(plain)

    def _preview(self, ref: str, build: Callable[[Draft], Outcome]) -> Receipt:
        """The entry as it still is, with what would be done to it."""
        outcome, plan, _ = self._workspace.write("", build, dry_run=True)
        diff = "".join(one.diff() for one in plan.changes if one.path != REVIEWED.path)
        receipt = read_back(self._workspace, Outcome(outcome.action, ref), None)
        return replace(receipt, dry_run=True, diff=mask(diff))

    def _builder(
        self, ref: str, decision: str, version: str, details: Details
    ) -> Callable[[Draft], Outcome]:
        check_decision(decision, details)
        refuse_credentials(details.text or "")
        if not version:
            raise BadInput("A decision needs the entry's version, as the review shows it.")

        def build(draft: Draft) -> Outcome:
            entry = locate_entry(draft, ref, version)
            return Decider(self._workspace, draft, details).decide(decision, entry)

        return build

    def _find(self) -> _Found:
        from memorykit.features.review.similar_pairs import Likeness

        today = self._workspace.today()
        every, waiting, due = survey(self._workspace)
        since = {one.entry.ref: one.since for one in waiting}
        entries = {e.ref: e for e in every if e.ref in since or not is_set_aside(e, today)}
        likeness = Likeness(self._workspace, list(entries.values()) if waiting else [])
        pairs = likeness.pairs(since)
        reasons = defaultdict(set, {one.entry.ref: {one.reason} for one in waiting})
        for pair in pairs:
            reasons[pair.first].add(pair.kind)
            reasons[pair.second].add(pair.kind)
        items = [_queued(entries[ref], why, since.get(ref), today) for ref, why in reasons.items()]
        items.sort(key=lambda item: (_URGENCY.index(item.reasons[0]), item.since or date.max))
        return _Found(Queue(items, pairs, due, likeness.degraded), entries, likeness)


def _queued(entry: Entry, reasons: set[str], since: date | None, today: date) -> QueueItem:
    return QueueItem(
        ref=entry.ref,
        version=entry.version,
        type=entry.type,
        title=mask(entry.title),
        status=entry.status_on(today),
        text=mask(entry.text),
        reasons=tuple(sorted(reasons, key=_URGENCY.index)),
        since=since,
    )
