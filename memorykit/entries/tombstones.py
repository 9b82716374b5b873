"""Hashes of forgotten wording, by which it is known again without being kept."""

import hashlib
from collections.abc import Iterable, Iterator

from memorykit.errors import Refused
from memorykit.notes.parsed_item import ParsedItem
from memorykit.store.draft import Draft
from memorykit.text.phrases import Phrase, is_distinctive, phrase_of
from memorykit.workspace.hash_lists import HashList

FORGOTTEN = HashList("forgotten", "Hashes of wording that is not to be filed again.")
REFUSAL = (
    "Nothing was written: this wording was forgotten on request. If the user wants it back, they "
    "can run `memorykit remember --again`."
)
#: Of a longer text only the start is hashed, which bounds the number of lengths to try.
_LONGEST = 40


class Forgotten(Refused):
    code = "forgotten"


class Tombstones:
    def __init__(self, draft: Draft, hashes: set[str] | None = None) -> None:
        """The vault's tombstones, or only `hashes`."""
        self._draft = draft
        self._hashes = FORGOTTEN.read(draft) if hashes is None else hashes
        self._lengths = {int(key.partition(":")[0]) for key in self._hashes if ":" in key}

    def __contains__(self, phrase: Phrase) -> bool:
        return _tombstone(phrase) in self._hashes

    def holds(self, text: str) -> bool:
        """Whether `text` contains forgotten wording; or, if that was very short, is it."""
        return any(self.phrases_in(text))

    def quoted_in(self, text: str) -> bool:
        """Like `holds`, for a part of an entry, where a word or two could be anyone's."""
        return is_distinctive(phrase_of(text)) and self.holds(text)

    def holds_said(self, item: ParsedItem) -> bool:
        """Whether an item was forgotten. A short fix such as "restart" alone is not enough."""
        texts = [statement.text for statement in item.wording.values()]
        found = [text for text in texts if self.holds(text)]
        return bool(found) and (found == texts or any(is_distinctive(phrase_of(t)) for t in found))

    def lift(self, item: ParsedItem) -> None:
        """Remove the tombstones of an item that the user wants remembered after all."""
        texts = (statement.text for statement in item.wording.values())
        phrases = (phrase for text in texts for phrase in self.phrases_in(text))
        FORGOTTEN.remove(self._draft, map(_tombstone, phrases))

    def phrases_in(self, text: str) -> Iterator[Phrase]:
        """The forgotten phrases in `text`; all of it, if it starts as a long forgotten text did."""
        tokens = phrase_of(text) if self._hashes else ()
        for length in self._lengths:
            for start in range(len(tokens) - length + 1):
                window = tokens[start : start + length]
                if window in self and (window == tokens or is_distinctive(window)):
                    yield tokens if (start, length) == (0, _LONGEST) else window


def add_tombstones(draft: Draft, phrases: Iterable[Phrase]) -> None:
    FORGOTTEN.add(draft, (_tombstone(phrase) for phrase in phrases if phrase))


def _tombstone(phrase: Phrase) -> str:
    hashed = phrase[:_LONGEST]
    digest = hashlib.sha256(" ".join(hashed).encode("utf-8", "replace")).hexdigest()
    return f"{len(hashed)}:{digest[:16]}"
