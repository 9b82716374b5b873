"""What a hook needs from the end of a chat's transcript. One that cannot be read is empty."""

import json
import os
from contextlib import suppress
from typing import Any

_TAIL_BYTES = 1_000_000
#: The `type` of a line that may hold a reply: in Claude Code, Codex, Gemini, Copilot and Cursor.
_LINE_TYPES = ("assistant", "response_item", "gemini", "assistant.message", None)


def last_reply(path: str) -> str:
    """The text of the assistant's last message."""
    for line in reversed(_read_tail(path)[1].splitlines()):
        if b'"assistant' in line or b'"gemini"' in line:
            with suppress(ValueError, AttributeError, TypeError, RecursionError):
                if reply := _reply_in(json.loads(line)).strip():
                    return reply
    return ""


def last_position(path: str, marker: bytes) -> int | None:
    """Where in the file `marker` last stands, if that is near the end."""
    start, tail = _read_tail(path)
    position = tail.rfind(marker)
    return None if position < 0 else start + position


def _read_tail(path: str) -> tuple[int, bytes]:
    if os.path.isfile(path):  # opening a pipe would block
        with suppress(OSError), open(path, "rb") as file:
            start = file.seek(max(0, os.path.getsize(path) - _TAIL_BYTES))
            return start, file.read()
    return 0, b""


def _reply_in(line: dict[str, Any]) -> str:
    is_aside = line.get("isSidechain") or (line.get("metadata") or {}).get("compaction_output")
    if line.get("type") not in _LINE_TYPES or is_aside:
        return ""
    message = line.get("message") or line.get("payload") or line.get("data") or line
    if (message.get("role") or line.get("role") or "assistant") != "assistant":
        return ""
    content = message.get("content") if message.get("type") != "reasoning" else ""
    if isinstance(content, str):
        return content
    return "\n".join(block["text"] for block in content or () if "text" in block)
