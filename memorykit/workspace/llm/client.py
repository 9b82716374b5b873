"""Ask the configured LLM for one JSON object. Everything that is sent passes through here."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from memorykit.errors import MemorykitError
from memorykit.text.secrets import mask
from memorykit.workspace.llm.budget import BAD_JSON, LlmUnavailable, Reservation
from memorykit.workspace.workspace import Workspace

_ANSWER_TOKENS = 1000
_TEMPLATE_TOKENS = 200


@dataclass(frozen=True)
class Task:
    instructions: str
    #: The JSON Schema of each property of the answer.
    properties: Mapping[str, Any]
    #: A request and its answer. Small models copy a mere template, placeholders and all.
    example: tuple[str, Mapping[str, Any]]
    #: Nobody is waiting for it.
    background: bool = False

    @property
    def opening(self) -> list[dict[str, str]]:
        """The messages that come before the request, for a chat server."""
        request, answer = self.example
        return [
            {"role": "system", "content": f"{self.instructions} Reply with JSON only."},
            {"role": "user", "content": request},
            {"role": "assistant", "content": json.dumps(answer)},
        ]

    @property
    def system_prompt(self) -> str:
        """The same as one text, for a host, which takes no earlier turns."""
        instructions, request, answer = (message["content"] for message in self.opening)
        return f"{instructions}\n\nFor example, to:\n{request}\n\nyou reply:\n{answer}"


def is_configured(workspace: Workspace) -> bool:
    return bool(workspace.config.llm.host or workspace.config.llm.endpoint)


def model_name(workspace: Workspace) -> str:
    """What to call the LLM where its work is credited."""
    return workspace.config.llm.model or workspace.config.llm.host or "an LLM"


def object_of(properties: Mapping[str, Any]) -> dict[str, Any]:
    """The JSON Schema of an object with just these properties."""
    return {
        "type": "object",
        "properties": dict(properties),
        "required": list(properties),
        "additionalProperties": False,
    }


def list_of(items: Mapping[str, Any], **limits: int) -> dict[str, Any]:
    """The JSON Schema of a list of `items`."""
    return {"type": "array", "items": dict(items), **limits}


def fitting(workspace: Workspace, task: Task, lines: Sequence[str]) -> int:
    """How many of `lines` one call can hold.

    A token is at least a byte, so counting bytes keeps any model inside its reservation.
    """
    room = workspace.config.llm.tokens_per_call - _ANSWER_TOKENS - _TEMPLATE_TOKENS
    room -= sum(len(message["content"].encode()) for message in task.opening)
    for count, line in enumerate(lines):
        room -= len(mask(line).encode("utf-8", "replace")) + 1
        if room < 0:
            return count
    return len(lines)


def ask(workspace: Workspace, task: Task, lines: Sequence[str]) -> dict[str, Any]:
    """The LLM's answer, unchecked but for being an object. Raises only LlmUnavailable."""
    if not is_configured(workspace):
        raise LlmUnavailable("none is configured (llm.host or llm.endpoint)")
    if fitting(workspace, task, lines) < len(lines):
        raise LlmUnavailable("the text is too long for one call (llm.tokens_per_call)")
    try:
        return _first_object(_complete(workspace, task, "\n".join(map(mask, lines))))
    except LlmUnavailable:
        raise
    except (MemorykitError, OSError) as error:
        raise LlmUnavailable(f"its ledger cannot be kept ({error})") from error


def objects_in(value: object) -> list[dict[str, Any]]:
    """The objects of what should be a list of them."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _complete(workspace: Workspace, task: Task, request: str) -> str:
    config, schema = workspace.config.llm, object_of(task.properties)
    reservation = Reservation(workspace, background=task.background)
    if config.host:
        from memorykit.workspace.llm.hosts import HostCall

        return HostCall(config, reservation).complete(task.system_prompt, request, schema)
    from memorykit.workspace.llm.transport import ServerCall

    messages = [*task.opening, {"role": "user", "content": request}]
    # All that the reservation leaves: a model that thinks first needs more than its answer takes.
    sent = sum(len(message["content"].encode("utf-8", "replace")) for message in messages)
    room = max(config.tokens_per_call - _TEMPLATE_TOKENS - sent, _ANSWER_TOKENS)
    return ServerCall(config, reservation).complete(messages, schema, room)


def _first_object(answer: str) -> dict[str, Any]:
    """Models put their thoughts, a code fence or a sentence around the object."""
    text = answer.rpartition("</think>")[2]
    try:
        found: dict[str, Any] = json.JSONDecoder().raw_decode(text, text.index("{"))[0]
    except (ValueError, RecursionError) as error:
        raise LlmUnavailable(BAD_JSON) from error
    return found
