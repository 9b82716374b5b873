"""Cuts in one note's lines: whole lines, words in a sentence, and references."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from memorykit.entries.relink import edit_lines
from memorykit.notes.blocks import BULLET
from memorykit.notes.labels import read_label
from memorykit.notes.marks import without_mark
from memorykit.notes.note import Note
from memorykit.notes.references import ARROWS, Reference
from memorykit.notes.tags import read_tag
from memorykit.text.phrases import phrase_of

#: Stands where words were taken out of someone's sentence.
GAP = "…"
_FENCE_OR_RULE = re.compile(r"[>\s]*(?:(?:`{3,}|~{3,})\w*\s*|[-=*_|:][-=*_|:\s]{2,})")
_LEAD = re.compile(r"[>\s]*(?:\d{4}-\d\d-\d\d[:：] ?)?")


class Erasure:
    """The lines of a note as they will be, and why each has changed."""

    def __init__(self, note: Note) -> None:
        self.note = note
        self.lines: dict[int, str | None] = {}
        self.kinds: dict[int, str] = {}

    def line(self, number: int) -> str | None:
        return self.lines.get(number, self.note.lines[number - 1])

    def nonblank_lines(self) -> list[int]:
        return [n for n in range(1, len(self.note.lines) + 1) if (self.line(n) or "").strip()]

    def drop(self, kind: str, first: int, last: int) -> None:
        for number in range(first, last + 1):
            self.lines[number] = None
            self.kinds.setdefault(number, kind)

    def change(self, kind: str, number: int, line: str) -> None:
        self.lines[number] = line if _has_words(line) else None
        self.kinds.setdefault(number, kind)

    def result(self) -> bytes:
        return self.note.text.edited(edit_lines(self.note, self.lines))


def spans_by_line(
    lines: Sequence[str], spans: Iterable[tuple[int, int]]
) -> dict[int, list[tuple[int, int]]]:
    """Spans of the joined lines, as columns of each. Fences and rules stay: they hold the rest
    of the note in shape."""
    parts = defaultdict(list)
    for start, end in spans:
        offset = 0
        for position, line in enumerate(lines):
            if start < offset + len(line) and end > offset and not _FENCE_OR_RULE.fullmatch(line):
                indent = len(line) - len(line.lstrip(" \t>-*+#"))
                parts[position].append((max(start - offset, indent), end - offset))
            offset += len(line) + 1
    return parts


def with_gaps(line: str, spans: Sequence[tuple[int, int]]) -> str:
    for start, end in reversed(spans):
        line = line[:start] + GAP + line[end:]
    return line


def without_reference(line: str, reference: Reference) -> str:
    """A line without a reference. An arrow goes with its comma; a link leaves a gap."""
    before, after = line[: reference.start], line[reference.end :]
    if not line.startswith(ARROWS, reference.start):
        return before + GAP + after
    if following := re.match(r"[,，、;；]\s*(?=→|->)", after):
        return before + after[following.end() :]
    return re.sub(r"[,，、;；]?\s*$", "", before) + after


def _has_words(line: str) -> bool:
    marker = BULLET.match(line)
    rest = without_mark(line[marker.end() :] if marker else line)
    if line.lstrip().startswith(("#", "|")):
        return True
    lead = _LEAD.match(rest)
    rest = rest[lead.end() :] if lead else rest
    tag, label = read_tag(rest), read_label(rest)
    return bool(phrase_of(tag.rest if tag else rest[label.end :] if label else rest))
