"""Git's conflict markers, the two versions that they hold, and the version that both came from."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from memorykit.home import git
from memorykit.notes.note import Note

_MARKER = re.compile(r"(?:<{7}|\|{7}|>{7})(?: |$)|={7}$")

#: Gives the lines to write where our lines and theirs cannot be merged.
OnConflict = Callable[[Sequence[str], Sequence[str]], list[str]]


class Hunk(NamedTuple):
    """Lines `first` to `last` of a note stand for two versions."""

    first: int
    last: int
    ours: list[str]
    theirs: list[str]
    on_conflict: OnConflict

    def unresolved(self, ours: Sequence[str], theirs: Sequence[str]) -> list[str]:
        """The lines to write for two texts between which only a person can choose."""
        return list(ours) if ours == theirs else self.on_conflict(ours, theirs)


def read_hunks(lines: Sequence[str]) -> list[Hunk]:
    """The conflicts in `lines`; none if a marker is missing or nested, which hides the sides."""
    hunks: list[Hunk] = []
    markers: list[int] = []
    for position, line in enumerate(lines):
        if not _MARKER.match(line) or not (markers or line[0] in "<>"):
            continue
        markers.append(position)
        if line[0] == ">":
            if "".join(lines[marker][0] for marker in markers) not in ("<=>", "<|=>"):
                return []
            ours, theirs = lines[markers[0] + 1 : markers[1]], lines[markers[-2] + 1 : position]
            on_conflict = partial(_between_markers, lines[markers[0]], line)
            hunks.append(Hunk(markers[0] + 1, position + 1, list(ours), list(theirs), on_conflict))
            markers = []
    return [] if markers else hunks


def spanning(lines: Sequence[str], hunks: Sequence[Hunk], first: int, last: int) -> Hunk:
    """Lines `first` to `last` as one hunk: each side whole again, with the lines they share."""
    ours, theirs, done = list[str](), list[str](), first - 1
    inside = [hunk for hunk in hunks if first <= hunk.first <= last]
    for hunk in inside:
        ours += [*lines[done : hunk.first - 1], *hunk.ours]
        theirs += [*lines[done : hunk.first - 1], *hunk.theirs]
        done = hunk.last
    rest = lines[done:last]
    return Hunk(first, last, [*ours, *rest], [*theirs, *rest], inside[0].on_conflict)


def widened(
    lines: Sequence[str], hunks: Sequence[Hunk], is_boundary: Callable[[int], bool]
) -> Iterator[Hunk]:
    """The hunks, each grown to the nearest shared lines above and below that are boundaries.

    Git takes the lines that two additions happen to share out of the conflict, and so cuts
    through entries.
    """
    in_hunks = {number for hunk in hunks for number in range(hunk.first, hunk.last + 1)}
    boundaries = [n for n in range(1, len(lines) + 1) if n not in in_hunks and is_boundary(n)]
    last = 0
    for hunk in hunks:
        if hunk.first > last:
            first = max((line for line in boundaries if line < hunk.first), default=1)
            last = next((line for line in boundaries if line > hunk.last), len(lines) + 1) - 1
            yield spanning(lines, hunks, first, last)


def as_bytes(lines: Sequence[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


def as_note(path: str, lines: Sequence[str]) -> Note:
    return Note(path, as_bytes(lines))


def merge_base(root: Path, path: str) -> Note | None:
    """The file before either side changed it: empty if both made it, None if git cannot say."""
    if not git.output(root, "ls-files", "--unmerged", "--", path):
        return None
    return git_version(root, ":1", path)


def git_version(root: Path, revision: str, path: str) -> Note:
    """A file as it is in a commit or a stage of the index; empty if it is not there."""
    return Note(path, git.output(root, "cat-file", "blob", f"{revision}:./{path}") or b"")


def _between_markers(
    opening: str, closing: str, ours: Sequence[str], theirs: Sequence[str]
) -> list[str]:
    return [opening, *ours, "=======", *theirs, closing]
