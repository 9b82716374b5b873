"""Record what an agent has been given: for its chat, and in the monthly counts."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from memorykit.errors import MemorykitError
from memorykit.features.recall.results import RecalledMemory
from memorykit.text import frame
from memorykit.workspace.activity import Moment, Reason
from memorykit.workspace.chats import Chat
from memorykit.workspace.scopes import Scopes


class Delivery(NamedTuple):
    """A memory that is given, with when and why."""

    memory: RecalledMemory
    moment: Moment
    reason: Reason
    #: The memory's own path, glob or command that matched.
    target: str = ""


def preface_for(opening: Sequence[Delivery]) -> str:
    """Rules that were called "not orders" would be no match for those in a CLAUDE.md."""
    has_rules = any(delivery.reason == "rule" for delivery in opening)
    return frame.RULES_PREFACE if has_rules else frame.PREFACE


def fingerprint(memory: RecalledMemory) -> str:
    """A hash of what a memory says. Its ref will not do: it shifts when a line is added above."""
    file = memory.ref.partition("#")[0].rstrip("0123456789")
    content = (memory.scope, file, memory.context, memory.text, memory.conflicted)
    return hashlib.sha256(ascii(content + memory.applies_to).encode()).hexdigest()[:16]


def record_deliveries(
    chat: Chat | None, deliveries: Sequence[Delivery], *, opened: bool = False
) -> bool:
    """Record them as given. Returns False instead if a parallel tool call has just given one."""
    if not (chat and (deliveries or opened)):
        return True
    fingerprints = [fingerprint(delivery.memory) for delivery in deliveries]
    activity = [
        {"moment": moment, "ref": memory.ref, "title": memory.title, "reason": reason}
        | ({"target": target} if target else {})
        for memory, moment, reason, target in deliveries
    ]
    exclusive = any(delivery.moment in ("file", "command", "failure") for delivery in deliveries)
    try:
        return chat.give(fingerprints, activity, opened=opened, exclusive=exclusive)
    except (MemorykitError, OSError):  # at worst they are given twice
        return True


def count_recalls(scopes: Scopes, memories: Sequence[RecalledMemory]) -> None:
    for scope in scopes.all:
        refs = [memory.ref for memory in memories if memory.scope == scope.name]
        with suppress(MemorykitError, OSError):  # better uncounted than not given
            scope.workspace.usage.record(ref.removeprefix(scope.prefix) for ref in refs)
