"""A vault's review: what waits, a batch of it to judge, and the decisions."""

import builtins
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import replace
from datetime import date
from typing import TYPE_CHECKING, NamedTuple

from memorykit.entries.receipts import Outcome, Receipt, read_back, write_entry
from memorykit.entries.refs import locate_entry
from memorykit.entries.review_queue import Due, PendingEntry, current_due, survey
from memorykit.entries.reviewed import REVIEWED, mark_reviewed, pair_fingerprint
from memorykit.entries.statuses import is_set_aside
from memorykit.entries.successors import LIKELY, find_successors, possible_replacements
from memorykit.errors import BadInput
from memorykit.features.review import batches, log_lines
from memorykit.features.review.decisions import Decider, Details, allowed_decisions, check_decision
from memorykit.features.review.results import Batch, KeptCount, Pair, Proposal, Queue, QueueItem
from memorykit.notes.entries import Entry
from memorykit.store.draft import Draft
from memorykit.store.guard import refuse_credentials
from memorykit.store.plan import Purpose
from memorykit.text.secrets import mask
from memorykit.workspace.workspace import Workspace

if TYPE_CHECKING:
    from memorykit.features.review.similar_pairs import Similarity

#: What is wrong or withheld comes before what is merely new.
_URGENCY = (
    *("conflicted", "drifted", "proposed", "contradiction", "candidate", "restated"),
    *("replacement", "lookalike", "changed"),
)
#: How many of the newest waiting entries are searched for what they may have replaced.
_NEWEST_COMPARED = 100


class _Surveyed(NamedTuple):
    queue: Queue
    entries: dict[str, Entry]
    similarity: "Similarity"


class Review:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def status(self) -> Due:
        """Whether a review is due. Loads no model."""
        return current_due(self._workspace)

    def list(self) -> Queue:
        """All that waits, and the entries that are paired with it. The most urgent come first."""
        return replace(self._survey().queue, suggestions=log_lines.proposed_lines(self._workspace))

    def batch(self, skip: Collection[str] = (), *, suggestions: bool = False) -> Batch:
        """The most urgent entry and those most related to it, passing over the refs in `skip`.

        With `suggestions`, also a few untagged log lines that look worth keeping.
        """
        queue, entries, similarity = self._survey()
        items, draft = {item.ref: item for item in queue.items}, self._workspace.draft()
        refs = [ref for ref, item in items.items() if item.since and ref not in skip]
        refs = [*refs[:1], *similarity.nearest_first(refs[0], refs[1:])] if refs else []
        # An open question must not wait behind entries that are only new.
        refs.sort(key=lambda ref: items[ref].reasons == ("changed",))
        wanted = set(refs)
        pairs = [pair for pair in queue.pairs if pair.first in wanted or pair.second in wanted]
        chosen = batches.fill(
            [batches.with_evidence(draft, items[ref], entries[ref]) for ref in group]
            for group in batches.groups(refs, pairs)
        )
        inside = {item.ref for item in chosen}
        return Batch(
            items=chosen,
            pairs=[pair for pair in pairs if {pair.first, pair.second} <= inside],
            remaining=len(wanted - inside),
            due=queue.due,
            degraded=queue.degraded,
            suggestions=log_lines.suggested_lines(self._workspace, skip) if suggestions else [],
        )

    def decide(
        self,
        ref: str,
        decision: str,
        *,
        version: str | None = None,
        text: str | None = None,
        type: str | None = None,
        replacement: str | None = None,
        replacement_version: str | None = None,
        reason: str | None = None,
        dry_run: bool = False,
    ) -> Receipt:
        """Carry out one decision on an entry, or on a suggested log line.

        shorten and correct take a `text`, retag a `type`, archive a `reason`. merge and supersede
        take the `replacement`: the entry that stays in this one's place. keep with a `replacement`
        says that both hold. Only supersede and keep can do without the `version`.
        """
        # Recall shows pairs and drift with no version, and an agent must settle them in one call.
        if not version and decision != "keep" and not (replacement and decision == "supersede"):
            raise BadInput("A decision needs the entry's version, as the review shows it.")
        if line := log_lines.find_line(self._workspace, ref, version):
            return log_lines.decide_line(self._workspace, line, decision, type, dry_run)
        details = Details(text, type, replacement, replacement_version, reason)
        build = self._builder(ref, decision, version, details)
        if dry_run:
            return self._preview(ref, build)
        with self._workspace.store.lock():
            self._workspace.write("", build, dry_run=True)  # what is refused starts no review
            survey(self._workspace, start=True)
            purpose = Purpose.RECORD if text or decision == "accept" else Purpose.UPKEEP
            return write_entry(self._workspace, f"review: {decision}", build, purpose=purpose)

    def keep_all(self, skip: Collection[str] = ()) -> KeptCount:
        """Keep each entry that only waits for having changed, but for the refs in `skip`."""
        queue, entries, _ = self._survey()
        refs = [item.ref for item in queue.items if item.reasons == ("changed",)]
        kept = [entries[ref] for ref in refs if ref not in skip]
        count = KeptCount(len(kept))
        count.change = self._workspace.write(
            "review: keep all", lambda draft: mark_reviewed(draft, kept), Purpose.UPKEEP
        ).change
        return count

    def _preview(self, ref: str, build: Callable[[Draft], Outcome]) -> Receipt:
        """A receipt for the entry as it still is, with the diff of what would be done to it."""
        outcome, plan, _ = self._workspace.write("", build, dry_run=True)
        diff = "".join(change.diff() for change in plan.changes if change.path != REVIEWED.path)
        receipt = read_back(self._workspace, Outcome(outcome.action, ref), None)
        return replace(receipt, dry_run=True, diff=mask(diff))

    def _builder(
        self, ref: str, decision: str, version: str | None, details: Details
    ) -> Callable[[Draft], Outcome]:
        check_decision(decision, details)
        refuse_credentials(details.text or "")
        later = (
            self._shown_as_successors(ref) if decision == "keep" and not details.replacement else []
        )

        def build(draft: Draft) -> Outcome:
            entry = locate_entry(draft, ref, version)
            REVIEWED.add(draft, (pair_fingerprint(entry.text, text) for text in later))
            return Decider(self._workspace, draft, details).decide(decision, entry)

        return build

    def _shown_as_successors(self, ref: str) -> builtins.list[str]:
        """The texts that the queue shows as replacing the entry. To keep it settles those pairs."""
        ref = locate_entry(self._workspace.draft(), ref).ref
        self._workspace.index.update(embed=False)
        return [hit.text for hit in find_successors(self._workspace, [ref], LIKELY).get(ref, ())]

    def _survey(self) -> _Surveyed:
        from memorykit.features.review.similar_pairs import Similarity

        today = self._workspace.today()
        every, waiting, due = survey(self._workspace)
        pending = {item.entry.ref: item for item in waiting}
        entries = {e.ref: e for e in every if e.ref in pending or not is_set_aside(e, today)}
        similarity = Similarity(self._workspace, list(entries.values()) if waiting else [])
        pairs = self._pairs(similarity, pending, entries)
        reasons = defaultdict(set, {ref: set(item.reasons) for ref, item in pending.items()})
        for pair in pairs:
            reasons[pair.first].add(pair.kind)
            reasons[pair.second].add(pair.kind)
        items = [_item(entries[ref], why, pending.get(ref), today) for ref, why in reasons.items()]
        items.sort(key=lambda item: (_URGENCY.index(item.reasons[0]), item.since or date.max))
        return _Surveyed(Queue(items, pairs, due, similarity.degraded), entries, similarity)

    def _pairs(
        self, similarity: "Similarity", pending: dict[str, PendingEntry], entries: dict[str, Entry]
    ) -> builtins.list[Pair]:
        """The unsettled pairs that have a waiting entry: lookalikes, then possible replacements."""
        newest = sorted(pending, key=lambda ref: entries[ref].date or date.min)[-_NEWEST_COMPARED:]
        likely = possible_replacements(self._workspace, newest, LIKELY)
        judged = filter(None, (item.verdict for item in pending.values()))
        refs = [
            *((old.ref, new.ref) for old, new in likely),
            *((v.old.ref, v.new.ref) for v in judged),
        ]
        pairs = {frozenset((pair.first, pair.second)): pair for pair in similarity.pairs(pending)}
        for old, new in refs:
            if old in entries and new in entries:
                pair = Pair(old, new, "replacement", similarity.between(old, new))
                pairs.setdefault(frozenset((old, new)), pair)
        settled = REVIEWED.read(self._workspace.draft())
        return [
            pair
            for pair in pairs.values()
            if pair_fingerprint(entries[pair.first].text, entries[pair.second].text) not in settled
        ]


def _item(entry: Entry, reasons: set[str], pending: PendingEntry | None, today: date) -> QueueItem:
    verdict = pending.verdict if pending else None
    sources = (verdict.old.ref, verdict.new.ref) if verdict else ()
    return QueueItem(
        ref=entry.ref,
        version=entry.version,
        type=entry.type,
        title=mask(entry.title),
        status=entry.status_on(today),
        text=mask(entry.text),
        reasons=tuple(sorted(reasons, key=_URGENCY.index)),
        since=pending.since if pending else None,
        decisions=allowed_decisions(entry, today, has_proposal=bool(verdict)),
        drift=pending.drift if pending else (),
        proposal=Proposal(verdict.verdict, sources, verdict.model) if verdict else None,
    )
