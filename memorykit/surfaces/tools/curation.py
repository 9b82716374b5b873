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
    replacement: Annotated[str | None, Field(description="the ref that stays")] = None,
    replacement_version: str | None = None,
    reason: Literal["asked", "wrong", "expired"] | None = None,
    skip: Annotated[list[str] | None, Field(description="refs left undecided")] = None,
) -> object:
    """No ref: the next batch of new, doubtful or lookalike entries. With ref, decision and
    version: decide one. accept and reject are for candidates. Archive needs a reason; age,
    disuse or similarity is none. Ask the user when unsure which of two is true.
    """
    if not (ref or decision):
        return memory.review.batch(skip or (), scope=scope)
    if not (ref and decision and version):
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


@tool(destructive=True)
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
        harmless = [one for one in settings.list() if one.harmless]
        return Reply(harmless, to_json({one.key: one.value for one in harmless}))
    require_harmless(key)
    return settings.get(key) if value is None else settings.set(key, value)
