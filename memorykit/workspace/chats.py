"""The record of each chat: what it has been given, and when. It holds no prompt."""

import contextlib
import hashlib
import os
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from memorykit.errors import MemorykitError
from memorykit.home import folders
from memorykit.home.ledger import Ledger

KEEP_SECONDS = 30 * 24 * 3600
#: A hook has two seconds in all.
_LOCK_SECONDS = 1.0
#: Every hook call reads the record, so it stays small.
_ACTIVITY_KEPT, _SUBAGENTS_KEPT = 300, 30


class Chat:
    """One chat, or one of its subagents, which has seen nothing of what the chat was given."""

    def __init__(self, session: str, subagent: str = "") -> None:
        self._ledger = chat_ledger(session)
        self._subagent = subagent
        self._state = self._ledger.read()

    @property
    def given(self) -> frozenset[str]:
        """The fingerprints of the memories that the chat has."""
        return frozenset(self._own_state().get("given", ()))

    @property
    def opened(self) -> bool | None:
        """Whether the chat has its opening. None: its start was never announced."""
        return self._own_state().get("opened")

    def give(
        self,
        fingerprints: Iterable[str],
        activity: Iterable[Mapping[str, object]] = (),
        *,
        opened: bool = False,
        exclusive: bool = False,
    ) -> bool:
        """Record memories as given, and return True.

        If `exclusive`, and a parallel call has just given any of them, only return False.
        """
        fingerprints, known = set(fingerprints), self.given
        with self._ledger.update(_LOCK_SECONDS) as self._state:
            if exclusive and fingerprints & (self.given - known):
                return False
            self._own_state()["given"] = sorted(self.given | fingerprints)
            if opened:
                self._own_state()["opened"] = True
            add_activity(self._state, activity)
        return True

    def start_over(self) -> None:
        """Forget what the chat was given, since it is new or was compacted. An opt-out stays."""
        with self._ledger.update(_LOCK_SECONDS) as self._state:
            self._own_state().update(given=[], opened=False)

    def is_first_time(self, key: str) -> bool:
        """True only the first time that the chat is asked about `key`: to say something once."""
        digest = _digest(key)
        if digest in self._state.get("once", ()):
            return False
        with self._ledger.update(_LOCK_SECONDS) as self._state:
            is_first = digest not in self._state.get("once", ())
            self._state["once"] = sorted({digest, *self._state.get("once", ())})
        return is_first

    def mark_active(self, project: Path | None, host: str) -> None:
        """Note that the chat is at work now. `project` is its project's vault, if it has one."""
        place = {"project": str(project or ""), "host": host}
        with contextlib.suppress(MemorykitError, OSError):
            if place.items() <= self._state.items():
                os.utime(self._ledger.path)
            else:
                with self._ledger.update(_LOCK_SECONDS) as self._state:
                    self._state.update(place)

    def _own_state(self) -> dict[str, Any]:
        if not self._subagent:
            return self._state
        subagents: dict[str, dict[str, Any]] = self._state.setdefault("subagents", {})
        if len(subagents) > _SUBAGENTS_KEPT:
            del subagents[next(iter(subagents))]
        return subagents.setdefault(_digest(self._subagent), {})


def chat_ledger(session: str) -> Ledger:
    """A chat's record. `opt_outs` keeps its keys there too."""
    return Ledger(chats_folder() / f"{_digest(session)}.json")


def chats_folder() -> Path:
    return folders.data_dir() / "chats"


def add_activity(state: dict[str, Any], activity: Iterable[Mapping[str, object]]) -> None:
    """Append to the activity in a chat's record, unless the chat has opted out."""
    if not (state.get("off") or has_opted_out(state)):
        stamped = [{"time": time.time(), **item} for item in activity]
        state["activity"] = [*state.get("activity", ()), *stamped][-_ACTIVITY_KEPT:]


def has_opted_out(state: Mapping[str, object]) -> bool:
    """Whether a chat's record says that the whole chat is out of memory, not just one turn."""
    return bool(state.get("was_switched_off")) or state.get("off") == "chat"


def forget_old_chats() -> None:
    """Delete old records. Opt-outs stay: a chat can be resumed, and captured, at any age."""
    for record in chats_folder().glob("*.json"):
        with contextlib.suppress(MemorykitError, OSError):
            is_old = record.stat().st_mtime < time.time() - KEEP_SECONDS
            if is_old and not has_opted_out(Ledger(record).read()):
                record.unlink()
                record.with_suffix(".json.lock").unlink()


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:24]
