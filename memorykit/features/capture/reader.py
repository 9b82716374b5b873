"""Read a transcript on from a saved position, a line at a time."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import BinaryIO, NamedTuple

from memorykit.features.capture.transcripts import HOSTS, Line
from memorykit.notes.lines import version_of
from memorykit.text.own_words import is_machine_made, typed_in, without_hidden
from memorykit.workspace.opt_outs import is_off_for_good, opt_out_in

#: A longer line is an image or a tool's output, and is passed over in pieces.
LONGEST_LINE = 8 * 1024 * 1024
_FINGERPRINTED = 2048
_A_PROMPT = re.compile(rb'"queued_command"|"role": ?"user"(?!.{0,200}"tool_(?:result|use_id)")')
_OPT_OUT = re.compile("(?:#|＃)nomemory(?:-chat)?|<private".encode(), re.IGNORECASE)
_LONGEST_OPT_OUT = 20
_PRIVATE = re.compile(r"<\s*private", re.IGNORECASE)


@dataclass
class Position:
    """The next line to read, and what the lines before it have established."""

    offset: int = 0
    line: int = 1
    #: Of the file's first bytes and those just before `offset`.
    fingerprint: str = ""
    folder: str = ""
    session: str = ""
    #: What is not captured: this `turn`, the `reply` to private words, the `chat`, or all of a
    #: `subagent`'s transcript.
    off: str = ""


@dataclass
class Cursor:
    host: str
    position: Position = field(default_factory=Position)
    #: The file's size and time when it was last read to its end.
    stamp: tuple[int, int] | None = None
    #: Where the file ended, and when, as capture began. Only `backfill` takes what is before.
    start: int = 0
    since: float = 0
    queued: bool = False
    #: `backfill` was given this file by name, and perhaps the folder that the project had then.
    named: bool = False
    former_folder: str = ""


class Message(NamedTuple):
    role: str
    text: str
    time: datetime
    folder: str
    source: str
    session: str


def stamp_of(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


class Reader:
    """Moves its cursor as it reads. After an early stop, `pause` makes that fit to save."""

    def __init__(
        self, path: str, file: BinaryIO, cursor: Cursor, forks: frozenset[str] = frozenset()
    ) -> None:
        """`forks` are the transcripts whose origin is being traced through this one."""
        self._forks = forks | {path}
        self._path, self._file, self.cursor = path, file, cursor
        self._host = HOSTS[cursor.host]
        status = os.fstat(file.fileno())
        self._stamp = (status.st_size, status.st_mtime_ns)
        self.unreadable = 0
        self._until: datetime | None = None
        if self._was_rewritten():
            cursor.position, cursor.start, cursor.stamp = Position(), 0, None
        # A rewritten file's old lines are known by their time, since their places have changed.
        self._since = 0 if cursor.start else cursor.since

    def lines(self) -> Iterator[Message | None]:
        """One for each line, so that the caller can stop anywhere: None for most."""
        position = self.cursor.position
        self._file.seek(position.offset)
        while position.off != "subagent" and (data := self._file.readline(LONGEST_LINE)):
            whole = data.endswith(b"\n")
            if whole or len(data) < LONGEST_LINE:
                message = self._message(data, whole)
            else:
                message, whole = None, self._pass_long_line(data)
            # A last line with no end may be half written, so it is read again next time.
            if whole:
                position.offset, position.line = self._file.tell(), position.line + 1
            yield message
            if not whole:
                break
        self.cursor.stamp, self.cursor.queued = self._stamp, False

    def opt_out_at(self, time: datetime | None = None) -> str:
        """`Position.off` as it stood at that time; by default, at the transcript's end."""
        self._until = time
        for _ in self.lines():
            pass
        return self.cursor.position.off

    def pause(self) -> None:
        self.cursor.position.fingerprint = self._fingerprint()

    def _was_rewritten(self) -> bool:
        position, before = self.cursor.position, self.cursor.stamp
        if before and before != self._stamp and self._stamp[0] <= before[0]:
            return True
        return bool(position.offset) and self._fingerprint() != position.fingerprint

    def _fingerprint(self) -> str:
        offset = self.cursor.position.offset
        length = min(offset, _FINGERPRINTED)
        self._file.seek(0)
        head = self._file.read(length)
        self._file.seek(offset - length)
        tail = self._file.read(length)
        self._file.seek(offset)
        return version_of(head + tail)

    def _pass_long_line(self, piece: bytes) -> bool:
        """Whether it has an end. A prompt's opt-out counts, however large the image beside it."""
        is_prompt = _A_PROMPT.search(piece)
        while True:
            if is_prompt and (markers := _OPT_OUT.findall(piece)):
                self._is_on_record(b" ".join(markers).decode())
            if piece.endswith(b"\n") or not (more := self._file.readline(LONGEST_LINE)):
                return piece.endswith(b"\n")
            piece = piece[-_LONGEST_OPT_OUT:] + more

    def _message(self, data: bytes, whole: bool) -> Message | None:
        if not self._host.cue.search(data):
            return None
        try:
            parsed = json.loads(data.decode("utf-8-sig", "replace"))
        except (ValueError, RecursionError):
            self.unreadable += whole
            return None
        line = self._host.read(parsed) if isinstance(parsed, dict) else None
        if not line or (self._until and line.time and line.time > self._until):
            return None
        return self._follow(line)

    def _follow(self, line: Line) -> Message | None:
        """Take in what the line says of the chat, and give its message if that may be captured."""
        position = self.cursor.position
        if line.parent and not position.session and self._parent_opted_out(line):
            position.off = "chat"
        position.folder = line.folder or position.folder
        position.session = line.session or position.session
        if line.delegated:
            position.off = "subagent"
        text = "\n".join(part for part in line.texts if not is_machine_made(part))
        typed = "\n".join(map(typed_in, line.texts)).strip() if line.role == "user" else ""
        if not self._is_on_record(typed, line.is_mid_turn) or not text:
            return None
        time = line.time or datetime.fromtimestamp(self._stamp[1] / 1e9).astimezone()
        if position.offset < self.cursor.start or time.timestamp() < self._since:
            return None
        chat = position.session or os.path.basename(self._path)
        source = f"{self._host.name} chat {chat} line {position.line}"
        return Message(line.role, text, time, position.folder, source, position.session)

    def _parent_opted_out(self, first: Line) -> bool:
        """Whether this chat was forked from one under #nomemory-chat."""
        if is_off_for_good(first.parent):
            return True
        for path in set(map(str, self._host.parents(Path(self._path), first.parent))) - self._forks:
            with suppress(OSError), open(path, "rb") as file:
                parent = Reader(path, file, Cursor(self._host.name), self._forks)
                if parent.opt_out_at(first.time) == "chat":
                    return True
        return False

    def _is_on_record(self, typed: str, is_mid_turn: bool = False) -> bool:
        """Whether a message may be captured, given what the user `typed` in it."""
        position = self.cursor.position
        if not typed:
            return not position.off
        asked = opt_out_in(without_hidden(typed)) if "memory" in typed.lower() else None
        if asked == "resume" or (position.off != "chat" and (asked or not is_mid_turn)):
            position.off = asked if asked in ("turn", "chat") else ""
        if not position.off and _PRIVATE.search(typed):
            position.off = "reply"
            return True
        return not position.off
