"""Capture for one vault: consent, following live transcripts, and the queue of older ones."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from memorykit.errors import BadInput, NotFound, Refused
from memorykit.features.capture.cursors import Cursors
from memorykit.features.capture.project import Project
from memorykit.features.capture.reading import Cursor, Position, stamp_of
from memorykit.features.capture.run import Captured, Progress, Run
from memorykit.features.capture.transcripts import HOSTS, host_named, transcripts_in
from memorykit.features.capture.waiting import waiting_entries
from memorykit.features.workspace import Workspace
from memorykit.home import registry
from memorykit.store.guard import check_mode
from memorykit.store.plan import Purpose

#: The listener has other vaults to look after.
FOLLOW_SECONDS = 10.0


@dataclass(frozen=True)
class CaptureStatus:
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
        self._require_project()
        if not self._is_enabled():
            self._start_here(Cursors(self._workspace))
            registry.register(self._workspace.root, capture=True)
        return self.status()

    def off(self) -> CaptureStatus:
        """Stop, and empty the queue. Candidates stay until they are reviewed."""
        if self._is_enabled():
            registry.register(self._workspace.root, capture=False)
        cursors = Cursors(self._workspace)
        if cursors.paths or cursors.has_begun:
            cursors.save(dict.fromkeys(cursors.paths), begun=False)
        return self.status()

    def status(self) -> CaptureStatus:
        workspace, cursors = self._workspace, Cursors(self._workspace)
        folders = (one for host in HOSTS.values() for one in host.folders(workspace.config.capture))
        return CaptureStatus(
            enabled=self._is_enabled(),
            project=str(Project(workspace.root).folder),
            folders=tuple(map(str, folders)),
            transcripts=sum(1 for _ in self._live()),
            queued=len(cursors.queued),
            waiting=len(waiting_entries(workspace.draft())),
            last_run=cursors.last_run,
        )

    def follow(self, seconds: float | None = FOLLOW_SECONDS) -> Captured:
        """Read what is new, if capture is on, and go on with the queue. The listener calls it."""
        cursors, controls = Cursors(self._workspace), self._workspace.config.controls
        may_write = controls.mode == "on" and not controls.habits_only
        due: dict[str, Cursor] = {}
        if self._is_enabled():
            if not may_write or not cursors.has_begun:
                self._start_here(cursors)  # what is said during a pause is not for later either
            due = {path: cursors.get(path) or Cursor(host) for host, path in self._live()}
            unlisted = (path for path in cursors.paths if path not in due)
            cursors.save(dict.fromkeys(path for path in unlisted if not os.path.exists(path)))
            due = {path: cursor for path, cursor in due.items() if cursor.stamp != stamp_of(path)}
        due |= {path: cursor for path in cursors.queued if (cursor := cursors.get(path))}
        return Run(self._workspace, cursors, seconds=seconds).through(due if may_write else {})

    def backfill(
        self,
        kind: str | None = None,
        source: str | Path | None = None,
        *,
        said_in: str | None = None,
        progress: Progress | None = None,
    ) -> Captured:
        """Queue older transcripts and read them. If this is stopped, it goes on where it was.

        `said_in` is a folder whose chats count as this project's, such as its place before a move.
        """
        self._require_project()
        check_mode(Purpose.RECORD, self._workspace.config, self._workspace.root)
        if self._workspace.config.controls.habits_only:
            raise Refused("Nothing was captured: controls.habits_only allows no project memories.")
        cursors = Cursors(self._workspace)
        found = list(self._older(kind, source))
        former = os.path.expanduser(said_in or "")
        due: dict[str, Cursor] = {}
        for host, path in found:
            fresh = Cursor(host, queued=True, named=source is not None, former_folder=former)
            cursor = _resumed(cursors.get(path), fresh)
            if cursor.stamp != stamp_of(path):
                due[path] = cursor
        cursors.save(due)
        report = Run(self._workspace, cursors, progress).through(due)
        if not found:
            report.notices.append(
                "No transcripts (*.jsonl) were found. Name a folder with --source."
            )
        return report

    def _is_enabled(self) -> bool:
        known = registry.registration(self._workspace.root)
        return bool(known and known.capture)

    def _require_project(self) -> None:
        if self._workspace.is_global:
            raise Refused(
                "Capture is for a project's vault, and this is the global one. "
                "Run `memorykit install HOST` or `memorykit init` in the project first."
            )

    def _live(self, kind: str | None = None) -> Iterator[tuple[str, str]]:
        for host in [host_named(kind)] if kind else HOSTS.values():
            for folder in host.folders(self._workspace.config.capture):
                yield from ((host.name, path) for path in transcripts_in(folder))

    def _older(self, kind: str | None, source: str | Path | None) -> Iterator[tuple[str, str]]:
        if source is None:
            return self._live(kind)
        if kind is None:
            raise BadInput(f"Say whose transcripts {source} holds: --kind {' or '.join(HOSTS)}.")
        host, folder = host_named(kind), Path(source).expanduser().absolute()
        if not folder.exists():
            raise NotFound(f"There is no folder {source}. Check the path.")
        return ((host.name, path) for path in transcripts_in(folder))

    def _start_here(self, cursors: Cursors) -> None:
        """Leave all that the transcripts hold so far to `backfill`."""
        now = self._workspace.now().timestamp()
        moved: dict[str, Cursor | None] = {}
        for host, path in self._live():
            cursor, stamp = cursors.get(path) or Cursor(host), stamp_of(path)
            if stamp and not cursor.queued and cursor.stamp != stamp:
                moved[path] = replace(cursor, stamp=stamp, start=stamp[0], since=now)
        if moved or not cursors.has_begun:
            cursors.save(moved, begun=True)


def _resumed(known: Cursor | None, fresh: Cursor) -> Cursor:
    """A saved position is of use only if it passed over nothing that is wanted now."""
    if known is None or known.since:
        return fresh
    same_choice = replace(known, position=Position(), stamp=None, queued=True) == fresh
    return replace(known, queued=True) if same_choice else fresh
