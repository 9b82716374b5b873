"""Remember which logs have nothing left to file or trim, so that old ones cost next to nothing."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from memorykit.errors import MemorykitError
from memorykit.features.distill.reading import is_settled
from memorykit.home import folders
from memorykit.home.ledger import Ledger
from memorykit.notes.note import Note


def unsettled(root: Path, logs: Iterable[Note], *, remember: bool) -> list[str]:
    """The paths of the others. The cache holds only hashes, and losing it changes no result."""
    cache, known = Ledger(folders.index_dir(root) / "settled.json"), {}
    with suppress(MemorykitError, OSError):
        known = cache.read()
    settled, paths = {}, []
    for log in logs:
        if log.version in known or is_settled(log):
            settled[log.version] = True
        else:
            paths.append(log.path)
    if remember and settled.keys() - known.keys():
        with suppress(MemorykitError, OSError), cache.update(timeout=0) as stored:
            stored.clear()
            stored |= settled
    return paths
