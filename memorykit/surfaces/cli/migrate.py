"""`migrate`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from memorykit.errors import NotFound
from memorykit.home import locate
from memorykit.surfaces.cli import render
from memorykit.surfaces.cli.command import Invocation, command
from memorykit.surfaces.cli.options import dry_run_option
from memorykit.surfaces.cli.terminal import can_answer

if TYPE_CHECKING:
    from memorykit.features.migrate.report import Migration


@command(
    "migrate",
    "--vault ~/notes migrate --dry-run",
    "migrate --split",
    "migrate --from ~/.claude/projects/PROJECT/memory",
)
@click.option(
    "--from",
    "source",
    metavar="DIR",
    type=click.Path(path_type=Path),
    help="Bring in Claude Code's memory folder or a basic-memory project. It is only read.",
)
@click.option(
    "--hand-over",
    is_flag=True,
    help="Replace hand-kept summaries and statistics with ones that the heartbeat keeps.",
)
@click.option(
    "--split",
    is_flag=True,
    help="Move your own sections of MEMORY.md into entries, with every word kept.",
)
@dry_run_option
@click.option("--yes", "-y", is_flag=True, help="Do not ask.")
def migrate(
    run: Invocation, source: Path | None, hand_over: bool, split: bool, dry_run: bool, yes: bool
) -> None:
    """Adopt the notes that you have, or another tool's.

    A preview comes first, and at a terminal a question. One `undo` takes it all back. From then
    on a running listener may distill the vault's logs.
    """
    if source is None and not locate.find_project_vault(run.chosen_vault):
        raise NotFound(
            "There is no vault here. To adopt this folder's notes, run "
            "`memorykit --vault . migrate`; for your global vault, add --global."
        )
    vault = run.vault_to_write
    if dry_run or not run.as_json:
        preview = vault.migrate(source=source, hand_over=hand_over, split=split, dry_run=True)
        run.emit(preview, lambda _: _render_preview(preview, with_diff=dry_run))
        for problem in () if run.as_json else preview.skipped:
            run.warn(str(problem))
        if dry_run:
            return
        if preview.changed and not yes and can_answer() and not _agrees():
            click.echo("Nothing was changed.")
            return
    run.emit(vault.migrate(source=source, hand_over=hand_over, split=split), _render_outcome)


def _agrees() -> bool:
    return click.confirm("Apply this? (--dry-run shows every line)", err=True)


def _render_preview(preview: "Migration", with_diff: bool) -> str:
    width = max((len(step.path) for step in preview.steps), default=0)
    steps = [f"  {render.address(step.path.ljust(width))}  {step.what}" for step in preview.steps]
    files = render.count(len(preview.changed), "file")
    entries = "1 entry" if preview.can_split == 1 else f"{preview.can_split} entries"
    hand_kept = ", ".join(preview.can_hand_over)
    return render.lines(
        [
            with_diff and preview.diff and render.coloured_diff(preview.diff) + "\n",
            f"{files} would change in {preview.vault}" if preview.changed else "Nothing to change.",
            *steps,
            hand_kept and f"--hand-over lets the heartbeat keep what you count in {hand_kept}.",
            preview.can_split and f"--split would make {entries} of your text in MEMORY.md.",
            with_diff and _pending(preview),
        ]
    )


def _render_outcome(done: "Migration") -> str:
    migrated = f"Migrated {done.vault}. `memorykit undo {done.change}` takes it back."
    return render.lines([done.change and migrated, _pending(done)])


def _pending(migration: "Migration") -> str:
    from memorykit.features.suggest.pending import pending_notice

    return pending_notice(migration.suggestions) or ""
