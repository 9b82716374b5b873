"""Three-way merges, for a file that two writers have changed."""

from collections.abc import Hashable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import Generic, NamedTuple, TypeVar

from memorykit.notes.lines import Text
from memorykit.store.plan import FileChange

T = TypeVar("T", bound=Hashable)


class Region(NamedTuple, Generic[T]):
    """One stretch of a file, in its three versions."""

    base: Sequence[T]
    ours: Sequence[T]
    theirs: Sequence[T]

    @property
    def uncontested(self) -> Sequence[T] | None:
        """The merged stretch, unless both sides changed it in different ways."""
        if self.theirs in (self.base, self.ours):
            return self.ours
        return self.theirs if self.ours == self.base else None


class _Hunk(NamedTuple, Generic[T]):
    """`lines` take the place of `base[start:end]`."""

    start: int
    end: int
    lines: tuple[T, ...]


def with_tail(change: FileChange, current: bytes | None) -> FileChange | None:
    """`change` for a file that is the same or has only gained lines at its end; else None."""
    before, after = change.before, change.after
    if current == before:
        return change
    # An empty file that has grown was more likely caught in the middle of a save.
    if not before or after is None or current is None or not current.startswith(before):
        return None
    if not ends_a_line(before) or (after and not ends_a_line(after)):
        return None
    return FileChange(change.path, current, after + current[len(before) :])


def ends_a_line(data: bytes) -> bool:
    return data.endswith((b"\n", b"\r", b"\n\0", b"\n\0\0\0"))


def merge(base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """The file with both sides' changes to `base`, or None if they change the same lines."""
    if base in (ours, theirs) or ours == theirs:
        return theirs if ours == base else ours
    if b"\0" in base + ours + theirs:
        return _merge_wide(base, ours, theirs)
    lines = merge_lines(*(version.splitlines(keepends=True) for version in (base, ours, theirs)))
    return b"".join(lines) if lines is not None and all(map(ends_a_line, lines[:-1])) else None


def merge_lines(base: Sequence[T], ours: Sequence[T], theirs: Sequence[T]) -> list[T] | None:
    """Like `merge`, for lists. Where both sides add lines in one place, ours go first."""
    hunks = sorted(dict.fromkeys([*_hunks(base, ours), *_hunks(base, theirs)]), key=_span)
    if any(later.start < earlier.end for earlier, later in pairwise(hunks)):
        return None
    return _patched(base, hunks, 0, len(base))


def regions(base: Sequence[T], ours: Sequence[T], theirs: Sequence[T]) -> Iterator[Region[T]]:
    """The whole file, cut into unchanged stretches and stretches of changes that touch."""
    sides = _hunks(base, ours), _hunks(base, theirs)
    spans: list[tuple[int, int]] = []
    for start, end in sorted(_span(hunk) for hunks in sides for hunk in hunks):
        if spans and start <= spans[-1][1]:
            spans[-1] = spans[-1][0], max(end, spans[-1][1])
        else:
            spans.append((start, end))
    position = 0
    for start, end in spans:
        yield Region(*[list(base[position:start])] * 3)
        inside = ([hunk for hunk in hunks if start <= hunk.start <= end] for hunks in sides)
        yield Region(list(base[start:end]), *(_patched(base, side, start, end) for side in inside))
        position = end
    yield Region(*[list(base[position:])] * 3)


def _merge_wide(*versions: bytes) -> bytes | None:
    """Merge UTF-16 or UTF-32 files, which cannot be cut into lines as bytes."""
    texts = [Text.decode(version) for version in versions]
    encodings = {(text.bom, text.encoding) for text in texts if text.lines}
    as_utf8 = ["".join(text.lines).encode() for text in texts]
    if len(encodings) != 1 or any(text.doubt for text in texts) or b"\0" in b"".join(as_utf8):
        return None
    bom, encoding = encodings.pop()
    merged = merge(*as_utf8)
    return None if merged is None else bom + merged.decode().encode(encoding)


def _hunks(old: Sequence[T], new: Sequence[T]) -> list[_Hunk[T]]:
    # The matcher is slow on long files, and most of a file is the same at both ends.
    shortest = min(len(old), len(new))
    head = next((n for n in range(shortest) if old[n] != new[n]), shortest)
    foot = next((n for n in range(shortest - head) if old[-1 - n] != new[-1 - n]), shortest - head)
    matcher = SequenceMatcher(None, old[head : len(old) - foot], new[head : len(new) - foot])
    return [
        _Hunk(head + start, head + end, tuple(new[head + new_start : head + new_end]))
        for kind, start, end, new_start, new_end in matcher.get_opcodes()
        if kind != "equal"
    ]


def _span(hunk: _Hunk[T]) -> tuple[int, int]:
    return hunk.start, hunk.end


def _patched(base: Sequence[T], hunks: Sequence[_Hunk[T]], start: int, end: int) -> list[T]:
    """`base[start:end]` with `hunks` applied."""
    lines: list[T] = []
    for hunk in hunks:
        lines += [*base[start : hunk.start], *hunk.lines]
        start = hunk.end
    return [*lines, *base[start:end]]
