"""The `distill` and `heartbeat` commands."""

from typing import TYPE_CHECKING

import click

from memorykit.surfaces.cli import render
from memorykit.surfaces.cli.command import Invocation, command
from memorykit.surfaces.cli.options import dry_run_option

if TYPE_CHECKING:
    from memorykit.features.distill.report import DistillReport
    from memorykit.features.heartbeat import Heartbeat

_LISTED = 30


@command("distill", "distill --dry-run")
@dry_run_option
@click.option("--days", type=click.IntRange(min=1), metavar="N", help="Read only the last N days.")
def distill(run: Invocation, dry_run: bool, days: int | None) -> None:
    """File the logs' tagged items, and update MEMORY.md."""
    report = run.vault.distill(days=days, dry_run=dry_run)
    run.emit(report, _render_report)
    _warn_of_skipped(run, report)


@command("heartbeat", "--vault ~/notes heartbeat")
def heartbeat(run: Invocation) -> None:
    """Distill, index and do the upkeep, once. Made for cron."""
    with run.progress() as progress:
        beat = run.vault.heartbeat(progress=progress)
    run.emit(beat, _render_heartbeat)
    if beat.distill:
        _warn_of_skipped(run, beat.distill)
    if beat.index:
        run.warn_degraded(beat.index.degraded)
    for error in beat.errors:
        run.warn(error)
    if beat.errors:
        raise click.exceptions.Exit(1)


def _warn_of_skipped(run: Invocation, report: "DistillReport") -> None:
    for problem in () if run.as_json else report.skipped:
        run.warn(str(problem))


def _render_report(report: "DistillReport") -> str:
    by_action = {"filed": report.filed, "merged": report.merged, "replaced": report.replaced}
    rows = [
        f"{action:<9}{render.dim(item.item)} → {render.address(item.entry)}"
        for action, items in by_action.items()
        for item in items
    ]
    rows += [f"{'alike':<9}{first} and {second}" for first, second in report.lookalikes]
    if len(rows) > _LISTED:
        rows[_LISTED:] = [render.dim(f"… and {len(rows) - _LISTED:,} more; --json lists all")]
    counts = {action: len(items) for action, items in by_action.items()}
    counts |= {"skipped": len(report.skipped), "trimmed": report.trimmed}
    totals = [f"{number:,} {action}" for action, number in counts.items() if number]
    totals += [f"{render.count(report.mended, 'link')} updated"] if report.mended else []
    files = render.count(len(report.changed), "file")
    changed = f"{files} would change" if report.dry_run else f"{files} changed"
    summary = (
        "; ".join(filter(None, (", ".join(totals), changed))) if totals or report.changed else ""
    )
    diff = report.diff and render.coloured_diff(report.diff) + "\n"
    return render.lines([diff, *rows, f"{summary or 'Nothing new to file'} in {report.vault}"])


def _render_heartbeat(beat: "Heartbeat") -> str:
    index = beat.index and (
        f"Indexed {render.count(beat.index.passages, 'passage')} "
        f"in {render.count(beat.index.files, 'file')}"
    )
    return render.lines([beat.distill and _render_report(beat.distill), index, *beat.notices])
