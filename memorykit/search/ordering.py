"""The last word on the order of the best hits: near-ties, and the reranker."""

from dataclasses import replace
from datetime import date
from itertools import chain, repeat
from typing import TYPE_CHECKING

import numpy as np

from memorykit.config.schema import SearchConfig
from memorykit.search.heat import heat_of
from memorykit.search.results import Hit
from memorykit.search.usage import Usage

if TYPE_CHECKING:
    from indexer.models.local import Reranker

_NEAR = 0.1
_INFERRED_SHARE = 0.1
_MOST_COMPARED = 200


def break_ties(hits: list[Hit], usage: Usage, today: date, weights: SearchConfig) -> list[Hit]:
    """Each part is a small share of the hit's own score, so none can bury a better match."""
    recency = _recency(hits[:_MOST_COMPARED])
    recalls = usage.counts()
    adjusted = []
    for hit, newer in zip(hits, chain(recency, repeat(0.0)), strict=False):
        last_used = date.fromisoformat(hit.date) if hit.date else None
        if hit.ref in recalls:
            last_used = max(filter(None, (last_used, usage.last_recalled(hit.ref))), default=None)
        heat = heat_of(recalls.get(hit.ref, 0), last_used, hit.importance, today)
        shares = {
            "recency": weights.recency_weight * newer,
            "heat": weights.heat_weight * heat,
            "inferred": -_INFERRED_SHARE * hit.soft,
        }
        size = abs(hit.score)
        adjusted.append(_with(hit, {name: size * share for name, share in shares.items() if share}))
    return _in_order(adjusted)


def rerank(hits: list[Hit], query: str, model: "Reranker", count: int, weight: float) -> list[Hit]:
    """Blend the reranker's verdict on the first hits into their scores. The rest stay behind."""
    head = hits[:count]
    if not head:
        return hits
    verdicts = model.score(query, ["\n".join((*hit.context, hit.text)) for hit in head])
    gains = (weight * (verdicts - verdicts.min())).tolist()
    judged = [_with(hit, {"rerank": gain}) for hit, gain in zip(head, gains, strict=True)]
    return _in_order(judged) + hits[count:]


def _recency(hits: list[Hit]) -> list[float]:
    """From 0.5 for the newest of its near-ties to -0.5 for the oldest; 0 without any.

    Age by itself would not tell a fact of last March from its correction in April.
    """
    scores = np.array([hit.score for hit in hits])
    days = np.array([int((hit.date or "0").replace("-", "")) for hit in hits], np.int64)
    near = np.abs(scores[:, None] - scores) <= _NEAR * np.maximum.outer(scores, scores)
    order = np.sign(days[:, None] - days) * (near & np.outer(days > 0, days > 0))
    shares: list[float] = (
        order.sum(axis=1) / np.maximum(np.abs(order).sum(axis=1), 1) / 2
    ).tolist()
    return shares


def _with(hit: Hit, parts: dict[str, float]) -> Hit:
    if not parts:
        return hit
    rounded = {name: round(part, 4) for name, part in parts.items()}
    return replace(
        hit, score=round(hit.score + sum(parts.values()), 4), scores=hit.scores | rounded
    )


def _in_order(hits: list[Hit]) -> list[Hit]:
    """Equal scores go by address, so that the order does not depend on the index's past."""
    return sorted(hits, key=lambda hit: (-hit.score, hit.path, -hit.line))
