"""The memories that bear on a task, within a budget."""

from pathlib import Path

from memorykit.config.schema import SMALLEST_BUDGET, RecallConfig
from memorykit.entries.review_queue import review_notice
from memorykit.errors import BadInput
from memorykit.features.recall.budget import Allowance, Pack, leave_out
from memorykit.features.recall.delivery import count_recalls, fingerprint, record_delivery
from memorykit.features.recall.expand_hit import FullMemory
from memorykit.features.recall.intents import find_intent
from memorykit.features.recall.ranking import Question, relevant_memories
from memorykit.features.recall.render import as_preview
from memorykit.features.recall.results import Budget, Context, RecalledMemory
from memorykit.text import frame
from memorykit.workspace import chats, opt_outs
from memorykit.workspace.scopes import Scopes

DISCLOSURES = ("full", "auto", "index")
#: How far past what a chat already has a search looks for something new.
_MOST_SKIPPED = 20


def context(
    scopes: Scopes,
    task: str,
    *,
    intent: str | None = None,
    domain: str | None = None,
    limit: int | None = None,
    budget: int | None = None,
    disclosure: str = "full",
    session: str | None = None,
    force: bool = False,
    readonly: bool = False,
) -> Context:
    """`session` leaves out what that chat has, unless `force`. `readonly` records nothing."""
    _check(task, limit, budget, disclosure)
    if reason := opt_outs.opt_out_reason(project_root(scopes), session):
        return Context(skipped={scope.name: reason for scope in scopes.all})
    chat = chats.Chat(session) if session else None
    given = chat.given if chat and not force else frozenset()
    config = settings_of(scopes)
    allowance = Allowance.of(config, limit, budget)
    question = Question(task, find_intent(intent) if intent else None, {"domain": domain})
    wanted = allowance.memories + min(len(given), _MOST_SKIPPED)
    relevant, degraded = relevant_memories(scopes.readable, question, wanted)
    new, seen = sort_out(relevant, given, preview_length(disclosure, config))
    notice = review_due(scopes, readonly)
    last_line = notice if len(notice) <= allowance.characters // 10 else ""
    pack = Pack(
        new, allowance, allowance.characters - len(frame.wrap_in_frame(frame.PREFACE, last_line))
    )
    text = (
        frame.wrap_in_frame(frame.PREFACE, *pack.paragraphs, last_line) if pack.paragraphs else ""
    )
    if not readonly:
        record_delivery(chat, pack.memories)
        count_recalls(scopes, pack.memories)
    total = Budget(len(pack.memories), allowance.memories, len(text), allowance.characters)
    return Context(
        text,
        pack.memories,
        [*pack.left_out, *(leave_out(memory, "seen") for memory in seen)],
        {"total": total} | {scope.name: pack.budget_of(scope.name) for scope in scopes.readable},
        skipped_scopes(scopes),
        degraded,
        notice or None,
    )


def settings_of(scopes: Scopes) -> RecallConfig:
    return scopes.all[0].workspace.config.recall


def project_root(scopes: Scopes) -> Path | None:
    return scopes.project.workspace.root if scopes.project else None


def review_due(scopes: Scopes, readonly: bool) -> str:
    """One line, for the first vault whose review is due; or nothing."""
    own = (scope for scope in scopes.readable if not scope.is_source)
    return next(filter(None, (review_notice(scope.workspace, readonly) for scope in own)), "")


def preview_length(disclosure: str, config: RecallConfig) -> float:
    """The length past which a memory comes as a preview."""
    return {"full": float("inf"), "auto": config.preview_over, "index": 0}[disclosure]


def sort_out(
    relevant: list[FullMemory], given: frozenset[str], preview_over: float
) -> tuple[list[RecalledMemory], list[RecalledMemory]]:
    """Those that are new to the chat, in the form to give them; and those that it has."""
    new: list[RecalledMemory] = []
    seen: list[RecalledMemory] = []
    for whole in relevant:
        form = as_preview(whole) if len(whole.memory.text) > preview_over else whole.memory
        is_new = given.isdisjoint(map(fingerprint, (whole.memory, form)))
        (new if is_new else seen).append(form)
    return new, seen


def skipped_scopes(scopes: Scopes) -> dict[str, str]:
    disabled = (scope.name for scope in scopes.all if scope.is_disabled)
    return {
        **dict.fromkeys(disabled, "Disabled by its setting controls.mode."),
        **dict.fromkeys(scopes.missing, "Listed in recall.sources, but there is no such folder."),
    }


def _check(task: str, limit: int | None, budget: int | None, disclosure: str) -> None:
    if not task.strip():
        raise BadInput("The task is empty. Say in a sentence what you are about to do.")
    if limit is not None and limit < 1:
        raise BadInput(f"A limit of {limit} allows no memory. Give 1 or more.")
    if budget is not None and budget < SMALLEST_BUDGET:
        raise BadInput(f"A budget of {budget} holds no memory. Give {SMALLEST_BUDGET} or more.")
    if disclosure not in DISCLOSURES:
        raise BadInput(f"There is no disclosure {disclosure!r}. Use {', '.join(DISCLOSURES)}.")
