"""What is to be forgotten: where it stands, what it says, and the names that it goes by."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from memorykit.entries.refs import Location
from memorykit.errors import NotFound
from memorykit.features.forget import lines
from memorykit.notes.body import Statement
from memorykit.notes.entries import Entry
from memorykit.notes.headings import fold_anchor
from memorykit.notes.items import Item
from memorykit.notes.labels import FORMER_TITLE, WORDING, read_label
from memorykit.notes.layout import CHECKPOINTS, PAGES
from memorykit.notes.note import Note
from memorykit.notes.parsed_item import parse_item
from memorykit.notes.passages import passages
from memorykit.notes.references import without_references
from memorykit.notes.tags import TYPES
from memorykit.store.draft import Draft
from memorykit.text.phrases import Finder, Phrase, is_distinctive, phrase_of
from memorykit.text.sentences import sentences
from memorykit.text.words import columns

#: A part of a text must be this long to be taken for a quotation of it.
_PART_COLUMNS = 30
_COMMON_FILES = 3
#: What stands between a problem and its fix, where both are in one line.
_FIX_LABELS = ("fix", "solution", "方案")
_FORMER_TITLE_LABELS = tuple(
    f"{label}{colon}" for label in FORMER_TITLE.values() for colon in ":："
)


class Target:
    """What is to be forgotten. `draft` is the vault before any erasing, and is only read."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        #: The files that go whole.
        self.files: set[str] = set()
        #: By path: the lines that go, as the vault is now.
        self.lines: dict[str, set[int]] = defaultdict(set)
        self.entries: list[Entry] = []
        #: Whole statements; and what counts as a quotation wherever it stands.
        self.statements: set[Phrase] = set()
        self.quotes: set[Phrase] = set()
        #: Wording that other notes have in their own right, and keep.
        self.shared: set[Phrase] = set()
        self.titles: set[str] = set()
        #: The titles of the entries that stay.
        self.other_titles: set[Phrase] = set()
        self._anchors: set[str] = set()
        self._other_statements: set[Phrase] = set()
        #: Titles of the entries that stay, although their wording is the same.
        self._spared: set[str] = set()
        #: Quotes that are only one line or sentence of what goes.
        self._incidental: set[Phrase] = set()

    @classmethod
    def at(cls, draft: Draft, location: Location) -> "Target":
        """What a ref names."""
        target = cls(draft)
        if location.ref == location.note.path:
            target.files.add(location.ref)
        target._add_location(location)
        if not (target.statements or target.files):
            raise NotFound(
                f"{location.ref} holds nothing to forget. `memorykit search` shows refs."
            )
        target._add_duplicates()
        target._spare_boilerplate()
        return target

    @classmethod
    def of_wording(cls, draft: Draft, phrases: set[Phrase], entries: Iterable[Entry]) -> "Target":
        """Some wording and the entries that it stood in, with no word more than `phrases`."""
        target = cls(draft)
        target.statements |= phrases
        for entry in entries:
            target._add_entry(entry)
        target._add_duplicates()
        target.quotes = set(filter(is_distinctive, phrases))
        return target

    def learn(self, titles: Iterable[str], wording: Iterable[Statement]) -> bool:
        """Add the titles and wording of an older version, and return whether any was new.

        Wording that another entry has now stays that entry's.
        """
        statements = (
            set(map(statement_phrase, wording)) - self.statements - self._other_statements - {()}
        )
        names = set(titles) - self.titles
        self.statements |= statements
        self._add_titles(names)
        return bool(statements or names)

    def says_only_this(self, entry: Entry) -> bool:
        phrases = [
            phrase
            for statement in entry.wording
            for phrase in [statement_phrase(statement)]
            if phrase
        ]
        return self._are_all_known(phrases or [phrase_of(entry.title)])

    def is_old_version(self, entry: Entry) -> bool:
        is_named = self.is_named(entry.path, entry.path, entry.title, exactly=True)
        return is_named or (self.says_only_this(entry) and entry.title not in self._spared)

    def is_logged_by(self, item: Item, path: str) -> bool:
        """Whether an item was filed into an entry that goes, or says only what one says."""
        parsed = parse_item(item, path)
        if item.filed and (to := parsed.filed_to) and self.is_named(path, to.path, to.anchor):
            return True
        phrases = [statement_phrase(statement) for statement in parsed.wording.values()]
        titles = set(map(phrase_of, self.titles))
        return self._are_all_known(
            [phrase for phrase in phrases if phrase not in titles] or phrases
        )

    def is_named(self, source: str, written: str, anchor: str, *, exactly: bool = False) -> bool:
        """Whether a reference in `source` leads to it, now or under a name that it once had."""
        paths = self._draft.links.paths.find(source, written) if written != source else [source]
        if len(paths) == 1 and paths[0] in self.files:
            return True
        note = next(self._draft.notes(paths), None) if anchor and len(paths) == 1 else None
        match = note.anchors.find(anchor) if note else None
        if note and match and match.headings and (match.exact or not exactly):
            gone = self.lines.get(note.path, ())
            if all(heading.line in gone for heading in match.headings):
                return True
            if match.exact:
                return False
        return fold_anchor(anchor) in self._anchors

    def is_at(self, ref: str) -> bool:
        """Whether `ref`, as search gives it, is in what goes."""
        if place := re.fullmatch(r"(.+\.md):(\d{1,9})", ref):
            return int(place[2]) in self.lines.get(place[1], ())
        path, _, anchor = ref.partition(".md#")
        return self.is_named("", f"{path}.md", anchor) if anchor else ref in self.files

    def _are_all_known(self, phrases: list[Phrase]) -> bool:
        return bool(phrases) and all(phrase in self.statements for phrase in phrases)

    def _add_location(self, location: Location) -> None:
        note, span = location.note, range(location.line, location.end_line + 1)
        self.lines[note.path].update(span)
        for entry in note.entries:
            if entry.line in span:
                self._add_entry(entry)
        for item in note.items:
            if item.type and item.line in span:
                self._add_item(note, item)
        plain = [p for p in passages(note) if p.kind not in ("entry", "item") and p.line in span]
        for text in (text for passage in plain for text in (passage.plain, passage.text)):
            if len(plain) == 1:
                self._add_line(note.path, text)
            elif not lines.is_form_bookkeeping(note.path, text):
                self._add_text(text)
                self._incidental.add(phrase_of(text))
                self._add_parts([lines.without_prefix(note.path, text)])
        for heading in note.headings:
            if heading.line in span and heading.level > 1:
                self._anchors.add(fold_anchor(heading.title))
        if not (self.statements or (plain and self.files)):  # a heading, or some lines of an entry
            for number in span:
                self._add_line(note.path, without_references(note.written[number - 1]))
        self._anchors.discard("")

    def _add_item(self, log: Note, item: Item) -> None:
        """Add a log item, and with it the entry that it was filed into."""
        parsed = parse_item(item, log.path)
        to = self._draft.links.resolve(log.path, parsed.filed_to) if parsed.filed_to else None
        if item.filed and to and to.path and to.heading:
            self._add_entry(self._draft.require(to.path).section(to.heading))
        else:
            for statement in parsed.wording.values():
                self._add_text(statement.text)

    def _add_entry(self, entry: Entry) -> None:
        if entry in self.entries:
            return
        self.entries.append(entry)
        self.lines[entry.path].update(range(entry.line, entry.end_line + 1))
        self._add_titles([entry.title, entry.heading.anchor, *entry.former_titles])
        history = entry.body.statements("history")
        replaced = [statement for statement in history if _was_wording(statement)]
        wording, solution = entry.wording, entry.body.statements("solution")
        if wording == solution:  # then the title is the problem, or all that it says
            wording = [Statement((entry.title,)), *wording]
            self._add_text(entry.title)
        for statement in [*wording, *replaced]:
            self._add_text(_statement_text(statement), _nested(statement))
        self._add_parts(_other_lines(entry))
        self._add_parts(statement.lines[0] for statement in entry.wording)
        if solution:  # each half may be too short to be known by itself
            halves = [_statement_text(statement) for statement in wording[-2:]]
            joined = (phrase_of(f" {label} ".join(halves)) for label in _FIX_LABELS)
            self.quotes.update(filter(is_distinctive, joined))

    def _add_titles(self, titles: Iterable[str]) -> None:
        for title in titles:
            self.titles.add(title)
            if folded := fold_anchor(title):  # in a Markdown or wiki link the tag comes first
                self._anchors.update(tag.lower() + folded for tag in ("", *TYPES))

    def _add_line(self, path: str, text: str) -> None:
        self._add_text(text)
        self._add_text(lines.without_prefix(path, text))

    def _add_text(self, text: str, more: Iterable[str] = ()) -> None:
        if phrase := phrase_of(text):
            self.statements.add(phrase)
            self.quotes.update([phrase] if is_distinctive(phrase) else ())
        self._add_parts([text, *more])

    def _add_parts(self, texts: Iterable[str]) -> None:
        parts = (phrase_of(part) for text in texts for part in sentences(text))
        long = {part for part in parts if columns("".join(part)) >= _PART_COLUMNS}
        self._incidental |= long - self.statements
        self.quotes |= long

    def _add_duplicates(self) -> None:
        """Add the entries that say just the same.

        A Problem, a Solution or a custom field that another entry also has stays in that entry:
        "restart the server" fixes many things.
        """
        ours = {
            statement_phrase(statement)
            for entry in self.entries
            for statement in shareable_statements(entry)
        }
        others = [entry for note in self._draft.notes() for entry in note.entries]
        for candidate in [entry for entry in others if self.says_only_this(entry)]:
            if self._is_duplicate(candidate):
                self._add_entry(candidate)
            else:
                self._spared.add(candidate.title)
        self._spared -= self.titles
        staying = [entry for entry in others if entry.line not in self.lines.get(entry.path, ())]
        self._other_statements = {
            statement_phrase(statement) for entry in staying for statement in entry.wording
        }
        self.other_titles = {phrase_of(entry.bare_title) for entry in staying}
        self.shared = ours & {
            statement_phrase(statement)
            for entry in staying
            for statement in shareable_statements(entry)
        }
        self.quotes -= self.shared

    def _is_duplicate(self, entry: Entry) -> bool:
        """Whether an entry with the same wording is the same memory.

        It is not if it has code or a table of its own, or if its title gives the wording a
        meaning: "Vegetarian" under Ana is not "Vegetarian" under Bo.
        """
        erased = {phrase_of(line) for target in self.entries for line in _other_lines(target)}
        if not erased.issuperset(filter(None, map(phrase_of, _other_lines(entry)))):
            return False
        title = phrase_of(entry.bare_title)
        return (
            title in map(phrase_of, self.titles)
            or Finder([title]).is_in(
                "\n".join(statement.text for statement in entry.wording) or entry.title
            )
            or any(
                is_distinctive(statement_phrase(statement))
                and not lines.is_custom_field(statement.text)
                for statement in entry.wording
            )
        )

    def _spare_boilerplate(self) -> None:
        """Keep lines that many files have, such as a template's: they quote nothing."""
        finder, files_with = (
            Finder(self._incidental & self.quotes),
            defaultdict[Phrase, set[str]](set),
        )
        for note in self._draft.notes() if self._incidental else ():
            logged = {
                n for item in note.items if item.type for n in range(item.line, item.end_line + 1)
            }
            ignored = logged.union(self.lines.get(note.path, ()))
            text = "\n".join(line for n, line in enumerate(note.written, 1) if n not in ignored)
            # Each checkpoint repeats the last one, so together they are one file.
            file = CHECKPOINTS if note.path.startswith(CHECKPOINTS) else note.path
            for start, end in () if note.path.startswith(PAGES) else finder.spans(text):
                files_with[phrase_of(text[start:end])].add(file)
        self.shared |= {
            phrase for phrase, files in files_with.items() if len(files) >= _COMMON_FILES
        }
        self.quotes -= self.shared


def statement_phrase(statement: Statement) -> Phrase:
    return phrase_of(_statement_text(statement))


def _statement_text(statement: Statement) -> str:
    """A statement without its label. Not folded, which would make one word of "60 seconds"."""
    first, *nested = statement.lines
    if nested and lines.is_entry_bookkeeping(nested[-1]):
        nested.pop()
    label = read_label(first)
    return "\n".join([first[label.end :] if label and label.field in WORDING else first, *nested])


def shareable_statements(entry: Entry) -> Iterator[Statement]:
    body = entry.spelled_out().body
    problem, solution = body.statements("problem"), body.statements("solution")
    yield from (*problem, *solution) if problem and solution else ()
    yield from (statement for statement in entry.wording if lines.is_custom_field(statement.text))


def _was_wording(old: Statement) -> bool:
    first = old.lines[0]
    return not first.startswith(_FORMER_TITLE_LABELS) and not lines.is_entry_bookkeeping(first)


def _nested(statement: Statement) -> list[str]:
    return [line for line in statement.lines[1:] if not lines.is_entry_bookkeeping(line)]


def _other_lines(entry: Entry) -> list[str]:
    """The lines of an entry's code, tables and quotes."""
    others = (part for part in entry.body.parts if not part.field and not part.is_prose)
    return [line for part in others for line in part.lines]
