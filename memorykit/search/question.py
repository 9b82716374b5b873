"""A query, read once for everything that ranking asks of it."""

from dataclasses import dataclass
from datetime import date

from indexer import analysis, languages
from memorykit.errors import BadInput
from memorykit.search.filters import valid_text
from memorykit.search.periods import Period, find_periods
from memorykit.search.results import QUERY_READ

MODES = ("hybrid", "words", "vectors")
_LONGEST = 100_000
# A date is mostly in a note's name and not in its text, so its words are the weaker evidence.
_DATE_WORD_WEIGHT = 0.5
_ANY_EVENT = frozenset(
    analysis.terms("happened done worked 我们做了什么 干了什么 发生了哪些事 我做 都做")
)


@dataclass(frozen=True)
class Question:
    text: str
    terms: dict[str, float]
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
    dated = find_periods(text, today)
    terms = analysis.query_terms(text)
    only_names_days = False
    if dated.periods:
        undated = analysis.query_terms(dated.rest)
        terms = {term: weight * _DATE_WORD_WEIGHT for term, weight in terms.items()} | undated
        in_the_past = all(period.first < today for period in dated.periods)
        only_names_days = in_the_past and _ANY_EVENT.issuperset(analysis.terms(dated.rest))
    is_sentence = len(terms) > 1 and analysis.has_grammar(text)
    return Question(
        text, terms, dated.periods, languages.language_of(text), is_sentence, only_names_days
    )
