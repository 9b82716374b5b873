"""What each chat has been given, and whether it has opted out of memory.

Only hashes are kept: no prompt and no memory's text.
"""

import contextlib
import hashlib
import os
import re
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from memorykit.errors import MemorykitError, Refused
from memorykit.home import folders
from memorykit.home.ledger import Ledger

OptOut = Literal["turn", "chat", "resume"]

OFF_VARIABLE = "MEMORYKIT_OFF"
BY_VARIABLE = "variable"
KEEP_SECONDS = 30 * 24 * 3600
#: A write that names no chat is taken for the last prompting chat's, for this long.
TURN_SECONDS = 3600
#: A hook has two seconds in all.
_LOCK_SECONDS = 1.0

_MARKERS: dict[str, OptOut] = {"nomemory-chat": "chat", "nomemory": "turn", "memory-on": "resume"}
_MARKER = re.compile(
    r"(?<![a-z0-9_/`])[#＃](nomemory-chat|nomemory|memory-on)(?![a-z0-9_-])", re.IGNORECASE
)
_REASONS = {
    "turn": "This turn has opted out of memory (#nomemory). The next prompt ends that.",
    "chat": "This chat has opted out of memory (#nomemory-chat). Send #memory-on to end that.",
    BY_VARIABLE: f"This chat has opted out of memory ({OFF_VARIABLE} is set where it runs).",
}


class Chat:
    def __init__(self, session: str) -> None:
        self._name = hashlib.sha256(session.encode("utf-8", "replace")).hexdigest()[:24]
        self._ledger = Ledger(_folder() / f"{self._name}.json")
        self._state = self._ledger.read()

    @property
    def given(self) -> frozenset[str]:
        """The fingerprints of the memories that it has."""
        return frozenset(self._state.get("given", ()))

    @property
    def opened(self) -> bool | None:
        """Whether it has its opening context. None: no start of it was ever announced."""
        return self._state.get("opened")

    @property
    def opt_out(self) -> str | None:
        """Why it takes no part in memory just now, or None."""
        return _REASONS.get(self._state.get("off", ""))

    @property
    def was_switched_off(self) -> bool:
        return bool(self._state.get("was_switched_off"))

    def give(self, fingerprints: Iterable[str], *, opened: bool = False) -> None:
        with self._ledger.update(_LOCK_SECONDS) as self._state:
            self._state["given"] = sorted(self.given.union(fingerprints))
            if opened:
                self._state["opened"] = True

    def start_over(self) -> None:
        """It is new, or has lost what it was given to compaction. An opt-out stays."""
        with self._ledger.update(_LOCK_SECONDS) as self._state:
            self._state.update(given=[], opened=False)

    def follow(self, asked: str | None) -> str:
        """The opt-out that holds after a prompt that `asked` this. A turn's ends by itself."""
        before = self._state.get("off", "")
        off = "chat" if before == "chat" else asked or ""
        if asked == "resume":
            off = ""
        if off != before:
            with self._ledger.update(_LOCK_SECONDS) as self._state:
                self._state["off"] = off
        if asked == BY_VARIABLE and not self.was_switched_off:
            with self._ledger.update(_LOCK_SECONDS) as self._state:
                self._state["was_switched_off"] = True
        return off


def record_opt_out(chat: Chat | None, asked: str | None, project: Path | None) -> bool:
    """Whether a turn that `asked` this is opted out. Writes that name no chat will go by it."""
    off = chat.follow(asked) if chat else asked
    if off in _REASONS:
        with _latest().update(_LOCK_SECONDS) as latest:
            latest[str(project)] = {"off": off, "at": time.time()}
    elif str(project) in _latest().read():
        with _latest().update(_LOCK_SECONDS) as latest:
            latest.pop(str(project), None)
    return off in _REASONS


def opt_out_in(prompt: str) -> OptOut | None:
    """What the prompt's marker asks for. Of several, the most private counts."""
    found = {marker.lower() for marker in _MARKER.findall(prompt)}
    return next((asked for marker, asked in _MARKERS.items() if marker in found), None)


def opt_out_reason(project: Path | None, session: str | None = None) -> str | None:
    """Why this chat takes no part in memory. `project` is its project's vault, if it has one."""
    if os.environ.get(OFF_VARIABLE, "0") not in ("", "0"):
        return _REASONS[BY_VARIABLE]
    if session:
        return Chat(session).opt_out
    latest = _latest().read().get(str(project))
    return _REASONS[latest["off"]] if latest and time.time() < latest["at"] + TURN_SECONDS else None


def require_not_opted_out(project: Path | None, session: str | None = None) -> None:
    if reason := opt_out_reason(project, session):
        raise Refused(f"Nothing was saved. {reason}")


def was_switched_off(session: str) -> bool:
    """Whether it ever ran with the variable set, which its transcript does not show."""
    return Chat(session).was_switched_off


def forget_old_chats() -> None:
    for record in _folder().glob("*.json"):
        with contextlib.suppress(MemorykitError, OSError):
            is_old = record.stat().st_mtime < time.time() - KEEP_SECONDS
            if is_old and not _has_opted_out(Ledger(record).read()):
                record.unlink()
                record.with_suffix(".json.lock").unlink()


def _has_opted_out(state: dict[str, object]) -> bool:
    """A chat can be resumed, and its transcript captured, at any age. So this is kept for good."""
    return bool(state.get("was_switched_off")) or state.get("off") == "chat"


def _folder() -> Path:
    return folders.data_dir() / "chats"


def _latest() -> Ledger:
    """By project: the opt-out of the chat that prompted last, if it has one."""
    return Ledger(folders.data_dir() / "opt-outs.json")
