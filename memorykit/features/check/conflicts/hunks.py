"""Git's conflict markers, the two versions that they hold, and the version that both came from."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from memorykit.home import git
from memorykit.notes.note import Note

_MARKER = re.compile(r"(?:<{7}|\|{7}|>{7})(?: |$)|={7}$")


class Hunk(NamedTuple):
    first: int
    last: int
    ours: list[str]
    theirs: list[str]
    #: The opening and the closing marker, which name the two sides.
    labels: tuple[str, str]

    def unresolved(self, ours: Sequence[str], theirs: Sequence[str]) -> list[str]:
        """Some lines of each side, left for a person to choose between."""
        if ours == theirs:
            return list(ours)
        return [self.labels[0], *ours, "=======", *theirs, self.labels[1]]


def read_hunks(lines: Sequence[str]) -> list[Hunk]:
    """None at all if a marker is missing or nested, since the sides are then a guess."""
    hunks: list[Hunk] = []
    marks: list[int] = []
    for position, line in enumerate(lines):
        if not _MARKER.match(line) or not (marks or line[0] in "<>"):
            continue
        marks.append(position)
        if line[0] == ">":
            if "".join(lines[mark][0] for mark in marks) not in ("<=>", "<|=>"):
                return []
            ours, theirs = lines[marks[0] + 1 : marks[1]], lines[marks[-2] + 1 : position]
            labels = (lines[marks[0]], line)
            hunks.append(Hunk(marks[0] + 1, position + 1, list(ours), list(theirs), labels))
            marks = []
    return [] if marks else hunks


def spanning(lines: Sequence[str], hunks: Sequence[Hunk], first: int, last: int) -> Hunk:
    """Lines `first` to `last` as one hunk: each side whole again, with the lines they share."""
    ours, theirs, done = list[str](), list[str](), first - 1
    inside = [hunk for hunk in hunks if first <= hunk.first <= last]
    for hunk in inside:
        ours += [*lines[done : hunk.first - 1], *hunk.ours]
        theirs += [*lines[done : hunk.first - 1], *hunk.theirs]
        done = hunk.last
    rest = lines[done:last]
    return Hunk(first, last, [*ours, *rest], [*theirs, *rest], inside[0].labels)


def widened(
    lines: Sequence[str], hunks: Sequence[Hunk], is_edge: Callable[[int], bool], backwards: bool
) -> Iterator[Hunk]:
    """Hunks that run on to the next shared line that `is_edge`, and perhaps back to the last one.

    Git takes the lines that two additions happen to share out of the conflict, and so cuts
    through entries and items.
    """
    disputed = {number for hunk in hunks for number in range(hunk.first, hunk.last + 1)}
    edges = [n for n in range(1, len(lines) + 1) if n not in disputed and is_edge(n)]
    done = 0
    for hunk in hunks:
        if hunk.first > done:
            earlier = max((edge for edge in edges if edge < hunk.first), default=1)
            done = next((edge for edge in edges if edge > hunk.last), len(lines) + 1) - 1
            yield spanning(lines, hunks, earlier if backwards else hunk.first, done)


def as_note(path: str, lines: Sequence[str]) -> Note:
    return Note(path, "".join(f"{line}\n" for line in lines).encode())


def merge_base(root: Path, path: str) -> Note | None:
    """The file before either side changed it: empty if both made it, None if git cannot say."""
    unmerged = git.output(root, "ls-files", "--unmerged", "--", path)
    if not unmerged:
        return None
    listed = [line.split() for line in unmerged.splitlines()]
    blobs = {stage: blob.decode() for _, blob, stage, *_ in listed}
    base = git.output(root, "cat-file", "blob", blobs[b"1"]) if b"1" in blobs else b""
    return None if base is None else Note(path, base)
