"""Roughly which language a text is in, since words can only match within one.

Scripts are told apart by their letters. In the Latin script a text counts as English unless it
clearly holds another language's small words.
"""

import re

from indexer import stop_words

ENGLISH = 0

# Compiled when first needed, since wide ranges are slow to compile.
_SCRIPTS = (
    # With what a letter is worth. Latin names and commands turn up in every language, and a
    # Chinese character says about as much as three letters.
    ("[A-Za-z\u00c0-\u024f\u1e00-\u1eff]", 0.4),
    ("[\u3040-\u30ff\u3400-\u9fff]", 3),  # Chinese and Japanese
    ("[\uac00-\ud7af]", 3),  # Korean
    ("[\u0400-\u052f]", 1),  # Cyrillic
    ("[\u0370-\u03ff]", 1),  # Greek
    ("[\u0590-\u05ff]", 1),  # Hebrew
    ("[\u0600-\u06ff]", 1),  # Arabic
    ("[\u0900-\u0dff]", 1),  # Indic
    ("[\u0e00-\u0eff]", 1),  # Thai and Lao
)
_SMALL_WORDS = dict(enumerate(stop_words.OTHER_LATIN, len(_SCRIPTS)))
_ANY_SMALL_WORD = frozenset[str]().union(*stop_words.OTHER_LATIN) - stop_words.ENGLISH
_PUNCTUATION = '.,;:!?¿¡()"«»„“”'
_SAMPLE = 400
_CLEAR = 2

COUNT = len(_SCRIPTS) + len(_SMALL_WORDS)


def language_of(text: str) -> int:
    """A small number, below COUNT, that is equal for texts in the same language."""
    sample = text[:_SAMPLE]
    if not sample.isascii():
        amounts = [len(re.findall(letters, sample)) * worth for letters, worth in _SCRIPTS]
        if script := amounts.index(max(amounts)):
            return script
    words = {word.strip(_PUNCTUATION) for word in sample.lower().split()}
    foreign = words & _ANY_SMALL_WORD
    if len(foreign) < _CLEAR:
        return ENGLISH
    language = max(_SMALL_WORDS, key=lambda number: len(words & _SMALL_WORDS[number]))
    small = _SMALL_WORDS[language]
    english = words & (stop_words.ENGLISH - small)
    is_clear = len(foreign & small) >= _CLEAR + len(english)
    return language if is_clear else ENGLISH


def small_words(language: int) -> frozenset[str]:
    return _SMALL_WORDS.get(language, frozenset())
