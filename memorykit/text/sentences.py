"""Split text into sentences and clauses. None ends inside a link, code or an abbreviation."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate

from memorykit.text.markup import BOLD_MARK, CODE_SPAN
from memorykit.text.words import CJK, columns

SENTENCE_ENDS = ".!?。！？"
#: Where the least that a correction can replace ends.
STATEMENT_ENDS = SENTENCE_ENDS + ";；"
TITLE_COLUMNS = 80

#: A first clause may be wider than a title should be, rather than break off.
_CLAUSE_COLUMNS = 110
_LONGEST_CLAUSE = 200
_END_MARKS = ".,;:!?，；。！？：、"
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
#: "If the build hangs," waits for its second half.
_OPEN_CONDITION = re.compile(
    r"\W*(?:(?:if|when(?:ever)?|while|after|before|once|unless|until|since|because|although|as"
    r"|from|for|in|on|at|to|with(?:out)?|during)\b|如果|若|当|因为|由于|虽然|为了|从|在)[^,，;；]*[,，]"
    r"|[^,，]*(?:(?<![超耗小及准计])时|(?<!提)前|(?<![落滞延])后)，",
    re.IGNORECASE,
)
#: What stands before one of these can stand alone.
_STARTS_A_PHRASE = re.compile(
    r"[(（].*|[-–→|+、]|and|or|but|so|because|since|when|while|which|where|after|before|until"
    r"|with|via|using|through|for|from|by|in|on|at",
    re.IGNORECASE,
)
_LABEL_END = re.compile(r":\**\s|：")
_LABEL_START = re.compile(r"\s[-–—]\s|[;；,，]")
_CHINESE = re.compile(rf"(?<!\d)[年月日]|(?![年月日])[{CJK}]")
_BOLD = re.compile(rf"{CODE_SPAN.pattern}|{BOLD_MARK.pattern}")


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


def first_clause(line: str) -> str:
    """The shortest opening of a line that says something: no mere label, date or condition."""
    # Tidying one end can lay bare another, and a trimmed item must not be trimmed again.
    while (clause := next(opening_clauses(line))) != line:
        line = clause
    return clause


def opening_clauses(line: str) -> Iterator[str]:
    """Ever longer openings of a line's first sentence that could be its title; at least one."""
    pieces: list[str] = []
    opening, depth, found_any = "", 0, False
    for token, mark in _tokens(line.strip()[: 10 * _LONGEST_CLAUSE]):
        piece = token[0]
        if opening and columns(opening + piece.rstrip(_END_MARKS + "… ")) > _CLAUSE_COLUMNS:
            if not found_any:
                yield _cut_short(pieces)
            return
        pieces.append(piece)
        opening += piece
        depth = depth if piece[0] == "`" else max(depth + _opened_brackets(piece), 0)
        if mark and not depth and opening.count('"') % 2 == 0 and _stands_alone(opening, mark):
            found_any = True
            yield _tidied(opening)
            if mark in SENTENCE_ENDS:
                return
    yield _tidied(opening)


def word_count(text: str) -> float:
    """How many words `text` has besides numbers and dates. Two Chinese characters are one."""
    chunks = re.sub(rf"[{CJK}]", " ", text).split()
    return sum(any(map(str.isalpha, chunk)) for chunk in chunks) + len(_CHINESE.findall(text)) / 2


def without_bold(line: str) -> str:
    return _BOLD.sub(lambda found: "" if found[0] == "**" else found[0], line)


def _stands_alone(opening: str, mark: str) -> bool:
    """Whether clauses that end in `mark` say something without the next one."""
    statement = _LABEL_END.split(opening.rstrip(_CLOSERS)[:-1])[-1]
    if mark in ":：—":
        is_a_label = word_count(_LABEL_START.split(statement)[-1]) <= 4
        return not is_a_label and not _OPEN_CONDITION.fullmatch(f"{statement},")
    is_enough = word_count(opening) >= 2.5 and word_count(statement) > 1
    return is_enough and not _OPEN_CONDITION.fullmatch(statement + mark)


def _opened_brackets(text: str) -> int:
    return sum(map(text.count, "(（“")) - sum(map(text.count, ")）”"))


def _cut_short(pieces: Sequence[str]) -> str:
    """A clause that is too long, up to its last whole phrase; failing that, with an ellipsis."""
    fitting = [text for text in accumulate(pieces) if columns(text.rstrip()) <= TITLE_COLUMNS]
    for text, following in reversed(list(zip(fitting, pieces[1:], strict=False))):
        is_whole = _STARTS_A_PHRASE.fullmatch(following) and _opened_brackets(text) <= 0
        if is_whole and word_count(text) > 3:
            return _tidied(text)
    return _tidied(fitting[-1] if fitting else pieces[0][:TITLE_COLUMNS]) + "…"


def _tidied(clause: str) -> str:
    """A clause without the punctuation at its end, and without half a pair of bold marks."""
    clause = clause.rstrip()[:_LONGEST_CLAUSE]
    clause = re.sub(rf"(?<=[^\s.])[{_END_MARKS}]+$|(?:\s*—|\s+[-–→(,;，；、]++)++$", "", clause)
    marks = [found for found in _BOLD.finditer(clause) if found[0] == "**"]
    if len(marks) % 2:
        clause = clause[: marks[-1].start()] + clause[marks[-1].end() :]
    return clause.strip()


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
