"""Capture for one vault: consent, and following live transcripts."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from memorykit.entries.candidates import candidate_entries
from memorykit.errors import MemorykitError, Refused
from memorykit.features.capture.cursors import Cursors
from memorykit.features.capture.project import Project
from memorykit.features.capture.reader import Cursor, stamp_of
from memorykit.features.capture.run import CaptureReport, CaptureRun
from memorykit.features.capture.transcripts import HOSTS, host_named, transcripts_in
from memorykit.home import registry
from memorykit.workspace.workspace import Clock, Workspace

#: The listener has other vaults to look after.
FOLLOW_SECONDS = 10.0


@dataclass(frozen=True)
class CaptureStatus:
    vault: str
    enabled: bool
    #: Chats in this folder are captured.
    project: str
    #: Where transcripts are looked for, and how many are there, of any project.
    folders: tuple[str, ...]
    transcripts: int
    #: Transcripts that `backfill` has not finished, and candidates that wait for review.
    queued: int
    waiting: int
    last_run: str | None


class Capture:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def on(self) -> CaptureStatus:
        """Capture what is said in this project from now on."""
        require_project(self._workspace)
        if not _is_enabled(self._workspace):
            _start_here(self._workspace, Cursors(self._workspace))
            registry.register(self._workspace.root, capture=True)
        return self.status()

    def off(self) -> CaptureStatus:
        """Stop, and empty the queue. Candidates stay until they are reviewed."""
        if _is_enabled(self._workspace):
            registry.register(self._workspace.root, capture=False)
        cursors = Cursors(self._workspace)
        if cursors.paths or cursors.has_begun:
            cursors.save(dict.fromkeys(cursors.paths), begun=False)
        return self.status()

    def status(self) -> CaptureStatus:
        workspace, cursors = self._workspace, Cursors(self._workspace)
        folders = (
            path for host in HOSTS.values() for path in host.folders(workspace.config.capture)
        )
        return CaptureStatus(
            vault=str(workspace.root),
            enabled=_is_enabled(self._workspace),
            project=str(Project(workspace.root).folder),
            folders=tuple(map(str, folders)),
            transcripts=sum(1 for _ in live_transcripts(self._workspace)),
            queued=len(cursors.queued),
            waiting=len(candidate_entries(workspace.draft())),
            last_run=cursors.last_run,
        )

    def now(self) -> CaptureReport:
        """Read all that is new, if capture is on, and go on with what `backfill` has queued."""
        return capture_live_chats(self._workspace, seconds=None)


def capture_live_chats(
    workspace: Workspace, seconds: float | None = FOLLOW_SECONDS
) -> CaptureReport:
    """Read what is new, if capture is on, and go on with the queue."""
    note_pause(workspace)
    cursors = Cursors(workspace)
    due: dict[str, Cursor] = {}
    if _is_enabled(workspace):
        if not cursors.has_begun:
            _start_here(workspace, cursors)
        due = {
            path: cursors.get(path) or Cursor(host, since=cursors.since)
            for host, path in live_transcripts(workspace)
        }
        unlisted = (path for path in cursors.paths if path not in due)
        cursors.save(dict.fromkeys(path for path in unlisted if not os.path.exists(path)))
        due = {path: cursor for path, cursor in due.items() if cursor.stamp != stamp_of(path)}
    due |= {path: cursor for path in cursors.queued if (cursor := cursors.get(path))}
    return CaptureRun(workspace, cursors, seconds=seconds).read_all(
        {} if _is_paused(workspace) else due
    )


def note_pause(workspace: Workspace) -> None:
    """Keep what is said during a pause from being captured later. Call it whenever one may have
    begun or ended: the listener need not be running."""
    if not _is_enabled(workspace):
        return
    cursors, is_paused = Cursors(workspace), _is_paused(workspace)
    if is_paused != cursors.was_paused:
        if not is_paused:
            _start_here(workspace, cursors)
        cursors.save({}, paused=is_paused)


def note_pauses(clock: Clock | None = None) -> None:
    """`note_pause` for every vault that has capture on, after a setting has changed."""
    for known in registry.registrations():
        if known.capture:
            with suppress(MemorykitError):
                note_pause(Workspace(known.vault, clock))


def _is_paused(workspace: Workspace) -> bool:
    return workspace.config.controls.mode != "on" or workspace.config.controls.habits_only


def _is_enabled(workspace: Workspace) -> bool:
    known = registry.registration(workspace.root)
    return bool(known and known.capture)


def require_project(workspace: Workspace) -> None:
    if workspace.is_global:
        raise Refused(
            "Capture is for a project's vault, and this is the global one. "
            "CaptureRun `memorykit install HOST` or `memorykit init` in the project first."
        )


def live_transcripts(workspace: Workspace, kind: str | None = None) -> Iterator[tuple[str, str]]:
    for host in [host_named(kind)] if kind else HOSTS.values():
        for folder in host.folders(workspace.config.capture):
            yield from ((host.name, path) for path in transcripts_in(folder))


def _start_here(workspace: Workspace, cursors: Cursors) -> None:
    """Leave all that the transcripts hold so far to `backfill`."""
    now = workspace.now().timestamp()
    moved: dict[str, Cursor | None] = {}
    for host, path in live_transcripts(workspace):
        cursor, stamp = cursors.get(path) or Cursor(host), stamp_of(path)
        if stamp and not cursor.queued and cursor.stamp != stamp:
            moved[path] = replace(cursor, stamp=stamp, start=stamp[0], since=now)
    if moved or not cursors.has_begun:
        cursors.save(moved, begun=True, since=now)
