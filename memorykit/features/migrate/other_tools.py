"""Bring in Claude Code's memory folder or a basic-memory project. The source is only read.

A typed memory of Claude Code's becomes an entry. Any other note is copied whole.
"""

import posixpath
import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from memorykit.config.schema import FilesConfig
from memorykit.entries.category import Category
from memorykit.entries.relink import Place
from memorykit.entries.tombstones import Tombstones
from memorykit.errors import BadInput, MemorykitError, NotFound
from memorykit.features.migrate.report import Migration, entries
from memorykit.home.folders import real_path
from memorykit.notes import layout
from memorykit.notes.body import Statement
from memorykit.notes.dates import read_date
from memorykit.notes.entries import Entry
from memorykit.notes.front_matter import type_of_memory
from memorykit.notes.headings import fold_anchor
from memorykit.notes.lines import Edit
from memorykit.notes.links import Paths as NotePaths
from memorykit.notes.links import all_references
from memorykit.notes.note import Note
from memorykit.notes.problem import Problem
from memorykit.notes.references import retargeted, write_link
from memorykit.notes.tags import TYPE_OF_FILE
from memorykit.notes.titles import title_for
from memorykit.store.draft import Draft
from memorykit.store.paths import Paths
from memorykit.store.scan import Finder
from memorykit.text.secrets import mask_credentials
from memorykit.workspace.workspace import Workspace

ADOPTED = "memory/adopted/"
_INDEX_LINE = re.compile(r"\s*(?:$|#|[-*] \[[^\]]*\]\([^)]*\.md\))")
#: As in `feedback_real_db.md`.
_TYPE_PREFIX = re.compile(r"^(user|feedback|project|reference)[-_](?=\w)")
_DATE_FIELDS = ("date", "modified", "updated", "lastUpdated", "created")


@dataclass
class Source:
    folder: Path
    notes: list[Note] = field(default_factory=list)
    modified: dict[str, date] = field(default_factory=dict)
    skipped: list[Problem] = field(default_factory=list)

    @property
    def name(self) -> str:
        """The folder's name, or its parent's: each project of Claude Code's has a "memory"."""
        named = self.folder.parent if self.folder.name == "memory" else self.folder
        return re.sub(r"[^\w]+", "-", named.name).strip("-") or "notes"

    @property
    def sample(self) -> str:
        return "\n".join(line for note in self.notes[:40] for line in note.written[:100])

    def origin(self, note: Note) -> str:
        """The Source of the entry that a note becomes, by which a second run knows it."""
        return f"Claude Code, {self.name}/{note.path}"

    def copy_path(self, note: Note) -> str:
        return f"{ADOPTED}{self.name}/{note.path}"

    def skip(self, path: str, message: str) -> None:
        self.skipped.append(Problem(str(self.folder / path), 1, message))


def read_source(workspace: Workspace, folder: Path) -> Source:
    source = Source(real_path(folder))
    if not source.folder.is_dir():
        raise NotFound(f"{folder} is not a folder. Name the one that holds the other tool's notes.")
    if workspace.root.is_relative_to(source.folder):
        raise BadInput(f"{folder} is or holds the vault. To adopt it in place, leave out --from.")
    paths = Paths(source.folder, lambda: workspace.config)
    listing = Finder(paths, FilesConfig()).scan()
    for problem in listing.skipped:
        source.skip(problem.path, problem.message)
    for path, stamp in sorted(listing.files.items()):
        try:
            source.notes.append(_masked(source, Note(path, paths.read(path) or b"")))
            source.modified[path] = date.fromtimestamp(stamp.mtime_ns / 1e9)
        except MemorykitError as error:
            source.skip(path, str(error).removeprefix(f"{path}: "))
    if not listing.files:
        raise NotFound(f"{folder} holds no Markdown. Name the folder with the other tool's notes.")
    return source


def _masked(source: Source, note: Note) -> Note:
    text = "".join(note.text.lines)
    if (masked := mask_credentials(text)) == text:
        return note
    source.skip(note.path, "A credential in it was left out. The rest comes in.")
    return Note(note.path, masked.encode())


def count_new_notes(workspace: Workspace, folder: Path) -> int:
    """How many notes of `folder` have not come into the vault yet. 0 if it cannot be read."""
    try:
        source = read_source(workspace, folder)
    except MemorykitError:
        return 0
    draft = workspace.draft()
    brought, forgotten = _entries_by_source(draft), Tombstones(draft)
    return sum(
        source.origin(note) not in brought and draft.read(source.copy_path(note)) is None
        for note in source.notes
        if not _is_only_an_index(note) and not forgotten.holds("\n".join(note.lines))
    )


def bring_in(draft: Draft, source: Source, language: str, report: Migration) -> None:
    _Importer(draft, source, language, report).bring_in()
    report.skipped += source.skipped


class _Importer:
    def __init__(self, draft: Draft, source: Source, language: str, report: Migration) -> None:
        self._draft, self._source, self._language, self._report = draft, source, language, report
        self._paths = NotePaths(note.path for note in source.notes)
        self._places: dict[str, Place] = {}
        self._categories: dict[str, Category] = {}
        # basic-memory links to a note by its title or permalink. Claude Code links by its name or
        # its file's, and does not mind - for _.
        names = [(name, note.path) for note in source.notes for name in _names_of(note)]
        self._named = {_bare(name): path for name, path in names}
        self._named |= {fold_anchor(name): path for name, path in names}
        self._index_labels = {
            path: link.label
            for note in source.notes
            if note.path == layout.DIGEST
            for link in reversed(note.references)
            for path in self._paths.find(note.path, link.path)
        }
        self._brought = _entries_by_source(draft)

    def bring_in(self) -> None:
        notes = [note for note in self._source.notes if self._is_wanted(note)]
        # Every note has its place before any is written, since they link to each other.
        slots = {note.path: self._reserve(note) for note in notes if _type_of(note)}
        copies = [note for note in notes if not _type_of(note)]
        for note in copies:
            self._places[note.path] = Place(self._source.copy_path(note))
        added = Counter(self._file(note, slot) for note in notes if (slot := slots.get(note.path)))
        for category in self._categories.values():
            category.save()
        for path, number in added.items():
            self._report.did(path, f"gets {entries(number)} from {self._source.folder}")
        if copied := sum(map(self._copy, copies)):
            files = "1 note" if copied == 1 else f"{copied} notes"
            self._report.did(f"{ADOPTED}{self._source.name}/", f"gets {files}, whole")

    def _is_wanted(self, note: Note) -> bool:
        if _is_only_an_index(note):
            return False
        if Tombstones(self._draft).holds("\n".join(note.lines)):
            self._skip(note, "Left out: it holds wording that was forgotten on request.")
            return False
        return True

    def _reserve(self, note: Note) -> Entry | None:
        """The note's new entry, still empty. None if it has one, or cannot get one."""
        if entry := self._brought.get(self._source.origin(note)):
            self._places[note.path] = Place.of(entry.path, entry.heading)
            held = "\n".join(entry.lines)
            if any(line.strip() not in held for line in note.written if "[" not in line):
                self._skip(note, f"It came in before, and now differs from {entry.ref}.")
            return None
        type = _type_of(note) or "K"
        if type not in self._categories:
            self._categories[type] = Category(self._draft, type, self._language)
        category = self._categories[type]
        if obstacle := self._draft.obstacle(category.note):
            self._skip(note, f"Left out: {obstacle}")
            return None
        entry = category.put(category.new_entry(self._title(note)))
        self._places[note.path] = Place.of(entry.path, entry.heading)
        return entry

    def _title(self, note: Note) -> str:
        """The note's name if that is in words, else the index's words for it, else its slug's."""
        name = note.front.text("name") or note.title
        if " " not in name:
            label = self._index_labels.get(note.path, "")
            is_in_words = " " in label or not label.isascii()
            name = label if is_in_words else re.sub(r"[-_]", " ", name)
        return title_for(name)

    def _file(self, note: Note, entry: Entry) -> str:
        body = "\n".join(self._relinked(note)[note.front.last :]).strip("\n")
        opening = " ".join(note.front.text("description").split()) or entry.title
        text = body if body.startswith(opening) else f"{opening}\n\n{body}"
        entry = entry.with_statements("note", [Statement.of(text)], self._language)
        entry = entry.with_value("source", self._source.origin(note), self._language)
        stated = (read_date(note.front.text(key)) for key in _DATE_FIELDS)
        day = next(filter(None, stated), note.date) or self._source.modified[note.path]
        entry = entry.with_value("date", day.isoformat(), self._language)
        return self._categories[entry.type or "K"].put(entry).path

    def _copy(self, note: Note) -> bool:
        path, lines = self._places[note.path].path, self._relinked(note)
        changed = lines != note.lines and not note.unwritable
        data = note.edited([Edit(1, len(lines), lines)]) if changed else note.data
        existing = self._draft.read(path)
        if existing is None:
            self._draft.write(path, data)
        elif existing != data:
            self._skip(note, f"It came in before, and now differs from {path}.")
        return existing is None

    def _relinked(self, note: Note) -> list[str]:
        """A note's lines, with links to the other notes leading to where those now are."""
        lines, own = list(note.lines), self._places[note.path]
        for reference in reversed(all_references(note)):
            by_path = self._paths.find(note.path, reference.path)
            name = reference.path.removesuffix(".md")
            target = by_path[0] if len(by_path) == 1 else self._path_named(name)
            place = self._places.get(target)
            still_leads_there = place and len(by_path) == 1 and not place.title and not own.title
            if place and reference.path and not still_leads_there:
                title = place.title or reference.anchor
                label = reference.label or name
                link = write_link(own.path, place.path, title, reference.style, place.type, label)
                lines[reference.line - 1] = retargeted(lines[reference.line - 1], reference, link)
        return lines

    def _path_named(self, name: str) -> str:
        """The note that a link names, with or without the type that its file's name starts with."""
        return self._named.get(fold_anchor(name)) or self._named.get(_bare(name), "")

    def _skip(self, note: Note, message: str) -> None:
        self._report.skipped.append(Problem(str(self._source.folder / note.path), 1, message))


def _type_of(note: Note) -> str | None:
    """The type of a memory of Claude Code's. None for any other note."""
    front = note.front
    if front.text("permalink") or not (front.text("name") or front.text("description")):
        return None
    prefix = _TYPE_PREFIX.match(posixpath.basename(note.path))
    return front.type or (type_of_memory(prefix[1]) if prefix else None)


def _names_of(note: Note) -> list[str]:
    stem = posixpath.basename(note.path).removesuffix(".md")
    return [
        *filter(None, (note.title, note.front.text("name"), note.front.text("permalink"), stem))
    ]


def _bare(name: str) -> str:
    return fold_anchor(_TYPE_PREFIX.sub("", name))


def _is_only_an_index(note: Note) -> bool:
    is_index = posixpath.basename(note.path) == layout.DIGEST
    return is_index and all(map(_INDEX_LINE.match, note.lines))


def _entries_by_source(draft: Draft) -> dict[str, Entry]:
    notes = draft.notes([*TYPE_OF_FILE, *draft.paths(layout.COLD)])
    return {source: entry for note in notes for entry in note.entries for source in entry.sources}
