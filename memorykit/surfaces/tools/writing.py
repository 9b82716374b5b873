"""The `remember` and `revise` tools."""

from typing import Annotated

from pydantic import Field

from memorykit.memory import Memory
from memorykit.surfaces.nearest import with_nearest
from memorykit.surfaces.tools.definition import tool
from memorykit.surfaces.tools.reading import Scope, Type

Importance = Annotated[float | None, Field(description="0 to 1")]
AppliesTo = Annotated[list[str] | None, Field(description="paths, globs or commands")]
RequestId = Annotated[str | None, Field(description="a retry with it does nothing twice")]


@tool()
def remember(
    memory: Memory,
    type: Type,
    text: str,
    scope: Scope = "project",
    applies_to: AppliesTo = None,
    replaces: Annotated[
        str | None, Field(description="ref of the entry that this outdates")
    ] = None,
    title: str | None = None,
    source: Annotated[str | None, Field(description="who said it, a file or commit")] = None,
    domain: str | None = None,
    importance: Importance = None,
    expires: str | None = None,
    inferred: Annotated[bool, Field(description="a habit that the user did not state")] = False,
    evidence: Annotated[str | None, Field(description="what they did; never a recall")] = None,
    task: Annotated[str | None, Field(description="id of the task that gave evidence")] = None,
    session: str | None = None,
    request_id: RequestId = None,
) -> object:
    """Save one lasting thing, with its conditions and exceptions; never a credential. type:
    Profile of the user, Event, Knowledge, Behavior (a rule or habit), Skill ("problem; fix: …").
    Scope global is only for what holds in any project. If one of the `nearest` in the reply no
    longer holds, repeat the call with `replaces`.
    """
    receipt = memory.remember(
        type,
        text,
        scope=scope,
        applies_to=applies_to,
        replaces=replaces,
        title=title,
        source=source,
        domain=domain,
        importance=importance,
        expires=expires,
        inferred=inferred,
        evidence=evidence,
        task=task,
        session=session,
        request_id=request_id,
        nearest=False,
    )
    return with_nearest(memory, receipt)


@tool()
def revise(
    memory: Memory,
    ref: str,
    text: str | None = None,
    title: str | None = None,
    problem: str | None = None,
    solution: str | None = None,
    applies_to: AppliesTo = None,
    source: str | None = None,
    domain: str | None = None,
    importance: Importance = None,
    expires: str | None = None,
    version: Annotated[str | None, Field(description="from show; refused if stale")] = None,
    session: str | None = None,
    request_id: RequestId = None,
) -> object:
    """Correct an entry. Fields left out stay; old wording goes to its History. Never creates."""
    receipt = memory.revise(
        ref,
        text,
        title=title,
        problem=problem,
        solution=solution,
        applies_to=applies_to,
        source=source,
        domain=domain,
        importance=importance,
        expires=expires,
        version=version,
        session=session,
        request_id=request_id,
        nearest=False,
    )
    return with_nearest(memory, receipt)
