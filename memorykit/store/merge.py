"""Making a change to a file that someone else has changed too."""

from difflib import SequenceMatcher
from typing import NamedTuple

from memorykit.notes.lines import Text
from memorykit.store.plan import FileChange


class _Hunk(NamedTuple):
    start: int
    end: int
    lines: tuple[bytes, ...]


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
    """Both sets of changes to `base`, or None where they touch the same lines."""
    if base in (ours, theirs) or ours == theirs:
        return theirs if ours == base else ours
    if b"\0" in base + ours + theirs:
        return _merge_wide(base, ours, theirs)
    lines = base.splitlines(keepends=True)
    first = _hunks(lines, ours.splitlines(keepends=True))
    made = set(first)
    second = [hunk for hunk in _hunks(lines, theirs.splitlines(keepends=True)) if hunk not in made]
    merged: list[bytes] = []
    position = 0
    for hunk in sorted(first + second, key=lambda hunk: (hunk.start, hunk.end)):
        if hunk.start < position:
            return None
        merged += [*lines[position : hunk.start], *hunk.lines]
        position = hunk.end
    merged += lines[position:]
    return b"".join(merged) if all(map(ends_a_line, merged[:-1])) else None


def _merge_wide(*versions: bytes) -> bytes | None:
    """UTF-16 and UTF-32 cannot be cut into lines as bytes."""
    texts = [Text.decode(version) for version in versions]
    forms = {(text.bom, text.encoding) for text in texts if text.lines}
    narrow = ["".join(text.lines).encode() for text in texts]
    if len(forms) != 1 or any(text.doubt for text in texts) or b"\0" in b"".join(narrow):
        return None
    bom, encoding = forms.pop()
    merged = merge(*narrow)
    return None if merged is None else bom + merged.decode().encode(encoding)


def _hunks(old: list[bytes], new: list[bytes]) -> list[_Hunk]:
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
