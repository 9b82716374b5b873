"""A note's headings or entries, in order. Each is made only when it is asked for."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import TypeVar, overload

T = TypeVar("T")


class ByLine(Sequence[T]):
    def __init__(self, lines: list[int], make: Callable[[int], T]) -> None:
        """`make` is given one of `lines`, which are sorted."""
        self.lines = lines
        #: The one that starts at a line, which must be among `lines`.
        self.starting = cache(make)

    def at(self, line: int) -> T | None:
        """The one that starts at `line`, if any does."""
        position = bisect_left(self.lines, line)
        return self.starting(line) if self.lines[position : position + 1] == [line] else None

    def __len__(self) -> int:
        return len(self.lines)

    def __iter__(self) -> Iterator[T]:
        return map(self.starting, self.lines)

    @overload
    def __getitem__(self, position: int) -> T: ...
    @overload
    def __getitem__(self, position: slice) -> tuple[T, ...]: ...
    def __getitem__(self, position: int | slice) -> T | tuple[T, ...]:
        if isinstance(position, slice):
            return tuple(map(self.starting, self.lines[position]))
        return self.starting(self.lines[position])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and tuple(self) == tuple(other)

    def __repr__(self) -> str:
        return repr(tuple(self))
