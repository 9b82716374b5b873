"""Note what an agent has been given: for its chat, and in the monthly counts."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress

from memorykit.errors import MemorykitError
from memorykit.features.recall.results import RecalledMemory
from memorykit.workspace.chats import Chat
from memorykit.workspace.scopes import Scopes


def fingerprint(memory: RecalledMemory) -> str:
    """By what it says and not by its ref, which shifts when a line is added above it."""
    file = memory.ref.partition("#")[0].rstrip("0123456789")
    said = (memory.scope, file, memory.context, memory.text, memory.conflicted)
    return hashlib.sha256(ascii(said).encode()).hexdigest()[:16]


def record_delivery(
    chat: Chat | None, memories: Sequence[RecalledMemory], *, opened: bool = False
) -> None:
    if chat and (memories or opened):
        with suppress(MemorykitError, OSError):  # at worst they are given twice
            chat.give(map(fingerprint, memories), opened=opened)


def count_recalls(scopes: Scopes, memories: Sequence[RecalledMemory]) -> None:
    for scope in scopes.all:
        recalled = [memory for memory in memories if memory.scope == scope.name]
        with suppress(MemorykitError, OSError):  # better uncounted than not given
            scope.workspace.usage.record(one.ref.removeprefix(scope.prefix) for one in recalled)
