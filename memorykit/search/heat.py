"""Heat: how much a memory is in use. It is worked out when asked for, and stored in no note."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

from memorykit.notes.entries import Entry
from memorykit.search.usage import Usage

TIERS = ("hot", "warm", "cold")
HOT, WARM = 0.6, 0.3
MANY_RECALLS = 20
HALF_LIFE_DAYS = 30


@dataclass(frozen=True)
class Heat:
    ref: str
    title: str
    type: str | None
    heat: float
    tier: str
    #: The three parts, each from 0 to 1.
    frequency: float
    recency: float
    importance: float
    recalls: int
    #: When it was last recalled or changed.
    last_used: date | None


def heat_of(recalls: int, last_used: date | None, importance: float, today: date) -> float:
    return 0.4 * _frequency(recalls) + 0.3 * _recency(last_used, today) + 0.3 * importance


def measure(entry: Entry, usage: Usage, today: date) -> Heat:
    return by_heat([entry], usage, today)[0][1]


def by_heat(entries: Iterable[Entry], usage: Usage, today: date) -> list[tuple[Entry, Heat]]:
    """Each entry with its heat, hottest first. Among equals the older is the colder."""
    counts = usage.counts()
    measured = []
    for entry in entries:
        recalls = counts.get(entry.ref, 0)
        recalled = usage.last_recalled(entry.ref) if recalls else None
        last_used = max(filter(None, (entry.date, recalled)), default=None)
        heat = round(heat_of(recalls, last_used, entry.importance, today), 4)
        tier = "hot" if heat >= HOT else "warm" if heat >= WARM else "cold"
        result = Heat(
            ref=entry.ref,
            title=entry.title,
            type=entry.type,
            heat=heat,
            tier=tier,
            frequency=round(_frequency(recalls), 4),
            recency=round(_recency(last_used, today), 4),
            importance=entry.importance,
            recalls=recalls,
            last_used=last_used,
        )
        measured.append((entry, result))
    measured.sort(key=lambda pair: (pair[1].heat, pair[1].last_used or date.min, pair[0].line))
    return measured[::-1]


def _frequency(recalls: int) -> float:
    return math.log1p(min(recalls, MANY_RECALLS)) / math.log1p(MANY_RECALLS)


def _recency(last_used: date | None, today: date) -> float:
    if last_used is None:
        return 0.0
    return math.pow(0.5, max((today - last_used).days, 0) / HALF_LIFE_DAYS)
