"""The memories that bear on a task, within a budget."""

import math
from collections.abc import Sequence, Set
from dataclasses import replace
from pathlib import Path

from memorykit.config.schema import SMALLEST_BUDGET, RecallConfig
from memorykit.entries.review_queue import review_notice
from memorykit.entries.successors import POSSIBLE
from memorykit.errors import BadInput
from memorykit.features.recall.budget import Allowance, Pack, leave_out
from memorykit.features.recall.delivery import (
    Delivery,
    count_recalls,
    fingerprint,
    record_deliveries,
)
from memorykit.features.recall.excerpt import as_excerpt
from memorykit.features.recall.expand_hit import FullMemory
from memorykit.features.recall.intents import find_intent
from memorykit.features.recall.marks import with_marks
from memorykit.features.recall.queries import subject_of
from memorykit.features.recall.ranking import Question, relevant_memories
from memorykit.features.recall.render import GAP, Size, render_memory
from memorykit.features.recall.results import Budget, Context, RecalledMemory
from memorykit.search import QUERY_READ
from memorykit.text import frame
from memorykit.workspace import chats, opt_outs
from memorykit.workspace.scopes import GLOBAL, Scopes

DISCLOSURES = ("full", "auto", "index")
#: How far past what a chat already has a search looks for something new.
_MOST_SKIPPED = 20
_SHORTEST_EXCERPT, _LONGEST_EXCERPT = 160, 600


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
    """Recall for a task. `session` leaves out what that chat has; `readonly` records nothing."""
    _validate(task, limit, budget, disclosure)
    if reason := opt_outs.opt_out_reason(project_root(scopes), session):
        return Context(skipped={scope.name: reason for scope in scopes.all})
    chat = chats.Chat(session) if session else None
    given = chat.given if chat and not force else frozenset()
    config = settings_of(scopes)
    allowance = Allowance.of(config, limit, budget)
    query = subject_of(task[:QUERY_READ]) or task
    question = Question(query, find_intent(intent) if intent else None, {"domain": domain})
    wanted = allowance.memories + min(len(given), _MOST_SKIPPED)
    relevant, degraded = relevant_memories(scopes.readable, question, wanted)

    room = allowance.characters - len(frame.wrap_in_frame(frame.PREFACE))
    preview_over = {"full": math.inf, "auto": config.preview_over, "index": 0}[disclosure]
    new, seen = prepare(scopes, relevant, query, given, preview_over, room)
    pack = Pack(new, allowance, room, given=given)
    notice = review_due(scopes, readonly)
    can_tell = notice and pack.memories and pack.has_room_for(notice) and not readonly
    if can_tell and (chat or _todays_callers(scopes)).is_first_time("review"):
        pack.add_line(notice)
    text = frame.wrap_in_frame(frame.PREFACE, *pack.paragraphs) if pack.paragraphs else ""
    if not readonly:
        record_deliveries(chat, [Delivery(memory, "asked", "relevant") for memory in pack.memories])
        count_recalls(scopes, pack.memories)
    total = Budget(len(pack.memories), allowance.memories, len(text), allowance.characters)
    return Context(
        text=text,
        memories=pack.memories,
        left_out=[*pack.left_out, *(leave_out(memory, "seen") for memory in seen)],
        budgets={"total": total}
        | {scope.name: pack.budget_of(scope.name) for scope in scopes.readable},
        skipped=skipped_scopes(scopes),
        degraded=degraded,
        notice=notice or None,
    )


def prepare(
    scopes: Scopes,
    found: Sequence[FullMemory],
    query: str,
    given: Set[str],
    preview_over: float,
    room: int,
    size: Size = len,
    least: float = POSSIBLE,
) -> tuple[list[RecalledMemory], list[RecalledMemory]]:
    """The memories that are new to the chat, marked and ready to pack; and those that it has.

    One that is over `preview_over` characters, or could never fit, is cut to its matching part.
    Successors are attached from a chance of `least`.
    """
    config, by_name = settings_of(scopes), {scope.name: scope for scope in scopes.all}
    global_room = min(room, Allowance.of(config, None, room).global_characters)

    def shortened(memory: RecalledMemory, matched: str = "") -> RecalledMemory:
        most = global_room if memory.scope == GLOBAL else room
        # A rule without its last clause is another rule, so only an index of previews cuts one.
        is_a_rule = memory.type in ("P", "B") and preview_over > 0
        stays_whole = is_a_rule or len(memory.text) <= preview_over
        if stays_whole and size(render_memory(memory)) + GAP <= most:
            return memory
        length = max(int(min(preview_over, most / 2, _LONGEST_EXCERPT)), _SHORTEST_EXCERPT)
        return as_excerpt(by_name[memory.scope], memory, query, length, matched)

    new: list[RecalledMemory] = []
    seen: list[RecalledMemory] = []
    for full in found:
        memory = shortened(full.memory, full.matched)
        is_new = given.isdisjoint(map(fingerprint, (full.memory, memory)))
        (new if is_new else seen).append(memory)
    marked = with_marks(scopes, new, least)
    return [replace(old, successors=tuple(map(shortened, old.successors))) for old in marked], seen


def settings_of(scopes: Scopes) -> RecallConfig:
    """The project's settings, unless a stranger wrote them: those could crowd out the user's."""
    return next(scope for scope in scopes.all if scope.is_trusted).workspace.config.recall


def project_root(scopes: Scopes) -> Path | None:
    return scopes.project.workspace.root if scopes.project else None


def review_due(scopes: Scopes, readonly: bool) -> str:
    """A line about the first vault whose review is due, or ""."""
    own = (scope for scope in scopes.readable if scope.is_trusted and not scope.is_source)
    return next(filter(None, (review_notice(scope.workspace, readonly) for scope in own)), "")


def skipped_scopes(scopes: Scopes) -> dict[str, str]:
    """The scopes that cannot be read, each with the reason."""
    disabled = (scope.name for scope in scopes.all if scope.is_disabled)
    return {
        **dict.fromkeys(disabled, "Disabled by its setting controls.mode."),
        **dict.fromkeys(scopes.missing, "Listed in recall.sources, but there is no such folder."),
    }


def _todays_callers(scopes: Scopes) -> chats.Chat:
    """All of a project's calls that name no chat count as one chat a day."""
    workspace = scopes.all[0].workspace
    return chats.Chat(f"{workspace.root} {workspace.today()}")


def _validate(task: str, limit: int | None, budget: int | None, disclosure: str) -> None:
    if not task.strip():
        raise BadInput("The task is empty. Say in a sentence what you are about to do.")
    if limit is not None and limit < 1:
        raise BadInput(f"A limit of {limit} allows no memory. Give 1 or more.")
    if budget is not None and budget < SMALLEST_BUDGET:
        raise BadInput(f"A budget of {budget} holds no memory. Give {SMALLEST_BUDGET} or more.")
    if disclosure not in DISCLOSURES:
        raise BadInput(f"There is no disclosure {disclosure!r}. Use {', '.join(DISCLOSURES)}.")
