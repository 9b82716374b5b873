"""Point references at where their target now is."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from memorykit.notes.headings import Heading
from memorykit.notes.lines import Edit
from memorykit.notes.note import Note
from memorykit.notes.problem import Problem
from memorykit.notes.references import ARROWS, Reference, anchor_for, retargeted, write_link
from memorykit.store.draft import Draft


class Place(NamedTuple):
    path: str
    title: str = ""
    type: str | None = None

    @classmethod
    def of(cls, path: str, heading: Heading) -> "Place":
        is_numbered = heading.anchor != anchor_for(heading.title)
        return cls(path, heading.anchor if is_numbered else heading.title, heading.type)

    def link_for(self, note: Note, old: Reference) -> str:
        """A link to here, in the style of the one that it replaces."""
        # The words of a link in a sentence are the owner's; after an arrow they are ours.
        label = "" if note.lines[old.line - 1].startswith(ARROWS, old.start) else old.label
        return write_link(note.path, self.path, self.title, old.style, self.type, label)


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

    def new_link(note: Note, reference: Reference) -> str | None:
        place = new_place(note, reference)
        return place.link_for(note, reference) if place else None

    return rewrite_links(draft, notes, new_link)[0]


def rewrite_links(
    draft: Draft, notes: Iterable[Note], new_link: Callable[[Note, Reference], str | None]
) -> tuple[int, list[Problem]]:
    """How many references were rewritten, and the files in which that could not be done."""
    # All are worked out before any edit, which could change what a reference resolves to.
    planned = [(note, links) for note in notes if (links := _new_links(note, new_link))]
    rewritten, skipped = 0, []
    for note, links in planned:
        if obstacle := draft.obstacle(note):
            skipped.append(obstacle)
            continue
        lines: dict[int, str] = {}
        for old in sorted(links, key=lambda reference: -reference.start):
            line = lines.get(old.line, note.lines[old.line - 1])
            lines[old.line] = retargeted(line, old, links[old])
        draft.edit(note.path, edit_lines(note, lines))
        rewritten += len(links)
    return rewritten, skipped


def edit_lines(note: Note, changed: Mapping[int, str | None]) -> list[Edit]:
    """Edits that set some lines, or drop those that are None.

    An item that was filed stays filed, or it would be filed again as it now reads.
    """
    left, edits = dict(changed), []
    for item in note.items:
        numbers = range(item.line, item.end_line + 1)
        is_dropped = item.line in left and left[item.line] is None
        if item.filed and not is_dropped and any(number in left for number in numbers):
            lines = [left.pop(n, note.lines[n - 1]) for n in numbers]
            edits.append(item.marked([line for line in lines if line is not None]))
    return [*edits, *(Edit(n, n, [] if line is None else [line]) for n, line in left.items())]


def _new_links(
    note: Note, new_link: Callable[[Note, Reference], str | None]
) -> dict[Reference, str]:
    links = {}
    for old in note.references:
        link, line = new_link(note, old), note.lines[old.line - 1]
        if link and retargeted(line, old, link) != line:
            links[old] = link
    return links
