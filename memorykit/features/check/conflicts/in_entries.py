"""Conflicts in a file of entries. Every entry of both sides is kept."""

import re
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from memorykit.entries.candidates import WAITING
from memorykit.entries.duplicates import key_of, keys_of
from memorykit.entries.summaries import summary_edits
from memorykit.features.check.conflicts.hunks import Hunk, as_note, spanning, widened
from memorykit.features.check.conflicts.merge_entry import merge_entry, merge_prose
from memorykit.notes.entries import Entry
from memorykit.notes.headings import Anchors, fold_anchor
from memorykit.notes.layout import COLD, is_conflict_copy
from memorykit.notes.lines import Edit
from memorykit.notes.note import Note
from memorykit.notes.tags import TYPE_OF_FILE, TYPES
from memorykit.store.merge import Region

_OUR_TITLES = {f"# {title}" for kind in TYPES.values() for title in kind.title.values()}


class Namesake(NamedTuple):
    """Two new entries had one title. `theirs` now has a number after it."""

    ours: Entry
    theirs: Entry


class _Side(NamedTuple):
    """The lines above the first entry, and by key the entries and the owner's text after each.

    An entry's key is the title that it had in the base, else its own.
    """

    head: list[str]
    entries: dict[str, Entry]
    after: dict[str, list[str]]


class Resolver:
    def __init__(self, note: Note, hunks: Sequence[Hunk], base: Note | None) -> None:
        self._note, self._hunks, self._base = note, hunks, base
        self._old = {entry.title: entry for entry in base.entries} if base else {}
        whole = spanning(note.lines, hunks, 1, len(note.lines))
        self._ours, self._theirs = as_note(note.path, whole.ours), as_note(note.path, whole.theirs)
        ours, theirs = self._keys(self._ours), self._keys(self._theirs)
        # Git may have merged a new heading into both sides, and its History into only one.
        in_both = {e.title for e in self._ours.entries} & {e.title for e in self._theirs.entries}
        retitled = in_both - self._old.keys()
        shared = {title: key for title, key in (ours | theirs).items() if title in retitled}
        self._our_keys, self._their_keys = shared | ours, shared | theirs
        self._anchors = Anchors([*self._ours.headings, *self._theirs.headings])
        self._base_side = self._read(base.lines, {}) if base else None
        self.namesakes: list[Namesake] = []

    def edits(self) -> Iterator[Edit]:
        lines = self._note.lines
        starts = {entry.heading_line for entry in self._ours.entries}
        for hunk in widened(lines, self._hunks, lambda n: lines[n - 1] in starts):
            if (resolved := self._resolved(hunk)) is not None:
                yield Edit(hunk.first, hunk.last, resolved)

    def _keys(self, side: Note) -> dict[str, str]:
        """The keys that differ from titles: of retitled entries, and of those in their place.

        An entry with a new title is known by the old wording, which it has or keeps in History.
        """
        by_title = {entry.title: entry for entry in side.entries}
        new = [entry for entry in side.entries if entry.title not in self._old]
        keys: dict[str, str] = {}
        for title, old in self._old.items() if new else ():
            wording = set(map(key_of, old.wording)) or keys_of(old)
            if title in by_title and wording <= keys_of(by_title[title]):
                continue
            heirs = [entry for entry in new if wording <= keys_of(entry)]
            if len(heirs) == 1:
                keys |= {heirs[0].title: title, title: f"{title}\n(another)"}
        return keys

    def _resolved(self, hunk: Hunk) -> list[str] | None:
        ours = self._read(hunk.ours, self._our_keys)
        theirs = self._read(hunk.theirs, self._their_keys)
        if ours is None or theirs is None:
            return None
        keys = list(ours.entries | theirs.entries)
        if TYPES["E"].path == self._note.path:
            keys = self._in_date_order(keys, ours.entries | theirs.entries)
        footer = _take_footer(ours, theirs)
        pieces = [self._head(hunk, ours.head, theirs.head)]
        for key in keys:
            pieces += self._entry(hunk, key, ours.entries.get(key), theirs.entries.get(key))
            pieces.append(self._text_after(hunk, key, ours, theirs))
        lines = [line for piece in (*pieces, footer) if piece for line in (*piece, "")]
        return lines if hunk.last < len(self._note.lines) else lines[:-1]

    def _read(self, lines: list[str], keys: dict[str, str]) -> _Side | None:
        """One side of a hunk; None if two of its entries cannot be told apart."""
        entries = as_note(self._note.path, lines).entries
        by_key = {keys.get(entry.title, entry.title): entry for entry in entries}
        if len(by_key) < len(entries):
            return None
        starts = [*(entry.line - 1 for entry in entries), len(lines)]
        after = {
            key: _stripped(lines[entry.end_line : end])
            for (key, entry), end in zip(by_key.items(), starts[1:], strict=True)
        }
        return _Side(_stripped(lines[: starts[0]]), by_key, after)

    def _in_date_order(self, keys: list[str], entries: dict[str, Entry]) -> list[str]:
        days = [entry.date for entry in self._ours.entries if entry.date]
        if not all(entry.date for entry in entries.values()):
            return keys
        newest_first = bool(days) and days[0] > days[-1]
        return sorted(keys, key=lambda key: str(entries[key].date), reverse=newest_first)

    def _head(self, hunk: Hunk, ours: list[str], theirs: list[str]) -> list[str]:
        """The lines above the entries. The summary is made anew, so only the owner's can differ."""
        our_words, their_words = self._owners_words(ours), self._owners_words(theirs)
        unchanged = self._owners_words(self._base_side.head) if self._base_side else None
        if their_words in (our_words, unchanged):
            return ours
        return theirs if our_words == unchanged else hunk.unresolved(ours, theirs)

    def _owners_words(self, head: list[str]) -> list[str]:
        """A head as it would be above one stock entry: the same for all counts and titles."""
        stock = as_note(self._note.path, [*head, "", "### [K] _", "- Date: 2000-01-01"])
        lines = Note(stock.path, stock.edited(summary_edits(stock, "en"))).lines
        return [re.sub(r"\s", "", line) for line in lines if line and line not in _OUR_TITLES]

    def _entry(
        self, hunk: Hunk, key: str, ours: Entry | None, theirs: Entry | None
    ) -> list[list[str]]:
        """The lines of what the two versions of an entry become: none, one entry or two."""
        old = self._old.get(key)
        if ours and theirs:
            if entry := merge_entry(old, ours, theirs):
                return [entry.lines]
            if old and (lines := merge_prose(old, ours, theirs)):
                return [lines]
            if self._base and not old:
                self.namesakes.append(Namesake(ours, _with_free_title(theirs, self._anchors)))
                return [entry.lines for entry in self.namesakes[-1]]
            return [hunk.unresolved(ours.lines, theirs.lines)]
        only, other = (ours, self._theirs) if ours else (theirs, self._ours)
        assert only
        is_elsewhere = any(entry.title == key for entry in other.entries)
        if old is None and not is_elsewhere:
            return [only.lines]
        if old and old.lines == only.lines:
            # The other side removed or moved it. Moved into another conflict, it goes from there.
            return [only.lines] if ours and self._is_once_on_each_side(only.title) else []
        return [hunk.unresolved(ours.lines if ours else [], theirs.lines if theirs else [])]

    def _is_once_on_each_side(self, title: str) -> bool:
        sides = (self._ours, self._theirs)
        return all([entry.title for entry in side.entries].count(title) == 1 for side in sides)

    def _text_after(self, hunk: Hunk, key: str, ours: _Side, theirs: _Side) -> list[str]:
        """The owner's text below an entry."""
        our_text, their_text = ours.after.get(key), theirs.after.get(key)
        if our_text is None or their_text is None:
            return our_text or their_text or []
        old_lines = set(self._base.lines) if self._base else set()
        is_new = old_lines.isdisjoint(filter(None, our_text or their_text))
        if is_new and not (our_text and their_text):
            return our_text or their_text
        if self._base_side and key in self._base_side.after:
            merged = Region(self._base_side.after[key], our_text, their_text).uncontested
            if merged is not None:
                return list(merged)
        return hunk.unresolved(our_text, their_text)


def _take_footer(ours: _Side, theirs: _Side) -> list[str]:
    """The text under the last entry of both sides belongs under the last entry of all."""
    footers = [list(side.after.values())[-1:] for side in (ours, theirs)]
    if not footers[0] or footers[0] != footers[1]:
        return []
    for side in (ours, theirs):
        side.after[list(side.after)[-1]] = []
    return footers[0][0]


def numbered_namesakes(base: Note, first: Note, second: Note) -> list[Entry]:
    """The new entries of `second` whose titles `first` gave to other facts, under new titles."""
    old = {fold_anchor(entry.title) for entry in base.entries}
    taken = {fold_anchor(entry.title): entry for entry in first.entries}
    anchors = Anchors([*first.headings, *second.headings])
    return [
        _with_free_title(entry, anchors)
        for entry in second.entries
        if (title := fold_anchor(entry.title)) in taken and title not in old
        if merge_entry(None, taken[title], entry) is None
    ]


def holds_entries(path: str) -> bool:
    """Whether memorykit files entries in this note."""
    return path in (*TYPE_OF_FILE, WAITING) or (
        path.startswith(COLD) and not is_conflict_copy(path)
    )


def _with_free_title(entry: Entry, anchors: Anchors) -> Entry:
    titles = (f"{entry.bare_title} ({number})" for number in count(2))
    renamed = entry.with_title(next(title for title in titles if not anchors.is_taken(title)))
    anchors.add(renamed.heading)
    return renamed


def _stripped(lines: list[str]) -> list[str]:
    filled = [position for position, line in enumerate(lines) if line.strip()]
    return lines[filled[0] : filled[-1] + 1] if filled else []
