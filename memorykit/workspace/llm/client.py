"""Ask the configured LLM for one JSON object. Everything that is sent passes through here."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from memorykit.errors import MemorykitError
from memorykit.text.secrets import mask
from memorykit.workspace.llm.budget import LlmUnavailable, Reservation
from memorykit.workspace.workspace import Workspace

_ANSWER_TOKENS = 1000
_TEMPLATE_TOKENS = 200
_BAD_JSON = "its answer is not the JSON that was asked for"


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
        request, answer = self.example
        return [
            {"role": "system", "content": f"{self.instructions} Reply with JSON only."},
            {"role": "user", "content": request},
            {"role": "assistant", "content": json.dumps(answer)},
        ]


def is_configured(workspace: Workspace) -> bool:
    return bool(workspace.config.llm.endpoint)


def object_of(properties: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": dict(properties),
        "required": list(properties),
        "additionalProperties": False,
    }


def list_of(items: Mapping[str, Any], **limits: int) -> dict[str, Any]:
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
    """The answer, unchecked but for being an object. Raises LlmUnavailable, and nothing else."""
    config = workspace.config.llm
    if not config.endpoint:
        raise LlmUnavailable("none is configured (llm.endpoint)")
    if fitting(workspace, task, lines) < len(lines):
        raise LlmUnavailable("the text is too long for one call (llm.tokens_per_call)")
    key = _key(config.key_env)
    schema = {"name": "answer", "strict": True, "schema": object_of(task.properties)}
    body = {
        "model": config.model or "default",
        "messages": [*task.opening, {"role": "user", "content": "\n".join(map(mask, lines))}],
        "max_tokens": _ANSWER_TOKENS,
        "temperature": 0,
        "response_format": {"type": "json_schema", "json_schema": schema},
    }
    from memorykit.workspace.llm.transport import Call

    try:
        reservation = Reservation(workspace, background=task.background)
        return _read_answer(Call(config, key, reservation).complete(body), reservation)
    except LlmUnavailable:
        raise
    except (MemorykitError, OSError) as error:
        raise LlmUnavailable(f"its ledger cannot be kept ({error})") from error


def objects_in(value: object) -> list[dict[str, Any]]:
    """The objects of what should be a list of them."""
    return [one for one in value if isinstance(one, dict)] if isinstance(value, list) else []


def _key(variable: str) -> str:
    key = os.environ.get(variable, "").strip() if variable else ""
    if variable and not (key and key.isascii() and key.isprintable()):
        # The name is left out: people paste the key itself into this setting.
        raise LlmUnavailable("the environment variable that llm.key_env names holds no key")
    return key


def _read_answer(reply: str, reservation: Reservation) -> dict[str, Any]:
    try:
        completion = json.loads(reply)
        tokens = (completion.get("usage") or {}).get("total_tokens")
        if isinstance(tokens, int) and tokens > 0:
            reservation.settle(tokens)
        # Models put their thoughts, a code fence or a sentence around the object.
        content = completion["choices"][0]["message"]["content"].rpartition("</think>")[2]
        answer: dict[str, Any] = json.JSONDecoder().raw_decode(content, content.index("{"))[0]
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise LlmUnavailable(_BAD_JSON) from error
    return answer
