"""Comparing and shortening what people wrote, in English and Chinese."""

import re
import unicodedata
from collections.abc import Iterator

CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003134f"
CODE_SPAN = re.compile(r"(?<!`)(`{1,8})(?!`).{1,2000}?(?<!`)\1(?!`)")
TITLE_COLUMNS = 60
#: Where the least that a correction can replace ends.
STATEMENT_ENDS = ".!?;。！？；"

_SHORTEST_CLAUSE = 8
_LONGEST_TITLE = 200
_SENTENCE_PUNCTUATION = re.compile(
    rf"[。、“”‘’「」]|(?<![\d\s])[,;]|[,;](?!\d)|(?<=[{CJK}])[.:!?]+|[:!?](?=[{CJK}])"
    r"|(?<![\s./:!?])[.:!?]+(?=\s|$)"
)
#: Folding would make 102 of 10², and megabytes of megabits.
_POWER = re.compile(r"(?<=[0-9])[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
_BITS = re.compile(r"\d ?[KMGT]b(?![A-Za-z])")
_NEEDLESS_SPACE = re.compile(rf"(?<=[{CJK}]) | (?=[{CJK}])|(?<=\d) (?=[a-z%])")
_WORD = re.compile(rf"[{CJK}]|[^\W_{CJK}]+")
_UNBREAKABLE = re.compile(
    rf"{CODE_SPAN.pattern}|\[[^\[\]]*\]\([^()]*\)|\[\[[^\[\]]*\]\]"
    rf"|[{CJK}，；。！？：、]|\s+|[^\s`{CJK}，；。！？：、]+|`+"
)
_ABBREVIATION = re.compile(
    r"\(?(?:\w\.)+|(?:vs|etc|dr|mr|mrs|ms|no|st|prof|approx)\.", re.IGNORECASE
)
#: A label says nothing by itself, so it is no first clause.
_LEAD_IN = re.compile(
    r"[*_]*(?:correction|problem|solution|fix|更正|问题|方案|解决方案|解决办法)[*_]*[:：]", re.I
)
_DANGLING = re.compile(
    r"(?<=\w)(?: (?:a|an|the|and|or|but|no|of|to|in|on|at|by|for|from|with|that|is|are))+ ?$"
)
_NEGATION = re.compile(r"\b(?:not|no|never|without|cannot)\b|n['’]t\b|[不没别无非勿未]|禁止")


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


def is_negated(text: str) -> bool:
    return bool(_NEGATION.search(text.casefold()))


def numbers(text: str) -> list[str]:
    return re.findall(r"\d+(?:\.\d+)*", unicodedata.normalize("NFKC", text))


def language_of(text: str) -> str:
    """`zh` or `en`. A Chinese word is about two characters."""
    found = _WORD.findall(text)
    chinese = sum("\u4e00" <= word[0] <= "\u9fff" for word in found)
    return "zh" if chinese / 2 > sum(word[0].isalpha() for word in found) - chinese else "en"


def columns(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def first_clause(text: str) -> str:
    """The opening words of a line, fit for a title: never cut inside a word, link or code span."""
    # Tidying one end can lay bare another, and a trimmed item must not be trimmed again.
    while (clause := _first_clause(text)) != text:
        text = clause
    return clause


def _first_clause(text: str) -> str:
    clause = ""
    for piece, ends_clause in _pieces(text.strip()[: 10 * _LONGEST_TITLE]):
        if clause and columns(clause + piece.rstrip(".,;:!?，；。！？：")) > TITLE_COLUMNS:
            clause = _DANGLING.sub("", clause)
            break
        clause += piece
        if ends_clause and columns(clause) > _SHORTEST_CLAUSE and not _LEAD_IN.fullmatch(clause):
            break
    clause = re.sub(
        r"(?<=[^\s.])[.,;:!?，；。！？：、]+$|(?:\s+[-–—→(,;，；、]++)++$", "", clause.rstrip()
    )
    if clause.count("**") % 2:
        clause = "".join(clause.rsplit("**", 1))
    return clause[:_LONGEST_TITLE].strip()


def sentences(text: str, ends: str = ".!?。！？") -> list[str]:
    """Pieces that join up to `text` again. None ends inside a link or a code span."""
    found, ended = [""], False
    for piece, ends_clause in _pieces(text):
        if ended and piece.strip():
            found.append("")
        found[-1] += piece
        if piece.strip():
            ended = ends_clause and piece[-1] in ends
    return found


def _pieces(text: str) -> Iterator[tuple[str, bool]]:
    for found in _UNBREAKABLE.finditer(text):
        piece = found[0]
        before_a_gap = not text[found.end() : found.end() + 1].strip()
        ends_clause = piece in "，；。！？：—" or (
            piece[-1] in ".,;:!?" and before_a_gap and not _ABBREVIATION.fullmatch(piece)
        )
        yield piece, ends_clause
