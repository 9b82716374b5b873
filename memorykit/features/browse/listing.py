"""A page of memories from some scopes: the newest, or the best for what has been typed so far."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from memorykit.search import RELEVANT, Hit, Listing
from memorykit.search.filters import FilterOptions
from memorykit.text.secrets import mask
from memorykit.workspace.scopes import Scope

PAGE = 30
#: How many hits of each kind a query takes from one scope. Past these, one types more.
_MOST_HITS = 60
_MOST_FRAGMENTS = 8


class Row(NamedTuple):
    scope: str
    hit: Hit


@dataclass(frozen=True)
class MemoryPage:
    rows: list[Row]
    offset: int
    total: int
    #: Why a query went by words alone.
    degraded: str | None = None


def browse(scopes: Sequence[Scope], query: str, offset: int, filters: FilterOptions) -> MemoryPage:
    if query.strip():
        return _matching(scopes, query, offset, filters)

    def newest(scope: Scope, start: int, limit: int) -> Listing:
        return scope.workspace.index.containing((), start, limit, **filters)

    # A page deep in the list need not read all before it: the other scopes push it only so far.
    totals = [newest(scope, 0, 0).total for scope in scopes]
    starts = [max(0, min(total, offset - (sum(totals) - total))) for total in totals]
    found = [
        (scope, hit)
        for scope, start, total in zip(scopes, starts, totals, strict=True)
        if total
        for hit in newest(scope, start, offset + PAGE - start).hits
    ]
    found.sort(key=lambda pair: pair[1].date or "", reverse=True)
    page = found[offset - sum(starts) :][:PAGE]
    return MemoryPage([as_row(*pair) for pair in page], offset, sum(totals))


def domains(scopes: Sequence[Scope]) -> list[str]:
    counted = (scope.workspace.index.counts("domain", kinds=["entry"]) for scope in scopes)
    return sorted({domain for counts in counted for domain in counts if domain})


def as_row(scope: Scope, hit: Hit) -> Row:
    masked = replace(hit, ref=scope.prefix + hit.ref, title=mask(hit.title), text=mask(hit.text))
    return Row(scope.name, masked)


def _matching(
    scopes: Sequence[Scope], query: str, offset: int, filters: FilterOptions
) -> MemoryPage:
    """Ranking knows only whole words, so a half-typed one is looked up by its letters."""
    fragments = query.lower().split()[:_MOST_FRAGMENTS]
    found: dict[tuple[str, str], tuple[Scope, Hit]] = {}
    degraded = None
    for scope in scopes:
        ranked = scope.workspace.index.search(query, limit=_MOST_HITS, **filters)
        degraded = degraded or ranked.degraded
        fitting = (h for h in ranked.hits if h.scores.get("words") or h.relevance >= RELEVANT)
        literal = scope.workspace.index.containing(fragments, 0, _MOST_HITS, **filters).hits
        for place, hit in enumerate([*fitting, *literal]):
            found.setdefault((scope.name, hit.ref), (scope, replace(hit, score=-place)))

    def order(pair: tuple[Scope, Hit]) -> tuple[bool, float]:
        text = pair[1].text.lower()
        return all(fragment in text for fragment in fragments), pair[1].score

    page = sorted(found.values(), key=order, reverse=True)[offset : offset + PAGE]
    return MemoryPage([as_row(*pair) for pair in page], offset, len(found), degraded)
