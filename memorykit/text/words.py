"""The words of a text, its language and its width, in English and Chinese."""

import re
import unicodedata

CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003134f"
CODE_SPAN = re.compile(r"(?<!`)(`{1,8})(?!`).{1,2000}?(?<!`)\1(?!`)")

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1b\x7f\ud800-\udfff]")
_SENTENCE_PUNCTUATION = re.compile(
    rf"[。、“”‘’「」]|(?<![\d\s])[,;]|[,;](?!\d)|(?<=[{CJK}])[.:!?]+|[:!?](?=[{CJK}])"
    r"|(?<![\s./:!?])[.:!?]+(?=\s|$)"
)
#: Folding would make 102 of 10², and megabytes of megabits.
_POWER = re.compile(r"(?<=[0-9])[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
_BITS = re.compile(r"\d ?[KMGT]b(?![A-Za-z])")
_NEEDLESS_SPACE = re.compile(rf"(?<=[{CJK}]) | (?=[{CJK}])|(?<=\d) (?=[a-z%])")
_WORD = re.compile(rf"[{CJK}]|[^\W_{CJK}]+")


def fold(text: str) -> str:
    """What two restatements share: the text without case, width, spacing or sentence punctuation.

    Whatever may carry meaning stays: `C++`, `-5`, `1.10`, `git add .`, and all inside backticks.
    """
    parts, position = [], 0
    for span in CODE_SPAN.finditer(text):
        parts += [_fold_prose(text[position : span.start()]), span[0]]
        position = span.end()
    parts.append(_fold_prose(text[position:], after_code=position > 0))
    return _NEEDLESS_SPACE.sub("", " ".join(" ".join(parts).split()))


def _fold_prose(text: str, after_code: bool = False) -> str:
    text = _BITS.sub(r"\g<0>it", text if text.isascii() else _POWER.sub(r"^\g<0>", text))
    folded = unicodedata.normalize("NFKC", text).casefold().replace("’", "'")
    return _SENTENCE_PUNCTUATION.sub(" ", folded.lstrip(".") if after_code else folded)


def words(text: str) -> list[str]:
    """Folded words; each CJK character counts as one."""
    return _WORD.findall(unicodedata.normalize("NFKC", text).casefold())


def language_of(text: str) -> str:
    """`zh` or `en`. A Chinese word is about two characters."""
    found = _WORD.findall(text)
    chinese = sum("\u4e00" <= word[0] <= "\u9fff" for word in found)
    return "zh" if chinese / 2 > sum(word[0].isalpha() for word in found) - chinese else "en"


def columns(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def one_line(text: str) -> str:
    """`text` with single spaces, no line breaks and no control characters."""
    return " ".join(_CONTROL.sub("\ufffd", text).split())
