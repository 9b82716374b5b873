"""Text to terms, the same way for passages and for queries.

Words are folded and stemmed. Scripts that are written without spaces give every character and
every pair of neighbours, which needs no dictionary. An identifier gives itself and its parts.
"""

import re
import threading
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

import Stemmer

from indexer import languages, stop_words
from indexer.irregular import BASE_FORMS

# Stored terms are only comparable with those of the same recipe.
RECIPE = f"3/{Stemmer.version()}"

_HAN = "\u3005\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_KANA = "\u3041-\u309f\u30a1-\u30fa\u30fc-\u30ff\uff66-\uff9f"
_HANGUL = "\uac00-\ud7af"
_SOUTHEAST_ASIAN = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
_UNSPACED = _HAN + _KANA + _HANGUL + _SOUTHEAST_ASIAN
# Vowel signs and accents belong to their word, though `\w` leaves them out.
_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_WORD = rf"(?:[^\W_{_UNSPACED}]|[{_MARKS}])+"
# C++ and C# are not C, while Notepad++ is Notepad.
_SIGN = r"(?<=[A-Za-z])(?<![A-Za-z0-9].)(?:\+\+|#(?![0-9]))(?![A-Za-z_])"
_TOKEN = re.compile(
    rf"(?P<unspaced>[{_UNSPACED}]+)"
    rf"|(?P<word>{_WORD}(?:(?:_+|::|[-./:@'’]){_WORD})*(?:{_SIGN})?)"
    r"|(?P<emoji>[\u2600-\u27bf\U0001f300-\U0001faff])"
)
# Each cuts what the one before has left, and every piece on the way is a term.
_CUTS = (
    re.compile(r"[/:@]+"),
    re.compile(r"\."),
    re.compile(r"[-_]+"),
    # Camel humps; a version, as in Vue3; an elided article, as in l'école.
    re.compile(
        r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[A-Za-z]{3})(?=[0-9]+$)"
        r"|^[A-Za-z]{1,4}['’](?=\w{3})"
    ),
)
_CONTRACTION = re.compile(r"'(?:s|m|d|re|ve|ll)$")
_LATIN_ACCENTS = re.compile("(?<=[a-z])[\u0300-\u036f]+")
_QUESTION_WORDS = re.compile("|".join(stop_words.CHINESE_QUESTION_WORDS))
_LONGEST_TERM = 80
_MOST_QUERY_TERMS = 96

# One character, or one part of an identifier, says less than the whole.
_CHARACTER_WEIGHT = 0.4
_PAIR_WEIGHT = 0.6
_PART_WEIGHT = 0.6

# By a word's first letter, so that a keyword is stemmed as it is in a sentence.
_STEMMERS = (
    ("\u0370", "\u03ff", Stemmer.Stemmer("greek", 0)),
    ("\u0400", "\u052f", Stemmer.Stemmer("russian", 0)),
    ("\u0600", "\u06ff", Stemmer.Stemmer("arabic", 0)),
    ("\u0900", "\u097f", Stemmer.Stemmer("hindi", 0)),
)
_ENGLISH_STEMMER = Stemmer.Stemmer("english", 0)
_stemmer_lock = threading.Lock()


def terms(text: str, *, keep_stop_words: bool = False) -> list[str]:
    """The terms of a text, in order and with repeats."""
    found: list[str] = []
    for unspaced, word, emoji in _TOKEN.findall(unicodedata.normalize("NFKC", text)):
        if word:
            found += _word_terms(word)
        elif unspaced:
            found += unspaced
            found += _pairs(unspaced)
        else:
            found.append(emoji)
    return found if keep_stop_words else [term for term in found if not is_stop_word(term)]


def is_stop_word(term: str) -> bool:
    return term[0] == "~" or term in stop_words.CHINESE_PARTICLES


def query_terms(query: str) -> dict[str, float]:
    """A query's terms and their weights. Stop words count only when it has nothing else."""
    query = unicodedata.normalize("NFKC", query)
    small = {_term(word) for word in languages.small_words(languages.language_of(query))}
    weights: dict[str, float] = {}
    for term, weight in _weighted(_QUESTION_WORDS.sub(" ", query)):
        if not is_stop_word(term) and term not in small and len(weights) < _MOST_QUERY_TERMS:
            weights[term] = max(weight, weights.get(term, 0.0))
    return weights or dict(list(_weighted(query))[:_MOST_QUERY_TERMS])


def has_grammar(query: str) -> bool:
    """Whether a query reads as a sentence, and not as keywords."""
    asks = query.endswith(("?", "？")) or _QUESTION_WORDS.search(query)
    words = (word for word in query.casefold().split() if word in stop_words.ENGLISH)
    return bool(asks or any(words))


def matches(text: str, query: str) -> list[tuple[int, int]]:
    """The spans of `text` that match the query, for highlighting. They may overlap."""
    wanted = query_terms(query).keys()
    lone_characters = {run for run, _, _ in _TOKEN.findall(query) if len(run) == 1} & wanted
    spans = []
    for token in _TOKEN.finditer(text):
        if run := token["unspaced"]:
            start = token.start()
            spans += [(i, i + 2) for i, pair in enumerate(_pairs(run), start) if pair in wanted]
            spans += [(i, i + 1) for i, char in enumerate(run, start) if char in lone_characters]
        elif not wanted.isdisjoint(terms(token[0], keep_stop_words=True)):
            spans.append(token.span())
    return spans


def _weighted(query: str) -> Iterator[tuple[str, float]]:
    for unspaced, word, emoji in _TOKEN.findall(query):
        if word:
            whole, *parts = _word_terms(word)
            yield whole, 1.0
            yield from ((part, _PART_WEIGHT) for part in parts)
        elif len(unspaced) > 1:
            yield from ((character, _CHARACTER_WEIGHT) for character in unspaced)
            yield from ((pair, _PAIR_WEIGHT) for pair in _pairs(unspaced))
        else:
            yield unspaced or emoji, 1.0


def _pairs(run: str) -> list[str]:
    return [run[i : i + 2] for i in range(len(run) - 1)]


@lru_cache(maxsize=20_000)
def _word_terms(word: str) -> tuple[str, ...]:
    """The whole word first; then, for an identifier, its parts."""
    if word.isdigit() or (word.isalpha() and word[1:].islower()):
        return (_term(word),)
    parts, pieces = [word], [word]
    for cut in _CUTS[-1:] if word.isalnum() else _CUTS:
        pieces = [piece for whole in pieces for piece in cut.split(whole)]
        parts += pieces
    return tuple(dict.fromkeys(_term(part) for part in parts if part))


@lru_cache(maxsize=20_000)
def _term(word: str) -> str:
    word = word[:_LONGEST_TERM].casefold().replace("’", "'")
    if not word.isascii():
        plain = _LATIN_ACCENTS.sub("", unicodedata.normalize("NFD", word))
        word = unicodedata.normalize("NFC", plain)
    word = _CONTRACTION.sub("", word)
    if word in stop_words.ENGLISH:
        # Marked, so that "does" stays apart from the stem of "doe".
        return f"~{word}"
    stemmer = next((entry for first, last, entry in _STEMMERS if first <= word[0] <= last), None)
    if stemmer is None and not word.isalpha():
        return word
    with _stemmer_lock:
        stem: str = (stemmer or _ENGLISH_STEMMER).stemWord(BASE_FORMS.get(word, word))
    return stem or word
