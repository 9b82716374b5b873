"""Cues and meaning together: a type, and how sure it is that the item deserves it."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from memorykit.features.suggest.cues import weigh
from memorykit.features.suggest.untagged import Untagged

#: From here on an item is suggested.
LIKELY = 0.6


class Blend(NamedTuple):
    """Log odds: `base`, plus cues, minus signs that it is passing, plus meaning."""

    base: float
    cues: float
    passing: float
    meaning: float


# Chosen on the tuning part of benchmarks/suggest_set.
_BY_CUES = Blend(base=-1.4, cues=1.1, passing=1.0, meaning=0.0)
_WITH_MEANING = Blend(base=-7.8, cues=0.8, passing=1.0, meaning=11.3)
#: What a point of cue weight is worth beside a likeness, when the type is chosen.
_CUE_AS_LIKENESS = 0.12
#: A type that leads by less than this is in doubt, which costs up to that share of the confidence.
_CLEAR_LEAD, _DOUBT = 0.3, 0.25


class Judgement(NamedTuple):
    type: str
    confidence: float
    reason: str


def judge(item: Untagged, likeness: Mapping[str, float] | None = None) -> Judgement:
    weights = weigh(item.text, item.above)
    alike = {type: likeness[type] if likeness else 0.0 for type in weights.types}
    fit = {type: alike[type] + _CUE_AS_LIKENESS * weight for type, weight in weights.types.items()}
    # Of equals the last wins: a fix that says "always" is a skill.
    *_, runner_up, type = sorted(fit, key=fit.__getitem__)
    doubt = _DOUBT * max(0.0, 1 - (fit[type] - fit[runner_up]) / _CLEAR_LEAD)
    blend = _WITH_MEANING if likeness else _BY_CUES
    odds = (
        blend.base
        + blend.cues * max(weights.types.values())
        - blend.passing * weights.passing
        + blend.meaning * sum(alike.values())
    )
    confidence = min(round((1 - doubt) / (1 + math.exp(-odds)), 2), 0.99)
    return Judgement(type, confidence, weights.reasons.get(type, "by meaning"))
