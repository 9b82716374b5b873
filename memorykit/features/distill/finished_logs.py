"""Remember which logs have nothing left to file or trim, so that old ones cost next to nothing."""

from collections.abc import Iterable
from pathlib import Path

from memorykit.features.distill.logs import is_settled
from memorykit.home.cache import Cache
from memorykit.notes.note import Note


def unsettled(root: Path, logs: Iterable[Note], *, remember: bool) -> list[str]:
    """The paths of the others. The cache holds only hashes, and losing it changes no result."""
    cache = Cache(root, "settled")
    known = cache.read()
    settled, paths = {}, []
    for log in logs:
        if log.version in known or is_settled(log):
            settled[log.version] = True
        else:
            paths.append(log.path)
    if remember and settled.keys() - known.keys():
        cache.replace(settled, timeout=0)
    return paths
