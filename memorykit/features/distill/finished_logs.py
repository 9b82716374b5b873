"""Remember which logs have nothing left to file or trim, so that old ones cost next to nothing."""

from collections.abc import Iterable
from pathlib import Path

from memorykit.features.distill.logs import is_settled
from memorykit.home.cache import Cache
from memorykit.notes.note import Note


def unfinished_logs(root: Path, logs: Iterable[Note], *, remember: bool) -> list[str]:
    """The logs with work left. The cache holds only hashes, and losing it changes no result."""
    cache = Cache(root, "finished-logs")
    known = cache.read()
    finished, paths = {}, []
    for log in logs:
        if log.version in known or is_settled(log):
            finished[log.version] = True
        else:
            paths.append(log.path)
    if remember and finished.keys() - known.keys():
        cache.replace(finished, timeout=0)
    return paths
