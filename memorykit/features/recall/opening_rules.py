"""The rules, profile entries and important memories of an opening, and which of them fit."""

import os
from collections.abc import Container, Hashable, Iterable, Sequence
from dataclasses import replace

from memorykit.entries.successors import HOW_TO_SETTLE, LIKELY
from memorykit.features.recall.delivery import Delivery
from memorykit.features.recall.expand_hit import expand_hit
from memorykit.features.recall.marks import with_marks
from memorykit.features.recall.ranking import WITHHELD, is_allowed
from memorykit.features.recall.render import GAP, Size, render_memory
from memorykit.features.recall.results import RecalledMemory
from memorykit.notes import layout
from memorykit.notes.entries import IMPORTANT
from memorykit.notes.tags import TYPES
from memorykit.search import Hit
from memorykit.text.mentions import named_commands, named_paths
from memorykit.workspace.activity import Reason
from memorykit.workspace.scopes import GLOBAL, TEAM, Scope, Scopes
from memorykit.workspace.workspace import Workspace

RULE_TYPES = ("P", "B")

_RULES_HEADING = "Standing rules and preferences:"
_IMPORTANT_HEADING = "Marked as important:"
_LEFT_OUT = "{} more did not fit. Each comes with the file, command or prompt that it is about."
_MEMORIES_READ, _EXPANDED_AT_ONCE = 20_000, 100
#: When rules do not all fit, a project's cannot take this part of the room from the user's own.
_GLOBAL_SHARE = 1 / 3

ScopedHit = tuple[Scope, Hit]


def standing_scopes(scopes: Scopes) -> list[Scope]:
    """The vaults that may set rules: no read-only source, and no clone never installed in."""
    own = (scope for scope in scopes.readable if scope.name == TEAM or not scope.is_source)
    return [scope for scope in own if scope.is_trusted]


def typed_memories(workspace: Workspace) -> list[Hit]:
    """A vault's current typed memories that may be given unasked, newest first.

    An imported document is someone else's words, whatever tags it carries.
    """
    hits = workspace.index.containing([], 0, _MEMORIES_READ, types=tuple(TYPES)).hits
    allowed = (hit for hit in hits if is_allowed(hit, WITHHELD))
    return [hit for hit in allowed if not hit.path.startswith(layout.IMPORTS)]


class Rules:
    """Every [P] and [B] memory, whatever its wording, and any other that is marked important."""

    def __init__(self, scopes: Scopes, memories: Iterable[ScopedHit]) -> None:
        distinct: dict[Hashable, ScopedHit] = {}
        for scope, hit in memories:
            if hit.type in RULE_TYPES or _is_important(hit):
                distinct.setdefault((hit.text, hit.context[1:], hit.applies_to), (scope, hit))
        self._standing = sorted(distinct.values(), key=_priority)
        self._scopes = scopes
        self._expanded: dict[tuple[str, str], RecalledMemory] = {}
        #: Unset when room is short. Both rules still come, with their dates.
        self._marks_rival_rules = True
        self._expand(self._standing[:_EXPANDED_AT_ONCE])

    def hits_in(self, scope: Scope) -> list[Hit]:
        return [hit for owner, hit in self._standing if owner is scope]

    def fit(self, room: int, size: Size) -> tuple[list[str], list[Delivery]]:
        """The paragraphs that give as many as fit in `room`, each whole; and those memories."""
        headings = {_heading(hit) for _, hit in self._standing}
        room -= sum(size(heading) + GAP for heading in headings)
        room_for_notice = size(_LEFT_OUT.format(len(self._standing))) + GAP
        chosen = self._take(self._standing, room, size)
        if len(chosen) < len(self._standing):
            self._marks_rival_rules = False
            chosen = self._take(self._standing, room, size)
        if len(chosen) < len(self._standing):
            chosen = self._choose(room - room_for_notice, size)
        lines: dict[str, list[str]] = {}
        given: dict[str, Delivery] = {}
        for scope, hit in sorted(chosen, key=_priority):
            for memory in self._with_successors(scope, hit, given):
                lines.setdefault(_heading(hit), []).append(render_memory(memory, brief=True))
                given[memory.ref] = Delivery(memory, "opening", _reason(memory))
        paragraphs = ["\n".join([heading, *listed]) for heading, listed in lines.items()]
        if any(delivery.memory.successors for delivery in given.values()):
            paragraphs.append(HOW_TO_SETTLE)
        if len(chosen) < len(self._standing) and room >= room_for_notice:
            paragraphs.append(_LEFT_OUT.format(len(self._standing) - len(chosen)))
        return paragraphs, list(given.values())

    def _choose(self, room: int, size: Size) -> list[ScopedHit]:
        """When not all fit: the global share, then the rest, and last those that can wait."""
        general: list[ScopedHit] = []
        can_wait: list[ScopedHit] = []
        for scope, hit in self._standing:
            (can_wait if self._has_a_moment(hit) else general).append((scope, hit))
        own = [(scope, hit) for scope, hit in general if scope.name == GLOBAL]
        share = self._take(own, int(room * _GLOBAL_SHARE), size)
        rest = [pair for pair in general if pair not in share]
        chosen = self._take([*share, *rest], room, size)
        if len(chosen) < len(general):
            return chosen
        # Hosts show a note about a command only once it has run, so files are safer to wait for.
        can_wait.sort(key=lambda pair: not named_commands(pair[1].text))
        return self._take([*chosen, *can_wait], room, size)

    def _take(self, ranked: Sequence[ScopedHit], room: int, size: Size) -> list[ScopedHit]:
        """Those that fit in `room`, in order."""
        taken, refs, advice = [], set[str](), size(HOW_TO_SETTLE) + GAP
        for scope, hit in ranked:
            if size(hit.text) > room and scope.prefix + hit.ref not in refs:
                continue  # before the cost of looking up its warnings
            group = self._with_successors(scope, hit, refs)
            is_marked = any(memory.successors for memory in group)
            cost = sum(size(render_memory(memory, brief=True)) + 1 for memory in group)
            if cost + advice * is_marked <= room:
                taken.append((scope, hit))
                refs.update(memory.ref for memory in group)
                room -= cost + advice * is_marked
                advice *= not is_marked
        return taken

    def _with_successors(
        self, scope: Scope, hit: Hit, have: Container[str]
    ) -> list[RecalledMemory]:
        """A memory and those that may have replaced it, without the refs that we `have`."""
        if (scope.name, hit.ref) not in self._expanded:
            self._expand([(scope, hit)])
        memory = self._expanded[scope.name, hit.ref]
        group = [memory, *memory.successors]
        if not self._marks_rival_rules and all(member.type in RULE_TYPES for member in group):
            group = [replace(member, successors=(), may_replace=None) for member in group]
        return [member for member in group if member.ref not in have]

    def _expand(self, pairs: Sequence[ScopedHit]) -> None:
        memories = [expand_hit(scope, hit).memory for scope, hit in pairs]
        keys = ((scope.name, hit.ref) for scope, hit in pairs)
        self._expanded.update(zip(keys, with_marks(self._scopes, memories, LIKELY), strict=True))

    def _has_a_moment(self, hit: Hit) -> bool:
        """Whether a file or a command will bring it. `read/write` only looks like a path."""
        if _is_important(hit):
            return False
        is_path = (
            "." in path
            or "*" in path
            or path.endswith("/")
            or os.path.exists(self._scopes.folder / path)
            for path in named_paths(hit.text)
        )
        return bool(hit.applies_to or named_commands(hit.text) or any(is_path))


def _is_important(hit: Hit) -> bool:
    return hit.importance >= IMPORTANT


def _heading(hit: Hit) -> str:
    return _RULES_HEADING if hit.type in RULE_TYPES else _IMPORTANT_HEADING


def _reason(memory: RecalledMemory) -> Reason:
    if memory.type in RULE_TYPES:
        return "rule"
    return "replacement" if memory.may_replace else "important"


def _priority(pair: ScopedHit) -> tuple[int, float, bool]:
    """Stated rules, then inferred habits, then other memories; and the important ones first."""
    _, hit = pair
    kind = int(hit.soft) if hit.type in RULE_TYPES else 2
    return kind, -hit.importance, hit.type != "P"
