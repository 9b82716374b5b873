"""Conflicts in a daily log. Where both sides only added lines, the log gets both."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile

from memorykit.features.check.conflicts.hunks import Hunk, spanning, widened
from memorykit.notes.blocks import bullet_content
from memorykit.notes.lines import Edit
from memorykit.notes.marks import read_mark, without_mark
from memorykit.notes.note import Note
from memorykit.notes.references import split_trailing
from memorykit.notes.tags import read_tag
from memorykit.text.sentences import first_clause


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
        shared, own, other = _shared_start(hunk, old)
        if is_addition(own, ours) and is_addition(other, theirs):
            yield Edit(hunk.first, hunk.last, [*shared, *_one_after_the_other(own, other)])


def _starts_a_block(line: str) -> bool:
    return bool(line[:1].strip())


def _unfiled(line: str) -> str:
    return split_trailing(without_mark(line))[0]


def _opening(line: str) -> str:
    """What stays of a line when it is filed and trimmed."""
    return first_clause(_said(line))


def _said(line: str) -> str:
    text = bullet_content([_unfiled(line)])[0]
    return tag.rest if (tag := read_tag(text)) else text


def _openings(lines: Sequence[str]) -> Counter[str]:
    return Counter(map(_opening, filter(_starts_a_block, lines)))


def _shared_start(hunk: Hunk, old: Counter[str]) -> tuple[list[str], list[str], list[str]]:
    """The items that both sides start with, and what is left of each side."""
    shared, ours, theirs = list[str](), hunk.ours, hunk.theirs
    while ours and theirs:
        own, other = _first_item(ours), _first_item(theirs)
        kept = _stands_for(own, other, old) or _stands_for(other, own, old)
        if not kept:
            break
        shared, ours, theirs = shared + kept, ours[len(own) :], theirs[len(other) :]
    return shared, ours, theirs


def _first_item(lines: list[str]) -> list[str]:
    nested = takewhile(lambda line: not _starts_a_block(line), lines[1:])
    item = [lines[0], *nested]
    while len(item) > 1 and not item[-1].strip():
        item.pop()
    return item


def _stands_for(item: list[str], other: list[str], old: Counter[str]) -> list[str] | None:
    """`item`, if `other` is the same one: equal, not filed yet, or trimmed to its skeleton."""
    is_unfiled = read_mark(item[0]) and not read_mark(other[0])
    same_words = [_unfiled(item[0]), *item[1:]] == [_unfiled(other[0]), *other[1:]]
    opening = _opening(item[0])
    is_skeleton = len(other) == 1 and read_mark(other[0]) and _said(other[0]) == opening
    is_same = item == other or (is_unfiled and same_words)
    return item if is_same or (is_skeleton and opening in old and not same_words) else None


def _one_after_the_other(first: list[str], second: list[str]) -> list[str]:
    def headings(lines: list[str]) -> list[bool]:
        return [line.startswith("#") for line in lines if line.strip()]

    # A heading would become the context of the other side's bullets.
    if any(headings(first)) and not any(headings(second)):
        first, second = second, first
    runs_on = first and second and first[-1].strip() and second[0].strip()
    return [*first, *([""] if runs_on and not second[0].startswith("- ") else []), *second]
