"""`init`, `where`, `add` and `show`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from memorykit.home import folders, locate
from memorykit.surfaces.cli import complete
from memorykit.surfaces.cli.command import Invocation, command, printable
from memorykit.surfaces.cli.options import given_text
from memorykit.surfaces.cli.render import address, dim, lines

if TYPE_CHECKING:
    from memorykit.features.browse.show import ShowResult
    from memorykit.workspace.init import InitResult


@command("init", "init ~/notes")
@click.argument("folder", required=False, type=click.Path(path_type=Path))
def init(run: Invocation, folder: Path | None) -> None:
    """Make a folder a vault. Nothing in it is overwritten.

    From now on a running listener may distill its logs. For notes that you already have,
    `migrate` does more.
    """
    from memorykit.workspace.init import initialize

    def render(made: "InitResult") -> str:
        if not made.created:
            return f"{made.vault} is a vault already."
        return f'Made the vault {made.vault}. In it, try: memorykit add K "Tea steeps at 80 °C"'

    chosen = run.chosen_vault or os.environ.get("MEMORYKIT_VAULT")
    run.emit(initialize(folder or Path(chosen or ".")), render)


@command("where", "where", "--global where")
def where(run: Invocation) -> None:
    """Print the vault that commands use here, and say why."""
    location = locate.locate(run.chosen_vault)
    places = {
        "vault": run.root,
        "reason": location.reason.name.lower(),
        "why": location.explanation(),
        "trusted": location.is_trusted,
        "team": location.team_vault,
        "global": folders.global_vault(),
        "config": folders.config_file(),
        "kept": folders.kept_dir(run.root),
        "index": folders.index_dir(run.root),
    }
    run.emit(places, lambda _: str(run.root))
    if not run.as_json:  # apart from the path, for `cd "$(memorykit where)"`
        click.echo(printable(dim(location.explanation())), err=True)


@command("add", 'add S "Docker hangs on ARM; fix: build on a native runner"')
@click.argument("type", shell_complete=complete.types)
@click.argument("text", nargs=-1, required=True)
def add(run: Invocation, type: str, text: tuple[str, ...]) -> None:
    """Append an item to today's log.

    TYPE is P (profile), E (event), K (knowledge), B (behavior) or S (skill). With - as TEXT, the
    text is read from standard input.
    """
    added = run.vault_to_write.add(type, given_text(text))
    run.emit(added, lambda _: f"Added {address(added.ref)} in {added.vault}")


@command("show", "show memory/skills.md#webhook-relay memory/2026-03-04.md:5")
@click.argument("refs", metavar="REF...", nargs=-1, required=True)
def show(run: Invocation, refs: tuple[str, ...]) -> None:
    """Print entries, passages or files, whole.

    Credentials are masked, since agents run this too.
    """
    shown = [run.memory.show(ref) for ref in refs]
    run.emit(shown, lambda _: "\n\n".join(map(_render_shown, shown)))


def _render_shown(shown: "ShowResult") -> str:
    status = shown.status if shown.status != "active" else None
    facts = " · ".join(filter(None, (shown.date, status, f"version {shown.version}")))
    backlinks = shown.backlinks and dim("← " + ", ".join(shown.backlinks))
    heading = f"{address(shown.ref)}  {dim(facts)}"
    return lines([heading, shown.text, backlinks])
