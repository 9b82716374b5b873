"""Which notes are only copies of another: made by a sync tool, a file manager or a backup.

A copy stays part of the vault, so that it is backed up, checked and forgotten with the rest. It is
not indexed, since it would give replaced facts as current.
"""

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

from memorykit.notes import layout
from memorykit.notes.tags import TYPE_OF_FILE
from memorykit.text.compare import overlap
from memorykit.text.decode import decode
from memorykit.text.words import words

_SURE_ENDING = re.compile(
    r"(?:\.(?:sync-)?conflict-\d[^/]*| ?[(（][^/)）]*(?:conflict|冲突)[^/)）]*[)）]"
    r"|\.(?:bak|backup|orig)(?:[-_.]?\d[^/]*)?)(?=\.md$)",
    re.IGNORECASE,
)
#: iCloud's " 2", Drive's " (1)", OneDrive's "-LAPTOP-7Q2X", Finder's and Explorer's " copy".
_POSSIBLE_ENDING = re.compile(
    r"(?: [2-9]| ?[(（]\d\d?[)）]|-(?:DESKTOP|LAPTOP)-[A-Z0-9]+|-[^/-]*MacBook[^/]*"
    r"|(?: - |[ _.-]|的)(?:[Cc]opy|副本|backup|bak|old)(?:[ _-]\(?\d[\d_-]*\)?)?)(?=\.md$)"
)
_BACKUP_FOLDER = re.compile(
    r"(?:^|(?<=/))(?:[^/]*[-_. ])?(?:backups?|bak|备份)(?:[-_. ][^/]*)?/", re.IGNORECASE
)
#: Otherwise "Python 3.md" would be a copy of "Python.md".
_SHARED_WORDS = 0.5
_COMPARED_BYTES = 200_000


def original_of(root: Path, path: str) -> str | None:
    """The note that the one at `path` is a copy of, if any. Only a suspect name costs a read."""
    if not _is_suspect(path):
        return None
    if (original := _SURE_ENDING.sub("", path)) != path and (root / original).is_file():
        return original
    for original in _possible_originals(path):
        is_ours = original in TYPE_OF_FILE or original == layout.DIGEST
        is_beside = posixpath.dirname(original) == posixpath.dirname(path)
        if (root / original).is_file() and (
            (is_ours and is_beside) or _read_alike(root / original, root / path)
        ):
            return original
    return None


@lru_cache(maxsize=10_000)
def _is_suspect(path: str) -> bool:
    """Every scan asks this of every note, and a scan comes before each prompt."""
    return any(sign.search(path) for sign in (_SURE_ENDING, _POSSIBLE_ENDING, _BACKUP_FOLDER))


def _possible_originals(path: str) -> Iterator[str]:
    if (original := _POSSIBLE_ENDING.sub("", path)) != path:
        yield original
    if folder := _BACKUP_FOLDER.search(path):
        inside = path[folder.end() :].split("/")
        for start in range(len(inside)):  # past folders that only date the backup
            for base in dict.fromkeys([path[: folder.start()], layout.MEMORY, ""]):
                yield base + "/".join(inside[start:])


def _read_alike(first: Path, second: Path) -> bool:
    try:
        return overlap(_words_in(first), _words_in(second)) >= _SHARED_WORDS
    except OSError:
        return False


def _words_in(file: Path) -> set[str]:
    """Words and pairs of them: any two long Chinese notes share most single characters."""
    with file.open("rb") as opened:
        data = opened.read(_COMPARED_BYTES)
    found = words(decode(data.rpartition(b"\n")[0] or data).text)
    return {*found, *map(" ".join, pairwise(found))}
