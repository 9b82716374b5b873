"""Quotations that say nearly the same thing, with a negation, a number or a value changed."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, product

from indexer.analysis import terms
from memorykit.features.synthesis.evidence import BETWEEN_PARTS
from memorykit.features.synthesis.results import Disagreement, Quotation
from memorykit.notes.tags import read_tag
from memorykit.search import RELEVANT
from memorykit.text.compare import contradiction, is_negated, overlap
from memorykit.text.sentences import sentences
from memorykit.text.words import language_of

_SHARED = 0.7
_FILLER = re.compile(
    r"\d+(?:\.\d+)*|\b(?:never|longer|cannot|without|anymore)\b|不再|[不没别无非勿未]|禁止|现在|目前",
    re.I,
)
_HAS_VALUE = re.compile(
    r"(.+?)(?:\s(?:is|are|lives in|runs on|is hosted on)\s|使用|位于|住在|是)(.+)", re.IGNORECASE
)
_SPEAKER = re.compile(r"^[^\s:：]{1,20}[:：]\s*")


def disagreements(quotations: Sequence[Quotation], question: str) -> Iterator[Disagreement]:
    asked = set(terms(question))
    for earlier, later in combinations(quotations, 2):
        # "Released 1.2" in March and "released 1.3" in April are both true.
        if "E" in (earlier.type, later.type) and earlier.date != later.date:
            continue
        if earlier.path == later.path and earlier.context != later.context:
            continue  # "Staging" and "Production"
        pairs = product(_statements(earlier, question), _statements(later, question))
        if reason := next(filter(None, (_difference(*pair, asked) for pair in pairs)), None):
            yield Disagreement(earlier.number, later.number, reason)


def _statements(quotation: Quotation, question: str) -> list[str]:
    tag = read_tag(quotation.text)
    parts = sentences((tag.rest if tag else quotation.text).replace(BETWEEN_PARTS, "\n"))
    # A question in the other language shares no word with its answer.
    is_across = language_of(quotation.text) != language_of(question)
    if not (is_across and quotation.relevance >= RELEVANT):
        parts = [part for part in parts if _topic_terms(part).intersection(terms(question))]
    return [part for part in parts if not part.endswith(("?", "？"))]


def _difference(earlier: str, later: str, asked: set[str]) -> str | None:
    first, second = _topic_terms(earlier), _topic_terms(later)
    is_same_topic = len(first & second) >= 2 and overlap(first, second) >= _SHARED
    if is_same_topic and (reason := contradiction(earlier, later)):
        return reason
    return "value" if _gives_another_value(earlier, later, asked) else None


def _gives_another_value(earlier: str, later: str, asked: set[str]) -> bool:
    """ "The database is Postgres" and "the database is MySQL", asked about the database."""
    first, second = (_HAS_VALUE.fullmatch(_SPEAKER.sub("", text)) for text in (earlier, later))
    if not first or not second or is_negated(earlier) or is_negated(later):
        return False
    subject, values = _topic_terms(first[1]), [set(terms(found[2])) for found in (first, second)]
    return (
        bool(subject & asked)
        and subject == _topic_terms(second[1])
        and all(0 < len(value) <= 3 for value in values)
        and not (values[0] <= values[1] or values[1] <= values[0])
    )


def _topic_terms(text: str) -> set[str]:
    return set(terms(_FILLER.sub("", text)))
