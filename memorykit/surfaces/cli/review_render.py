"""A review's queue, batches and entries, for people."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import TYPE_CHECKING

import click

from memorykit.surfaces.cli import render
from memorykit.text.words import CJK

if TYPE_CHECKING:
    from memorykit.features.review.results import Batch, Pair, Queue, QueueItem

NOTHING = "Nothing waits for review."
_PIECE = re.compile(rf"[{CJK}]|[^\W{CJK}]+|\s+|.")
_LONGEST_DIFF = 2000
#: A pair's kind, as its older entry and as its later one is shown.
_RELATIONS = {
    "contradiction": ("May contradict", "May contradict"),
    "lookalike": ("Reads like", "Reads like"),
    "replacement": ("May be replaced by", "May replace"),
}
_VERDICTS = {
    "replaces": "that {later} replaces it",
    "contradicts": "that it contradicts {later}",
    "both hold": "that it holds beside {later}",
    "worth keeping": "it worth keeping",
}


def render_queue(queue: "Queue") -> str:
    rows = [
        f"{', '.join(item.reasons):<24} {render.address(item.ref)} {render.dim(item.version)}"
        for item in (*queue.items, *queue.suggestions)
    ]
    return (
        render.lines([*rows, queue.due.notice, degraded_line(queue.degraded)]) if rows else NOTHING
    )


def render_batch(batch: "Batch") -> str:
    items = [*batch.items, *batch.suggestions]
    if not items:
        return NOTHING
    more = f"{batch.remaining:,} more wait. " if batch.remaining else ""
    advice = render.dim(f"{more}Decide with `memorykit review REF DECISION --version VERSION`.")
    closing = render.lines([advice, degraded_line(batch.degraded)])
    return "\n\n".join([*(render_item(item, batch) for item in items), closing])


def render_item(item: "QueueItem", batch: "Batch") -> str:
    facts = dict.fromkeys([f"[{item.type}]", item.status, *item.reasons])
    if item.status != "untagged":
        facts[f"waiting since {item.since}" if item.since else "reviewed before"] = None
    lines = [
        render.address(item.ref),
        render.dim(" · ".join([*facts, f"version {item.version}"])),
        item.text,
        item.text_left_out and render.dim(f"… {item.text_left_out:,} more characters"),
        *(f"  {click.style(warning, fg='yellow')}" for warning in item.drift),
    ]
    if proposal := item.proposal:
        verdict = _VERDICTS[proposal.verdict].format(later=proposal.sources[-1])
        lines.append(f"  {click.style(f'{proposal.model} finds', fg='yellow')} {verdict}")
    for evidence in item.evidence:
        is_last_change = evidence.source == "History" and evidence == item.evidence[0]
        text = word_diff(evidence.text, item.text) if is_last_change else evidence.text
        lines.append(f"  {render.dim(evidence.source)}  {_indented(text)}")
    if item.evidence_left_out:
        lines.append(render.dim(f"  and {item.evidence_left_out} more; `memorykit show` has all"))
    for other, pair in partners(item, batch):
        verb = _RELATIONS[pair.kind][item.ref == pair.second]
        lines.append(f"  {click.style(verb, fg='yellow')} {render.address(other.ref)}")
        lines.append(f"    {_indented(word_diff(other.text, item.text))}")
    return render.lines(lines)


def partners(item: "QueueItem", batch: "Batch") -> Sequence[tuple["QueueItem", "Pair"]]:
    return [
        (other, pair)
        for pair in batch.pairs
        for other in batch.items
        if {item.ref, other.ref} == {pair.first, pair.second}
    ]


def degraded_line(degraded: str | None) -> str:
    return render.dim(f"Lookalikes: {degraded}.") if degraded else ""


def word_diff(old: str, new: str) -> str:
    """A diff by words, `[-removed-]{+added+}`. Texts with little in common give the old one."""
    before, after = _PIECE.findall(old[:_LONGEST_DIFF]), _PIECE.findall(new[:_LONGEST_DIFF])
    matcher = SequenceMatcher(str.isspace, before, after, autojunk=False)
    if matcher.ratio() < 0.6:
        return old[:_LONGEST_DIFF]
    parts = []
    for change, start, end, new_start, new_end in matcher.get_opcodes():
        removed, added = "".join(before[start:end]), "".join(after[new_start:new_end])
        if change == "equal":
            parts.append(removed)
        else:
            parts.append(removed and click.style(f"[-{removed}-]", fg="red"))
            parts.append(added and click.style(f"{{+{added}+}}", fg="green"))
    return "".join(parts)


def _indented(text: str) -> str:
    return text.replace("\n", "\n    ")
