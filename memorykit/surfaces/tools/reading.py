"""The tools that read memory: `context`, `search` and `show`."""

from typing import Annotated, Literal

from pydantic import Field

from memorykit.memory import Memory
from memorykit.surfaces.tools.definition import Reply, tool

Type = Literal["P", "E", "K", "B", "S"]
Scope = Literal["project", "global"]


@tool(read_only=True)
def context(
    memory: Memory,
    task: str,
    intent: Annotated[str | None, Field(description="kind of task: debug, deploy…")] = None,
    domain: str | None = None,
    session: Annotated[str | None, Field(description="chat id; skips what it has")] = None,
    force: bool = False,
    disclosure: Literal["full", "auto", "index"] = "full",
) -> Reply:
    """The few memories that matter for a task, from this project and the user's global habits.
    Call it before non-trivial work. An empty task gives the standing rules and open threads.
    """
    if not task.strip():
        opening = memory.opening(session=session)
        nothing = _skip_reasons(opening.skipped) or "Nothing is remembered yet."
        return Reply(opening, opening.text or nothing)
    found = memory.context(
        task, intent=intent, domain=domain, session=session, force=force, disclosure=disclosure
    )
    nothing = "Nothing relevant is remembered. `search` looks wider."
    if found.left_out:
        nothing = "This chat has the relevant memories already. `force` gives them again."
    return Reply(found, found.text or _skip_reasons(found.skipped) or nothing)


@tool(read_only=True)
def search(
    memory: Memory,
    query: str,
    limit: Annotated[int, Field(ge=1, le=50)] = 10,
    types: list[Type] | None = None,
    domain: str | None = None,
    since: Annotated[str | None, Field(description="YYYY-MM-DD")] = None,
    until: str | None = None,
    history: Annotated[bool, Field(description="also replaced and archived text")] = False,
    rerank: Annotated[bool, Field(description="slower, more exact")] = False,
) -> Reply:
    """Search all notes and logs by words and meaning, in any language. Ranks, never cuts off."""
    found = memory.search(
        query,
        limit=limit,
        types=types or (),
        domain=domain,
        since=since,
        until=until,
        history=history,
        rerank=rerank,
    )
    warnings = memory.warnings({hit.ref: hit.version for hit in found.hits})
    hits = []
    for hit in found.hits:
        scope = f"applies to {', '.join(hit.applies_to)}" if hit.applies_to else None
        until = f"holds until {hit.expires}" if hit.expires else None
        facts = (hit.date, until, hit.status, scope, *warnings[hit.ref])
        hits.append(f"{_heading(hit.ref, *facts)}\n{hit.text}")
    notes = [found.degraded] if found.degraded else []
    return Reply(found, "\n\n".join([*(hits or ["No hits. Try other words."]), *notes]))


@tool(read_only=True)
def show(memory: Memory, refs: Annotated[list[str], Field(min_length=1, max_length=20)]) -> Reply:
    """Read memories whole, with the version that a write takes. A ref is file.md#anchor or
    path:line, with global: in front for the global vault.
    """
    shown = [memory.show(ref) for ref in refs]
    warnings = memory.warnings({result.ref: result.version for result in shown})
    texts = []
    for result in shown:
        facts = (result.date, result.status, f"version {result.version}", *warnings[result.ref])
        texts.append(f"{_heading(result.ref, *facts)}\n{result.text}")
    return Reply(shown, "\n\n".join(texts))


def _skip_reasons(skipped: dict[str, str]) -> str:
    return "\n".join(f"Nothing from {scope}. {reason}" for scope, reason in skipped.items())


def _heading(ref: str, *facts: str | None) -> str:
    return " · ".join([ref, *(fact for fact in facts if fact and fact != "active")])
