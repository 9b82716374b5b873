"""What recent chats were given, at which moment and why, and what they saved."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from memorykit.errors import MemorykitError
from memorykit.home.ledger import Ledger
from memorykit.workspace import chats
from memorykit.workspace.opt_outs import TURN_SECONDS

#: `asked` is a call of `context` that names its chat.
Moment = Literal["opening", "subagent", "prompt", "file", "command", "failure", "asked", "saved"]
Reason = Literal["rule", "important", "relevant", "applies", "error", "replacement", ""]


@dataclass(frozen=True)
class ActivityItem:
    time: datetime
    moment: Moment
    #: As the agent saw it: a global memory's starts with `global:`.
    ref: str
    title: str
    reason: Reason = ""
    #: For `applies`, the memory's own path, glob or command that matched.
    target: str = ""


@dataclass(frozen=True)
class ChatActivity:
    id: str
    host: str
    last_active: datetime
    #: Oldest first.
    items: list[ActivityItem]


def recent_chats(project: Path | None, limit: int = 20) -> list[ChatActivity]:
    """The latest chats in the project whose vault is `project`, or in none, newest first.

    Chats that opted out, and those that neither got nor saved anything, are left out.
    """
    found = (
        ChatActivity(
            ledger.path.stem,
            state.get("host", ""),
            _local(modified),
            [ActivityItem(**{**item, "time": _local(item["time"])}) for item in state["activity"]],
        )
        for ledger, modified, state in _records(project, chats.KEEP_SECONDS)
        if state.get("activity") and not chats.has_opted_out(state)
    )
    return list(islice(found, limit))


def record_save(project: Path | None, session: str | None, ref: str, title: str) -> None:
    """Note a saved memory. With no `session`, it goes to the project's last active chat."""
    with suppress(MemorykitError, OSError):  # the memory itself is saved
        latest = (ledger for ledger, _, _ in _records(project, TURN_SECONDS))
        if ledger := chats.chat_ledger(session) if session else next(latest, None):
            with ledger.update() as state:
                state.setdefault("project", str(project or ""))
                chats.add_activity(state, [{"moment": "saved", "ref": ref, "title": title}])


def _records(
    project: Path | None, seconds: float
) -> Iterator[tuple[Ledger, float, dict[str, Any]]]:
    """The records of a project's chats that were active in the last `seconds`, newest first."""
    modified = {}
    for path in chats.chats_folder().glob("*.json"):
        with suppress(OSError):
            modified[path] = path.stat().st_mtime
    for path in sorted(modified, key=modified.__getitem__, reverse=True):
        if modified[path] < time.time() - seconds:
            return
        try:
            state = Ledger(path).read()
        except (MemorykitError, OSError):
            continue
        if state.get("project") == str(project or ""):
            yield Ledger(path), modified[path], state


def _local(timestamp: float) -> datetime:
    return datetime.fromtimestamp(timestamp).astimezone()
