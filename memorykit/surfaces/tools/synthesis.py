"""`reflect` and `page`."""

from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from memorykit.errors import NotFound
from memorykit.memory import Memory
from memorykit.surfaces.tools.definition import Reply, needed, tool
from memorykit.surfaces.tools.reading import Scope
from memorykit.vault import Vault
from memorykit.workspace.opt_outs import require_not_opted_out

if TYPE_CHECKING:
    from memorykit.features.synthesis.results import Page

_GLOBAL_REFS = "To use one of these refs, put global: in front of it."


@tool(read_only=True)
def reflect(memory: Memory, question: str, scope: Scope | None = None) -> Reply:
    """Answer a question from several memories, with citations. Says if there is no answer or the
    sources disagree.
    """
    answer = _vault_to_read(memory, scope).reflect(question)
    hint = _GLOBAL_REFS if scope == "global" and answer.quotations else None
    return Reply(answer, "\n\n".join(filter(None, (answer.text, answer.notice, hint))))


@tool()
def page(
    memory: Memory,
    action: Literal["list", "show", "create", "refresh"],
    name: str | None = None,
    question: Annotated[str | None, Field(description="for create")] = None,
    title: str | None = None,
    scope: Scope | None = None,
) -> Reply:
    """Standing questions, kept with their cited answers. A page goes stale when its sources
    change; refresh it then.
    """
    if action == "list":
        pages = _vault_to_read(memory, scope).pages.list()
        listed = (f"{_heading(listed_page)}\n{listed_page.question}" for listed_page in pages)
        return Reply(pages, "\n\n".join(listed) or "There are no pages.")
    if action == "show":
        shown = _vault_to_read(memory, scope).pages.show(needed(name, "name", action))
    else:
        vault = memory.vault(scope or "project")
        require_not_opted_out(_vault_to_read(memory, None).root)
        if action == "create":
            shown = vault.pages.create(needed(question, "question", action), title)
        else:
            shown = vault.pages.refresh(needed(name, "name", action))
    return Reply(shown, "\n\n".join(filter(None, (_heading(shown), shown.text, shown.notice))))


def _vault_to_read(memory: Memory, scope: Scope | None) -> Vault:
    try:
        return memory.vault(scope or "project")
    except NotFound:
        if scope:
            raise
        return memory.vault("global")


def _heading(shown: "Page") -> str:
    return f"{shown.name} · stale: {'; '.join(shown.reasons)}" if shown.stale else shown.name
