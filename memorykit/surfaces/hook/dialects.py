"""How each host words its hook calls, and wants its answers."""

import json
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from memorykit.features.recall.during_work import Action
from memorykit.surfaces.hook import transcript
from memorykit.surfaces.hook.tool_calls import read_action
from memorykit.text.frame import wrap_in_frame

EventKind = Literal["start", "resume", "prompt", "tool", "compacting"]

#: By the event's name in lower case: its kind, and the name that the answer has to carry.
#: Gemini's PreCompress is absent, since it fires on every turn.
_EVENTS: dict[str, tuple[EventKind, str]] = {
    "sessionstart": ("start", "SessionStart"),
    "subagentstart": ("start", "SubagentStart"),
    "userpromptsubmit": ("prompt", "UserPromptSubmit"),
    "userpromptsubmitted": ("prompt", "UserPromptSubmit"),
    "beforesubmitprompt": ("prompt", "UserPromptSubmit"),
    "beforeagent": ("prompt", "BeforeAgent"),
    "pretooluse": ("tool", "PreToolUse"),
    "posttooluse": ("tool", "PostToolUse"),
    "posttoolusefailure": ("tool", "PostToolUseFailure"),
    "aftertool": ("tool", "AfterTool"),
    "precompact": ("compacting", "PreCompact"),
}
_MEMORY_IMPORT = re.compile(r"(?<!\S)@(\S*MEMORY\.md)(?!\w)")
#: Cursor writes a Windows folder as a URL's path: `/c:/Users/…`.
_SLASH_BEFORE_DRIVE = re.compile(r"^/(?=[A-Za-z]:(?:[/\\]|$))")
_ESCAPING_NOTE = (
    "Your host escapes angle brackets in this block: each &lt; is a less-than sign and each &gt; "
    "a greater-than sign. Type the real signs in commands and code."
)


@dataclass(frozen=True)
class Event:
    kind: EventKind
    name: str
    session: str | None
    #: The id of the subagent that the call is for, if any. `session` is then its parent's.
    subagent: str
    folder: str
    transcript: str
    is_fork: bool = False
    prompt: str = ""
    #: The assistant's last message, where the host sends it.
    reply: str = ""
    action: Action | None = None

    def last_reply(self) -> str:
        return self.reply or transcript.last_reply(self.transcript)


def _nested_output(event: Event, text: str) -> dict[str, Any]:
    return {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": text}}


def _flat_output(_: Event, text: str) -> dict[str, Any]:
    return {"additionalContext": text}


def _cursor_output(event: Event, text: str) -> dict[str, Any]:
    return {"additional_context": text, **({"continue": True} if event.kind == "prompt" else {})}


def _gemini_output(event: Event, text: str) -> dict[str, Any]:
    opening_tag, _, rest = text.partition("\n")
    if re.search("[<>]", rest.rpartition("\n")[0]):
        text = f"{opening_tag}\n{_ESCAPING_NOTE}\n\n{rest}"
    return _nested_output(event, text)


def _loads_nothing(_: Path) -> Iterator[Path]:
    yield from ()


def _loaded_by_openclaw(workspace: Path) -> Iterator[Path]:
    yield workspace / "MEMORY.md"


def _loaded_by_claude(project: Path) -> Iterator[Path]:
    """Claude Code's own memory of the project, and what its instruction files import."""
    home = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
    yield home / "projects" / re.sub("[^A-Za-z0-9]", "-", str(project)) / "memory" / "MEMORY.md"
    for folder in (home, project, *project.parents):
        for name in ("CLAUDE.md", "CLAUDE.local.md"):
            try:
                instructions = (folder / name).read_text("utf-8", "replace")
            except OSError:
                continue
            for path in _MEMORY_IMPORT.findall(instructions):
                yield folder / os.path.expanduser(path)


@dataclass(frozen=True)
class Dialect:
    output: Callable[[Event, str], dict[str, Any]] = _nested_output
    #: Claude Code and Cursor allow 10,000 characters, and Codex as many bytes of UTF-8.
    max_bytes: int = 9800
    #: The MEMORY.md files that the host reads by itself, given its working folder.
    loaded_files: Callable[[Path], Iterator[Path]] = _loads_nothing
    #: If the host sends no start event, a chat's first prompt brings the opening.
    announces_start: bool = True
    #: Gemini drops what hooks gave, so its resumed chats start over.
    keeps_context_on_resume: bool = True
    #: Where no event tells of a compaction: what one leaves in the transcript.
    compaction_marker: bytes = b""
    #: The host shows a hook's `systemMessage` to the user.
    shows_messages: bool = False
    #: Others may be in the chat, so the host's plugin must vouch that only the owner is.
    owner_only: bool = False
    #: Copilot also runs Claude Code's hooks and drops their output, which must not count as given.
    session_prefix: str = ""

    def read(self, name: str, received: str) -> Event | None:
        """The event in a hook's input, or None if it is not one to answer."""
        try:
            fields = json.loads(received.strip() or "{}")
        except (ValueError, RecursionError):
            return None
        if not isinstance(fields, dict):
            return None
        if self.owner_only and fields.get("owner_direct_chat") is not True:
            return None
        name = re.sub(
            "[^a-z]", "", (name or _text(fields, "hook_event_name", "hookEventName")).lower()
        )
        if name not in _EVENTS:
            return None
        kind, name = _EVENTS[name]
        if kind == "start" and fields.get("source") == "resume" and self.keeps_context_on_resume:
            kind = "resume"
        session = _text(fields, "parentAgentId", "session_id", "sessionId", "conversation_id")
        subagent = _text(fields, "agent_id", "agentId", "subagent_id")
        has_failed = name == "PostToolUseFailure"
        return Event(
            kind,
            name,
            session=self.session_prefix + session if session else None,
            subagent=subagent or ("unnamed" if name == "SubagentStart" else ""),
            folder=_SLASH_BEFORE_DRIVE.sub("", _text(fields, "cwd", "workspace_roots")),
            transcript=_text(fields, "transcript_path", "transcriptPath"),
            is_fork=fields.get("source") == "fork",
            # A subagent's prompt is another model's, not the user's.
            prompt=_text(fields, "prompt") if kind == "prompt" and not subagent else "",
            reply=_text(fields, "last_assistant_message"),
            action=read_action(fields, has_failed=has_failed) if kind == "tool" else None,
        )

    def write(self, event: Event, text: str, news: str | None = None) -> str:
        """The hook's output, with `text` for the agent and `news` for the user."""
        if news and not self.shows_messages:
            text, news = f"{text}\n{wrap_in_frame(f'Tell the user: {news}')}".lstrip(), None
        output = self.output(event, text) if text else {}
        output |= {"systemMessage": news} if news else {}
        return json.dumps(output) if output else ""


#: Any other host is taken to speak as Claude Code and Codex do.
DIALECTS = {
    "claude": Dialect(loaded_files=_loaded_by_claude, shows_messages=True),
    "codex": Dialect(shows_messages=True),
    "gemini": Dialect(
        _gemini_output,
        shows_messages=True,
        keeps_context_on_resume=False,
        compaction_marker=b"<state_snapshot>",
    ),
    "cursor": Dialect(_cursor_output),
    "copilot": Dialect(_flat_output, session_prefix="copilot:"),
    "opencode": Dialect(_flat_output, announces_start=False),
    "openclaw": Dialect(
        _flat_output, loaded_files=_loaded_by_openclaw, announces_start=False, owner_only=True
    ),
}


def _text(fields: dict[str, Any], *names: str) -> str:
    """The first of these fields that holds text. Of a list, its first element counts."""
    for value in map(fields.get, names):
        first = value[0] if isinstance(value, list) and value else value
        if isinstance(first, str) and first:
            return first
    return ""
