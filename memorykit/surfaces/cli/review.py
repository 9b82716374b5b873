"""`review`."""

from typing import TYPE_CHECKING, Any

import click

from memorykit.errors import BadInput
from memorykit.surfaces.cli import render, review_render
from memorykit.surfaces.cli.command import Invocation, command
from memorykit.surfaces.cli.curate import reason_option
from memorykit.surfaces.cli.options import dry_run_option
from memorykit.surfaces.cli.remember import render_receipt
from memorykit.surfaces.cli.terminal import is_attended

if TYPE_CHECKING:
    from memorykit.entries.receipts import Receipt


@command(
    "review",
    "review",
    "review --list",
    "review knowledge.md#gateway keep --version 3f9a1c07b2e4",
    "review knowledge.md#uses-npm supersede --replacement knowledge.md#uses-pnpm",
    "review profile.md#likes-tea merge --replacement profile.md#tea --version 3f9a1c07b2e4",
)
@click.argument("ref", required=False)
@click.argument("decision", required=False)
@click.option("--list", "list_all", is_flag=True, help="List the whole queue.")
@click.option("--keep-all", is_flag=True, help="Keep all that waits only for having changed.")
@click.option(
    "--skip",
    metavar="REF",
    multiple=True,
    help="Leave this entry out of the batch, or of --keep-all.",
)
@click.option("--version", metavar="VERSION", help="The entry's version, as the review shows it.")
@click.option("--text", help="The new wording, to shorten, correct or merge.")
@click.option("--type", help="The new type, to retag.")
@click.option("--replacement", metavar="REF", help="The other entry: merge, supersede, keep.")
@click.option("--replacement-version", metavar="VERSION", help="Refuse if that entry has changed.")
@reason_option
@dry_run_option
def review(
    run: Invocation,
    ref: str | None,
    decision: str | None,
    list_all: bool,
    keep_all: bool,
    skip: tuple[str, ...],
    dry_run: bool,
    **details: Any,
) -> None:
    """Judge what is new, doubtful, repeated or contradictory.

    At a terminal this walks through the queue; elsewhere it prints the next batch. DECISION is
    accept or reject (a candidate, proposal or suggestion), keep, shorten, retag, merge, correct,
    supersede or archive. With --replacement, keep says that both entries hold.
    `memorykit undo` takes one back.
    """
    is_deciding = bool(ref or dry_run or any(details.values()))
    if (is_deciding and not decision) or is_deciding + list_all + bool(keep_all or skip) > 1:
        raise BadInput("Give a REF and a DECISION, or --list, or --keep-all, or nothing.")
    if ref and decision:
        run.emit(run.memory.review.decide(ref, decision, dry_run=dry_run, **details), _render)
    elif keep_all:
        kept = run.vault.review.keep_all(skip)
        undo = f" `memorykit undo {kept.change}` takes it back." if kept.change else ""
        summary = f"Kept {render.count(kept, 'entry', 'entries')}.{render.dim(undo)}"
        run.emit({"kept": int(kept)}, lambda _: summary)
    elif list_all:
        run.emit(run.vault.review.list(), review_render.render_queue)
    elif is_attended() and not (run.as_json or skip):
        from memorykit.surfaces.cli.review_walk import walk

        walk(run.vault.review)
    else:
        run.emit(run.vault.review.batch(skip, suggestions=True), review_render.render_batch)


def _render(receipt: "Receipt") -> str:
    if receipt.dry_run:
        return render.coloured_diff(receipt.diff) if receipt.diff else "No note would change."
    return render_receipt(receipt)
