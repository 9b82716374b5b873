"""Read what an agent did from a host's tool event: the files, the command, and its error."""

import json
import re
from typing import Any

from memorykit.features.recall.during_work import Action
from memorykit.text.error_output import reports_failure
from memorykit.text.shell import parse_commands

_PATH_KEYS = ("file_path", "filePath", "path", "notebook_path", "absolute_path")
#: Where hosts put a tool's output, and where an output that is an object holds its text.
_RESULT_KEYS = ("tool_response", "toolResult", "tool_output")
_TEXT_KEYS = ("llmContent", "textResultForLlm", "output", "stdout", "stderr")
_PATCHED_FILE = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)", re.MULTILINE)
_EXIT_CODE = re.compile(r"(?:exit code|exited with code):? (-?\d+)", re.IGNORECASE)
_TAIL_CHARACTERS = 2000


def read_action(fields: dict[str, Any], *, has_failed: bool) -> Action | None:
    """The action in a tool event, or None if the tool neither touches files nor runs a command."""
    tool = str(fields.get("tool_name") or fields.get("toolName") or "")
    if tool.lower().startswith("mcp") or "memorykit" in tool or fields.get("is_interrupt"):
        return None
    arguments = _decoded(fields.get("tool_input") or fields.get("toolArgs"))
    if not isinstance(arguments, dict):
        arguments = {"patchText": arguments}
    command = _joined(arguments, "command", "cmd")
    patched = _PATCHED_FILE.findall(_joined(arguments, "command", "patchText", "input"))
    files = [path.strip() for path in patched] or _joined(arguments, *_PATH_KEYS).splitlines()
    if files:
        return None if has_failed else Action(files=tuple(files))
    if not command:
        return None
    if has_failed:
        return Action(
            command=command, error=_joined(fields, "error", "error_message"), is_repeat=True
        )
    return Action(command=command, error=_error_in_result(fields, command))


def _error_in_result(fields: dict[str, Any], command: str) -> str:
    """The command's output if it failed. Codex tells no exit code, so there the words decide."""
    result = _decoded(next(filter(None, map(fields.get, _RESULT_KEYS)), ""))
    output = _joined(result, *_TEXT_KEYS) if isinstance(result, dict) else str(result)
    tail = output[-_TAIL_CHARACTERS:]
    if isinstance(result, dict) and isinstance(code := result.get("exitCode"), int):
        return output if code else ""
    if all(part.only_looks for part in parse_commands(command)):
        return ""  # a file or a log that is shown may well quote an error
    if codes := _EXIT_CODE.findall(tail):
        return output if int(codes[-1]) else ""
    return output if reports_failure(output) else ""


def _decoded(value: Any) -> Any:
    """Some hosts send an object as a string of JSON."""
    if isinstance(value, str) and value.startswith("{"):
        try:
            return json.loads(value)
        except (ValueError, RecursionError):
            return value
    return value


def _joined(fields: dict[str, Any], *keys: str) -> str:
    return "\n".join(text for text in map(fields.get, keys) if text and isinstance(text, str))
