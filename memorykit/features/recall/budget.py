"""Choose the memories that fit a budget. None goes in without those that may have replaced it."""

from collections.abc import Sequence, Set
from dataclasses import dataclass

from memorykit.config.schema import RecallConfig
from memorykit.entries.successors import HOW_TO_SETTLE
from memorykit.features.recall.delivery import fingerprint
from memorykit.features.recall.render import GAP, Size, render_memory, render_refs
from memorykit.features.recall.results import Budget, LeftOut, RecalledMemory
from memorykit.workspace.scopes import GLOBAL

#: Kept free, if anything is left out, to name it.
_ROOM_FOR_REFS = 160


@dataclass(frozen=True)
class Allowance:
    memories: int
    characters: int
    global_memories: int
    global_characters: int

    @classmethod
    def of(cls, config: RecallConfig, limit: int | None, budget: int | None) -> "Allowance":
        """The configured bounds, or the given ones. The global share grows with larger bounds."""
        limit, budget = limit or config.limit, budget or config.budget
        return cls(
            limit,
            budget,
            min(limit, config.global_limit * max(limit, config.limit) // config.limit),
            min(budget, config.global_budget * max(budget, config.budget) // config.budget),
        )


class Pack:
    """The best of `ranked` that fit in `room`, as paragraphs, and a line that names the others.

    `given` holds the fingerprints of what the chat has: such a successor is not given again.
    """

    def __init__(
        self,
        ranked: Sequence[RecalledMemory],
        allowance: Allowance,
        room: int,
        size: Size = len,
        *,
        given: Set[str] = frozenset(),
        brief: bool = False,
    ) -> None:
        self._allowance, self._size, self._given, self._brief = allowance, size, given, brief
        self._room = room
        self._fill(ranked, room)
        if self.left_out and self.memories and room - self._used < _ROOM_FOR_REFS:
            self._fill(ranked, max(room - _ROOM_FOR_REFS, self._cost_of_best))
        self.paragraphs = [render_memory(memory, brief) for memory in self.memories]
        self.paragraphs += [HOW_TO_SETTLE] * self._has_pair
        self.add_refs("Relevant, but did not fit", [memory.ref for memory in self.left_out])

    def add_refs(self, label: str, refs: Sequence[str]) -> None:
        """Add a line that names memories without giving them, if there is room."""
        if line := render_refs(label, refs, self._room - self._used - GAP, self._size):
            self.add_line(line)

    def has_room_for(self, line: str) -> bool:
        return self._used + self._size(line) + GAP <= self._room

    def add_line(self, line: str) -> None:
        self.paragraphs.append(line)
        self._used += self._size(line) + GAP

    def budget_of(self, scope: str) -> Budget:
        """What a scope took, and what it could have. The others get what global leaves."""
        allowance = self._allowance
        taken, taken_by_global = _of_scope(self.memories, scope), _of_scope(self.memories, GLOBAL)
        if scope == GLOBAL:
            max_memories, max_characters = allowance.global_memories, allowance.global_characters
        else:
            max_memories = allowance.memories - len(taken_by_global)
            max_characters = allowance.characters - self._cost(taken_by_global)
        return Budget(len(taken), max_memories, self._cost(taken), max_characters)

    def _fill(self, ranked: Sequence[RecalledMemory], room: int) -> None:
        self.memories: list[RecalledMemory] = []
        self._used = self._used_by_global = self._cost_of_best = 0
        self._has_pair = False
        refused = []
        for memory in ranked:
            if reason := self._add(memory, room):
                refused.append(leave_out(memory, reason))
                for later in memory.successors:  # better the new one alone than the old one
                    self._add(later, room)
        taken = {memory.ref for memory in self.memories}
        self.left_out = [memory for memory in refused if memory.ref not in taken]

    def _add(self, memory: RecalledMemory, room: int) -> str | None:
        """Take the memory with its successors, or return the reason for taking none of them."""
        taken = {memory.ref for memory in self.memories}
        if memory.ref in taken:
            return None
        group = [
            member
            for member in (memory, *memory.successors)
            if member.ref not in taken and fingerprint(member) not in self._given
        ]
        is_pair = bool(memory.successors)
        cost = self._cost(group)
        advice = self._size(HOW_TO_SETTLE) + GAP if is_pair and not self._has_pair else 0
        if reason := self._objection(memory.scope, len(group), cost, room - advice):
            return reason
        self.memories += group
        self._used += cost + advice
        self._used_by_global += cost * (memory.scope == GLOBAL)
        self._cost_of_best = self._cost_of_best or self._used
        self._has_pair |= is_pair
        return None

    def _objection(self, scope: str, count: int, cost: int, room: int) -> str | None:
        allowance = self._allowance
        # The best memory comes with its successors even where the limit is one.
        count = count if self.memories else 1
        if len(self.memories) + count > allowance.memories:
            return "limit"
        if scope == GLOBAL:
            if len(_of_scope(self.memories, GLOBAL)) + count > allowance.global_memories:
                return "global_limit"
            if self._used_by_global + cost > allowance.global_characters:
                return "global_budget"
        return "budget" if self._used + cost > room else None

    def _cost(self, memories: Sequence[RecalledMemory]) -> int:
        return sum(self._size(render_memory(memory, self._brief)) + GAP for memory in memories)


def leave_out(memory: RecalledMemory, reason: str) -> LeftOut:
    return LeftOut(memory.ref, memory.scope, memory.title, memory.score, reason)


def _of_scope(memories: Sequence[RecalledMemory], scope: str) -> list[RecalledMemory]:
    return [memory for memory in memories if memory.scope == scope]
