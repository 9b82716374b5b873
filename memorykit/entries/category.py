"""A category file while items are filed into it: its entries, and quick ways to find them."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from functools import cached_property
from itertools import count

from memorykit.entries.duplicates import all_statements, key_of, keys_of, sentence_keys
from memorykit.entries.relink import Place, follow
from memorykit.notes.blocks import open_fence
from memorykit.notes.body import Statement
from memorykit.notes.entries import Entry
from memorykit.notes.headings import fold_anchor
from memorykit.notes.lines import Edit
from memorykit.notes.note import Note
from memorykit.notes.tags import TYPES
from memorykit.store.draft import Draft
from memorykit.text.sentences import opening_clauses

#: From this many lookups on, reading every entry once is cheaper than ruling most out each time.
_MANY = 100
_CLUES = 12
#: Runs of letters that a key has in common with its text. Folding adds "it" to "5 Mb".
_LETTERS = re.compile(r"(?<![a-z])(?![kmgt]?bit)[a-z]{3,}|[\u4e00-\u9fff]")


class Category:
    """A category file's entries, by the line of their heading. New ones get lines past its end."""

    def __init__(self, draft: Draft, type: str, language: str, path: str | None = None) -> None:
        self.type, self.language = type, language
        self.path = path or TYPES[type].path
        header = f"# {TYPES[type].title[language]}\n\n---\n".encode()
        existing = draft.note(self.path)
        self.note = existing if existing and existing.data else Note(self.path, header)
        if (
            fence := open_fence(self.note.outer_blocks, self.note.written)
        ) and not self.note.unwritable:
            # Left open, it would swallow what is added to the last entry.
            closing = Edit.insert_after(len(self.note.lines), [fence.markup])
            self.note = Note(self.path, self.note.edited([closing]))
        self._draft = draft
        self._stored = self.note.entries
        #: The entries that are new, or other than stored.
        self._entries: dict[int, Entry] = {}
        self._changed: set[int] = set()
        self._anchors = self.note.anchors.copy()
        self._new_lines = count(len(self.note.lines) + 1)
        self._last_number: dict[str, int] = {}
        self._lookups = 0
        self._lines_by_key: dict[str, set[int]] = defaultdict(set)
        #: By line: the statements that are in `_lines_by_key`.
        self._indexed: dict[int, set[Statement]] = defaultdict(set)
        #: By line: the keys of those statements' sentences, once they have been asked for.
        self._sentences: dict[int, set[str]] = {}

    def __getitem__(self, line: int) -> Entry:
        return self._entries.get(line) or self._stored.starting(line)

    @property
    def new_entries(self) -> list[Entry]:
        return [entry for entry in self._entries.values() if not entry.end_line]

    def find_by_anchor(self, anchor: str) -> tuple[list[Entry], bool]:
        """The entries that an anchor could mean, and whether it names them exactly."""
        match = self._anchors.find(anchor)
        headings = (heading for heading in match.headings if heading.level > 1 or heading.type)
        lines = [self._entry_line(heading.line) for heading in headings]
        if not match.exact and (former := self._lines_by_former_title.get(fold_anchor(anchor))):
            return [self[line] for line in former], True
        entries = [self[line] for line in dict.fromkeys(lines)]
        if not match.exact and (whole := [e for e in entries if _is_named_by_clauses(e, anchor)]):
            return whole, True
        return entries, match.exact

    def find_by_key(self, key: str) -> list[Entry]:
        """The entries that say, or once said, something that folds to `key`."""
        self._lookups += 1
        for entry in self._stored if self._lookups == _MANY else ():
            self._index(entry)
        lines = self._lines_by_key.get(key, set())
        if self._lookups < _MANY:
            clues = sorted(set(_LETTERS.findall(key)), key=len, reverse=True)[:_CLUES]
            likely = map(self._stored.starting, self._stored.lines_holding(*clues))
            lines = lines | {entry.line for entry in likely if key in keys_of(entry)}
        return [self[line] for line in sorted(lines)]

    def may_hold(self, entry: Entry, statement: Statement) -> bool:
        """False if the entry surely lacks the statement. Quick, however long the entry is."""
        if entry.line not in self._sentences:
            self._index(entry)
            self._sentences[entry.line] = set().union(
                *map(sentence_keys, self._indexed[entry.line])
            )
        return key_of(statement) in self._sentences[entry.line]

    def free_title(self, title: str) -> str:
        if not fold_anchor(title):
            title = f"{TYPES[self.type].name[self.language]} {title}".strip()
        free, folded = title, fold_anchor(title)
        while self._anchors.is_taken(free):
            self._last_number[folded] = self._last_number.get(folded, 1) + 1
            free = f"{title} ({self._last_number[folded]})"
        return free

    def new_entry(self, title: str) -> Entry:
        entry = Entry.new(self.path, self.type, self.free_title(title))
        return replace(entry, heading=entry.heading._replace(line=next(self._new_lines)))

    def put(self, entry: Entry) -> Entry:
        known = self._entries.get(entry.line) or self._stored.at(entry.line)
        entry = entry.compacted() if entry.bullet else entry
        if known is None or not known.has_outdated_heading:
            entry = entry.keeping_title()
        if known is None or known.heading.title != entry.heading.title:
            self._anchors.add(entry.heading)
        if known != entry:
            self._entries[entry.line] = entry
            self._changed.add(entry.line)
            self._index(entry)
        return entry

    def save(self) -> None:
        """Write the changes into the draft."""
        changed = [self[line] for line in sorted(self._changed)]
        if not changed:
            return
        placed = [entry for entry in changed if not entry.end_line or self._is_out_of_order(entry)]
        moved = {entry.line for entry in placed}
        edits = [entry.edit() for entry in changed if entry.line not in moved]
        edits += [removal(self.note, entry) for entry in placed if entry.end_line]
        self._draft.write(self.path, self.note.edited([*edits, *self._insertions(placed)]))

    def update_references(self) -> int:
        """After `save`: let references follow the entries that got a new title."""
        before = filter(None, map(self.note.headings.at, self._changed))
        renamed = {
            heading.line: Place.of(self.path, self[heading.line].heading)
            for heading in before
            if self[heading.line].heading.title != heading.title
        }
        return follow(self._draft, self.note, renamed)

    def _index(self, entry: Entry) -> None:
        """Index the statements that the entry has gained."""
        new = set(all_statements(entry)) - self._indexed[entry.line]
        self._indexed[entry.line] |= new
        for statement in new:
            self._lines_by_key[key_of(statement)].add(entry.line)
            if entry.line in self._sentences:
                self._sentences[entry.line] |= sentence_keys(statement)

    def _entry_line(self, line: int) -> int:
        """The line of the entry that a heading is in. A heading outside any becomes an entry."""
        if line in self._entries:
            return line
        if around := self._stored.around(line):
            return around.line
        self._entries[line] = self.note.section(self.note.headings.starting(line))
        return line

    @cached_property
    def _lines_by_former_title(self) -> dict[str, list[int]]:
        lines: dict[str, list[int]] = defaultdict(list)
        for entry in self._stored:
            for title in set(map(fold_anchor, entry.former_titles)):
                lines[title].append(entry.line)
        return lines

    def _is_out_of_order(self, entry: Entry) -> bool:
        """Whether an event's new date puts it out of order. One in an owner's section never is."""
        if self.type != "E" or entry.heading.level != 3 or entry.date is None:
            return False
        was = self._stored.at(entry.line)
        if was is None or was.date == entry.date:
            return False
        days = self._days().items()
        ahead = (day for line, day in days if (line < entry.line) == self._newest_first)
        return any(day < entry.date for day in ahead)

    def _days(self) -> dict[int, date]:
        """The date of each entry that has one, by line."""
        periods = {line: brief.standing.period for line, brief in self._stored.briefs.items()}
        periods |= {line: entry.period for line, entry in self._entries.items()}
        return {line: period.first for line, period in periods.items() if period}

    @cached_property
    def _newest_first(self) -> bool:
        stored = self._stored if self.type == "E" else ()
        first, last = (
            next((e.date for e in es if e.date), None) for es in (stored, reversed(stored))
        )
        return bool(first and last and first > last)

    def _insertions(self, entries: list[Entry]) -> Iterator[Edit]:
        """The edits that add entries: events where their date belongs, all others at the end."""
        direction = -1 if self._newest_first else 1
        days = self._days() if self.type == "E" and entries else {}
        moved = {entry.line for entry in entries}
        staying = [line for line in self._stored.lines if line in days and line not in moved]

        def order(line: int) -> int:
            return direction * days.get(line, date.min).toordinal()

        at_the_end: list[str] = []
        for entry in sorted(entries, key=lambda entry: order(entry.line)):
            position = bisect_right(staying, order(entry.line), key=order)
            if position < len(staying):
                yield Edit.insert_after(staying[position] - 1, [*entry.lines, ""])
            else:
                at_the_end += ["", *entry.lines]
        if at_the_end:
            yield self.note.appending(at_the_end[1:])


def removal(note: Note, entry: Entry) -> Edit:
    """The edit that takes an entry out of its file, with the blank line that set it apart."""
    blank_follows = entry.end_line < len(note.lines) and not note.lines[entry.end_line].strip()
    return Edit(entry.line, entry.end_line + blank_follows)


def _is_named_by_clauses(entry: Entry, anchor: str) -> bool:
    """Whether the anchor is the opening clauses of the title, which is as exact as all of it."""
    return fold_anchor(anchor) in map(fold_anchor, opening_clauses(entry.heading.title))
