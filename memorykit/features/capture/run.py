"""One pass over some transcripts: read, classify and file a batch, save the positions, repeat."""

import errno
import os
import time
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import PurePath
from typing import BinaryIO

from indexer.models import Progress
from memorykit.entries.candidates import candidate_entries
from memorykit.features.capture.classify import classify
from memorykit.features.capture.cursors import Cursors
from memorykit.features.capture.file_candidates import Utterance, file_candidates, uses_llm
from memorykit.features.capture.project import Project
from memorykit.features.capture.reader import Cursor, Message, Reader, stamp_of
from memorykit.workspace.opt_outs import was_switched_off
from memorykit.workspace.workspace import Workspace

_BATCH_STATEMENTS = 200
_BATCH_BYTES = 32 * 1024 * 1024
_PROGRESS_BYTES = 1024 * 1024


@dataclass
class CaptureReport:
    vault: str
    #: Transcripts that had something new.
    transcripts: int = 0
    #: Messages read in this project's chats.
    messages: int = 0
    #: The refs of the new candidates.
    candidates: list[str] = field(default_factory=list)
    #: Messages of other projects that `backfill` passed over, by folder.
    elsewhere: dict[str, int] = field(default_factory=Counter)
    #: Transcripts that the next run goes on with.
    remaining: int = 0
    notices: list[str] = field(default_factory=list)


class CaptureRun:
    def __init__(
        self,
        workspace: Workspace,
        cursors: Cursors,
        progress: Progress | None = None,
        seconds: float | None = None,
    ) -> None:
        self._workspace, self._cursors, self._progress = workspace, cursors, progress
        self._deadline = None if seconds is None else time.monotonic() + seconds
        self._project = Project(workspace.root)
        self._was_switched_off = cache(was_switched_off)
        self._report = CaptureReport(str(workspace.root))
        self._utterances: list[Utterance] = []
        self._moved: dict[str, Cursor | None] = {}
        self._done = self._saved = self._shown = self._total = 0

    def read_all(self, due: Mapping[str, Cursor]) -> CaptureReport:
        report = self._report
        left = {path: _bytes_left(path, cursor) for path, cursor in due.items()}
        self._total, report.remaining = sum(left.values()), len(due)
        may_continue = bool(due) and self._has_room()
        for path, cursor in due.items():
            may_continue = may_continue and self._read(path, cursor)
            report.remaining -= may_continue
        self._save()
        if self._progress and not report.remaining:
            self._progress("transcripts", self._total, self._total)
        report.notices = list(dict.fromkeys(report.notices))
        return report

    def _read(self, path: str, cursor: Cursor) -> bool:
        """Whether to go on to the next transcript."""
        try:
            file = _open(path)
        except OSError as error:
            self._skip_unreadable(path, cursor, error)
            return True
        self._report.transcripts += 1
        with file:
            reader = Reader(path, file, cursor)
            may_continue = self._read_lines(path, reader)
            reader.pause()
        self._moved[path] = cursor
        if reader.unreadable:
            self._report.notices.append(f"{path}: passed over {reader.unreadable} damaged line(s).")
        return may_continue

    def _read_lines(self, path: str, reader: Reader) -> bool:
        position = reader.cursor.position
        before = self._done - position.offset
        for message in reader.lines():
            if message:
                self._collect(message, reader.cursor)
            self._done = before + position.offset
            if self._progress and self._done - self._shown >= _PROGRESS_BYTES:
                self._shown = self._done
                self._progress("transcripts", min(self._done, self._total), self._total)
            if (
                len(self._utterances) >= _BATCH_STATEMENTS
                or self._done - self._saved >= _BATCH_BYTES
            ):
                reader.pause()
                self._moved[path] = reader.cursor
                self._save()
                if not self._has_room():
                    return False
            if self._deadline and time.monotonic() > self._deadline:
                return False
        return True

    def _collect(self, message: Message, cursor: Cursor) -> None:
        if not self._is_ours(message.folder, cursor):
            if cursor.queued:
                self._report.elsewhere[message.folder] += 1
            return
        if message.session and self._was_switched_off(message.session):
            return
        self._report.messages += 1
        self._utterances += (
            Utterance(*statement, message.role, message.time, message.source)
            for statement in classify(message.role, message.text)
            if statement.kind or uses_llm(self._workspace)
        )

    def _is_ours(self, folder: str, cursor: Cursor) -> bool:
        if not folder:
            return cursor.named
        former = cursor.former_folder
        return bool(former and PurePath(folder).is_relative_to(former)) or self._project.holds(
            folder
        )

    def _save(self) -> None:
        """Candidates first: after a crash in between, the same lines are only read again."""
        if self._utterances:
            filed = file_candidates(self._workspace, self._utterances)
            self._report.candidates += filed.refs
            self._report.notices += filter(None, [filed.notice])
        if self._moved:
            now = self._workspace.now().isoformat(timespec="seconds")
            self._cursors.save(self._moved, last_run=now)
        self._utterances, self._moved, self._saved = [], {}, self._done

    def _has_room(self) -> bool:
        most = self._workspace.config.capture.max_waiting
        if len(candidate_entries(self._workspace.draft())) < most:
            return True
        self._report.notices.append(
            f"Capture pauses while {most:,} candidates wait (capture.max_waiting). "
            "CaptureRun `memorykit review`; it then goes on from here."
        )
        return False

    def _skip_unreadable(self, path: str, cursor: Cursor, error: OSError) -> None:
        cursor.stamp, cursor.queued = stamp_of(path), False
        self._moved[path] = cursor if cursor.stamp else None
        if cursor.stamp:
            self._report.notices.append(f"{path} cannot be read ({error.strerror}).")


def _open(path: str) -> BinaryIO:
    if os.path.exists(path) and not os.path.isfile(path):  # a pipe would wait for ever
        raise OSError(errno.EINVAL, "it is not a regular file")
    return open(path, "rb")


def _bytes_left(path: str, cursor: Cursor) -> int:
    return max((stamp_of(path) or (0, 0))[0] - cursor.position.offset, 0)
