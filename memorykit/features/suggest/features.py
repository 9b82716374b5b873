"""Turn a log item into the named features that the classifiers weigh."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence

from memorykit.features.suggest import cues
from memorykit.text.cues import CAUSE, LASTING, REMEDY, normalized

#: What an item is about is clear by then.
READ_CHARACTERS = 300
#: Starts the name of a feature that is no word, and of one that is a word of the nearest heading.
SHAPE, HEADING = "=", "#"

_WORDING = {
    **{kind: pattern for kind, _, pattern in LASTING},
    **cues.REPORTED,
    "cause": CAUSE,
    "remedy": REMEDY,
}
_TOKEN = re.compile(r"(?P<chinese>[\u4e00-\u9fff]+)|(?P<number>\d+)|[a-z]+(?:'[a-z]+)?|[^\w\s*]")
_STEM_LETTERS = 6


def features_of(text: str, above: Sequence[str]) -> dict[str, float]:
    """An item's features. `above` are its headings and parent bullets, outermost first.

    The weights were fitted to exactly these: after a change, run `benchmarks.suggest_fit` again.
    """
    text = text[:READ_CHARACTERS]
    tokens = list(_tokens(text))
    names = {*tokens, *(f"^{token}" for token in tokens[:2])}
    names |= {HEADING + token for title in above[-1:] for token in _tokens(title)}
    # Scaled, so that a long item is not surer for its length alone.
    features = dict.fromkeys(names, 2.5 / math.sqrt(len(names) + 4))
    length = min(8, int(1.5 * math.log2(len(tokens) + 1)))
    shapes = ["any", f"length {length}", *_wording(text), *_heading_kind(above)]
    return features | {SHAPE + shape: 1.0 for shape in shapes}


def _tokens(text: str) -> Iterator[str]:
    """Word stems, pairs of Chinese characters and symbols. All numbers are one token."""
    for token in _TOKEN.finditer(unicodedata.normalize("NFKC", text).casefold()):
        if run := token["chinese"]:
            yield from (run[start : start + 2] for start in range(max(1, len(run) - 1)))
        else:
            yield "0" if token["number"] else token[0][:_STEM_LETTERS]


def dimension(number: int) -> str:
    """The name of the feature that is one number of an item's embedding."""
    return f"{SHAPE}dimension {number}"


def _wording(text: str) -> Iterator[str]:
    sentence = normalized(text).lstrip("*_ ")
    yield from (f"wording {kind}" for kind, pattern in _WORDING.items() if pattern.search(sentence))
    yield from (f"label {part}" for part in map(cues.lesson_part, text.split("\n")) if part)


def _heading_kind(above: Sequence[str]) -> Iterator[str]:
    if not above:
        yield "under nothing"
    for title in reversed(above[-2:]):
        if kind := cues.type_of_heading(title) or (cues.is_passing_heading(title) and "passing"):
            yield f"under {kind}"
            if len([*_tokens(title)]) == 1:  # "Lessons" says more than "Lessons from the audit"
                yield f"under just {kind}"
            return
