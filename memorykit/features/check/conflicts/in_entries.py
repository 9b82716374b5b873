"""Conflicts in a file of entries. Every entry of both sides is kept."""

import re
from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from memorykit.entries.duplicates import key_of, keys_of
from memorykit.entries.relink import Place, relink
from memorykit.entries.summaries import summary_edits
from memorykit.features.check.conflicts.hunks import Hunk, as_note, spanning, widened
from memorykit.features.check.conflicts.one_entry import joined
from memorykit.features.distill.repair_links import marked_references
from memorykit.notes.entries import Entry
from memorykit.notes.headings import Anchors
from memorykit.notes.lines import Edit
from memorykit.notes.note import Note
from memorykit.notes.parsed_item import parse_item
from memorykit.notes.references import Reference, references_in
from memorykit.notes.tags import TYPES
from memorykit.store.draft import Draft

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
        self._ours, self._theirs = (as_note(note.path, one) for one in (whole.ours, whole.theirs))
        self._anchors = Anchors([*self._ours.headings, *self._theirs.headings])
        self.namesakes: list[Namesake] = []

    def edits(self) -> Iterator[Edit]:
        lines = self._note.lines
        starts = {entry.heading_line for entry in self._ours.entries}
        for hunk in widened(lines, self._hunks, lambda n: lines[n - 1] in starts, backwards=True):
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
            pieces.append(self._text(hunk, ours.after.get(title), theirs.after.get(title)))
        lines = [line for piece in (*pieces, footer) if piece for line in (*piece, "")]
        return lines if hunk.last < len(self._note.lines) else lines[:-1]

    def _read(self, lines: list[str]) -> _Side | None:
        entries = as_note(self._note.path, lines).entries
        starts = [*(entry.line - 1 for entry in entries), len(lines)]
        after = {
            entry.title: _stripped(lines[entry.end_line : end])
            for entry, end in zip(entries, starts[1:], strict=True)
        }
        side = _Side(_stripped(lines[: starts[0]]), {one.title: one for one in entries}, after)
        return side if len(side.entries) == len(entries) else None

    def _both_retitled(self, ours: _Side, theirs: _Side) -> bool:
        """An old entry is on neither side, and these are not all new."""
        present = {entry.title for entry in (*self._ours.entries, *self._theirs.entries)}
        gone = (entry for title, entry in self._old.items() if title not in present)
        said = {key for entry in gone for key in keys_of(entry)}
        either = ours.entries | theirs.entries
        return any(keys_of(either[one]) & said for one in ours.entries.keys() ^ theirs.entries)

    def _in_date_order(self, titles: list[str], entries: dict[str, Entry]) -> list[str]:
        days = [entry.date for entry in self._ours.entries if entry.date]
        if not all(entry.date for entry in entries.values()):
            return titles
        newest_first = bool(days) and days[0] > days[-1]
        return sorted(titles, key=lambda title: str(entries[title].date), reverse=newest_first)

    def _head(self, hunk: Hunk, ours: list[str], theirs: list[str]) -> list[str]:
        """The summary is renewed afterwards, so only the owner's words can disagree."""
        own, other = self._owners_words(ours), self._owners_words(theirs)
        old = self._read(self._base.lines) if self._base else None
        unchanged = self._owners_words(old.head) if old else None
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
            if entry := joined(old, ours, theirs):
                return [entry.lines]
            if self._base and not old:
                return [ours.lines, self._numbered(ours, theirs).lines]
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
        return all([one.title for one in side.entries].count(title) == 1 for side in sides)

    def _text(self, hunk: Hunk, ours: list[str] | None, theirs: list[str] | None) -> list[str]:
        if ours is None or theirs is None:
            return ours or theirs or []
        old = set(self._base.lines) if self._base else set()
        if (not ours or not theirs) and old.isdisjoint(filter(None, ours or theirs)):
            return ours or theirs
        return hunk.unresolved(ours, theirs)

    def _numbered(self, ours: Entry, theirs: Entry) -> Entry:
        titles = (f"{theirs.title} ({number})" for number in count(2))
        entry = theirs.with_title(next(one for one in titles if not self._anchors.is_taken(one)))
        self._anchors.add(entry.heading)
        self.namesakes.append(Namesake(ours, entry))
        return entry


def _take_footer(ours: _Side, theirs: _Side) -> list[str]:
    """The text under the last entry of both sides belongs under the last entry of all."""
    footers = [list(side.after.values())[-1:] for side in (ours, theirs)]
    if not footers[0] or footers[0] != footers[1]:
        return []
    for side in (ours, theirs):
        side.after[list(side.after)[-1]] = []
    return footers[0][0]


def relink_marks(draft: Draft, namesake: Namesake) -> None:
    """Point the items that made the numbered entry at it."""
    ours, theirs = namesake

    def new_place(log: Note, reference: Reference) -> Place | None:
        item = marked_references(log).get((reference.line, reference.start))
        target = draft.links.resolve(log.path, reference)
        if not item or target.path != ours.path or not target.heading:
            return None
        said = set(map(key_of, parse_item(item, log.path).wording.values()))
        is_ours = said <= keys_of(ours) and log.path in _logs_of(draft, ours)
        is_theirs = target.heading.title == ours.title and said <= keys_of(theirs) and not is_ours
        return Place.of(theirs.path, theirs.heading) if is_theirs else None

    relink(draft, draft.notes(_logs_of(draft, theirs)), new_place)


def _logs_of(draft: Draft, entry: Entry) -> list[str]:
    sources = references_in(entry.body.value("source").split("\n"))
    return [path for one in sources for path in draft.links.paths.find(entry.path, one.path)]


def _stripped(lines: list[str]) -> list[str]:
    filled = [position for position, line in enumerate(lines) if line.strip()]
    return lines[filled[0] : filled[-1] + 1] if filled else []
