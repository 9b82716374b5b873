"""Conflicts in a daily log. Where both sides only added lines, the log gets both."""

from collections import Counter
from collections.abc import Iterator, Sequence

from memorykit.features.check.conflicts.hunks import Hunk, spanning, widened
from memorykit.notes.marks import read_mark, without_mark
from memorykit.notes.note import Note
from memorykit.notes.references import split_trailing
from memorykit.notes.text import Edit
from memorykit.notes.wording import first_clause


def resolve(note: Note, hunks: Sequence[Hunk], base: Note | None) -> Iterator[Edit]:
    whole = spanning(note.lines, hunks, 1, len(note.lines))
    old = _openings(base.lines if base else ())
    ours, theirs = _openings(whole.ours), _openings(whole.theirs)
    if old - ours - theirs:
        return  # both sides rewrote or removed a line

    def was_there(number: int) -> bool:
        line = note.lines[number - 1]
        return _starts_a_block(line) and (base is None or _opening(line) in old)

    def is_addition(lines: list[str], side: Counter[str]) -> bool:
        filled = [line for line in lines if line.strip()]
        if filled and not _starts_a_block(filled[0]):
            return False
        if base is None:  # then only filed items tell an addition from an edit
            return all(
                read_mark(line) and _opening(line) not in ours & theirs
                for line in filter(_starts_a_block, filled)
            )
        return not _openings(lines) - (side - old)

    for hunk in widened(note.lines, hunks, was_there, backwards=False):
        shared = _shared_start(hunk)
        own, other = hunk.ours[len(shared) :], hunk.theirs[len(shared) :]
        if is_addition(own, ours) and is_addition(other, theirs):
            yield Edit(hunk.first, hunk.last, [*shared, *_one_after_the_other(own, other)])


def _starts_a_block(line: str) -> bool:
    return bool(line[:1].strip())


def _unfiled(line: str) -> str:
    return split_trailing(without_mark(line))[0]


def _opening(line: str) -> str:
    """What stays of a line when it is filed and trimmed."""
    return first_clause(_unfiled(line))


def _openings(lines: Sequence[str]) -> Counter[str]:
    return Counter(map(_opening, filter(_starts_a_block, lines)))


def _shared_start(hunk: Hunk) -> list[str]:
    """The lines that both sides start with, filed if either side has filed them."""
    shared = []
    for ours, theirs in zip(hunk.ours, hunk.theirs, strict=False):
        filed = [line for line in (ours, theirs) if read_mark(line)]
        if ours != theirs and not (len(filed) == 1 and _unfiled(ours) == _unfiled(theirs)):
            break
        shared.append(filed[0] if filed else ours)
    return shared


def _one_after_the_other(first: list[str], second: list[str]) -> list[str]:
    def headings(lines: list[str]) -> list[bool]:
        return [line.startswith("#") for line in lines if line.strip()]

    # A heading would become the context of the other side's bullets.
    if any(headings(first)) and not any(headings(second)):
        first, second = second, first
    runs_on = first and second and first[-1].strip() and second[0].strip()
    return [*first, *([""] if runs_on and not second[0].startswith("- ") else []), *second]
