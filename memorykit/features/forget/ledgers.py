"""Kept data that may name a memory: recall counts, capture's queue, whatever a ledger holds."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from memorykit.home.ledger import Ledger

Mentions = Callable[[str], bool]


def ledgers_mentioning(kept: Path, mentions: Mentions) -> Iterator[Ledger]:
    for path in sorted(kept.rglob("*.json")):
        try:
            stored = json.loads(path.read_bytes())
            version, data = int(stored["format"]), dict(stored["data"])
        except (OSError, ValueError, KeyError, TypeError):
            continue
        if _without(data, mentions) != data:
            yield Ledger(path, version)


def scrub_ledgers(kept: Path, mentions: Mentions) -> None:
    for ledger in ledgers_mentioning(kept, mentions):
        with ledger.update() as data:
            clean = _without(data, mentions)
            data.clear()
            data.update(clean)


def _without(value: Any, mentions: Mentions) -> Any:
    """A key goes with its value, and an element of a list whole. Any other text is emptied."""
    if isinstance(value, dict):
        return {key: _without(one, mentions) for key, one in value.items() if not mentions(key)}
    if isinstance(value, list):
        return [one for one in value if _without(one, mentions) == one]
    return "" if isinstance(value, str) and mentions(value) else value
