"""What is to be forgotten: where it stands, what it says, and the names that it goes by."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from memorykit.errors import NotFound
from memorykit.features.addresses import Located
from memorykit.features.distill.holding import key_of
from memorykit.features.forget.phrases import Finder, Phrase, is_distinctive, phrase_of
from memorykit.notes.body import Statement
from memorykit.notes.entries import Entry
from memorykit.notes.headings import fold_anchor
from memorykit.notes.items import Item
from memorykit.notes.labels import FORMER_TITLE
from memorykit.notes.layout import PAGES
from memorykit.notes.note import Note
from memorykit.notes.passages import passages
from memorykit.notes.references import without_references
from memorykit.notes.said import read_said
from memorykit.notes.tags import TYPES
from memorykit.notes.wording import columns
from memorykit.store.draft import Draft

_SENTENCE_END = re.compile(r"\n|(?<=[.!?])\s+|(?<=[。！？])")
#: A part of a text must be this long to be taken for a quotation of it.
_PART_COLUMNS = 30
_COMMON_FILES = 3
_IS_A_TITLE = tuple(f"{label}{colon}" for label in FORMER_TITLE.values() for colon in ":：")


class Target:
    """`draft` is the vault before anything is erased, and is only read."""

    def __init__(self, draft: Draft, found: Located) -> None:
        self._draft = draft
        self.ref = found.ref
        self.file = found.note.path if found.ref == found.note.path else None
        #: By path: the lines that go, as the vault is now.
        self.lines: dict[str, set[int]] = defaultdict(set)
        self.entries: list[Entry] = []
        #: Whole statements; and what counts as a quotation wherever it stands.
        self.statements: set[Phrase] = set()
        self.quotes: set[Phrase] = set()
        self.shared: set[Phrase] = set()
        self.titles: set[str] = set()
        self._anchors: set[str] = set()
        self._of_others: set[Phrase] = set()
        #: Quotes that are only one line or sentence of what goes.
        self._incidental: set[Phrase] = set()
        self._take(found)
        if not (self.statements or self.file):
            raise NotFound(f"{found.ref} holds nothing to forget. `memorykit search` shows refs.")
        self._take_twins()
        self._spare_boilerplate()

    def learn(self, titles: Iterable[str], wording: Iterable[Statement]) -> bool:
        """Take in how an older version read, and say if that was news. What another entry says
        now stays that entry's."""
        statements = set(map(_phrase, wording)) - self.statements - self._of_others - {()}
        names = set(titles) - self.titles
        self.statements |= statements
        self._add_titles(names)
        return bool(statements or names)

    def says_only_this(self, entry: Entry) -> bool:
        said = [phrase for one in entry.wording for phrase in [_phrase(one)] if phrase]
        return self._are_all_known(said or [phrase_of(entry.title)])

    def is_old_version(self, entry: Entry) -> bool:
        is_named = self.is_named(entry.path, entry.path, entry.title, exactly=True)
        return is_named or self.says_only_this(entry)

    def is_logged_by(self, item: Item, path: str) -> bool:
        """The item was filed into an entry that goes, or says nothing else than one."""
        said = read_said(item, path)
        if item.filed and (to := said.filed_to) and self.is_named(path, to.path, to.anchor):
            return True
        phrases = [_phrase(one) for one in said.wording.values()]
        titles = set(map(phrase_of, self.titles))
        return self._are_all_known([one for one in phrases if one not in titles] or phrases)

    def is_named(self, source: str, written: str, anchor: str, *, exactly: bool = False) -> bool:
        """Whether a reference in `source` leads to it, now or under a name that it once had."""
        paths = self._draft.links.paths.find(source, written) if written != source else [source]
        if self.file and paths == [self.file]:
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
        return self.is_named("", f"{path}.md", anchor) if anchor else ref == self.file

    def _are_all_known(self, phrases: list[Phrase]) -> bool:
        return bool(phrases) and all(phrase in self.statements for phrase in phrases)

    def _take(self, found: Located) -> None:
        note, span = found.note, range(found.line, found.end_line + 1)
        self.lines[note.path].update(span)
        for entry in note.entries:
            if entry.line in span:
                self._take_entry(entry)
        for item in note.items:
            if item.type and item.line in span:
                self._take_item(note, item)
        plain = [p for p in passages(note) if p.kind not in ("entry", "item") and p.line in span]
        for text in (text for passage in plain for text in (passage.plain, passage.text)):
            self._take_text(text)
            self._incidental.update([phrase_of(text)] if len(plain) > 1 else ())
        for heading in note.headings:
            if heading.line in span and heading.level > 1:
                self._anchors.add(fold_anchor(heading.title))
        if not self.statements:  # a heading by itself, or some lines of an entry
            for number in span:
                self._take_text(without_references(note.written[number - 1]))
        self._anchors.discard("")

    def _take_item(self, log: Note, item: Item) -> None:
        """A filed log line shares its entry's fate, and the entry the line's."""
        said = read_said(item, log.path)
        to = self._draft.links.resolve(log.path, said.filed_to) if said.filed_to else None
        if item.filed and to and to.path and to.heading:
            self._take_entry(self._draft.require(to.path).section(to.heading))
        else:
            for statement in said.wording.values():
                self._take_text(statement.text)

    def _take_entry(self, entry: Entry) -> None:
        if entry in self.entries:
            return
        self.entries.append(entry)
        self.lines[entry.path].update(range(entry.line, entry.end_line + 1))
        self._add_titles([entry.title, entry.heading.anchor, *entry.former_titles])
        history = entry.body.statements("history")
        replaced = [one for one in history if not one.lines[0].startswith(_IS_A_TITLE)]
        for statement in [*(entry.wording or [Statement((entry.title,))]), *replaced]:
            self._take_text(key_of(statement), statement.lines[1:])
        others = (part for part in entry.body.parts if not part.field and not part.is_prose)
        self._take_parts(line for part in others for line in part.lines)
        self._take_parts(statement.text for statement in entry.wording)

    def _add_titles(self, titles: Iterable[str]) -> None:
        for title in titles:
            self.titles.add(title)
            if folded := fold_anchor(title):  # in a Markdown or wiki link the tag comes first
                self._anchors.update(tag.lower() + folded for tag in ("", *TYPES))

    def _take_text(self, text: str, more: Iterable[str] = ()) -> None:
        if phrase := phrase_of(text):
            self.statements.add(phrase)
            self.quotes.update([phrase] if is_distinctive(phrase) else ())
        self._take_parts([text, *more])

    def _take_parts(self, texts: Iterable[str]) -> None:
        parts = (phrase_of(part) for text in texts for part in _SENTENCE_END.split(text))
        long = {part for part in parts if columns("".join(part)) >= _PART_COLUMNS}
        self._incidental |= long - self.statements
        self.quotes |= long

    def _take_twins(self) -> None:
        """Entries that say just the same go too. A Problem or a Solution that another entry
        also has is that entry's own: "restart the server" mends many things."""
        ours = {_phrase(one) for entry in self.entries for one in _halves(entry)}
        others = [entry for note in self._draft.notes() for entry in note.entries]
        for twin in [entry for entry in others if self.says_only_this(entry)]:
            self._take_entry(twin)
        staying = [entry for entry in others if entry.line not in self.lines.get(entry.path, ())]
        self._of_others = {_phrase(one) for entry in staying for one in entry.wording}
        self.shared = ours & {_phrase(one) for entry in staying for one in _halves(entry)}
        self.quotes -= self.shared

    def _spare_boilerplate(self) -> None:
        """A template's line or a common command stands in many files, and quotes nothing."""
        finder, holders = Finder(self._incidental & self.quotes), Counter[Phrase]()
        for note in self._draft.notes() if self._incidental else ():
            logged = {
                n for one in note.items if one.type for n in range(one.line, one.end_line + 1)
            }
            going = logged.union(self.lines.get(note.path, ()))
            text = "\n".join(line for n, line in enumerate(note.written, 1) if n not in going)
            if not note.path.startswith(PAGES):
                holders.update({phrase_of(text[start:end]) for start, end in finder.spans(text)})
        self.shared |= {phrase for phrase, files in holders.items() if files >= _COMMON_FILES}
        self.quotes -= self.shared


def _phrase(statement: Statement) -> Phrase:
    return phrase_of(key_of(statement))


def _halves(entry: Entry) -> Iterator[Statement]:
    problem, solution = entry.body.statements("problem"), entry.body.statements("solution")
    yield from (*problem, *solution) if problem and solution else ()
