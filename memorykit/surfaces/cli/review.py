"""`review`."""

import sys
from typing import Any

import click

from memorykit.errors import BadInput
from memorykit.surfaces.cli import review_wording, wording
from memorykit.surfaces.cli.command import Invocation, command
from memorykit.surfaces.cli.curate import reason_option
from memorykit.surfaces.cli.remember import render_receipt


@command(
    "review",
    "review",
    "review --list",
    "review knowledge.md#gateway keep --version 3f9a1c07b2e4",
    "review profile.md#likes-tea merge --other profile.md#tea --version 3f9a1c07b2e4",
)
@click.argument("ref", required=False)
@click.argument("decision", required=False)
@click.option("--list", "whole", is_flag=True, help="List the whole queue.")
@click.option("--keep-all", is_flag=True, help="Keep all that waits only for having changed.")
@click.option("--version", help="The entry's version, as the review shows it.")
@click.option("--text", help="The new wording, to shorten, correct or merge.")
@click.option("--type", help="The new type, to retag.")
@click.option("--other", metavar="REF", help="The entry to merge into, or that replaces it.")
@click.option("--other-version", metavar="VERSION", help="Refuse if that entry has changed.")
@reason_option
@click.option("--dry-run", is_flag=True, help="Show a decision as a diff, and change nothing.")
def review(
    run: Invocation,
    ref: str | None,
    decision: str | None,
    whole: bool,
    keep_all: bool,
    dry_run: bool,
    **details: Any,
) -> None:
    """Judge what is new, doubtful, repeated or contradictory.

    At a terminal this walks through the queue; elsewhere it prints the next batch. DECISION is
    accept or reject (a candidate), keep, shorten, retag, merge, correct, supersede or archive.
    `memorykit undo` takes one back.
    """
    is_deciding = bool(ref or dry_run or any(details.values()))
    if (is_deciding and not decision) or is_deciding + whole + keep_all > 1:
        raise BadInput("Give a REF and a DECISION, or --list, or --keep-all, or nothing.")
    if ref and decision:
        _decide(run, ref, decision, dry_run, details)
    elif keep_all:
        kept = {"kept": run.vault.review.keep_all()}
        run.emit(kept, lambda _: f"Kept {wording.count(kept['kept'], 'entry', 'entries')}.")
    elif whole:
        run.emit(run.vault.review.queue(), review_wording.render_queue)
    elif sys.stdin.isatty() and sys.stdout.isatty() and not run.as_json:
        from memorykit.surfaces.cli.review_walk import walk

        walk(run.vault.review)
    else:
        run.emit(run.vault.review.batch(), review_wording.render_batch)


def _decide(run: Invocation, ref: str, decision: str, dry_run: bool, given: dict[str, Any]) -> None:
    if dry_run:
        diff = run.memory.preview_decision(ref, decision, **given)
        run.emit({"diff": diff}, lambda _: wording.coloured_diff(diff) or "No note would change.")
    else:
        run.emit(run.memory.decide(ref, decision, **given), render_receipt)
