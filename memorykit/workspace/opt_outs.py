"""Which chats have opted out of memory, by a marker in a prompt or by a variable."""

import os
import re
import time
from pathlib import Path
from typing import Any, Literal

from memorykit.errors import Refused
from memorykit.home import folders
from memorykit.home.ledger import Ledger
from memorykit.workspace.chats import KEEP_SECONDS, chat_ledger

OptOut = Literal["turn", "chat", "resume"]

OFF_VARIABLE = "MEMORYKIT_OFF"
BY_VARIABLE = "variable"
#: A fork counts as opted out until its transcript shows which chat it came from.
UNKNOWN_FORK = "fork"
#: A call that names no chat may come from one that opted out, for this long after its last prompt.
TURN_SECONDS = 3600
_LOCK_SECONDS = 5.0

_MARKERS: dict[str, OptOut] = {"nomemory-chat": "chat", "nomemory": "turn", "memory-on": "resume"}
_MARKER = re.compile(
    r"(?<![a-z0-9_/`])[#＃](nomemory-chat|nomemory|memory-on)(?![a-z0-9_-])", re.IGNORECASE
)
_REASONS = {
    "turn": "This turn has opted out of memory (#nomemory). The next prompt ends that.",
    "chat": "This chat has opted out of memory (#nomemory-chat). Send #memory-on to end that.",
    UNKNOWN_FORK: "This chat may be a fork of one that opted out. Send #memory-on if it is not.",
    BY_VARIABLE: f"This chat has opted out of memory ({OFF_VARIABLE} is set where it runs).",
}


def record_opt_out(session: str | None, asked: str | None, project: Path | None) -> bool:
    """Whether a turn that `asked` this is opted out. Writes that name no chat will go by it."""
    off = _follow(session, asked) if session else asked if asked in _REASONS else ""
    name, now = chat_ledger(session or "").path.stem, time.time()
    known = _projects().read().get(str(project), {})
    if off or known.get("off") or name in known.get("chats", ()):
        with _projects().update(_LOCK_SECONDS) as projects:
            chats = projects.pop(str(project), {}).get("chats", {})
            chats[name] = {"off": off, "at": now}
            chats = {key: chat for key, chat in chats.items() if _still_matters(chat)}
            if chats:
                projects[str(project)] = {"off": off, "at": now, "chats": chats}
    return bool(off)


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
    latest = _projects().read().get(str(project))
    return _REASONS.get(latest["off"]) if latest and _is_recent(latest) else None


def require_not_opted_out(project: Path | None, session: str | None = None) -> None:
    """Refuse a write from a chat that opted out, or one that might be from such a chat."""
    if reason := opt_out_reason(project, session):
        raise Refused(f"Nothing was saved. {reason}")
    if not session and any(map(_is_recent, _opted_out_chats(project))):
        raise Refused(
            "Nothing was saved. A chat in this project has opted out of memory, and this call "
            "names no chat. Pass `session`: your chat's id, or any name in a script."
        )


def session_notice(project: Path | None, session: str) -> str:
    """What a chat must be told so that it can save while another one has opted out, or ""."""
    if not any(map(_is_recent, _opted_out_chats(project))):
        return ""
    return f"Another chat here has opted out of memory. To save, pass session={session!r}."


def has_opted_out_chat(project: Path | None) -> bool:
    """Whether a chat of this project is under #nomemory-chat."""
    return any(chat["off"] == "chat" for chat in _opted_out_chats(project))


def is_off_for_good(session: str) -> bool:
    """Whether a chat is under #nomemory-chat, or ever ran with the variable set."""
    state = chat_ledger(session).read()
    return state.get("off") == "chat" or bool(state.get("was_switched_off"))


def was_switched_off(session: str) -> bool:
    """Whether a chat ever ran with the variable set, which its transcript does not show."""
    return bool(chat_ledger(session).read().get("was_switched_off"))


def _follow(session: str, asked: str | None) -> str:
    """The opt-out that holds after a prompt that `asked` this. A turn's ends by itself."""
    ledger = chat_ledger(session)
    state = ledger.read()
    before = state.get("off", "")
    holds = before == "chat" or (before == UNKNOWN_FORK and asked != "chat")
    off: str = "" if asked == "resume" else before if holds else asked or ""
    changes: dict[str, object] = {"off": off}
    if asked == BY_VARIABLE:
        changes["was_switched_off"] = True
    if any(state.get(key, "") != value for key, value in changes.items()):
        with ledger.update(_LOCK_SECONDS) as state:
            state.update(changes)
            if off in ("chat", BY_VARIABLE):
                state.pop("activity", None)
    return off


def _opted_out_chats(project: Path | None) -> list[dict[str, Any]]:
    return list(_projects().read().get(str(project), {}).get("chats", {}).values())


def _is_recent(chat: dict[str, Any]) -> bool:
    return bool(time.time() < chat["at"] + TURN_SECONDS)


def _still_matters(chat: dict[str, Any]) -> bool:
    """A chat that is off for good may be forked long after its last prompt."""
    if chat["off"] == "chat":
        return bool(time.time() < chat["at"] + KEEP_SECONDS)
    return bool(chat["off"]) and _is_recent(chat)


def _projects() -> Ledger:
    """By project: the opt-out of the chat that prompted last, and all `chats` that have one."""
    return Ledger(folders.data_dir() / "opt-outs.json")
