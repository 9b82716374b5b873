"""A query, read once for everything that ranking asks of it."""

import re
from dataclasses import dataclass
from datetime import date

from indexer import analysis, languages
from memorykit.errors import BadInput
from memorykit.notes.dates import Period
from memorykit.search.filters import valid_text
from memorykit.search.periods import find_periods
from memorykit.search.results import QUERY_READ

MODES = ("hybrid", "words", "vectors")
_LONGEST = 100_000
# A date is mostly in a note's name and not in its text, so its words are the weaker evidence.
_DATE_WORD_WEIGHT = 0.5
_YEAR = re.compile(r"\d{4}")
_ANY_EVENT = frozenset(
    analysis.terms("happened done worked 我们做了什么 干了什么 发生了哪些事 我做 都做")
)


@dataclass(frozen=True)
class Question:
    text: str
    #: What is embedded: the text without "last week". A year stays, since notes also name years.
    topic: str
    terms: dict[str, float]
    #: The words of its dates. They add to a passage that has them, and cost others nothing.
    date_terms: dict[str, float]
    periods: list[Period]
    language: int
    #: A sentence, whose answer may stand next to its words; not a keyword, wanted where it stands.
    is_sentence: bool
    #: It names past days and nothing else: "what did we do yesterday?"
    only_names_days: bool


def read_question(query: str, today: date) -> Question:
    if len(query) > _LONGEST:
        raise BadInput(f"The query is over the limit of {_LONGEST:,} characters. Shorten it.")
    text = valid_text(query).strip()[:QUERY_READ]
    if not text:
        raise BadInput("The query is empty. Give some words to search for.")
    named = find_periods(text, today)
    topic, terms, date_terms = text, analysis.query_terms(text), {}
    only_names_days = False
    if named.periods:
        other_terms = analysis.terms(named.rest)
        in_the_past = all(period.first < today for period in named.periods)
        only_names_days = in_the_past and _ANY_EVENT.issuperset(other_terms)
        if other_terms:
            undated = analysis.query_terms(named.rest)
            date_terms = {
                term: weight * _DATE_WORD_WEIGHT
                for term, weight in terms.items()
                if term not in undated
            }
            terms = undated
            if not any(_YEAR.search(term) for term in date_terms):
                topic = " ".join(named.rest.split())
    return Question(
        text=text,
        topic=topic,
        terms=terms,
        date_terms=date_terms,
        periods=named.periods,
        language=languages.language_of(text),
        is_sentence=len(terms) + len(date_terms) > 1 and analysis.has_grammar(text),
        only_names_days=only_names_days,
    )
