"""New entries that read much like another. Both stay; the report lists them for review."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain
from sys import intern

from memorykit.entries.category import Category
from memorykit.notes.entries import Entry, cached_per_entry
from memorykit.notes.entry_list import Entries
from memorykit.text.compare import overlap
from memorykit.text.words import words

_SHARED_WORDS = 0.5
#: Only the latest entries with one of the rarest words are compared, so the cost stays linear.
_RARE_WORDS, _CANDIDATES = 4, 10
#: For up to this many new entries, ruling out the old ones is cheaper than reading them.
_FEW = 25


def lookalikes(category: Category) -> Iterator[tuple[Entry, Entry]]:
    """Each new entry that shares half its words with an earlier one, as (earlier, new)."""
    stored, new = category.note.entries, category.new_entries
    lines = stored.lines if len(new) > _FEW else _sharing_most_stems(stored, new)
    entries = [*map(category.__getitem__, lines), *new]
    entries_with: dict[str, list[tuple[Entry, frozenset[str]]]] = defaultdict(list)
    for entry in entries:
        stems = _stems(entry)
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


def _sharing_most_stems(stored: Entries, new: Iterable[Entry]) -> list[int]:
    """The lines of the likeliest lookalikes of the new entries, found without reading them."""
    holders, lines = cache(stored.lines_holding), set[int]()
    for stems in map(_stems, new):
        shared = Counter(chain.from_iterable(map(holders, stems)))
        enough = _SHARED_WORDS * len(stems)
        alike = sorted([(count, line) for line, count in shared.items() if count >= enough])
        lines.update(line for _, line in alike[-_RARE_WORDS * _CANDIDATES :])
    return sorted(lines)


@cached_per_entry
def _stems(entry: Entry) -> frozenset[str]:
    text = " ".join(statement.text for statement in entry.wording)
    return frozenset(intern(word if word.isdigit() else word[:4]) for word in words(text))
