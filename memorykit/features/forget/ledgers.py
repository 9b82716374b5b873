"""Kept data that may name a memory: recall counts, capture's queue, the activity of chats."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from memorykit.home.ledger import Ledger
from memorykit.workspace.chats import chats_folder

Mentions = Callable[[str], bool]


def ledgers_mentioning(kept: Path, mentions: Mentions) -> Iterator[Ledger]:
    for path in sorted([*kept.rglob("*.json"), *chats_folder().glob("*.json")]):
        try:
            stored = json.loads(path.read_bytes())
            version, data = int(stored["format"]), dict(stored["data"])
        except (OSError, ValueError, KeyError, TypeError):
            continue
        if _scrubbed(path, data, mentions) != data:
            yield Ledger(path, version)


def scrub_ledgers(kept: Path, mentions: Mentions) -> None:
    for ledger in ledgers_mentioning(kept, mentions):
        with ledger.update() as data:
            scrubbed = _scrubbed(ledger.path, data, mentions)
            data.clear()
            data.update(scrubbed)


def _scrubbed(path: Path, data: dict[str, Any], mentions: Mentions) -> Any:
    """A ledger's data without mentions. Of a chat, only the activity changes: an opt-out stays."""
    if path.parent != chats_folder():
        return _without(data, mentions)
    return (
        {**data, "activity": _without(data["activity"], mentions)} if "activity" in data else data
    )


def _without(value: Any, mentions: Mentions) -> Any:
    """`value` without the keys and list items that mention it. Any other such text is emptied."""
    if isinstance(value, dict):
        return {key: _without(item, mentions) for key, item in value.items() if not mentions(key)}
    if isinstance(value, list):
        return [item for item in value if _without(item, mentions) == item]
    return "" if isinstance(value, str) and mentions(value) else value
