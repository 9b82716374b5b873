"""What a set of titles is about, as a few short subjects that state no fact."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import dropwhile, islice, takewhile

from indexer import stop_words
from memorykit.text.words import CJK

#: Chinese words of grammar, which end a subject.
_CHINESE_PARTICLES = frozenset("的了是在要不走先把被从由和与里都也就只每改为必")
#: A Chinese subject is cut at four characters, which is usually two words.
_PIECE = re.compile(rf"[^\W{CJK}](?:[^\s{CJK}，。；：、,;:()（）`]*[^\W{CJK}])?|[{CJK}]|\S")
_CHARACTER = re.compile(rf"[{CJK}]")
_LONGEST_WORD = 30
#: Common words of facts and events that are no part of their subject.
_VERBS = """
    runs uses keeps goes lives needs takes sends listens limits passes fails reports works comes
    holds gets get makes stays drops hangs breaks requires returns expires serves dies use run
    moved switched tried added agreed decided fixed dropped upgraded released chose
    must may always never now still
"""
_FILLERS = stop_words.ENGLISH | _CHINESE_PARTICLES | set(_VERBS.split())


def common_subjects(titles: Iterable[str], characters: int) -> list[str]:
    """The subjects that most titles start with, in so many characters. Ties keep their order."""
    wordings: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for subject in filter(None, map(_subject, titles)):
        wordings.setdefault(subject.casefold(), subject)
        counts[subject.casefold()] += 1
    subjects = []
    for key, _ in counts.most_common():
        characters -= len(key) + len(", ")
        if characters < 0:
            break
        subjects.append(wordings[key])
    return subjects


def _subject(title: str) -> str:
    """The first two words that carry meaning, if they stand together; else the first."""
    pieces = list(islice(takewhile(_is_content, dropwhile(_is_filler, _PIECE.findall(title))), 4))
    if pieces and _CHARACTER.match(pieces[0]):
        run = "".join(takewhile(_CHARACTER.match, pieces))
        return run if len(run) > 1 else ""
    return " ".join(takewhile(lambda piece: not _CHARACTER.match(piece), pieces[:2]))


def _is_content(piece: str) -> bool:
    return piece[0].isalpha() and len(piece) <= _LONGEST_WORD and piece.lower() not in _FILLERS


def _is_filler(piece: str) -> bool:
    return not _is_content(piece)
