"""`backup create`, `list` and `restore`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from memorykit.surfaces.cli.command import Invocation, command, group
from memorykit.surfaces.cli.options import dry_run_option
from memorykit.surfaces.cli.render import address, coloured_diff, count, dim, lines, size

if TYPE_CHECKING:
    from memorykit.features.history.backups import Backup, RestoreResult

backup = group("backup", "Save the whole vault, or bring it back.", "backup create", "backup list")


@command("create", "backup create", 'backup create --label "before the move"', parent=backup)
@click.option("--label", default="", metavar="TEXT", help="A few words to know it by.")
def create(run: Invocation, label: str) -> None:
    """Save every note and .memorykit/ as a zip file, and read it back."""
    created = run.vault.backups.create(label)
    for problem in created.problems:
        run.warn(f"Not saved: {problem}")
    run.emit(created, _render_created)


@command("list", "backup list --verify", parent=backup)
@click.option("--verify", is_flag=True, help="Read every file back; exit 1 if one is damaged.")
def list_backups(run: Invocation, verify: bool) -> None:
    """List this vault's backups, newest first."""
    backups = run.vault.backups.list(verify=verify)
    run.emit(backups, _render_list)
    if verify and any(found.problems for found in backups):
        raise click.exceptions.Exit(1)


@command(
    "restore",
    "backup restore latest --dry-run",
    "backup restore 20260304-120000 MEMORY.md",
    parent=backup,
)
@click.argument("backup")
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@dry_run_option
def restore(run: Invocation, backup: str, paths: tuple[str, ...], dry_run: bool) -> None:
    """Make the notes as they were, after backing up how they are.

    BACKUP is an id, `latest` or a backup's file. Notes made since are removed. With PATH, only
    those files and folders are restored.
    """
    run.emit(run.vault.backups.restore(backup, paths, dry_run=dry_run), _render_restored)


def _render_created(created: "Backup") -> str:
    saved = f"{count(created.files, 'file')} ({size(created.bytes)})"
    return lines(
        [f"Saved and checked {saved} as backup {address(created.id)}.", dim(str(created.path))]
    )


def _render_list(backups: "Sequence[Backup]") -> str:
    if not backups:
        return "There are no backups yet. `memorykit backup create` makes one."
    return lines([*map(_render_row, backups), dim(f"In {backups[0].path.parent}")])


def _render_row(found: "Backup") -> str:
    if found.problems:
        return f"{address(found.id)}  {click.style(found.problems[0], fg='red')}"
    contents = f"{count(found.files, 'file')}, {size(found.bytes)}"
    return f"{address(found.id)}  {found.time:%Y-%m-%d %H:%M}  {contents}  {found.label}".rstrip()


def _render_restored(done: "RestoreResult") -> str:
    if not done.changed:
        return f"Nothing differs from backup {done.backup}."
    written = len(done.changed) - len(done.removed)
    files = f"{count(written, 'file')} written, {len(done.removed):,} removed"
    if done.dry_run:
        return lines([coloured_diff(done.diff), f"Restoring {done.backup} would mean {files}."])
    return lines(
        [
            f"Restored backup {done.backup} in {done.vault}: {files}.",
            dim(f"How it was before is backup {done.previous}. `memorykit undo` goes back too."),
        ]
    )
