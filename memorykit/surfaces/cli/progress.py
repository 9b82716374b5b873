"""Progress bars on stderr, for work that turns out to take a while."""

import sys
import time
from contextlib import ExitStack
from typing import TYPE_CHECKING

import click

from memorykit.surfaces.cli import render

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

_LABELS = {
    "index": "Reading notes",
    "download": "Downloading the model",
    "embed": "Embedding",
    "transcripts": "Reading transcripts",
}
_IN_BYTES = ("download", "transcripts")
_QUIET_SECONDS = 0.5


class ProgressBars(ExitStack):
    """Call it with a stage and how far that has come. Off a terminal it names each stage once."""

    def __init__(self) -> None:
        super().__init__()
        self._started = time.monotonic()
        self._bars: Progress | None = None
        self._tasks: dict[str, TaskID | None] = {}

    def __call__(self, stage: str, done: int, total: int) -> None:
        amount = render.size if stage in _IN_BYTES else "{:,}".format
        if stage not in self._tasks:
            if 0 < total <= done or time.monotonic() - self._started < _QUIET_SECONDS:
                return
            self._tasks[stage] = self._begin(_LABELS[stage], amount(total))
        if self._bars and (task := self._tasks[stage]) is not None:
            shown = f"{amount(done)} of {amount(total)}"
            self._bars.update(task, completed=done, total=total or None, amount=shown)

    def _begin(self, label: str, total: str) -> "TaskID | None":
        if not sys.stderr.isatty():
            click.echo(f"{label} ({total})…", err=True)
            return None
        from rich import console, progress

        if self._bars is None:
            columns = (
                progress.BarColumn(),
                "{task.fields[amount]}",
                progress.TimeRemainingColumn(),
            )
            stderr = console.Console(stderr=True)
            self._bars = self.enter_context(
                progress.Progress("{task.description}", *columns, console=stderr, transient=True)
            )
        return self._bars.add_task(label, amount="")
