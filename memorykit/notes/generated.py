"""Where a note holds text that we write: its summary, and blocks between markers."""

import base64
import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

AUTO = "<!-- auto -->"
START = "<!-- memorykit:start -->"
END = "<!-- memorykit:end -->"
#: The start and end of other text that we write: guidance for agents, and a page's answer.
OTHER_BLOCKS = (
    ("<!-- memorykit-guidance:start -->", "<!-- memorykit-guidance:end -->"),
    ("<!-- memorykit:answer -->", "<!-- memorykit:answer-end -->"),
)

SUMMARY_LABEL = re.compile(r">\s*(?:\*\*)?(?:Summary|摘要)(?:\*\*)?\s*[:：](?:\*\*)?\s*", re.I)
_AUTO = re.compile(r"<!--\s*auto\s*-->")
COUNT = re.compile(
    r"(?P<total>共\s*)?(?P<count>\d+)(?P<unit> entr(?:y|ies)|\s*条[^\d。]{0,12}?)"
    r"(?P<between>[,，;；]?[\s>]*(?:last[\s>]+updated|最后更新于?)[:：]?[\s>]*)"
    r"(?P<date>\d{4}-\d\d(?:-\w\w)?)",
    re.IGNORECASE,
)
_COUNT_SENTENCE = re.compile(
    rf"{COUNT.pattern}[.。]?|(?:共\s*)?\d+ (?:entr(?:y|ies)\.|条\S{{0,12}}记录。)$", re.I | re.M
)
_SEAL = re.compile(r"<!-- memorykit:lines (\w*) -->")
_PRINT_LENGTH = 5


class Span(NamedTuple):
    first: int
    last: int


class Summary(NamedTuple):
    first: int
    last: int
    #: We write its words. Otherwise they are the owner's.
    auto: bool


def find_summary(lines: Sequence[str], after: int = 0) -> Summary | None:
    """The labelled quote between a file's title and its first section."""
    for number in range(after + 1, len(lines) + 1):
        line = lines[number - 1]
        if line.startswith(("##", "```", "~~~")):
            return None
        if SUMMARY_LABEL.match(line):
            last = number
            while last < len(lines) and lines[last].startswith(">"):
                last += 1
            return Summary(number, last, any(map(_AUTO.search, lines[number - 1 : last])))
    return None


def other_blocks(lines: Sequence[str]) -> Iterator[Span]:
    for start, end in OTHER_BLOCKS:
        if start in lines and end in lines[(first := lines.index(start)) :]:
            yield Span(first + 1, lines.index(end, first) + 1)


def without_auto(text: str) -> str:
    return _AUTO.sub("", text)


def without_count(text: str) -> str:
    return _COUNT_SENTENCE.sub("", text, count=1)


def added_to_summary(quote: Sequence[str]) -> list[str]:
    """What someone wrote into an automatic summary, after its mark."""
    after_the_mark = without_count(_AUTO.split("\n".join(quote), maxsplit=1)[-1])
    lines = (line.removeprefix(">").strip() for line in after_the_mark.split("\n"))
    return [f"> {line}" for line in lines if line]


def seal(lines: Iterable[str]) -> str:
    """A comment with a fingerprint of each line that we wrote, to tell them from anyone else's."""
    prints = dict.fromkeys(_fingerprint(line) for line in lines if line.strip())
    return f"<!-- memorykit:lines {''.join(prints)} -->"


def foreign_lines(inside: Sequence[str], also_ours: Iterable[str] = ()) -> list[int] | None:
    """The positions of lines in the block that someone else wrote. None: it has no seal."""
    seals = [found[1] for line in [*inside, seal(also_ours)] if (found := _SEAL.search(line))]
    if len(seals) == 1 and not also_ours:
        return None
    ours = {
        prints[start : start + _PRINT_LENGTH]
        for prints in seals
        for start in range(0, len(prints), _PRINT_LENGTH)
    }
    return [
        position
        for position, line in enumerate(inside)
        if line.strip() and not _SEAL.fullmatch(line.strip()) and _fingerprint(line) not in ours
    ]


@lru_cache(maxsize=1000)
def _fingerprint(line: str) -> str:
    """A short hash of a line. Padding does not count, since formatters align tables."""
    digest = hashlib.sha256(re.sub(r"[\s-]", "", line).encode("utf-8", "replace")).digest()
    return base64.b32encode(digest[:_PRINT_LENGTH]).decode().lower()[:_PRINT_LENGTH]
