"""Conflicts in MEMORY.md. Its block is made anew afterwards, so either side's will do."""

from collections.abc import Iterator, Sequence

from memorykit.features.check.conflicts.hunks import Hunk, as_note, spanning
from memorykit.notes.generated import END, START, foreign_lines
from memorykit.notes.lines import Edit
from memorykit.notes.note import Note


def resolve(note: Note, hunks: Sequence[Hunk]) -> Iterator[Edit]:
    whole = spanning(note.lines, hunks, 1, len(note.lines))
    ours, theirs = (as_note(note.path, lines) for lines in (whole.ours, whole.theirs))
    if ours.managed_block is None or theirs.managed_block is None:
        return
    inside = theirs.lines[theirs.managed_block.first : theirs.managed_block.last - 1]
    by_hand = {inside[position] for position in foreign_lines(inside) or ()} - set(ours.lines)
    for hunk in hunks:
        above = note.lines[: hunk.first - 1]
        before, block, after = _split_at_block(above, hunk.ours)
        their_before, their_block, their_after = _split_at_block(above, hunk.theirs)
        if _markers(block) == _markers(their_block) and (block or their_block):
            kept = [line for line in their_block if line in by_hand]
            end = len(block) - (END in _markers(block))
            lines = [*hunk.unresolved(before, their_before), *block[:end], *kept, *block[end:]]
            yield Edit(hunk.first, hunk.last, [*lines, *hunk.unresolved(after, their_after)])


def _markers(lines: Sequence[str]) -> list[str]:
    return [line.strip() for line in lines if line.strip() in (START, END)]


def _split_at_block(
    above: Sequence[str], side: list[str]
) -> tuple[list[str], list[str], list[str]]:
    """One side's lines before the block, in it, and after it."""
    passed, bare = _markers(above), [line.strip() for line in side]
    if END in passed:
        return [], [], side
    start = 0 if passed else bare.index(START) if START in bare else len(side)
    end = bare.index(END) + 1 if END in bare else len(side)
    return side[:start], side[start:end], side[end:]
