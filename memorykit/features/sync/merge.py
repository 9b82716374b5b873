"""Merge two versions of a note that both machines changed. Nothing here touches a file."""

import posixpath
import re
from collections.abc import Sequence
from datetime import date, datetime
from difflib import SequenceMatcher
from itertools import chain
from typing import NamedTuple

from memorykit.features.check.conflicts import in_entries, in_logs
from memorykit.features.check.conflicts.hunks import Hunk, as_note
from memorykit.notes.lines import Edit, version_of
from memorykit.notes.note import Note
from memorykit.store.merge import Region, merge_lines, regions
from memorykit.text.private import private_spans, without_private

#: A bullet or a line nested in one; but not a labelled field, which has one value.
_LIST_ITEM = re.compile(r"[-*+] (?!\*\*)|\s")


class Dispute(NamedTuple):
    """Lines that both machines changed, in different ways. A side that deleted them is empty."""

    kept: Sequence[str]
    other: Sequence[str]


class NoteMerge:
    """The remote's lines go first wherever both added some, so every machine has one order."""

    def __init__(self, base: Note | None, remote: Note, local: Note) -> None:
        self._base, self._remote, self._local = base, remote, local
        self.disputes: list[Dispute] = []

    @property
    def has_private_text(self) -> bool:
        return any(private_spans("\n".join(note.lines)) for note in (self._remote, self._local))

    def merged(self) -> bytes:
        local = self._local
        if local.log_date:
            lines = in_logs.merge_logs(self._base, self._remote, local, self._choose)
        elif in_entries.holds_entries(local.path):
            lines = self._merge_entries()
        elif self._base:
            parts = regions(self._base.lines, self._remote.lines, local.lines)
            lines = [line for region in parts for line in self._merge_region(region)]
        else:
            lines = self._merge_unrelated()
        return local.edited([Edit(1, len(local.lines), lines)])

    def _choose(self, remote: Sequence[str], local: Sequence[str]) -> list[str]:
        """Record a dispute, and return the lines that stay: the later entry, else ours."""
        rank = [(bool(side), self._last_date(side)) for side in (remote, local)]
        dispute = Dispute(remote, local) if rank[0] > rank[1] else Dispute(local, remote)
        self.disputes.append(dispute)
        return list(dispute.kept)

    def _last_date(self, lines: Sequence[str]) -> date:
        entries = as_note(self._local.path, lines).entries
        return max((entry.date for entry in entries if entry.date), default=date.min)

    def _merge_region(self, region: Region[str]) -> Sequence[str]:
        merged = merge_lines(*region)
        return self._choose(region.ours, region.theirs) if merged is None else merged

    def _merge_entries(self) -> list[str]:
        """Entries are compared whole: line by line, one's Date could be taken for another's."""
        base = self._base or Note(self._local.path, b"")
        lines: list[str] = []
        contested: dict[int, Region[str]] = {}
        for by_entry in regions(*map(_entry_blocks, (base, self._remote, self._local))):
            region = Region(*(list(chain(*blocks)) for blocks in by_entry))
            if not any(region.base) and all(map(_is_only_private, (region.ours, region.theirs))):
                lines += region.uncontested or [*region.ours, *region.theirs]
            elif (uncontested := region.uncontested) is None:
                lines.append("<<<<<<<")
                contested[len(lines)] = region
            else:
                lines += uncontested
        note = as_note(base.path, lines)
        hunks = [
            Hunk(number, number, list(region.ours), list(region.theirs), self._choose)
            for number, region in contested.items()
        ]
        edits = list(in_entries.Resolver(note, hunks, base).edits()) if hunks else []
        edits += [
            Edit(number, number, self._merge_region(region))
            for number, region in contested.items()
            if not any(edit.first <= number <= edit.last for edit in edits)
        ]
        return Note(note.path, note.text.edited(edits)).lines

    def _merge_unrelated(self) -> list[str]:
        """With no common version, the lines that both have count as one, and the rest as added.

        Where both added in one place, only two runs of list items are sure not to disagree.
        """
        remote, local = self._remote.lines, self._local.lines
        matcher = SequenceMatcher(lambda line: not line.strip(), remote, local, autojunk=False)
        lines: list[str] = []
        for kind, start, end, local_start, local_end in matcher.get_opcodes():
            theirs, ours = remote[start:end], local[local_start:local_end]
            if kind != "replace":
                lines += theirs or ours
            elif all(map(_LIST_ITEM.match, filter(str.strip, theirs + ours))):
                lines += theirs + ours
            else:
                lines += self._choose(theirs, ours)
        return lines


def conflict_copy_path(path: str, time: datetime, content: bytes) -> str:
    stem, suffix = posixpath.splitext(path)
    return f"{stem}.sync-conflict-{time:%Y%m%d-%H%M%S}-{version_of(content)[:6]}{suffix}"


def conflict_copy(path: str, disputes: Sequence[Dispute], *, is_private: bool = False) -> bytes:
    """A note with both texts of each dispute. They are fenced, so that they are no entries.

    All of it `is_private` if part of the note is, since the texts may come from there.
    """
    lines = [f"# Sync conflict in {path}"]
    for kept, other in disputes:
        if other:
            lines += ["", "Two machines changed the same text. The note keeps:", *_fenced(kept)]
            lines += ["", "The other version was:", *_fenced(other)]
        else:
            lines += ["", "One machine changed what another deleted. The changed text was kept."]
            lines += _fenced(kept) if kept else []
    if is_private:
        lines = [lines[0], "", "<private>", *lines[1:], "", "</private>"]
    return "".join(f"{line}\n" for line in lines).encode()


def _fenced(lines: Sequence[str]) -> list[str]:
    fence = "```"
    while any(fence in line for line in lines):
        fence += "`"
    return ["", fence, *lines, fence]


def _is_only_private(lines: Sequence[str]) -> bool:
    text = "\n".join(lines)
    return bool(private_spans(text)) and not without_private(text, "").strip()


def _entry_blocks(note: Note) -> list[tuple[str, ...]]:
    """The note's lines in groups: an entry or one other line, with the blank lines above it."""
    inside = {n for entry in note.entries for n in range(entry.line, entry.end_line)}
    inside |= {line - 1 for line in note.private_lines}
    blocks, block = [], []
    for number, line in enumerate(note.lines, 1):
        block.append(line)
        if (line.strip() and number not in inside) or number == len(note.lines):
            blocks.append(tuple(block))
            block = []
    return blocks
