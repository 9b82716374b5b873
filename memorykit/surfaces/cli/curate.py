"""`set-status` and `important`."""

import click

from memorykit.surfaces.cli.command import Invocation, command
from memorykit.surfaces.cli.options import version_option
from memorykit.surfaces.cli.remember import render_receipt

reason_option = click.option(
    "--reason",
    type=click.Choice(["asked", "wrong", "expired"]),
    help="Why it is archived: the user asked, it was shown wrong, or it expired and is replaced.",
)


@command(
    "set-status",
    "set-status knowledge.md#gateway archived --reason wrong",
    "set-status knowledge.md#old-port superseded --replacement knowledge.md#new-port",
)
@click.argument("ref")
@click.argument("status")
@reason_option
@click.option("--replacement", metavar="REF", help="The current entry that replaces it.")
@version_option
def set_status(run: Invocation, ref: str, status: str, **options: str | None) -> None:
    """Set an entry's status.

    STATUS is active, candidate, hypothesis, conflicted, stale, superseded or archived. Only
    active and conflicted entries are recalled; `search --history` finds the others.
    """
    run.emit(run.memory.set_status(ref, status, **options), render_receipt)


@command("important", "important profile.md#allergies", "important profile.md#allergies --remove")
@click.argument("ref")
@click.option("--remove", is_flag=True, help="Take the mark away.")
@version_option
def important(run: Invocation, ref: str, remove: bool, version: str | None) -> None:
    """Mark an entry as important.

    It comes first in MEMORY.md, wins near-ties in search, and never moves to memory/cold/.
    """
    run.emit(run.memory.important(ref, remove=remove, version=version), render_receipt)
