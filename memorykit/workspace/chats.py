"""What each chat has been given.

Only hashes are kept: no prompt and no memory's text.
"""

import contextlib
import hashlib
import time
from collections.abc import Iterable
from pathlib import Path

from memorykit.errors import MemorykitError
from memorykit.home import folders
from memorykit.home.ledger import Ledger

KEEP_SECONDS = 30 * 24 * 3600
#: A hook has two seconds in all.
_LOCK_SECONDS = 1.0


class Chat:
    def __init__(self, session: str) -> None:
        self._ledger = chat_ledger(session)
        self._state = self._ledger.read()

    @property
    def given(self) -> frozenset[str]:
        """The fingerprints of the memories that it has."""
        return frozenset(self._state.get("given", ()))

    @property
    def opened(self) -> bool | None:
        """Whether it has its opening context. None: no start of it was ever announced."""
        return self._state.get("opened")

    def give(self, fingerprints: Iterable[str], *, opened: bool = False) -> None:
        with self._ledger.update(_LOCK_SECONDS) as self._state:
            self._state["given"] = sorted(self.given.union(fingerprints))
            if opened:
                self._state["opened"] = True

    def start_over(self) -> None:
        """It is new, or has lost what it was given to compaction. An opt-out stays."""
        with self._ledger.update(_LOCK_SECONDS) as self._state:
            self._state.update(given=[], opened=False)


def chat_ledger(session: str) -> Ledger:
    """A chat's record. `opt_outs` keeps its keys there too."""
    name = hashlib.sha256(session.encode("utf-8", "replace")).hexdigest()[:24]
    return Ledger(_folder() / f"{name}.json")


def forget_old_chats() -> None:
    for record in _folder().glob("*.json"):
        with contextlib.suppress(MemorykitError, OSError):
            is_old = record.stat().st_mtime < time.time() - KEEP_SECONDS
            if is_old and not _has_opted_out(Ledger(record).read()):
                record.unlink()
                record.with_suffix(".json.lock").unlink()


def _has_opted_out(state: dict[str, object]) -> bool:
    """A chat can be resumed, and its transcript captured, at any age. So this is kept for good."""
    return bool(state.get("was_switched_off")) or state.get("off") == "chat"


def _folder() -> Path:
    return folders.data_dir() / "chats"
