"""What a chat starts with, and gets again once it has been compacted."""

import re
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import partial
from itertools import product
from pathlib import Path

from memorykit.errors import MemorykitError
from memorykit.features.recall.budget import Allowance, Pack
from memorykit.features.recall.context import project_root, review_due, settings_of, skipped_scopes
from memorykit.features.recall.delivery import record_delivery
from memorykit.features.recall.expand_hit import expand_hit
from memorykit.features.recall.prompts import reads_like_a_standing_rule
from memorykit.features.recall.ranking import is_allowed, without_repeats
from memorykit.features.recall.render import Size, render_memory
from memorykit.features.recall.results import Opening, RecalledMemory
from memorykit.features.tasks.checkpoints.opening import opening_checkpoint
from memorykit.features.tasks.threads.render import opening_threads
from memorykit.notes import layout
from memorykit.notes.entries import IMPORTANT
from memorykit.search import Hit
from memorykit.text import frame
from memorykit.text.secrets import mask
from memorykit.workspace import chats, opt_outs
from memorykit.workspace.scopes import Scope, Scopes
from memorykit.workspace.workspace import Workspace

#: Never given unasked.
WITHHELD = ("accounts.md",)

_RULES_HEADING = "Standing rules and preferences:"
_MOST_RULES = 20
_RULES_READ = 500
_GAP = len("\n\n")
#: Lines about the accounts, and rows that count no entry.
_NOT_SHOWN = re.compile(r"accounts\.md|^\| \[.\][^|]*\| 0 \|", re.IGNORECASE)
_COMMENT = re.compile(r"[ \t]*<!--.*?-->")


def opening(
    scopes: Scopes, *, session: str | None = None, budget: int | None = None, readonly: bool = False
) -> Opening:
    """Work in progress, the standing rules, and each scope's MEMORY.md block."""
    if reason := opt_outs.opt_out_reason(project_root(scopes), session):
        return Opening(skipped={scope.name: reason for scope in scopes.all})
    room = (budget or settings_of(scopes).opening_budget) - len(frame.wrap_in_frame(frame.PREFACE))
    paragraphs, rules = opening_paragraphs(scopes, session, room, readonly=readonly)
    if session and not readonly:
        record_delivery(chats.Chat(session), rules, opened=True)
    text = frame.wrap_in_frame(frame.PREFACE, *paragraphs) if paragraphs else ""
    return Opening(text, rules, skipped_scopes(scopes))


def opening_paragraphs(
    scopes: Scopes,
    session: str | None,
    room: int,
    *,
    size: Size = len,
    already_loaded: Collection[Path] = (),
    readonly: bool = False,
) -> tuple[list[str], list[RecalledMemory]]:
    """The paragraphs, within `room`, and the rules among them.

    Work in progress may take half, and rules three fifths of the rest; more if there is room.
    """

    def cost(*parts: Iterable[str]) -> int:
        return sum(size(paragraph) + _GAP for part in parts for paragraph in part)

    own = [scope for scope in scopes.readable if not scope.is_source]
    standing = _standing_rules(own)
    blocks = [block for scope in own if (block := _digest(scope, already_loaded))]
    notice = review_due(scopes, readonly)
    notices = [notice] if notice and cost([notice]) <= room // 4 else []
    room -= cost(notices)

    work_room = max(room // 2, room - cost(blocks, [_RULES_HEADING], map(render_memory, standing)))
    work = _shared_out(_work_in_progress(own, scopes.folder, session), work_room, size)
    room -= cost(work)

    rules_room = max(room * 3 // 5, room - cost(blocks)) - cost([_RULES_HEADING])
    allowance = Allowance(_MOST_RULES, rules_room, _MOST_RULES, rules_room)
    pack = Pack(standing, allowance, rules_room, size)
    rules = [_RULES_HEADING, *pack.paragraphs] if pack.paragraphs else []
    blocks = _shared_out(blocks, room - cost(rules), size)
    return [*work, *rules, *blocks, *notices], pack.memories


def _standing_rules(scopes: Iterable[Scope]) -> list[RecalledMemory]:
    """The profile, and the habits that hold whatever the task: no query would find them."""
    hits = [
        (scope, hit)
        for scope in scopes
        for hit in scope.workspace.index.containing([], 0, _RULES_READ, types=("P", "B")).hits
        if is_allowed(hit, WITHHELD) and _rank(hit) is not None
    ]
    hits.sort(key=lambda pair: _rank(pair[1]) or 0)
    wholes = without_repeats(expand_hit(scope, hit) for scope, hit in hits[: _MOST_RULES * 2])
    return sorted((whole.memory for whole in wholes), key=lambda memory: memory.inferred)


def _rank(hit: Hit) -> int | None:
    if hit.path.startswith(layout.IMPORTS):
        return None  # someone else's words, whatever tag they carry
    if (hit.importance or 0) >= IMPORTANT:
        return 0
    if reads_like_a_standing_rule(hit.text):
        return 1
    return 2 if hit.type == "P" else None


def _work_in_progress(scopes: list[Scope], folder: Path, session: str | None) -> list[str]:
    checkpoint = partial(opening_checkpoint, folder=folder, session=session)
    reports: tuple[Callable[[Workspace], str], ...] = (opening_threads, checkpoint)
    paragraphs = []
    for report, scope in product(reports, scopes):
        with suppress(MemorykitError, OSError):  # `check` reports it; the rest still helps
            if text := mask(report(scope.workspace).strip()):
                paragraphs.append(f"In the {scope.name} vault: {text}" if scope.prefix else text)
    return paragraphs


def _digest(scope: Scope, already_loaded: Collection[Path]) -> str:
    """MEMORY.md's block, or all of a MEMORY.md that has none."""
    if (scope.workspace.root / layout.DIGEST).resolve() in already_loaded:
        return ""
    try:
        note = scope.workspace.draft().note(layout.DIGEST)
    except MemorykitError:
        return ""
    if note is None:
        return ""
    block = note.managed_block
    text = mask("\n".join(note.lines[block.first : block.last - 1] if block else note.written))
    lines = [_COMMENT.sub("", line) for line in text.split("\n")]
    shown = [line for line in lines if line.strip() and not _NOT_SHOWN.search(line)]
    hint = f" (`show` its files as {scope.prefix}memory/…)" if scope.prefix else ""
    return "\n".join([f"The {scope.name} vault's MEMORY.md{hint}:", *shown]) if shown else ""


def _shared_out(paragraphs: list[str], room: int, size: Size) -> list[str]:
    """Each cut to an equal share of `room`, plus what the shorter ones leave."""
    cut = {}
    for done, paragraph in enumerate(sorted(paragraphs, key=size)):
        cut[paragraph] = _first_lines(paragraph, room // (len(paragraphs) - done) - _GAP, size)
        room -= size(cut[paragraph]) + _GAP
    return [cut[paragraph] for paragraph in paragraphs if cut[paragraph]]


def _first_lines(paragraph: str, room: int, size: Size) -> str:
    if size(paragraph) <= room:
        return paragraph
    ending = "(The rest did not fit.)"
    kept, used = [], size(ending)
    for line in paragraph.split("\n"):
        used += size(line) + 1
        if used > room:
            break
        kept.append(line)
    return "\n".join([*kept, ending]) if kept else ""
