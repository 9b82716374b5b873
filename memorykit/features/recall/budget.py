"""Choose the memories that fit a budget. A memory goes in whole or not at all."""

from collections.abc import Sequence
from dataclasses import dataclass

from memorykit.config.schema import RecallConfig
from memorykit.features.recall.render import Size, naming, render_memory
from memorykit.features.recall.results import Budget, LeftOut, RecalledMemory
from memorykit.workspace.scopes import GLOBAL

#: Kept free, if anything is left out, to name it.
_NAMING_ROOM = 160
_GAP = len("\n\n")


@dataclass(frozen=True)
class Allowance:
    memories: int
    characters: int
    global_memories: int
    global_characters: int

    @classmethod
    def of(cls, config: RecallConfig, limit: int | None, budget: int | None) -> "Allowance":
        """Asked for more than is usual, the global vault's share grows with the rest."""
        limit, budget = limit or config.limit, budget or config.budget
        return cls(
            limit,
            budget,
            min(limit, config.global_limit * max(limit, config.limit) // config.limit),
            min(budget, config.global_budget * max(budget, config.budget) // config.budget),
        )


class Pack:
    """The best of `ranked` that fit in `room`, and a line that names the others."""

    def __init__(
        self, ranked: Sequence[RecalledMemory], allowance: Allowance, room: int, size: Size = len
    ) -> None:
        self._allowance = allowance
        self._size = size
        self._fill(ranked, room)
        if self.left_out and self.memories and room - self._used() < _NAMING_ROOM:
            best = self.memories[0]
            self._fill(ranked, max(room - _NAMING_ROOM, self._cost(best)))
        self.paragraphs = [*map(render_memory, self.memories)]
        if line := naming(self.left_out, room - self._used() - _GAP, size):
            self.paragraphs.append(line)

    def budget_of(self, scope: str) -> Budget:
        """What a scope took, and what it could have. The others get what global leaves."""
        allowance = self._allowance
        taken = len(self._from(scope)), self._used(scope)
        if scope == GLOBAL:
            most = allowance.global_memories, allowance.global_characters
        else:
            most = (
                allowance.memories - len(self._from(GLOBAL)),
                allowance.characters - self._used(GLOBAL),
            )
        return Budget(taken[0], most[0], taken[1], most[1])

    def _fill(self, ranked: Sequence[RecalledMemory], room: int) -> None:
        self.memories: list[RecalledMemory] = []
        self.left_out: list[LeftOut] = []
        for memory in ranked:
            if reason := self._objection(memory, room):
                self.left_out.append(leave_out(memory, reason))
            else:
                self.memories.append(memory)

    def _objection(self, memory: RecalledMemory, room: int) -> str | None:
        allowance = self._allowance
        if len(self.memories) >= allowance.memories:
            return "limit"
        if memory.scope == GLOBAL:
            if len(self._from(GLOBAL)) >= allowance.global_memories:
                return "global_limit"
            if self._used(GLOBAL) + self._cost(memory) > allowance.global_characters:
                return "global_budget"
        return "budget" if self._used() + self._cost(memory) > room else None

    def _from(self, scope: str | None) -> list[RecalledMemory]:
        return [memory for memory in self.memories if scope in (None, memory.scope)]

    def _used(self, scope: str | None = None) -> int:
        return sum(map(self._cost, self._from(scope)))

    def _cost(self, memory: RecalledMemory) -> int:
        return self._size(render_memory(memory)) + _GAP


def leave_out(memory: RecalledMemory, reason: str) -> LeftOut:
    return LeftOut(memory.ref, memory.scope, memory.title, memory.score, reason)
