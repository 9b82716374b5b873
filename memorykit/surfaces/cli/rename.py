"""`rename` and `move`."""

from typing import TYPE_CHECKING

import click

from memorykit.surfaces.cli import render
from memorykit.surfaces.cli.command import Invocation, command
from memorykit.surfaces.cli.options import dry_run_option

if TYPE_CHECKING:
    from memorykit.entries.move import MoveResult


@command("rename", 'rename skills.md#webhook-relay "Relay webhooks through Tokyo"')
@click.argument("ref")
@click.argument("title", nargs=-1, required=True)
@dry_run_option
def rename(run: Invocation, ref: str, title: tuple[str, ...], dry_run: bool) -> None:
    """Retitle a heading, and update references to it."""
    _report(run, run.vault.rename(ref, " ".join(title), dry_run=dry_run))


@command("move", "move knowledge.md#webhook-relay S", "move tea.md drinks/tea.md")
@click.argument("ref")
@click.argument("destination")
@dry_run_option
def move(run: Invocation, ref: str, destination: str, dry_run: bool) -> None:
    """Move an entry or a file, and update references to it.

    An entry's DESTINATION is a type or a file. A file's is a path or a folder, counted from the
    vault's root.
    """
    _report(run, run.vault.move(ref, destination, dry_run=dry_run))


def _report(run: Invocation, moved: "MoveResult") -> None:
    for problem in moved.skipped:
        run.warn(f"Its references were not updated: {problem}")
    run.emit(moved, _render)


def _render(moved: "MoveResult") -> str:
    change = f"{moved.old} → {render.address(moved.ref)}"
    references = render.count(moved.references, "reference")
    if moved.dry_run:
        diff = moved.diff and render.coloured_diff(moved.diff)
        return render.lines([diff, f"{change} would update {references}. Nothing was changed."])
    return f"{change}\nUpdated {references} in {moved.vault}."
