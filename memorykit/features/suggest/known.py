"""What is no news: the vault says it already, or every log does."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from indexer.analysis import terms
from memorykit.features.suggest.features import READ_CHARACTERS
from memorykit.features.suggest.untagged import UntaggedItem
from memorykit.notes import layout
from memorykit.notes.references import without_references
from memorykit.store.draft import Draft
from memorykit.text.compare import contradiction

#: A text is known if one statement has this share of its terms.
_SHARED_TERMS = 0.7
#: Only statements with one of a text's rarest terms are compared, so the cost stays linear.
_RARE_TERMS, _COMPARED = 5, 20
_REPORTS = 3
#: Other subfolders hold reports and records, which may quote a thing without keeping it.
_CURATED = (layout.COLD, "memory/topics/", "memory/adopted/")
_LABEL = re.compile(r"^\W*(?:\w+ )?\w{1,12}\W{0,2}(?:：|: )", re.MULTILINE)


class KnownStatements:
    def __init__(self) -> None:
        self._statements: list[tuple[str, frozenset[str]]] = []
        self._having: dict[str, list[int]] = defaultdict(list)

    def add(self, text: str) -> None:
        own = frozenset(terms(text))
        for term in own:
            self._having[term].append(len(self._statements))
        self._statements.append((text, own))

    def has(self, text: str) -> bool:
        """Whether a statement says the same. One with another figure or a "not" does not."""
        text = _LABEL.sub("", text[:READ_CHARACTERS])
        wanted = set(terms(text))
        rarest = sorted(wanted & self._having.keys(), key=lambda t: (len(self._having[t]), t))
        near = Counter(number for term in rarest[:_RARE_TERMS] for number in self._having[term])
        return any(
            len(wanted & its_terms) >= _SHARED_TERMS * len(wanted)
            and not contradiction(text, other)
            for other, its_terms in (self._statements[n] for n, _ in near.most_common(_COMPARED))
        )


def running_reports(items: Sequence[UntaggedItem]) -> set[str]:
    """The ids of the items that log after log repeats with new figures, as status lines do."""
    alike = defaultdict(list)
    for item in items:
        alike[re.sub(r"\d+", "0", item.text)].append(item)
    return {
        item.id
        for group in alike.values()
        if min(len({item.text for item in group}), len({item.path for item in group})) >= _REPORTS
        for item in group
    }


def known_in(draft: Draft, logs: Sequence[str] | None) -> KnownStatements:
    """With `logs`, no other log is parsed: what is tagged there counts once it is an entry."""
    known = KnownStatements()
    for statement in _statements(draft, logs):
        known.add(without_references(statement))
    return known


def _statements(draft: Draft, logs: Sequence[str] | None) -> Iterator[str]:
    """Tagged items, entries, and the lines of the notes that the owner keeps up, like USER.md."""
    for note in draft.notes():
        if note.log_date:
            items = note.items if logs is None or note.path in logs else ()
            yield from ("\n".join(item.content) for item in items if item.type)
        elif note.path.count("/") <= 1 or note.path.startswith(_CURATED):
            yield from (line for line in note.written if line.strip())
            yield from (entry.text for entry in note.entries)
