"""`review`, `forget` and `config`."""

from typing import Annotated, Literal

from pydantic import Field

from memorykit.errors import BadInput
from memorykit.features.settings import require_harmless
from memorykit.memory import Memory
from memorykit.surfaces.serialize import to_json
from memorykit.surfaces.tools.definition import Reply, tool
from memorykit.surfaces.tools.reading import Scope, Type

Decision = Literal[
    "accept", "reject", "keep", "shorten", "retag", "merge", "correct", "supersede", "archive"
]


@tool()
def review(
    memory: Memory,
    scope: Scope = "project",
    ref: str | None = None,
    decision: Decision | None = None,
    version: str | None = None,
    text: Annotated[str | None, Field(description="shorten, correct, merge")] = None,
    type: Type | None = None,
    replacement: Annotated[
        str | None, Field(description="the later ref, or the one that stays")
    ] = None,
    replacement_version: str | None = None,
    reason: Literal["asked", "wrong", "expired"] | None = None,
    skip: Annotated[list[str] | None, Field(description="refs left undecided")] = None,
) -> object:
    """No ref: what waits, each with its decisions. With ref, decision and version: decide one.
    Accept or reject only on the user's word. To settle a pair, give the old ref and the later
    as replacement: supersede, or keep if both hold. Age or disuse is no reason to archive.
    """
    if not (ref or decision):
        return memory.review.batch(skip or (), scope=scope)
    if not (ref and decision and (version or replacement or decision == "keep")):
        raise BadInput("To decide, give ref, decision and version, as the batch shows them.")
    return memory.review.decide(
        ref,
        decision,
        version=version,
        text=text,
        type=type,
        replacement=replacement,
        replacement_version=replacement_version,
        reason=reason,
    )


@tool()
def forget(
    memory: Memory,
    ref: str,
    confirm: Annotated[str | None, Field(description="the preview's token")] = None,
) -> object:
    """Erase a memory everywhere, with no undo; only when the user asks. Without confirm it is a
    preview: show them that first. To correct a memory, use revise.
    """
    return memory.forget(ref, confirm=confirm)


@tool()
def config(
    memory: Memory,
    key: str | None = None,
    value: str | int | float | bool | None = None,
    scope: Scope = "project",
) -> object:
    """List the harmless settings, read one by key, or set it to value."""
    settings = memory.vault(scope).config
    if key is None and value is not None:
        raise BadInput("Give the key to set. With no arguments, this lists them.")
    if key is None:
        harmless = [setting for setting in settings.list() if setting.harmless]
        return Reply(harmless, to_json({setting.key: setting.value for setting in harmless}))
    require_harmless(key)
    return settings.get(key) if value is None else settings.set(key, value)
