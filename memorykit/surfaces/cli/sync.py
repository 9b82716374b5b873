"""`sync`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from memorykit.home import folders
from memorykit.surfaces.cli import render
from memorykit.surfaces.cli.command import Invocation, command

if TYPE_CHECKING:
    from memorykit.features.sync.run import SyncReport, VaultSync


@command("sync", "sync --remote git@example.com:me/memory.git", "sync")
@click.option("--remote", metavar="URL", help="Your private git repository. It is remembered.")
def sync(run: Invocation, remote: str | None) -> None:
    """Exchange your private memories with other machines.

    It merges what they have sent to your git remote, and sends what is new here. The exit code is
    1 if the remote cannot be reached, a conflict was found, or something was not synced.
    """
    from memorykit.memory import Memory

    # Not this folder's vault, which may be the one that a sync has to bring back.
    with Memory.open(folders.global_vault()) as memory:
        report = memory.sync(remote)
    run.emit(report, _render)
    if report.needs_attention:
        raise click.exceptions.Exit(1)


def _render(report: "SyncReport") -> str:
    details = [line for vault in report.vaults for line in _render_vault(vault)]
    return render.lines(
        [f"Synced with {report.remote}{':' if details else '. Nothing was new.'}", *details]
    )


def _render_vault(vault: "VaultSync") -> list[str]:
    root = Path(vault.vault)
    moved = {"received": vault.received, "sent": vault.sent}
    counts = [
        f"{verb} {render.count(len(paths), 'file')}" for verb, paths in moved.items() if paths
    ]
    lines = [f"  {root.name}: {', '.join(counts)}"] if counts else []
    for copy in (*vault.conflicts, *vault.waiting):
        lines.append(f"  Conflict: both texts are in {render.address(str(root / copy))}")
    if vault.conflicts or vault.waiting:
        lines.append("    Correct the note if the wrong text was kept, then delete that file.")
    for problem in vault.problems:
        place = root if problem.path == "." else f"{root / problem.path}:{problem.line}"
        lines.append(f"  {render.address(str(place))}: {problem.message}")
    return lines
