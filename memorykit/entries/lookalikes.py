"""New entries that read much like another. Both stay; the report lists them for review."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from sys import intern

from memorykit.notes.entries import Entry, cached_per_entry
from memorykit.text.compare import overlap
from memorykit.text.words import words

_SHARED_WORDS = 0.5
#: Only the latest entries with one of the rarest words are compared, so the cost stays linear.
_RARE_WORDS, _CANDIDATES = 4, 10
#: For up to this many new entries, ruling out the old ones is cheaper than reading them.
_FEW = 25


def lookalikes(entries: Iterable[Entry]) -> Iterator[tuple[Entry, Entry]]:
    """Each new entry that shares half its words with an earlier one, as (earlier, new)."""
    entries = list(entries)
    new = [entry for entry in entries if not entry.end_line]
    if len(new) <= _FEW:
        alike = {id(old) for entry in new for old in _sharing_half_its_stems(entry, entries)}
        entries = [entry for entry in entries if id(entry) in alike or not entry.end_line]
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


def _sharing_half_its_stems(entry: Entry, others: Sequence[Entry]) -> list[Entry]:
    """At least those of `others`, found without reading them."""
    stems = _stems(entry)
    needed = _SHARED_WORDS * len(stems)
    texts = [other.searchable for other in others]
    shared = map(sum, zip(*([stem in text for text in texts] for stem in stems), strict=True))
    return [other for other, count in zip(others, shared, strict=False) if count >= needed]


@cached_per_entry
def _stems(entry: Entry) -> frozenset[str]:
    text = " ".join(statement.text for statement in entry.wording)
    return frozenset(intern(word if word.isdigit() else word[:4]) for word in words(text))
