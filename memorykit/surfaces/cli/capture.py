"""The `capture` and `backfill` commands."""

from typing import TYPE_CHECKING

import click

from memorykit.surfaces.cli import render
from memorykit.surfaces.cli.command import Invocation, command

if TYPE_CHECKING:
    from memorykit.features.capture.api import CaptureStatus
    from memorykit.features.capture.run import CaptureReport

_FOLDERS_NAMED = 3


@command("capture", "capture on", "capture now")
@click.argument("action", type=click.Choice(["on", "off", "status", "now"]), default="status")
def capture(run: Invocation, action: str) -> None:
    """Keep what is worth keeping from this project's chats.

    When on, the listener follows Claude Code's and Codex's transcripts, and keeps rules,
    preferences, decisions, corrections and verified fixes as candidates for `review`. `now` reads
    what is new at once, and needs no listener.
    """
    group = run.vault.capture
    if action != "now":
        run.emit({"on": group.on, "off": group.off, "status": group.status}[action](), _status)
        return
    if not group.status().enabled:
        run.warn("Capture is off here. Turn it on with `memorykit capture on`.")
    _emit(run, group.now())


@command("backfill", "backfill", "backfill --kind claude --source ~/old-laptop/.claude/projects")
@click.option("--kind", type=click.Choice(["claude", "codex"]), help="Default: both.")
@click.option("--source", metavar="DIR", help="Where the transcripts are. Default: the host's.")
@click.option("--said-in", metavar="DIR", help="Also take chats held there, as before a move.")
def backfill(run: Invocation, kind: str | None, source: str | None, said_in: str | None) -> None:
    """Capture from this project's older chats.

    It can be stopped at any time, and goes on where it was.
    """
    with run.progress() as progress:
        report = run.vault.backfill(kind, source, said_in=said_in, progress=progress)
    if report.elsewhere and not report.messages:
        busiest = sorted(report.elsewhere, key=lambda folder: -report.elsewhere[folder])
        named = ", ".join(folder or "no folder" for folder in busiest[:_FOLDERS_NAMED])
        run.warn(f"These chats were held elsewhere ({named}). To take them, add --said-in DIR.")
    _emit(run, report)


def _emit(run: Invocation, report: "CaptureReport") -> None:
    for notice in report.notices:
        run.warn(notice)
    read = f"{render.count(report.messages, 'new message')} of this project"
    summary = [
        f"Read {read} in {render.count(report.transcripts, 'transcript')}.",
        report.candidates
        and f"Kept {render.count(len(report.candidates), 'candidate')} in {report.vault}. "
        "Run `memorykit review`.",
        report.remaining and f"Still to read: {render.count(report.remaining, 'transcript')}.",
    ]
    run.emit(report, lambda _: render.lines(summary))


def _status(status: "CaptureStatus") -> str:
    how = (
        "The listener follows new chats; `memorykit backfill` reads older ones."
        if status.enabled
        else "Turn it on with `memorykit capture on`."
    )
    return render.lines(
        [
            f"Capture is {'on' if status.enabled else 'off'} for {status.project}. {how}",
            render.dim(
                f"{render.count(status.transcripts, 'transcript')} in {', '.join(status.folders)}"
            ),
            status.queued and f"Queued: {render.count(status.queued, 'transcript')}.",
            status.waiting and f"Waiting for review: {render.count(status.waiting, 'candidate')}.",
        ]
    )
