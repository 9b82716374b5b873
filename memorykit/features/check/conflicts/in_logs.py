"""Merge two versions of a daily log, item by item.

An item stays the same item when it is filed, trimmed or pointed at a renamed entry. Those changes
are memorykit's own, and never conflict with a person's.
"""

from collections.abc import Callable, Hashable, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from itertools import pairwise

from memorykit.features.check.conflicts.hunks import OnConflict
from memorykit.notes.blocks import BULLET, bullet_content
from memorykit.notes.marks import read_mark, without_mark
from memorykit.notes.note import Note
from memorykit.notes.references import split_trailing
from memorykit.notes.tags import read_tag
from memorykit.store.merge import Region, merge_lines
from memorykit.text.sentences import first_clause

#: How alike a removed and an added line must be to count as one line that was reworded.
_REWORDED = 0.6


class _Block:
    """An item, a heading, a code block or another line, with the blank lines above it."""

    def __init__(self, lines: Sequence[str]) -> None:
        self.lines = list(lines)
        start = next((n for n, line in enumerate(lines) if line.strip()), len(lines))
        self.body = tuple(lines[start:]) or ("",)
        self.is_filed = any(map(read_mark, self.body))

    @cached_property
    def words(self) -> tuple[str, ...]:
        """The lines without what filing adds to them."""
        return tuple(split_trailing(without_mark(line))[0] for line in self.body)

    @cached_property
    def links(self) -> list[tuple[str, str]]:
        references = split_trailing(without_mark(self.body[0]))[1]
        return [(reference.path, reference.anchor) for reference in references]

    @cached_property
    def text(self) -> str:
        """The first line's words, without bullet and tag."""
        text = bullet_content([self.words[0]])[0]
        return tag.rest if (tag := read_tag(text)) else text

    def is_trimmed_from(self, other: "_Block") -> bool:
        is_one_filed_line = self.is_filed and len(self.body) == 1
        return is_one_filed_line and self.text == first_clause(other.text)

    def is_edit_of(self, old: "_Block") -> bool:
        """Whether a person changed it, and not only filing or trimming."""
        is_upkeep = self.is_filed and (self.words == old.words or self.is_trimmed_from(old))
        return self.body != old.body and not is_upkeep


def merge_logs(base: Note | None, ours: Note, theirs: Note, on_conflict: OnConflict) -> list[str]:
    """The lines of the merged log. Where both sides added lines in one place, ours go first."""
    old = _blocks(base) if base else []
    our_kept, our_added = _compare(old, _blocks(ours))
    their_kept, their_added = _compare(old, _blocks(theirs))
    lines: list[str] = []
    for position in range(len(old) + 1):
        lines += _merge_added(our_added[position], their_added[position])
        if position < len(old):
            versions = old[position], our_kept.get(position), their_kept.get(position)
            lines += _merge_block(*versions, on_conflict)
    return lines


def differ_in_filed_items_only(ours: Note, theirs: Note) -> bool:
    """Whether two logs can be merged with no base, which alone tells an addition from an edit."""
    sides = _blocks(ours), _blocks(theirs)
    our_own, their_own = (
        [block for block in side if not any(_same_item(block, other) for other in others)]
        for side, others in (sides, sides[::-1])
    )
    our_openings = {first_clause(block.text) for block in our_own}
    return all(block.is_filed for block in (*our_own, *their_own)) and not any(
        first_clause(block.text) in our_openings for block in their_own
    )


def _blocks(log: Note) -> list[_Block]:
    spans = [(item.line, item.end_line) for item in log.items if item.is_section]
    spans += [(block.first, block.last) for block in log.blocks if block.kind == "code"]
    continued = {number for first, last in spans for number in range(first + 1, last + 1)}
    continued |= log.private_lines  # cut apart, it could lose a tag
    starts, last_filled = [0], 0
    for number, line in enumerate(log.lines, 1):
        if line.strip():
            if last_filled and not line[0].isspace() and number not in continued:
                starts.append(last_filled)
            last_filled = number
    cuts = sorted({*starts, last_filled, len(log.lines)})
    return [_Block(log.lines[start:end]) for start, end in pairwise(cuts)]


def _compare(old: list[_Block], new: list[_Block]) -> tuple[dict[int, _Block], list[list[_Block]]]:
    """What became of each old block that stayed, and the blocks added above each and at the end."""
    pairs = _pair_up(old, new, range(len(old)), range(len(new)), _KEYS)
    added: list[list[_Block]] = [[] for _ in range(len(old) + 1)]
    for (_, above), (position, below) in pairwise([(-1, -1), *pairs, (len(old), len(new))]):
        added[position] = new[above + 1 : below]
    return {position: new[now] for position, now in pairs}, added


#: Ways to know a block again, the surest first.
_KEYS: tuple[Callable[[_Block], Hashable], ...] = (
    lambda block: block.body,
    lambda block: block.words,
    lambda block: first_clause(block.text),
)


def _pair_up(
    old: list[_Block],
    new: list[_Block],
    olds: range,
    news: range,
    keys: Sequence[Callable[[_Block], Hashable]],
) -> list[tuple[int, int]]:
    """The positions, in order, of the blocks of `olds` and `news` that are the same block."""
    if not (olds and news):
        return []
    if not keys:
        return _pair_reworded(old, new, olds, news)
    key, pairs = keys[0], list[tuple[int, int]]()
    matcher = SequenceMatcher(None, [key(old[n]) for n in olds], [key(new[n]) for n in news])
    for kind, start, end, new_start, new_end in matcher.get_opcodes():
        stretch = olds[start:end], news[new_start:new_end]
        is_equal = kind == "equal"
        pairs += zip(*stretch, strict=True) if is_equal else _pair_up(old, new, *stretch, keys[1:])
    return pairs


def _pair_reworded(
    old: list[_Block], new: list[_Block], olds: range, news: range
) -> list[tuple[int, int]]:
    pairs = []
    for position in olds:
        ratios = {n: SequenceMatcher(None, old[position].text, new[n].text).ratio() for n in news}
        if ratios and ratios[best := max(ratios, key=ratios.__getitem__)] >= _REWORDED:
            pairs.append((position, best))
            news = range(best + 1, news.stop)
    return pairs


def _merge_block(
    old: _Block, ours: _Block | None, theirs: _Block | None, on_conflict: OnConflict
) -> Sequence[str]:
    """None stands for a side that deleted the block."""
    region = Region(old.lines, ours.lines if ours else [], theirs.lines if theirs else [])
    if region.uncontested is not None:
        return region.uncontested
    edited = [block for block in (ours, theirs) if block and block.is_edit_of(old)]
    if not edited:
        return _fuller(ours, theirs).lines if ours and theirs else []
    if ours and theirs:
        if len(edited) == 1 or _same_item(ours, theirs):
            return _fuller(*edited).lines
        if (merged := merge_lines(*region)) is not None:
            return merged
    blanks = old.lines[: -len(old.body)]
    return [*blanks, *on_conflict(ours.body if ours else (), theirs.body if theirs else ())]


def _merge_added(ours: list[_Block], theirs: list[_Block]) -> list[str]:
    shared = []
    while ours and theirs and _same_item(ours[0], theirs[0]):
        shared.append(_fuller(ours[0], theirs[0]))
        ours, theirs = ours[1:], theirs[1:]
    # A heading would become the context of the other side's bullets.
    if _has_heading(ours) and not _has_heading(theirs):
        ours, theirs = theirs, ours
    first, second = (
        [line for block in blocks for line in block.lines] for blocks in ([*shared, *ours], theirs)
    )
    runs_on = ours and second and first[-1].strip() and second[0].strip()
    return [*first, *([""] if runs_on and not BULLET.match(second[0]) else []), *second]


def _same_item(first: _Block, second: _Block) -> bool:
    """Whether two blocks are equal, or one is the other after filing or trimming."""
    if first.is_filed != second.is_filed:
        return first.words == second.words
    is_trimmed = first.is_trimmed_from(second) or second.is_trimmed_from(first)
    return first.body == second.body or (is_trimmed and first.links == second.links)


def _fuller(*versions: _Block) -> _Block:
    """Of the versions of one item, the one that is not trimmed, else the one that is filed."""
    return max(versions, key=lambda block: (sum(map(len, block.words)), block.is_filed))


def _has_heading(blocks: list[_Block]) -> bool:
    return any(block.body[0].startswith("#") for block in blocks)
