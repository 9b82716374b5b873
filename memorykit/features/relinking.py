"""Point references at where their target now is."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from memorykit.notes.headings import Heading
from memorykit.notes.note import Note
from memorykit.notes.references import ARROWS, Reference, anchor_for, retargeted, write_link
from memorykit.notes.text import Edit
from memorykit.store.draft import Draft


class Place(NamedTuple):
    path: str
    title: str = ""
    type: str | None = None

    @classmethod
    def of(cls, path: str, heading: Heading) -> "Place":
        is_numbered = heading.anchor != anchor_for(heading.title)
        return cls(path, heading.anchor if is_numbered else heading.title, heading.type)


def follow(draft: Draft, before: Note, moved: Mapping[int, Place]) -> int:
    """Update references to the headings of `before` that were renamed, merged or moved.

    `moved` goes by a heading's line in `before`; the draft already has the new state.
    """

    def new_place(note: Note, reference: Reference) -> Place | None:
        leads_there = draft.links.paths.find(note.path, reference.path) == [before.path]
        old = before.anchors.find(reference.anchor).heading if leads_there else None
        if old is None or old.line not in moved:
            return None
        # A new heading can have the very name that was a mere part of the old one.
        now = draft.note(before.path)
        return None if now and now.anchors.find(reference.anchor).exact else moved[old.line]

    # Only the notes that may be concerned are parsed.
    notes = (note for note in draft.notes() if any(new_place(note, one) for one in note.anchored))
    return relink(draft, notes, new_place) if moved else 0


def relink(
    draft: Draft, notes: Iterable[Note], new_place: Callable[[Note, Reference], Place | None]
) -> int:
    """Rewrite, in its own style, each reference that `new_place` has a place for."""
    rewritten = 0
    for note in notes:
        places = {found: place for found in note.references if (place := new_place(note, found))}
        if places and not draft.obstacle(note):
            draft.edit(note.path, edit_lines(note, _relinked_lines(note, places)))
            rewritten += len(places)
    return rewritten


def edit_lines(note: Note, changed: Mapping[int, str]) -> list[Edit]:
    """Edits that set some lines. An item that was filed stays filed."""
    left, edits = dict(changed), []
    for item in note.items:
        numbers = range(item.line, item.end_line + 1)
        if item.filed and any(number in left for number in numbers):
            edits.append(item.marked([left.pop(n, note.lines[n - 1]) for n in numbers]))
    return [*edits, *(Edit(number, number, [line]) for number, line in left.items())]


def _relinked_lines(note: Note, places: Mapping[Reference, Place]) -> dict[int, str]:
    on_line = defaultdict(list)
    for reference in places:
        on_line[reference.line].append(reference)
    lines = {}
    for number, references in on_line.items():
        line = note.lines[number - 1]
        for old in sorted(references, key=lambda reference: -reference.start):
            path, title, type = places[old]
            # The words of a link in a sentence are the owner's; after an arrow they are ours.
            label = "" if line.startswith(ARROWS, old.start) else old.label
            line = retargeted(line, old, write_link(note.path, path, title, old.style, type, label))
        lines[number] = line
    return lines
