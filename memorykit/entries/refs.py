"""What a ref names: `file.md#anchor`, `path:line`, a file, or just an entry's title."""

import re
from itertools import islice
from typing import NamedTuple

from memorykit.errors import BadInput, Conflict, NotFound, did_you_mean
from memorykit.notes.entries import Entry
from memorykit.notes.layout import COLD
from memorykit.notes.lines import version_of
from memorykit.notes.note import Note
from memorykit.notes.passages import passages
from memorykit.notes.references import ARROWS, read_references
from memorykit.notes.tags import TYPE_OF_FILE
from memorykit.store.draft import Draft
from memorykit.text.private import private_spans

_LINES = re.compile(r"(.+\.md):(\d{1,9})(?:-(\d{1,9}))?", re.IGNORECASE)
_FILE = re.compile(r"(.+?\.md)(?:#(.*))?", re.IGNORECASE)


class Location(NamedTuple):
    note: Note
    ref: str
    line: int
    end_line: int
    #: None for a whole file, a plain section or a passage.
    entry: Entry | None = None

    @property
    def text(self) -> str:
        return "\n".join(self.note.lines[self.line - 1 : self.end_line])

    @property
    def version(self) -> str:
        return version_of(self.text)


def locate(draft: Draft, ref: str) -> Location:
    ref = ref.strip()
    if not ref:
        raise BadInput("The ref is empty. Give one such as memory/skills.md#webhook-relay.")
    if lines := _LINES.fullmatch(ref):
        note = draft.require(_resolve(draft, lines[1], "")[0])
        return _at_line(note, int(lines[2]), int(lines[3] or 0))
    written = next(read_references(ref), None) if ref.startswith((*ARROWS, "[")) else None
    if written:
        path, anchor = written.path, written.anchor
    elif file := _FILE.fullmatch(ref):
        path, anchor = file[1], file[2] or ""
    else:
        return _by_title(draft, ref)
    path, line = _resolve(draft, path, anchor)
    note = draft.require(path)
    return _at_line(note, line) if anchor else Location(note, path, 1, len(note.lines))


def locate_entry(draft: Draft, ref: str, version: str | None = None) -> Entry:
    """The entry to change. With `version`, it must still be as it was read."""
    entry = locate(draft, ref).entry
    if entry is None:
        raise NotFound(f"{ref} is not an entry. Use an entry's ref, as `search` shows it.")
    if version and version != entry.version:
        raise Conflict(
            f"{entry.ref} has changed since version {version}; it is now {entry.version}. "
            "Read it again, then retry."
        )
    return entry


def _resolve(draft: Draft, path: str, anchor: str) -> tuple[str, int]:
    target = draft.links.find("", path, anchor)
    if target.flaw or not target.path:
        raise NotFound(target.flaw or f"There is no file {path}.")
    return target.path, target.line


def _by_title(draft: Draft, title: str) -> Location:
    notes = list(draft.notes([*TYPE_OF_FILE, *draft.paths(COLD)]))
    matches = [(note, note.anchors.find(title)) for note in notes]
    exact = [(note, match) for note, match in matches if match.exact]
    found = [
        _at_line(note, heading.line)
        for note, match in exact or matches
        for heading in match.headings
    ]
    if len(found) > 1:
        raise NotFound(
            f"{title} could be {' or '.join(place.ref for place in found[:5])}. Name one."
        )
    if not found:
        entries = islice((entry for note in notes for entry in note.entries), 2000)
        titles = [entry.title for entry in entries if not private_spans(entry.title)]
        hint = did_you_mean(title, titles) or " `memorykit search` shows refs."
        raise NotFound(f"There is no entry {title!r}.{hint}")
    return found[0]


def _at_line(note: Note, line: int, until: int = 0) -> Location:
    if not 1 <= line <= len(note.lines):
        raise NotFound(f"{note.path} has {len(note.lines)} lines, and no line {line}.")
    if until:
        return Location(note, f"{note.path}:{line}-{until}", line, min(until, len(note.lines)))
    # A bullet that is given a heading moves down by the blank line that it gains.
    just_below = None if note.lines[line - 1].strip() else note.entries.at(line + 1)
    if entry := note.entries.around(line) or just_below:
        return Location(note, entry.ref, entry.line, entry.end_line, entry)
    for passage in passages(note):
        if passage.line <= line <= passage.end_line:
            return Location(note, passage.ref, passage.line, passage.end_line)
    heading = note.headings.at(line)
    if heading is None:
        return Location(note, f"{note.path}:{line}", line, line)
    later = (
        other.line for other in note.headings if other.line > line and other.level <= heading.level
    )
    last = next(later, len(note.lines) + 1) - 1
    while not note.lines[last - 1].strip():
        last -= 1
    is_private = line in note.private_lines or private_spans(heading.title)
    ref = f"{note.path}:{line}" if is_private else f"{note.path}#{heading.anchor}"
    return Location(note, ref, line, last)
