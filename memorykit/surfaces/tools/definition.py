"""A tool is a typed function. Its schema, its checks and its description all come from that."""

import inspect
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, create_model

from memorykit.errors import BadInput
from memorykit.memory import Memory
from memorykit.surfaces.serialize import masked, to_plain
from memorykit.text.secrets import mask

T = TypeVar("T")


class Reply(NamedTuple):
    """What a tool returns when an agent should read `text`, and not the result's JSON."""

    result: Any
    text: str


@dataclass(frozen=True)
class Tool:
    #: Takes the `Memory` first. Its name and docstring are the tool's.
    function: Callable[..., object]
    read_only: bool = False

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def description(self) -> str:
        return " ".join((self.function.__doc__ or "").split())

    @property
    def schema(self) -> dict[str, Any]:
        """The JSON schema of the arguments, as short as it can be: every chat pays for it."""
        full = self._arguments.model_json_schema()
        properties = {name: _shortened(schema) for name, schema in full["properties"].items()}
        required = {"required": full["required"]} if "required" in full else {}
        return {"type": "object", "properties": properties, **required}

    def call(self, memory: Memory, arguments: object) -> Reply:
        """The result as JSON values and as text, both with credentials masked."""
        try:
            checked = self._arguments.model_validate(arguments)
        except ValidationError as error:
            raise BadInput(self._explain(error)) from None
        answer = self.function(memory, **dict(checked))
        if isinstance(answer, Reply):
            return Reply(masked(to_plain(answer.result)), mask(answer.text))
        result = masked(to_plain(answer))
        text = json.dumps(_without_blanks(result), ensure_ascii=False, separators=(",", ":"))
        return Reply(result, text)

    @cached_property
    def _arguments(self) -> type[BaseModel]:
        _, *parameters = inspect.signature(self.function, eval_str=True).parameters.values()
        fields: dict[str, Any] = {
            parameter.name: (
                parameter.annotation,
                ... if parameter.default is parameter.empty else parameter.default,
            )
            for parameter in parameters
        }
        return create_model(self.name, __config__=ConfigDict(extra="forbid"), **fields)

    def _explain(self, error: ValidationError) -> str:
        flaws = (
            f"{'.'.join(map(str, flaw['loc'])) or 'arguments'}: {flaw['msg']}"
            for flaw in error.errors()[:3]
        )
        return f"{'; '.join(flaws)}. {self.name} takes {', '.join(self._arguments.model_fields)}."


def tool(*, read_only: bool = False) -> Callable[[Callable[..., object]], Tool]:
    return lambda function: Tool(function, read_only)


def needed(value: T | None, name: str, action: str) -> T:
    """An argument that only some of a tool's actions require."""
    if value is None:
        raise BadInput(f"{action} needs {name}. Call it again with that.")
    return value


def _shortened(schema: dict[str, Any]) -> dict[str, Any]:
    short = {key: value for key, value in schema.items() if key != "title"}
    options = [option for option in short.get("anyOf", ()) if option != {"type": "null"}]
    if len(options) == 1:
        del short["anyOf"]
        short |= options[0]
    if not short.get("default"):
        short.pop("default", None)
    return short


def _without_blanks(value: Any) -> Any:
    if isinstance(value, dict):
        kept = ((key, inner) for key, inner in value.items() if inner not in (None, "", [], {}))
        return {key: _without_blanks(inner) for key, inner in kept}
    return [_without_blanks(inner) for inner in value] if isinstance(value, list) else value
