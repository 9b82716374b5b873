"""Queue older transcripts and read them. If this is stopped, it goes on where it was."""

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from indexer.models import Progress
from memorykit.errors import BadInput, NotFound, Refused
from memorykit.features.capture.api import live_transcripts, require_project
from memorykit.features.capture.cursors import Cursors
from memorykit.features.capture.reader import Cursor, Position, stamp_of
from memorykit.features.capture.run import CaptureReport, CaptureRun
from memorykit.features.capture.transcripts import HOSTS, host_named, transcripts_in
from memorykit.store.guard import check_mode
from memorykit.store.plan import Purpose
from memorykit.workspace.workspace import Workspace


def backfill(
    workspace: Workspace,
    kind: str | None,
    source: str | Path | None,
    said_in: str | None,
    progress: Progress | None,
) -> CaptureReport:
    require_project(workspace)
    check_mode(Purpose.RECORD, workspace.config, workspace.root)
    if workspace.config.controls.habits_only:
        raise Refused("Nothing was captured: controls.habits_only allows no project memories.")
    cursors = Cursors(workspace)
    found = list(_older(workspace, kind, source))
    former = os.path.expanduser(said_in or "")
    due: dict[str, Cursor] = {}
    for host, path in found:
        fresh = Cursor(host, queued=True, named=source is not None, former_folder=former)
        cursor = _resumed(cursors.get(path), fresh)
        if cursor.stamp != stamp_of(path):
            due[path] = cursor
    cursors.save(due)
    report = CaptureRun(workspace, cursors, progress).read_all(due)
    if not found:
        report.notices.append("No transcripts (*.jsonl) were found. Name a folder with --source.")
    return report


def _older(
    workspace: Workspace, kind: str | None, source: str | Path | None
) -> Iterator[tuple[str, str]]:
    if source is None:
        return live_transcripts(workspace, kind)
    if kind is None:
        raise BadInput(f"Say whose transcripts {source} holds: --kind {' or '.join(HOSTS)}.")
    host, folder = host_named(kind), Path(os.path.expanduser(source)).absolute()
    if not folder.exists():
        raise NotFound(f"There is no folder {source}. Check the path.")
    return ((host.name, path) for path in transcripts_in(folder))


def _resumed(known: Cursor | None, fresh: Cursor) -> Cursor:
    """A saved position is of use only if it passed over nothing that is wanted now."""
    if known is None or known.since:
        return fresh
    same_choice = replace(known, position=Position(), stamp=None, queued=True) == fresh
    return replace(known, queued=True) if same_choice else fresh
