"""Which writing system a text is in: words can only match within one."""

import re

_LETTERS = (
    # A Chinese character says about as much as three Latin letters.
    (re.compile("[A-Za-z\u00c0-\u024f]"), 1),
    (re.compile("[\u3040-\u30ff\u3400-\u9fff]"), 3),
    (re.compile("[\uac00-\ud7af]"), 3),
    (re.compile("[\u0400-\u052f]"), 1),
    (re.compile("[\u0370-\u03ff]"), 1),
    (re.compile("[\u0590-\u05ff]"), 1),
    (re.compile("[\u0600-\u06ff]"), 1),
    (re.compile("[\u0900-\u0dff]"), 1),
    (re.compile("[\u0e00-\u0eff]"), 1),
)
LATIN = 0
COUNT = len(_LETTERS)
# Latin names and commands turn up in every language; the reverse is rare.
_LATIN_DISCOUNT = 0.4


def script_of(text: str) -> int:
    """A small number, below COUNT, that is equal for texts in the same script."""
    if text.isascii():
        return LATIN
    sample = text[:400]
    amounts: list[float] = [len(letters.findall(sample)) * worth for letters, worth in _LETTERS]
    amounts[LATIN] *= _LATIN_DISCOUNT
    return amounts.index(max(amounts))
