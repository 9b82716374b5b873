"""`history` and `undo`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from memorykit.surfaces.cli.command import Invocation, command
from memorykit.surfaces.cli.options import dry_run_option
from memorykit.surfaces.cli.render import address, coloured_diff, count, dim, lines

if TYPE_CHECKING:
    from memorykit.features.history.undo import Event, UndoResult

_PATHS_SHOWN = 3
_DIFF_LINES_SHOWN = 20


@command("history", "history", "history MEMORY.md --diff", "history --id 12")
@click.argument("path", required=False)
@click.option(
    "--limit", type=click.IntRange(min=1), default=10, metavar="N", help="How many. Default: 10."
)
@click.option("--diff/--no-diff", default=None, help="Whole diffs, or none. Default: their start.")
@click.option("--id", type=int, metavar="ID", help="Show this one change in full.")
def history(
    run: Invocation, path: str | None, limit: int, diff: bool | None, id: int | None
) -> None:
    """List what memorykit changed, newest first, with diffs.

    With PATH, only the changes to that file or folder.
    """
    if id is not None:
        run.emit(run.vault.history.get(id), lambda event: _render_event(event, whole=True))
        return
    events = run.vault.history.list(path, limit=limit, diff=diff is not False)
    run.emit(events, lambda found: _render_events(found, path, diff))


@command("undo", "undo", "undo 12 --dry-run")
@click.argument("id", type=int, required=False)
@dry_run_option
def undo(run: Invocation, id: int | None, dry_run: bool) -> None:
    """Take back a change, keeping what was edited since.

    Without ID, the latest that is not undone yet. To redo a change, undo its undo.
    """
    run.emit(run.vault.history.undo(id, dry_run=dry_run), _render_undone)


def _render_events(events: "Sequence[Event]", path: str | None, diff: bool | None) -> str:
    if not events:
        return f"No changes to {path} are recorded." if path else "No changes are recorded yet."
    return ("\n" if diff is False else "\n\n").join(
        _render_event(event, bool(diff)) for event in events
    )


def _render_event(event: "Event", whole: bool) -> str:
    heading = [
        click.style(str(event.id), bold=True),
        dim(f"{event.time.astimezone():%Y-%m-%d %H:%M}"),
        event.action,
        _render_paths(event.paths),
    ]
    if event.undone_by:
        heading.append(dim(f"(undone by {event.undone_by})"))
    diff = event.diff.rstrip("\n").split("\n") if event.diff else []
    shown = diff if whole else diff[:_DIFF_LINES_SHOWN]
    hidden = len(diff) - len(shown)
    more = hidden and dim(f"… {count(hidden, 'more line')}: memorykit history --id {event.id}")
    return lines(["  ".join(heading), shown and coloured_diff("\n".join(shown)), more])


def _render_undone(done: "UndoResult") -> str:
    change = f"change {done.undone} ({done.action})"
    if not done.changed:
        return f"Nothing is left of {change} to undo."
    if done.dry_run:
        return lines([coloured_diff(done.diff), f"This would undo {change}."])
    redo = done.change and dim(f"To redo it: memorykit undo {done.change}")
    return lines([f"Undid {change} in {_render_paths(done.changed)}.", redo])


def _render_paths(paths: Sequence[str]) -> str:
    more = f" and {len(paths) - _PATHS_SHOWN:,} more" if len(paths) > _PATHS_SHOWN else ""
    return ", ".join(map(address, paths[:_PATHS_SHOWN])) + more
