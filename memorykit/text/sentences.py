"""Split text into sentences and clauses. None ends inside a link, code or an abbreviation."""

import re
from collections.abc import Iterator

from memorykit.text.words import CJK, CODE_SPAN, columns

SENTENCE_ENDS = ".!?。！？"
#: Where the least that a correction can replace ends.
STATEMENT_ENDS = SENTENCE_ENDS + ";；"
TITLE_COLUMNS = 60

_SHORTEST_CLAUSE = 8
_LONGEST_TITLE = 200
#: Quotes, brackets and emphasis that close after the full stop belong to its sentence.
_CLOSERS = "\"'”’)*」』）"
#: As in `git add .`
_PATHS = (".", "..")
_UNBREAKABLE = re.compile(
    rf"{CODE_SPAN.pattern}|\[[^\[\]]*\]\([^()]*\)|\[\[[^\[\]]*\]\]|[。！？]+[”’」』）]*"
    rf"|[{CJK}，；：、]|\s+|[^\s`{CJK}，；。！？：、]+|`+"
)
#: Matched where a word starts. A number that opens a line is a list's.
_ABBREVIATION = re.compile(
    r"\(?(?:(?:[^\W\d]\.)+|(?:vs|etc|dr|mr|mrs|ms|st|prof|approx|incl|cf)\.|no\.(?= ?\d))(?!\S)"
    r"|^\d{1,3}\.(?!\S)",
    re.IGNORECASE | re.MULTILINE,
)
#: A label says nothing by itself, so it is no first clause.
_LEAD_IN = re.compile(
    r"[*_]*(?:correction|problem|solution|fix|更正|问题|方案|解决方案|解决办法)[*_]*[:：]", re.I
)
_DANGLING = re.compile(
    r"(?<=\w)(?: (?:a|an|the|and|or|but|no|of|to|in|on|at|by|for|from|with|that|is|are))+ ?$"
)


def sentences(text: str) -> list[str]:
    """The sentences of running text, stripped. The end of a line also ends one."""
    pieces = (piece for line in text.split("\n") for piece in split_sentences(line.strip()))
    return [piece.strip() for piece in pieces if piece.strip()]


def split_sentences(text: str, ends: str = SENTENCE_ENDS) -> list[str]:
    """`text` cut after each of the marks `ends`, into pieces that join up to it again."""
    cuts, has_ended = [0], False
    for token, mark in _tokens(text):
        if token[0].strip():
            if has_ended:
                cuts.append(token.start())
            has_ended = bool(mark) and mark in ends
    return [text[start:end] for start, end in zip(cuts, [*cuts[1:], len(text)], strict=True)]


def first_clause(text: str) -> str:
    """The opening words of a line, fit for a title: never cut inside a word, link or code span."""
    # Tidying one end can lay bare another, and a trimmed item must not be trimmed again.
    while (clause := _first_clause(text)) != text:
        text = clause
    return clause


def _first_clause(text: str) -> str:
    clause = ""
    for token, mark in _tokens(text.strip()[: 10 * _LONGEST_TITLE]):
        piece = token[0]
        ends_clause = bool(mark) and piece.endswith(mark)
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


def _tokens(text: str) -> Iterator[tuple[re.Match[str], str]]:
    """Each piece that cannot be cut, with the mark by which it ends a clause, or ""."""
    for token in _UNBREAKABLE.finditer(text):
        mark = token[0].rstrip(_CLOSERS)[-1:]
        is_path = token[0] in _PATHS and text[token.start() - 1 : token.start()] == " "
        is_before_a_gap = not text[token.end() : token.end() + 1].strip()
        is_latin_end = mark in ".,;:!?" and is_before_a_gap and not is_path
        ends_clause = (mark in "，；。！？：" or token[0] == "—") or (
            is_latin_end and not _ABBREVIATION.match(text, token.start())
        )
        yield token, mark if ends_clause else ""
