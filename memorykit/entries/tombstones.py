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
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._known = FORGOTTEN.read(draft)
        self._lengths = {int(one.partition(":")[0]) for one in self._known if ":" in one}

    def holds(self, text: str) -> bool:
        """Whether `text` contains forgotten wording; or, if that was very short, is it."""
        return any(self._matches(text))

    def quoted_in(self, text: str) -> bool:
        """For a part of an entry, where a word or two by themselves could be anyone's."""
        return is_distinctive(phrase_of(text)) and self.holds(text)

    def holds_said(self, said: ParsedItem) -> bool:
        """A short fix such as "restart" does not make another problem the forgotten one."""
        texts = [statement.text for statement in said.wording.values()]
        held = [text for text in texts if self.holds(text)]
        return bool(held) and (held == texts or any(is_distinctive(phrase_of(t)) for t in held))

    def lift(self, said: ParsedItem) -> None:
        """The user wants it remembered after all."""
        texts = (statement.text for statement in said.wording.values())
        FORGOTTEN.remove(self._draft, [one for text in texts for one in self._matches(text)])

    def _matches(self, text: str) -> Iterator[str]:
        tokens = phrase_of(text) if self._known else ()
        for length in self._lengths:
            for start in range(len(tokens) - length + 1):
                window = tokens[start : start + length]
                stone = _tombstone(window)
                if stone in self._known and (window == tokens or is_distinctive(window)):
                    yield stone


def add_tombstones(draft: Draft, phrases: Iterable[Phrase]) -> None:
    FORGOTTEN.add(draft, (_tombstone(phrase[:_LONGEST]) for phrase in phrases if phrase))


def _tombstone(phrase: Phrase) -> str:
    digest = hashlib.sha256(" ".join(phrase).encode("utf-8", "replace")).hexdigest()
    return f"{len(phrase)}:{digest[:16]}"
