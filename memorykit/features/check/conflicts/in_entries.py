"""Conflicts in a file of entries. Every entry of both sides is kept."""

import re
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from memorykit.entries.candidates import WAITING
from memorykit.entries.duplicates import keys_of
from memorykit.entries.summaries import summary_edits
from memorykit.features.check.conflicts.hunks import Hunk, as_note, spanning, widened
from memorykit.features.check.conflicts.merge_entry import merge_entry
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
    """The lines above the first entry, the entries by title, and the owner's text after each."""

    head: list[str]
    entries: dict[str, Entry]
    after: dict[str, list[str]]


class Resolver:
    def __init__(self, note: Note, hunks: Sequence[Hunk], base: Note | None) -> None:
        self._note, self._hunks, self._base = note, hunks, base
        self._old = {entry.title: entry for entry in base.entries} if base else {}
        whole = spanning(note.lines, hunks, 1, len(note.lines))
        self._ours, self._theirs = as_note(note.path, whole.ours), as_note(note.path, whole.theirs)
        self._anchors = Anchors([*self._ours.headings, *self._theirs.headings])
        self._base_side = self._read(base.lines) if base else None
        self.namesakes: list[Namesake] = []

    def edits(self) -> Iterator[Edit]:
        lines = self._note.lines
        starts = {entry.heading_line for entry in self._ours.entries}
        for hunk in widened(lines, self._hunks, lambda n: lines[n - 1] in starts):
            if (resolved := self._resolved(hunk)) is not None:
                yield Edit(hunk.first, hunk.last, resolved)

    def _resolved(self, hunk: Hunk) -> list[str] | None:
        ours, theirs = self._read(hunk.ours), self._read(hunk.theirs)
        if ours is None or theirs is None:
            return None
        titles = list(ours.entries | theirs.entries)
        if self._both_retitled(ours, theirs):
            return None
        if TYPES["E"].path == self._note.path:
            titles = self._in_date_order(titles, ours.entries | theirs.entries)
        footer = _take_footer(ours, theirs)
        pieces = [self._head(hunk, ours.head, theirs.head)]
        for title in titles:
            pieces += self._entry(hunk, ours.entries.get(title), theirs.entries.get(title))
            pieces.append(self._text_after(hunk, title, ours, theirs))
        lines = [line for piece in (*pieces, footer) if piece for line in (*piece, "")]
        return lines if hunk.last < len(self._note.lines) else lines[:-1]

    def _read(self, lines: list[str]) -> _Side | None:
        entries = as_note(self._note.path, lines).entries
        starts = [*(entry.line - 1 for entry in entries), len(lines)]
        after = {
            entry.title: _stripped(lines[entry.end_line : end])
            for entry, end in zip(entries, starts[1:], strict=True)
        }
        by_title = {entry.title: entry for entry in entries}
        head = _stripped(lines[: starts[0]])
        return _Side(head, by_title, after) if len(by_title) == len(entries) else None

    def _both_retitled(self, ours: _Side, theirs: _Side) -> bool:
        """Whether an old title is on neither side, while its wording is here under another."""
        present = {entry.title for entry in (*self._ours.entries, *self._theirs.entries)}
        gone = (entry for title, entry in self._old.items() if title not in present)
        wording = {key for entry in gone for key in keys_of(entry)}
        either = ours.entries | theirs.entries
        on_one_side = ours.entries.keys() ^ theirs.entries.keys()
        return any(keys_of(either[title]) & wording for title in on_one_side)

    def _in_date_order(self, titles: list[str], entries: dict[str, Entry]) -> list[str]:
        days = [entry.date for entry in self._ours.entries if entry.date]
        if not all(entry.date for entry in entries.values()):
            return titles
        newest_first = bool(days) and days[0] > days[-1]
        return sorted(titles, key=lambda title: str(entries[title].date), reverse=newest_first)

    def _head(self, hunk: Hunk, ours: list[str], theirs: list[str]) -> list[str]:
        """The lines above the entries. The summary is made anew, so only the owner's can differ."""
        own, other = self._owners_words(ours), self._owners_words(theirs)
        unchanged = self._owners_words(self._base_side.head) if self._base_side else None
        if other in (own, unchanged):
            return ours
        return theirs if own == unchanged else hunk.unresolved(ours, theirs)

    def _owners_words(self, head: list[str]) -> list[str]:
        """A head as it would be above one stock entry: the same for all counts and titles."""
        stock = as_note(self._note.path, [*head, "", "### [K] _", "- Date: 2000-01-01"])
        lines = Note(stock.path, stock.edited(summary_edits(stock, "en"))).lines
        return [re.sub(r"\s", "", line) for line in lines if line and line not in _OUR_TITLES]

    def _entry(self, hunk: Hunk, ours: Entry | None, theirs: Entry | None) -> list[list[str]]:
        if ours and theirs:
            old = self._old.get(ours.title)
            if entry := merge_entry(old, ours, theirs):
                return [entry.lines]
            if self._base and not old:
                self.namesakes.append(Namesake(ours, _with_free_title(theirs, self._anchors)))
                return [entry.lines for entry in self.namesakes[-1]]
            return [hunk.unresolved(ours.lines, theirs.lines)]
        only, other = (ours, self._theirs) if ours else (theirs, self._ours)
        assert only
        old = self._old.get(only.title)
        if old is None and all(entry.title != only.title for entry in other.entries):
            return [only.lines]
        if old and old.lines == only.lines:
            # The other side removed or moved it. Moved into another conflict, it goes from there.
            return [only.lines] if ours and self._is_once_on_each_side(only.title) else []
        return [hunk.unresolved(ours.lines if ours else [], theirs.lines if theirs else [])]

    def _is_once_on_each_side(self, title: str) -> bool:
        sides = (self._ours, self._theirs)
        return all([entry.title for entry in side.entries].count(title) == 1 for side in sides)

    def _text_after(self, hunk: Hunk, title: str, ours: _Side, theirs: _Side) -> list[str]:
        """The owner's text below an entry."""
        our_text, their_text = ours.after.get(title), theirs.after.get(title)
        if our_text is None or their_text is None:
            return our_text or their_text or []
        old_lines = set(self._base.lines) if self._base else set()
        if not (our_text and their_text) and old_lines.isdisjoint(
            filter(None, our_text + their_text)
        ):
            return our_text or their_text
        if self._base_side and title in self._base_side.after:
            merged = Region(self._base_side.after[title], our_text, their_text).uncontested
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
