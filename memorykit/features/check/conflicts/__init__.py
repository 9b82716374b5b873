"""Resolve the git conflicts that have one right answer. The others keep their markers."""

from collections.abc import Callable, Sequence
from pathlib import Path

from memorykit.entries.relink import Place, relink
from memorykit.entries.reviewed import REVIEWED
from memorykit.entries.tombstones import FORGOTTEN
from memorykit.features.check.conflicts import in_digest, in_entries, in_logs
from memorykit.features.check.conflicts.hunks import (
    Hunk,
    as_bytes,
    git_version,
    merge_base,
    read_hunks,
    spanning,
)
from memorykit.features.check.conflicts.in_entries import Namesake
from memorykit.features.suggest.pending import DISMISSED
from memorykit.notes import layout
from memorykit.notes.lines import Edit
from memorykit.notes.note import Note
from memorykit.notes.references import Reference
from memorykit.store.draft import Draft

HASH_LISTS = {hashes.path: hashes for hashes in (FORGOTTEN, REVIEWED, DISMISSED)}


def resolve_conflicts(draft: Draft, root: Path) -> None:
    conflicted = [
        (note, hunks)
        for note in draft.notes([*draft.paths(), *HASH_LISTS])
        if note.conflict_line and not note.unwritable and not draft.is_read_only(note.path)
        if (hunks := read_hunks(note.lines))
    ]
    # Entries first: the other notes must follow those that get a new title.
    namesakes: list[Namesake] = []
    for note, hunks in conflicted:
        if in_entries.holds_entries(note.path):
            resolver = in_entries.Resolver(note, hunks, merge_base(root, note.path))
            draft.edit(note.path, resolver.edits())
            namesakes += resolver.namesakes
    for note in draft.notes() if namesakes else ():
        if any(_new_place(draft, note, link, namesakes) for link in note.anchored):
            ours = set(git_version(root, "HEAD", note.path).lines)
            _relink(draft, note, namesakes, lambda line: line not in ours)  # noqa: B023
    for note, hunks in conflicted:
        if note.path == layout.DIGEST:
            draft.edit(note.path, in_digest.resolve(note, hunks))
        elif note.log_date:
            _resolve_log(draft, root, note, hunks, namesakes)
        elif note.path in HASH_LISTS:
            whole = spanning(note.lines, hunks, 1, len(note.lines))
            base = merge_base(root, note.path) or Note(note.path, b"")
            sides = as_bytes(whole.ours), as_bytes(whole.theirs)
            draft.write(note.path, HASH_LISTS[note.path].merged(base.data, *sides))


def _resolve_log(
    draft: Draft, root: Path, log: Note, hunks: Sequence[Hunk], namesakes: Sequence[Namesake]
) -> None:
    """Each side's links are corrected before the merge: trimmed, two items can look the same."""

    def side(lines: list[str], is_theirs: Callable[[str], bool]) -> Note:
        draft.write(log.path, as_bytes(lines))
        _relink(draft, draft.require(log.path), namesakes, is_theirs)
        relinked = draft.require(log.path)
        draft.write(log.path, log.data)
        return relinked

    whole, base = spanning(log.lines, hunks, 1, len(log.lines)), merge_base(root, log.path)
    our_lines, their_lines = (
        set(git_version(root, stage, log.path).lines if namesakes else ()) for stage in (":2", ":3")
    )
    ours = side(whole.ours, lambda line: line not in our_lines)
    theirs = side(whole.theirs, their_lines.__contains__)
    if base or in_logs.differ_in_filed_items_only(ours, theirs):
        merged = in_logs.merge_logs(base, ours, theirs, whole.on_conflict)
        draft.edit(log.path, [Edit(1, len(log.lines), merged)])


def _relink(
    draft: Draft, note: Note, namesakes: Sequence[Namesake], is_theirs: Callable[[str], bool]
) -> None:
    """Point the links on their lines at their entry. The title is new, so they cannot mean ours."""

    def new_place(note: Note, link: Reference) -> Place | None:
        place = _new_place(draft, note, link, namesakes)
        return place if place and is_theirs(note.lines[link.line - 1]) else None

    relink(draft, [note], new_place)


def _new_place(
    draft: Draft, note: Note, link: Reference, namesakes: Sequence[Namesake]
) -> Place | None:
    for ours, theirs in namesakes:
        if draft.links.paths.find(note.path, link.path) == [ours.path]:
            heading = draft.require(ours.path).anchors.find(link.anchor).heading
            if heading and heading.title == ours.title:
                return Place.of(theirs.path, theirs.heading)
    return None
