"""Which chats have opted out of memory, by a marker in a prompt or by a variable."""

import os
import re
import time
from pathlib import Path
from typing import Literal

from memorykit.errors import Refused
from memorykit.home import folders
from memorykit.home.ledger import Ledger
from memorykit.workspace.chats import chat_ledger

OptOut = Literal["turn", "chat", "resume"]

OFF_VARIABLE = "MEMORYKIT_OFF"
BY_VARIABLE = "variable"
#: A write that names no chat is taken for the last prompting chat's, for this long.
TURN_SECONDS = 3600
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


def record_opt_out(session: str | None, asked: str | None, project: Path | None) -> bool:
    """Whether a turn that `asked` this is opted out. Writes that name no chat will go by it."""
    off = _follow(session, asked) if session else asked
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


def chat_opt_out(session: str) -> str | None:
    """Why this chat takes no part in memory just now, or None."""
    return _REASONS.get(chat_ledger(session).read().get("off", ""))


def opt_out_reason(project: Path | None, session: str | None = None) -> str | None:
    """Why this caller takes no part in memory. `project` is its project's vault, if it has one."""
    if os.environ.get(OFF_VARIABLE, "0") not in ("", "0"):
        return _REASONS[BY_VARIABLE]
    if session:
        return chat_opt_out(session)
    latest = _latest().read().get(str(project))
    return _REASONS[latest["off"]] if latest and time.time() < latest["at"] + TURN_SECONDS else None


def require_not_opted_out(project: Path | None, session: str | None = None) -> None:
    if reason := opt_out_reason(project, session):
        raise Refused(f"Nothing was saved. {reason}")


def was_switched_off(session: str) -> bool:
    """Whether a chat ever ran with the variable set, which its transcript does not show."""
    return bool(chat_ledger(session).read().get("was_switched_off"))


def _follow(session: str, asked: str | None) -> str:
    """The opt-out that holds after a prompt that `asked` this. A turn's ends by itself."""
    ledger = chat_ledger(session)
    state = ledger.read()
    off = "" if asked == "resume" else "chat" if state.get("off") == "chat" else asked or ""
    changes: dict[str, object] = {"off": off}
    if asked == BY_VARIABLE:
        changes["was_switched_off"] = True
    if any(state.get(key, "") != value for key, value in changes.items()):
        with ledger.update(_LOCK_SECONDS) as state:
            state.update(changes)
    return off


def _latest() -> Ledger:
    """By project: the opt-out of the chat that prompted last, if it has one."""
    return Ledger(folders.data_dir() / "opt-outs.json")
