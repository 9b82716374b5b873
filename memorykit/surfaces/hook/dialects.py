"""How each host words its hook calls, and wants its answers."""

import json
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

Moment = Literal["start", "resume", "prompt", "compacting"]

#: By the event's name in lower case. Gemini's PreCompress is absent: it fires on any turn.
_MOMENTS: dict[str, Moment] = {
    "sessionstart": "start",
    "userpromptsubmit": "prompt",
    "userpromptsubmitted": "prompt",
    "beforesubmitprompt": "prompt",
    "beforeagent": "prompt",
    "precompact": "compacting",
}
_IMPORT = re.compile(r"(?<!\S)@(\S*MEMORY\.md)(?!\w)")


@dataclass(frozen=True)
class Event:
    moment: Moment
    name: str
    session: str | None
    folder: str | None
    prompt: str


def _nested(event: Event, text: str) -> dict[str, Any]:
    return {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": text}}


def _flat(_: Event, text: str) -> dict[str, Any]:
    return {"additionalContext": text}


def _for_cursor(event: Event, text: str) -> dict[str, Any]:
    return {"additional_context": text, **({"continue": True} if event.moment == "prompt" else {})}


def _loads_nothing(_: Path) -> Iterator[Path]:
    yield from ()


def _loaded_by_openclaw(workspace: Path) -> Iterator[Path]:
    yield workspace / "MEMORY.md"


def _loaded_by_claude(project: Path) -> Iterator[Path]:
    """Its own memory of the project, and what its instruction files import with `@path`."""
    home = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
    yield home / "projects" / re.sub("[^A-Za-z0-9]", "-", str(project)) / "memory" / "MEMORY.md"
    for folder in (home, project, *project.parents):
        for name in ("CLAUDE.md", "CLAUDE.local.md"):
            try:
                instructions = (folder / name).read_text("utf-8", "replace")
            except OSError:
                continue
            yield from (folder / os.path.expanduser(path) for path in _IMPORT.findall(instructions))


@dataclass(frozen=True)
class Dialect:
    wrap: Callable[[Event, str], dict[str, Any]] = _nested
    start_name: str = "SessionStart"
    prompt_name: str = "UserPromptSubmit"
    #: Claude Code and Cursor allow 10,000 characters, and Codex as many bytes of UTF-8.
    max_bytes: int = 9800
    #: The MEMORY.md files that it reads by itself, given its working folder.
    loaded_files: Callable[[Path], Iterator[Path]] = _loads_nothing
    #: If not, a chat's first prompt brings the opening context.
    announces_start: bool = True
    #: Gemini drops what hooks gave, so its resumed chats start over.
    keeps_context_on_resume: bool = True
    #: Others may be in the chat, so its plugin must vouch that only the owner is.
    owner_only: bool = False
    #: Copilot also runs Claude Code's hooks and drops their output, which must not count as given.
    session_prefix: str = ""

    def read(self, name: str, received: str) -> Event | None:
        """None if this call is not one to answer."""
        try:
            fields = json.loads(received.strip() or "{}")
        except (ValueError, RecursionError):
            return None
        if not isinstance(fields, dict) or fields.get("agent_id"):  # a subagent's prompt
            return None
        if self.owner_only and fields.get("owner_direct_chat") is not True:
            return None
        name = name or _text(fields, "hook_event_name", "hookEventName") or ""
        moment = _MOMENTS.get(re.sub("[^a-z]", "", name.lower()))
        if moment is None:
            return None
        if moment == "start" and fields.get("source") == "resume" and self.keeps_context_on_resume:
            moment = "resume"
        session = _text(fields, "session_id", "sessionId", "conversation_id")
        return Event(
            moment,
            self.prompt_name if moment == "prompt" else self.start_name,
            session and self.session_prefix + session,
            _text(fields, "cwd", "workspace_roots"),
            (moment == "prompt" and _text(fields, "prompt")) or "",
        )

    def write(self, event: Event, text: str) -> str:
        return json.dumps(self.wrap(event, text)) if text else ""


#: Any other host is taken to speak as Claude Code and Codex do.
DIALECTS = {
    "claude": Dialect(loaded_files=_loaded_by_claude),
    "gemini": Dialect(prompt_name="BeforeAgent", keeps_context_on_resume=False),
    "cursor": Dialect(_for_cursor),
    "copilot": Dialect(_flat, session_prefix="copilot:"),
    "opencode": Dialect(_flat, announces_start=False),
    "openclaw": Dialect(
        _flat, loaded_files=_loaded_by_openclaw, announces_start=False, owner_only=True
    ),
}


def _text(fields: dict[str, Any], *names: str) -> str | None:
    for value in map(fields.get, names):
        first = value[0] if isinstance(value, list) and value else value
        if isinstance(first, str) and first:
            return first
    return None
