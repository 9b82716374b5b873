"""New entries that read much like another. Both stay; the report lists them for review."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from sys import intern

from memorykit.notes.entries import Entry
from memorykit.text.compare import overlap
from memorykit.text.words import words

_SHARED_WORDS = 0.5
#: Only the latest entries with one of the rarest words are compared, so the cost stays linear.
_RARE_WORDS, _CANDIDATES = 4, 10


def lookalikes(entries: Iterable[Entry]) -> Iterator[tuple[Entry, Entry]]:
    """Each new entry that shares half its words with an earlier one, as (earlier, new)."""
    entries_with: dict[str, list[tuple[Entry, frozenset[str]]]] = defaultdict(list)
    for entry in entries:
        stems = _stems(" ".join(statement.text for statement in entry.wording))
        if not entry.end_line:
            rare = sorted(
                stems & entries_with.keys(), key=lambda stem: (len(entries_with[stem]), stem)
            )
            others = [
                other for stem in rare[:_RARE_WORDS] for other in entries_with[stem][-_CANDIDATES:]
            ]
            shares = [overlap(stems, theirs) for _, theirs in others]
            if shares and max(shares) >= _SHARED_WORDS:
                yield others[shares.index(max(shares))][0], entry
        for stem in stems:
            entries_with[stem].append((entry, stems))


@lru_cache(maxsize=10_000)
def _stems(text: str) -> frozenset[str]:
    return frozenset(intern(word if word.isdigit() else word[:4]) for word in words(text))
