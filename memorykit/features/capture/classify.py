"""Which of a message's sentences will still matter in another chat."""

from collections.abc import Iterator
from typing import NamedTuple

from memorykit.notes.blocks import BULLET
from memorykit.text import cues
from memorykit.text.own_words import GAP, own_words
from memorykit.text.secrets import find_credentials
from memorykit.text.sentences import sentences
from memorykit.text.words import columns, one_line, words

TYPE_OF_KIND = {kind: type for kind, type, _ in cues.LASTING}

_FEWEST_WORDS = 3
_MOST_COLUMNS = 600
_MOST_SENTENCES_OF_A_FIX = 4
_MOST_LISTED = 12


class Classification(NamedTuple):
    #: rule, preference, decision, correction, fix or fact. None: only an LLM would keep it.
    kind: str | None
    #: The exact words. `…` joins sentences that were not neighbours.
    words: str


def classify(role: str, message: str) -> list[Classification]:
    text = own_words(message)
    # Found in the whole text, since a key may run over several lines.
    for _, start, end in reversed(find_credentials(text)):
        text = text[:start] + GAP + text[end:]
    if role == "user":
        return list(_from_the_user(sentences(text)))
    return list(_verified_fix(sentences(text))) if cues.PROOF.search(cues.normalized(text)) else []


def _from_the_user(parts: list[str]) -> Iterator[Classification]:
    position = 0
    while position < len(parts):
        sentence = _without_bullet(parts[position])
        position += 1
        kind = cues.lasting_kind(sentence)
        if kind and sentence.endswith((":", "：")):
            # "From now on:" says nothing without the list under it.
            listed = _leading_list(parts[position:]) or parts[position : position + 1]
            position += len(listed)
            yield from (
                Classification(kind, item)
                for item in map(_without_bullet, listed)
                if _is_keepable(item)
            )
        elif _is_keepable(sentence) and (kind or cues.is_worth_asking(sentence)):
            yield Classification(kind, sentence)


def _leading_list(parts: list[str]) -> list[str]:
    ends = (n for n, text in enumerate(parts) if not BULLET.match(text))
    return parts[: min(next(ends, len(parts)), _MOST_LISTED)]


def _verified_fix(parts: list[str]) -> Iterator[Classification]:
    normalized = [cues.normalized(sentence) for sentence in parts]
    explaining = [
        n
        for n, text in enumerate(normalized)
        if cues.CAUSE.search(text) or cues.REMEDY.search(text)
    ]
    proofs = [n for n, text in enumerate(normalized) if cues.PROOF.search(text)]
    if not explaining or not proofs or any(map(cues.DOUBT.search, normalized)):
        return
    # The remedy usually follows the cause, in words of its own.
    explanation = sorted({*explaining, min(explaining[0] + 1, len(normalized) - 1)})[
        : _MOST_SENTENCES_OF_A_FIX - 1
    ]
    chosen = sorted({*explanation, proofs[-1]})
    if all(GAP not in parts[n] and columns(parts[n]) <= _MOST_COLUMNS for n in chosen):
        gaps = ("" if n == chosen[0] or n - 1 in chosen else "… " for n in chosen)
        joined = (gap + _without_bullet(parts[n]) for gap, n in zip(gaps, chosen, strict=True))
        yield Classification("fix", " ".join(joined))


def _is_keepable(sentence: str) -> bool:
    fits = len(words(sentence)) >= _FEWEST_WORDS and columns(sentence) <= _MOST_COLUMNS
    return fits and GAP not in sentence


def _without_bullet(sentence: str) -> str:
    marker = BULLET.match(sentence)
    return one_line(sentence[marker.end() if marker else 0 :])
