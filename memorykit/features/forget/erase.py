"""Take what is to be forgotten out of one note, or out of a stored version of one."""

import re
from collections.abc import Callable, Iterable, Sequence
from urllib.parse import unquote

from memorykit.entries.category import removal
from memorykit.features.forget.cuts import (
    GAP,
    Erasure,
    spans_by_line,
    with_gaps,
    without_reference,
)
from memorykit.features.forget.target import Target
from memorykit.features.synthesis.page_text import without_source
from memorykit.notes import layout
from memorykit.notes.blocks import BULLET
from memorykit.notes.body import Statement
from memorykit.notes.marks import without_mark
from memorykit.notes.note import Note
from memorykit.notes.parsed_item import parse_item
from memorykit.notes.references import Reference, read_references, without_references
from memorykit.notes.tags import read_tag
from memorykit.notes.titles import title_for
from memorykit.text.phrases import Finder, is_distinctive, phrase_of

GENERATED = "generated"
_IN_QUOTES = re.compile(r"\"\"|''|“”|‘’|「」|『』|《》|«»")
_NEXT_ENTRY = re.compile(rb"(?<=\n)(?=### \[)")


class Eraser:
    def __init__(self, target: Target, current: Iterable[Note], log_folders: Sequence[str]) -> None:
        self._target, self._log_folders = target, log_folders
        self._quotes = Finder(target.quotes)
        self._cut_lines: dict[str, set[str]] = {}
        #: By path: all the lines of each note that loses some.
        self._lines_of_cut_notes: dict[str, set[str]] = {}
        self._former_paths: dict[str, set[str]] = {}
        self._rewritten_versions: dict[tuple[str, bytes], bytes | None] = {}
        self._seen_titles: set[str] = set()
        self._seen_wording: set[Statement] = set()
        self._other_phrases = phrases = list(target.quotes)
        for note in current:
            self._cut_lines[note.path] = _unique_cut_lines(note, target)
            if self._cut_lines[note.path]:
                self._lines_of_cut_notes[note.path] = _filled_lines(note)
            phrases += map(phrase_of, self._cut_lines[note.path])
            phrases += [phrase_of(link.anchor or link.path) for link in self._references(note)]
        self._rebuild_finders()

    def learn(self) -> bool:
        """Add what the versions seen so far revealed. If it returns True, read them all again.

        An entry that was reworded by hand, then renamed, is known only by the versions between.
        """
        has_learned = self._target.learn(self._seen_titles, self._seen_wording)
        if has_learned := has_learned or bool(self._former_paths):
            self._cut_lines |= self._former_paths
            self._former_paths = {}
            self._rebuild_finders()
        return has_learned

    def _rebuild_finders(self) -> None:
        titles = list(map(phrase_of, self._target.titles))
        self._titles = Finder(titles)
        others = self._target.other_titles
        unshared = {
            phrase_of(re.sub(r" \(\d+\)$", "", title)) for title in self._target.titles
        } - others
        self._unshared_titles = Finder(unshared)
        # A title that is part of another entry's is a subject, which other facts may be about.
        joined = [f" {' '.join(title)} " for title in others]
        self._unique_titles = Finder(
            title
            for title in filter(is_distinctive, unshared)
            if not any(f" {' '.join(title)} " in other for other in joined)
        )
        self._any_wording = Finder(
            [*self._target.statements, *titles, *unshared, *self._other_phrases]
        )
        self._rewritten_versions.clear()

    def mentions(self, text: str) -> bool:
        """Whether a ref, a label or a value in a ledger names or quotes the target."""
        return self._target.is_at(text) or self._quotes.is_in(text) or any(self._title_spans(text))

    def in_vault(self, note: Note) -> Erasure:
        """The cuts in a note as it is now."""
        erasure = Erasure(note)
        for entry in self._target.entries:
            if entry.path == note.path:
                gone = removal(note, entry)
                erasure.drop("entry", gone.first, gone.last)
        for number in self._target.lines.get(note.path, ()):
            erasure.drop("log" if note.log_date else "passage", number, number)
        return self._erase_by_content(erasure)

    def in_copy(self, note: Note) -> Erasure:
        """The cuts in another version of a note, found by wording and not by line number."""
        erasure = Erasure(note)
        for entry in filter(self._target.is_old_version, note.entries):
            self._seen_titles.add(entry.title)
            self._seen_wording.update(entry.wording)
            gone = removal(note, entry)
            erasure.drop("entry", gone.first, gone.last)
        exact = self._cut_lines.get(note.path, ())
        for number, line in enumerate(note.lines, 1):
            if line.strip() in exact:
                erasure.drop("passage", number, number)
        return self._erase_by_content(erasure)

    def rewrite(self, path: str, data: bytes) -> bytes | None:
        """A stored version without the target; None if the whole version must go."""
        if not path:
            return GAP.encode() if self.mentions(data.decode()) else data
        if path in self._target.files:
            return None
        if not path.endswith(".md"):
            return data
        if path not in self._cut_lines and self._lines_of_cut_notes:
            self._look_for_former_name(Note(path, data, self._log_folders))
        # History holds hundreds of versions of a category file, which share nearly all entries.
        is_divisible = not layout.log_date(path, self._log_folders) and _is_utf8(data)
        is_divisible = is_divisible and path != layout.DIGEST
        chunks = _NEXT_ENTRY.split(data) if is_divisible else [data]
        done = [self._rewritten(path, chunk) for chunk in chunks]
        return None if None in done else b"".join(filter(None, done))

    def _look_for_former_name(self, gone: Note) -> None:
        """Take a deleted file for the old name of a note with which it shares most lines."""
        then = _filled_lines(gone)
        for path, now in self._lines_of_cut_notes.items():
            if 2 * len(then & now) > max(len(then), len(now)):
                self._former_paths[gone.path] = self._cut_lines[path]

    def _rewritten(self, path: str, data: bytes) -> bytes | None:
        if (path, data) not in self._rewritten_versions:
            note, result = Note(path, data, self._log_folders), data
            self._rewritten_versions[path, data] = result
            if path == layout.DIGEST or self._any_wording.may_be_in(
                unquote("".join(note.text.lines))
            ):
                erasure = self.in_copy(note)
                if erasure.lines:
                    self._rewritten_versions[path, data] = (
                        None if note.text.doubt else erasure.result()
                    )
        return self._rewritten_versions[path, data]

    def _erase_by_content(self, erasure: Erasure) -> Erasure:
        note = erasure.note
        for item in note.items:
            if item.type and self._target.is_logged_by(item, note.path):
                erasure.drop("log", item.line, item.end_line)
                self._seen_wording.update(parse_item(item, note.path).wording.values())
        if note.path.startswith(layout.PAGES):
            for edit in without_source(note, self._is_cited):
                erasure.drop("page", edit.first, edit.last)
        self._erase_generated(erasure)
        for reference in reversed(self._references(note)):
            if (line := erasure.line(reference.line)) is not None:
                erasure.change("reference", reference.line, without_reference(line, reference))
        self._erase_quotes(erasure)
        _erase_spans(erasure, self._title_spans)
        _retitle_blanked_entries(erasure)
        return erasure

    def _title_spans(self, text: str) -> list[tuple[int, int]]:
        """Where `text` quotes a title. A short or common one counts only in quotation marks."""
        spans = list(self._unique_titles.spans(text))
        return sorted(
            spans
            + [
                (start, end)
                for start, end in self._unshared_titles.spans(text)
                if _IN_QUOTES.fullmatch(text[start - 1 : start] + text[end : end + 1])
                and not any(start < other_end and other < end for other, other_end in spans)
            ]
        )

    def _is_cited(self, ref: str, line: str) -> bool:
        is_entry = ".md#" in ref  # a line's number may have shifted since the page was made
        quoted = Finder(self._target.statements).is_in(line)
        return self._quotes.is_in(line) or (self._target.is_at(ref) and (is_entry or quoted))

    def _references(self, note: Note) -> list[Reference]:
        """The references to the target, even in code: an anchor repeats the wording."""
        return [
            reference
            for number, line in enumerate(note.lines, 1)
            for reference in read_references(line.replace("`", " "), number)
            if self._target.is_named(note.path, reference.path, reference.anchor)
        ]

    def _erase_generated(self, erasure: Erasure) -> None:
        """Erase the target from summaries and MEMORY.md, which list even short titles."""
        note, block = erasure.note, erasure.note.managed_block
        for number in range(block.first + 1, block.last) if block else ():
            line = note.lines[number - 1]
            if line.startswith("- ") and not note.written[number - 1] and self._lists_target(line):
                erasure.drop(GENERATED, number, number)
        summary = note.summary
        for number in range(summary.first, summary.first + 1) if summary and summary.auto else ():
            label, colon, titles = re.split(r"([:：]|$)", note.lines[number - 1], maxsplit=1)
            titles, mark, rest = titles.partition("<!--")
            if spans := list(self._titles.spans(titles)):
                erasure.change(
                    GENERATED, number, label + colon + with_gaps(titles, spans) + mark + rest
                )

    def _lists_target(self, line: str) -> bool:
        """Whether a generated line has the target, or a topic that is made of its words."""
        listed = re.search(r"(?:涵盖 |Covers )(.+)", line)
        topics = re.split("[、；]|[,;] ", listed[1]) if listed else []
        words = [set(phrase_of(topic)) for topic in topics]
        texts = [*map(phrase_of, self._target.titles), *self._target.statements]
        has_topic = any(topic.issubset(text) for topic in words if topic for text in texts)
        cut_short = topics[-1][:-1] if topics and line.endswith("…") else None
        begins = cut_short and any(title.startswith(cut_short) for title in self._target.titles)
        return has_topic or bool(begins) or self._titles.is_in(line) or self._quotes.is_in(line)

    def _erase_quotes(self, erasure: Erasure) -> None:
        numbers = erasure.nonblank_lines()
        lines = [erasure.line(number) or "" for number in numbers]
        _erase_spans(erasure, self._quotes.spans)
        for number, line in zip(numbers, lines, strict=True):
            tagged = read_tag(line[marker.end() :]) if (marker := BULLET.match(line)) else None
            wording = tagged and phrase_of(without_references(without_mark(tagged.rest)))
            if wording in self._target.statements:
                erasure.drop("log", number, number)


def _retitle_blanked_entries(erasure: Erasure) -> None:
    """Title an entry by what it still says, if its title was erased: a gap makes no anchor."""
    for entry in erasure.note.entries:
        heading = erasure.lines.get(entry.line) or ""
        if heading.endswith(GAP) and len(phrase_of(heading)) <= 1:
            lines = map(erasure.line, range(entry.line, entry.end_line + 1))
            left = Note(entry.path, "".join(f"{line}\n" for line in lines if line).encode())
            texts = (statement.lines[0] for kept in left.entries for statement in kept.wording)
            if title := next(filter(phrase_of, map(title_for, texts)), None):
                erasure.lines[entry.line] = heading.removesuffix(GAP) + title


def _erase_spans(erasure: Erasure, find: Callable[[str], Iterable[tuple[int, int]]]) -> None:
    """Put a gap in place of what `find` finds, even where it runs over several lines."""
    numbers = erasure.nonblank_lines()
    lines = [erasure.line(number) or "" for number in numbers]
    for position, spans in spans_by_line(lines, find("\n".join(lines))).items():
        erasure.change("quote", numbers[position], with_gaps(lines[position], spans))


def _unique_cut_lines(note: Note, target: Target) -> set[str]:
    """Lines outside entries that go, and that the file does not also have elsewhere."""
    gone = set(target.lines.get(note.path, ()))
    staying = {line.strip() for n, line in enumerate(note.lines, 1) if gone and n not in gone}
    for entry in (entry for entry in target.entries if entry.path == note.path):
        gone -= set(range(entry.line, entry.end_line + 1))
    return {line for n in gone if phrase_of(line := note.lines[n - 1].strip())} - staying


def _filled_lines(note: Note) -> set[str]:
    return set(filter(None, map(str.strip, note.text.lines)))


def _is_utf8(data: bytes) -> bool:
    return b"\0" not in data and data.decode("utf-8", "replace").encode() == data
