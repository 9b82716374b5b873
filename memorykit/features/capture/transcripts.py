"""Where Claude Code and Codex keep their transcripts, and what a line of one says.

Only what a person typed and what the assistant wrote back is a message. Every other line, known
or not, is passed over.
"""

import glob
import mmap
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from memorykit.config.schema import CaptureConfig
from memorykit.errors import BadInput

Json = dict[str, Any]


class Line(NamedTuple):
    """A message, or with no role just news of the chat."""

    role: str = ""
    texts: tuple[str, ...] = ()
    time: datetime | None = None
    folder: str = ""
    session: str = ""
    #: The whole transcript is a subagent's, whose "user" is another model.
    delegated: bool = False
    #: It was typed while the agent worked, so it starts no turn.
    is_mid_turn: bool = False
    #: On a transcript's first message: what `Host.parents` finds the chat that it forked from by.
    parent: str = ""


@dataclass(frozen=True)
class Host:
    name: str
    #: The variable that moves its home, where that is otherwise, and the transcripts' folder in it.
    home_variable: str
    home: str
    subfolder: str
    #: A line without this is not worth parsing.
    cue: re.Pattern[bytes]
    read: Callable[[Json], Line | None]
    #: Given a fork's transcript and its `Line.parent`, the transcripts that it may come from.
    parents: Callable[[Path, str], Iterable[Path]]

    def folders(self, config: CaptureConfig) -> list[Path]:
        home = Path(os.environ.get(self.home_variable) or Path.home() / self.home)
        configured = getattr(config, f"{self.name}_folders")
        return [Path(folder) for folder in configured] or [home / self.subfolder]


def host_named(name: str) -> Host:
    if name not in HOSTS:
        raise BadInput(f"Transcripts of {name!r} cannot be read. Use {' or '.join(HOSTS)}.")
    return HOSTS[name]


def transcripts_in(source: Path) -> Iterator[str]:
    if source.is_file():
        yield str(source)
    for folder, inner, names in os.walk(source):
        inner[:] = sorted(name for name in inner if name != "subagents")
        yield from (os.path.join(folder, name) for name in sorted(names) if name.endswith(".jsonl"))


def _read_claude(line: Json) -> Line | None:
    role, message = line.get("type"), _object(line.get("message"))
    attachment = _object(line.get("attachment"))
    is_mid_turn = role == "attachment" and attachment.get("type") == "queued_command"
    if is_mid_turn and attachment.get("commandMode", "prompt") == "prompt":
        role, message, line = "user", {"content": attachment.get("prompt")}, attachment | line
    if role not in ("user", "assistant") or not message:
        return None
    made_by_the_host = ("isMeta", "isCompactSummary", "isSidechain", "isApiErrorMessage")
    origin = _object(line.get("origin")).get("kind")
    is_typed = not any(map(line.get, made_by_the_host)) and origin in (None, "user", "human")
    return Line(
        role,
        tuple(text for text in _texts(message.get("content"), ("text",)) if text and is_typed),
        _time(line),
        folder=_text(line.get("cwd")),
        session=_text(line.get("sessionId")),
        is_mid_turn=is_mid_turn,
        parent=_text(line.get("uuid")) if line.get("isCompactSummary") else "",
    )


def _claude_parents(fork: Path, summary_id: str) -> Iterator[Path]:
    """A fork repeats its parent's lines only from the last compaction's summary on."""
    for path in fork.parent.glob("*.jsonl"):
        with suppress(OSError, ValueError), path.open("rb") as file:
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
                has_summary = content.find(summary_id.encode()) >= 0
            if has_summary:
                yield path


def _codex_parents(fork: Path, parent_id: str) -> Iterator[Path]:
    """Transcripts are filed by day, under names that end in the chat's id."""
    top = next((folder for folder in fork.parents if folder.name == "sessions"), fork.parent)
    return top.rglob(f"*{glob.escape(Path(parent_id).name)}.jsonl")


def _read_codex(line: Json) -> Line | None:
    kind, payload = line.get("type"), _object(line.get("payload"))
    if kind == "session_meta":
        source = _object(payload.get("source"))
        delegated = payload.get("thread_source") == "subagent" or "subagent" in source
        folder, session = _text(payload.get("cwd")), _text(payload.get("id"))
        parent = _text(payload.get("forked_from_id"))
        return Line(
            time=_time(line), folder=folder, session=session, delegated=delegated, parent=parent
        )
    if kind == "turn_context":
        return Line(folder=_text(payload.get("cwd")))
    role = payload.get("role")
    if (kind, payload.get("type")) != ("response_item", "message"):
        return None
    if role not in ("user", "assistant") or _object(line.get("metadata")).get("compaction_output"):
        return None
    texts = _texts(payload.get("content"), ("input_text", "output_text"))
    # Older versions do not say which parts a person typed; their wording gives the rest away.
    passed = _object(payload.get("internal_chat_message_metadata_passthrough"))
    kinds = passed.get("content_item_kinds")
    if role == "user" and isinstance(kinds, list):
        texts = [text for text, part in zip(texts, kinds, strict=False) if part == "user.text"]
    return Line(role, tuple(filter(None, texts)), _time(line))


def _texts(content: object, kinds: tuple[str, ...]) -> list[str]:
    """One for each block: empty for a tool's call or result, an image or a thought."""
    if not isinstance(content, list):
        return [_text(content)]
    blocks = map(_object, content)
    return [_text(block.get("text")) if block.get("type") in kinds else "" for block in blocks]


def _time(line: Json) -> datetime | None:
    try:
        return datetime.fromisoformat(_text(line.get("timestamp"))).astimezone()
    except (ValueError, OverflowError, OSError):
        return None


def _object(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def _text(value: object) -> str:
    return value if isinstance(value, str) else ""


HOSTS = {
    "claude": Host(
        name="claude",
        home_variable="CLAUDE_CONFIG_DIR",
        home=".claude",
        subfolder="projects",
        cue=re.compile(rb'"type": ?"(?:user|assistant|queued_command)"'),
        read=_read_claude,
        parents=_claude_parents,
    ),
    "codex": Host(
        name="codex",
        home_variable="CODEX_HOME",
        home=".codex",
        subfolder="sessions",
        cue=re.compile(rb'"type": ?"(?:session_meta|turn_context|message)"'),
        read=_read_codex,
        parents=_codex_parents,
    ),
}
