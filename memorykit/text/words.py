"""The words of a text, its language and its width, in English and Chinese."""

import re
import unicodedata

from memorykit.text.markup import BOLD_MARK, CODE_SPAN

CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003134f"

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1b\x7f\ud800-\udfff]")
_SENTENCE_PUNCTUATION = re.compile(
    rf"[。、“”‘’「」]|(?<![\d\s])[,;]|[,;](?!\d)|(?<=[{CJK}])[.:!?]+|[:!?](?=[{CJK}])"
    r"|(?<![\s./:!?])[.:!?]+(?=\s|$)"
)
#: Folding would make 102 of 10², and megabytes of megabits.
_POWER = re.compile(r"(?<=[0-9])[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
_BITS = re.compile(r"\d ?[KMGT]b(?![A-Za-z])")
_NEEDLESS_SPACE = re.compile(rf"(?<=[{CJK}]) | (?=[{CJK}])|(?<=\d) (?=[a-z%])")
_PAUSE = "¦"
_REPEATED_PAUSE = re.compile(rf" ?{_PAUSE}(?= ?{_PAUSE}|$)")
_HAS_A_CAPITAL = re.compile(r"(?<![!-~])[!-@\[-~]*+[A-Z][!-~]*")
#: A flag, a variable, a path, camelCase, a key such as Q, or mega where milli is possible.
_CASE_MATTERS = re.compile(
    r"^\W*[-+%$.]\w|[/\\_=]|\w\.\w|^[a-z]+[A-Z]|^[B-HJ-Z][.,;:!?]?$|^\d*M[Ww]?\b"
)
_WORD = re.compile(rf"[{CJK}]|[^\W_{CJK}]+")


def fold(text: str) -> str:
    """`text` without case, width, spacing or sentence punctuation, for looking it up.

    Symbols stay: `C++`, `-5`, `1.10`, `git add .`, and all inside backticks.
    """
    return _folded(text, is_strict=False)


def fold_strictly(text: str) -> str:
    """What two restatements share. Unlike `fold`, it keeps all that can make another fact.

    That is each pause and question mark ("No, wait"), and the case of flags, paths and names
    in code (`-d`, `-D`).
    """
    return _REPEATED_PAUSE.sub("", _folded(text, is_strict=True))


def _folded(text: str, is_strict: bool) -> str:
    parts, position = [], 0
    for span in CODE_SPAN.finditer(text):
        parts += [_fold_prose(text[position : span.start()], is_strict), span[0]]
        position = span.end()
    rest = text[position:]
    parts.append(_fold_prose(rest.lstrip(".") if position else rest, is_strict))
    return _NEEDLESS_SPACE.sub("", " ".join(" ".join(parts).split()))


def _fold_prose(text: str, is_strict: bool) -> str:
    text = _BITS.sub(r"\g<0>it", text if text.isascii() else _POWER.sub(r"^\g<0>", text))
    text = unicodedata.normalize("NFKC", text).replace("’", "'")
    if not is_strict:
        return _SENTENCE_PUNCTUATION.sub(" ", text.casefold())
    text = _HAS_A_CAPITAL.sub(_with_case_marked, BOLD_MARK.sub("", text))
    return _SENTENCE_PUNCTUATION.sub(_as_pause, text.casefold()).replace("\n", f" {_PAUSE} ")


def _with_case_marked(token: re.Match[str]) -> str:
    return re.sub("[A-Z]", r"^\g<0>", token[0]) if _CASE_MATTERS.search(token[0]) else token[0]


def _as_pause(mark: re.Match[str]) -> str:
    return " ? " if "?" in mark[0] else " " if mark[0] in "“”‘「」" else f" {_PAUSE} "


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
