"""How good a list of hits is, for any tool that says which lines each hit stands for."""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

BUDGET = 4000
COST_OF_A_HIT = 30


class Span(NamedTuple):
    path: str
    line: int
    end_line: int


Gold = Sequence[Sequence]  # of [path, line]


def recall_in_budget(vault: Path, hits: Iterable[Span], gold: Gold) -> float:
    """The share of the gold lines that an agent gets, reading hits until its budget is spent."""
    wanted = {(path, line) for path, line in gold}
    return len(wanted & set(_affordable_lines(vault, hits))) / len(wanted)


def file_recall(hits: Iterable[Span], gold: Gold, count: int) -> float:
    """The share of the gold files among the first `count` distinct files."""
    wanted = {path for path, _ in gold}
    first = list(dict.fromkeys(hit.path for hit in hits))[:count]
    return len(wanted.intersection(first)) / len(wanted)


def line_recall(hits: Sequence[Span], gold: Gold, count: int) -> float:
    inside = [
        any(hit.path == path and hit.line <= line <= hit.end_line for hit in hits[:count])
        for path, line in gold
    ]
    return sum(inside) / len(inside)


def _affordable_lines(vault: Path, hits: Iterable[Span]) -> Iterable[tuple[str, int]]:
    spent = 0
    for hit in hits:
        spent += COST_OF_A_HIT
        lines = _lines(vault / hit.path)[hit.line - 1 : hit.end_line]
        for number, line in enumerate(lines, hit.line):
            spent += len(line)
            if spent > BUDGET:
                return
            yield hit.path, number


@cache
def _lines(file: Path) -> list[str]:
    return [line.decode() for line in file.read_bytes().splitlines(keepends=True)]
