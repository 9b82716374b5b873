"""The review at a terminal: one entry at a time, and each change as a diff before it is made."""

from typing import TYPE_CHECKING, Any

import click

from memorykit.errors import Conflict, MemorykitError
from memorykit.surfaces.cli import render, review_render
from memorykit.surfaces.cli.terminal import choose, edited, say

if TYPE_CHECKING:
    from memorykit.features.review.api import Review
    from memorykit.features.review.results import Batch, QueueItem

_KEYS = {
    "a": "accept",
    "r": "reject",
    "k": "keep",
    "c": "correct",
    "s": "shorten",
    "t": "retag",
    "m": "merge",
    "u": "supersede",
    "h": "archive",
    "n": "next",
    "q": "quit",
}


def walk(review: "Review") -> None:
    skipped: set[str] = set()
    decided, outcome = 0, ""
    while outcome != "quit" and (batch := review.batch(skipped)).items:
        if not outcome:
            say(review_render.degraded_line(batch.degraded))
        for item in (item for item in batch.items if item.since and item.ref not in skipped):
            to_go = review.status().waiting - len(skipped)
            say(f"\n{render.dim(f'── {to_go:,} to go ──')}")
            say(review_render.render_item(item, batch))
            outcome = _ask_about(review, item, batch)
            decided += outcome not in ("next", "quit", "changed")
            skipped.update([item.ref] if outcome == "next" else ())
            if outcome not in ("keep", "next"):
                break  # it may have changed the other entries of this batch
    left = review.status().waiting
    summary = f"{decided:,} decided, {left:,} still waiting."
    say(f"\n{summary}" if decided or left else review_render.NOTHING)


def _ask_about(review: "Review", item: "QueueItem", batch: "Batch") -> str:
    """Ask about one entry. Returns the decision, next, quit, or changed (read it again)."""
    keys = {key: name for key, name in _KEYS.items() if name in (*item.decisions, "next", "quit")}
    menu = "  ".join(name.replace(key, f"[{key}]", 1) for key, name in keys.items())
    while True:
        answer = choose(f"{menu}\n", [*keys, *keys.values()])
        decision = keys.get(answer, answer)
        if decision in ("next", "quit"):
            return decision
        try:
            if _decide(review, item, decision, _details(decision, item, batch)):
                return decision
        except MemorykitError as error:
            say(click.style(str(error), fg="yellow"))
            if isinstance(error, Conflict):
                return "changed"


def _decide(review: "Review", item: "QueueItem", decision: str, details: dict[str, Any]) -> bool:
    if diff := review.decide(
        item.ref, decision, version=item.version, dry_run=True, **details
    ).diff:
        say(render.coloured_diff(diff))
        if not click.confirm("Apply?", default=True):
            return False
    receipt = review.decide(item.ref, decision, version=item.version, **details)
    undo = f" `memorykit undo {receipt.change}` takes it back." if receipt.change else ""
    say(f"{receipt.action.title()}.{render.dim(undo)}")
    return True


def _details(decision: str, item: "QueueItem", batch: "Batch") -> dict[str, Any]:
    if decision in ("correct", "shorten"):
        text = click.prompt("New text (empty opens your editor)", default="", show_default=False)
        return {"text": text or edited(item.text)}
    if decision == "retag":
        return {"type": click.prompt("New type (P, E, K, B or S)")}
    details: dict[str, Any] = {}
    if decision == "archive":
        details["reason"] = click.prompt("Why", type=click.Choice(["asked", "wrong", "expired"]))
    if decision in ("merge", "supersede") or details.get("reason") == "expired":
        versions = {other.ref: other.version for other, _ in review_render.partners(item, batch)}
        question = "Merge into" if decision == "merge" else "Replaced by"
        likely = next(iter(versions), "")
        other = click.prompt(f"{question} (a ref or title)", likely, show_default=bool(likely))
        details |= {"replacement": other, "replacement_version": versions.get(other)}
    return details
