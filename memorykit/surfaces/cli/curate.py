"""`status` and `important`."""

import click

from memorykit.surfaces.cli.command import Invocation, command
from memorykit.surfaces.cli.remember import render_receipt

reason_option = click.option(
    "--reason",
    type=click.Choice(["asked", "wrong", "expired"]),
    help="Why it is archived: the user asked, it was shown wrong, or it expired and is replaced.",
)
version_option = click.option("--version", help="Refuse if the entry is no longer at this version.")


@command(
    "status",
    "status knowledge.md#gateway archived --reason wrong",
    "status knowledge.md#old-port superseded --by knowledge.md#new-port",
)
@click.argument("ref")
@click.argument("status")
@reason_option
@click.option("--by", "replacement", metavar="REF", help="The current entry that replaces it.")
@version_option
def status(run: Invocation, ref: str, status: str, **options: str | None) -> None:
    """Set an entry's status.

    STATUS is active, candidate, hypothesis, conflicted, stale, superseded or archived. Only
    active and conflicted entries are recalled; `search --history` finds the others.
    """
    run.emit(run.memory.set_status(ref, status, **options), render_receipt)


@command("important", "important profile.md#allergies", "important profile.md#allergies --no")
@click.argument("ref")
@click.option("--no", "ordinary", is_flag=True, help="Take the mark away.")
@version_option
def important(run: Invocation, ref: str, ordinary: bool, version: str | None) -> None:
    """Mark an entry as important.

    It comes first in MEMORY.md, wins near-ties in search, and never moves to memory/cold/.
    """
    run.emit(run.memory.mark_important(ref, not ordinary, version=version), render_receipt)
