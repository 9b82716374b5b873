"""A note's entries, and what can be asked of all of them without reading each."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Container, Iterator, Mapping
from datetime import date
from functools import cached_property
from typing import Protocol

from memorykit.notes.by_line import ByLine
from memorykit.notes.entries import CURRENT, Entry, Standing


class Brief(Protocol):
    """What is known of an entry that has not been read. The names are those of `Entry`."""

    @property
    def standing(self) -> Standing: ...
    @property
    def searchable(self) -> str: ...
    @property
    def version(self) -> str: ...


class Entries(ByLine[Entry]):
    def __init__(self, briefs: Mapping[int, Brief], make: Callable[[int], Entry]) -> None:
        super().__init__(sorted(briefs), make)
        #: By line.
        self.briefs = briefs

    def around(self, line: int) -> Entry | None:
        """The entry that `line` is part of."""
        position = bisect_right(self.lines, line)
        return self[position - 1] if position and line <= self[position - 1].end_line else None

    def lines_between(self, first: int, last: int) -> list[int]:
        return self.lines[bisect_left(self.lines, first) : bisect_right(self.lines, last)]

    def without(self, lines: Container[int]) -> "Entries":
        kept = {line: brief for line, brief in self.briefs.items() if line not in lines}
        return Entries(kept, self.starting)

    def lines_holding(self, *words: str) -> list[int]:
        """The lines of the entries that have all the words in their `searchable`."""
        lines, texts = self.lines, self._texts
        for word in words:
            lines = [line for line in lines if word in texts[line]]
        return lines

    @cached_property
    def standings(self) -> Counter[Standing]:
        return Counter([brief.standing for brief in self.briefs.values()])

    def by_rank(self, day: date) -> Iterator[Entry]:
        """The entries that are current on `day`: the important first, then the new."""
        current = (line for line in self._ranked if self._status(line, day) in CURRENT)
        return map(self.starting, current)

    def _status(self, line: int, day: date) -> str:
        return self.briefs[line].standing.status_on(day)

    @cached_property
    def _ranked(self) -> list[int]:
        return sorted(self.lines, key=lambda line: self.briefs[line].standing.rank)[::-1]

    @cached_property
    def _texts(self) -> dict[int, str]:
        return {line: self.briefs[line].searchable for line in self.lines}


NO_ENTRIES = Entries({}, dict[int, Entry]().__getitem__)
