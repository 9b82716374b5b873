"""How two statements relate: the words they share, and whether one contradicts the other."""

import re
import unicodedata
from collections.abc import Set
from typing import Literal

from memorykit.text.words import words

_NEGATION = re.compile(r"\b(?:not|no|never|without|cannot)\b|n['’]t\b|[不没别无非勿未]|禁止")


def overlap(first: Set[str], second: Set[str]) -> float:
    """The share of all their words that both sets have, from 0 to 1."""
    return len(first & second) / (len(first | second) or 1)


def word_overlap(first: str, second: str) -> float:
    return overlap(set(words(first)), set(words(second)))


def is_negated(text: str) -> bool:
    return bool(_NEGATION.search(text.casefold()))


def numbers(text: str) -> list[str]:
    return re.findall(r"\d+(?:\.\d+)*", unicodedata.normalize("NFKC", text))


def contradiction(first: str, second: str) -> Literal["negation", "number"] | None:
    """How two statements about one thing disagree. A number that only one gives is more detail."""
    if is_negated(first) != is_negated(second):
        return "negation"
    first_numbers, second_numbers = set(numbers(first)), set(numbers(second))
    return "number" if first_numbers - second_numbers and second_numbers - first_numbers else None
