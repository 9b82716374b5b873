"""Wording as a run of tokens, so that it is known again under any spacing, case or markup."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator

from memorykit.text.words import CJK, columns

Phrase = tuple[str, ...]

#: Symbols that may carry meaning are tokens too: `C++` is not `C#`.
_TOKEN = re.compile(rf"[{CJK}]|[^\W_{CJK}]+|(?<=\w)[+#]+(?![\w+#])")
#: What may be left of one more word, and the mark.
_CUT_SHORT = re.compile(rf"(?:[^\w…\n]+([^\W_{CJK}]+))?[^\w…\s]*…")
_FEWEST_TOKENS, _FEWEST_COLUMNS = 3, 10
#: A phrase that was cut short is known by this many tokens.
_OPENING = 8


def phrase_of(text: str) -> Phrase:
    return tuple(map(_folded, _TOKEN.findall(text)))


def is_distinctive(phrase: Phrase) -> bool:
    """Whether a phrase is long enough to mean one memory anywhere, as "Docker" is not."""
    return len(phrase) >= _FEWEST_TOKENS and columns("".join(phrase)) >= _FEWEST_COLUMNS


class Finder:
    """Finds any of some phrases in a text."""

    def __init__(self, phrases: Iterable[Phrase]) -> None:
        self._starting: dict[str, list[Phrase]] = defaultdict(list)
        for phrase in sorted(filter(None, set(phrases)), key=len, reverse=True):
            self._starting[phrase[0]].append(phrase)
        openings = (phrase[:_OPENING] for same in self._starting.values() for phrase in same)
        self._clues = {max(opening, key=len) for opening in openings}

    def may_be_in(self, text: str) -> bool:
        """Whether a phrase might be in `text`: far cheaper than `spans`, and never wrongly no."""
        folded = _folded(text)
        return any(clue in folded for clue in self._clues)

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        """Where the phrases stand in `text`, in order. The longest wins.

        One that ends early in `…` counts too, since summaries clip long lines.
        """
        found = list(_TOKEN.finditer(text)) if self.may_be_in(text) else []
        tokens = tuple(_folded(match[0]) for match in found)
        done = 0
        for start, token in enumerate(tokens):
            for phrase in self._starting.get(token, ()) if start >= done else ():
                window = tokens[start : start + len(phrase)]
                if window == phrase:
                    done = start + len(phrase)
                    yield found[start].start(), found[done - 1].end()
                    break
                if window[:_OPENING] == phrase[:_OPENING]:
                    pairs = enumerate(zip(window, phrase, strict=False))
                    matching = next(
                        (n for n, (seen, wanted) in pairs if seen != wanted), len(window)
                    )
                    if cut := _CUT_SHORT.match(text, found[start + matching - 1].end()):
                        done = start + matching + bool(cut[1])
                        yield found[start].start(), cut.end()
                        break

    def is_in(self, text: str) -> bool:
        return any(self.spans(text))


def _folded(text: str) -> str:
    return text.lower() if text.isascii() else unicodedata.normalize("NFKC", text).casefold()
