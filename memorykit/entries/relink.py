"""Keep references on their targets while headings and files change their names and places.

`relink` rewrites references, each in its own style. A `Follower` works out where they should
lead, by resolving each in the vault as it was and as it is. So it also catches references to
something else, which the change would have made ambiguous or led astray.
"""

import posixpath
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from memorykit.errors import MemorykitError
from memorykit.notes.blocks import code_lines
from memorykit.notes.headings import Heading, fold_anchor
from memorykit.notes.lines import Edit
from memorykit.notes.links import Links, Paths, all_references, is_logseq_page, page_name
from memorykit.notes.note import Note
from memorykit.notes.problem import Problem
from memorykit.notes.references import (
    ARROWS,
    Reference,
    anchor_for,
    read_addresses,
    references_in,
    retargeted,
    with_anchor,
    write_link,
    write_wiki_link,
)
from memorykit.notes.relative import is_surely_relative, rebased
from memorykit.store.draft import Draft


class Place(NamedTuple):
    """Where a reference should lead: a file, or a heading in it."""

    path: str
    title: str = ""
    type: str | None = None

    @classmethod
    def of(cls, path: str, heading: Heading) -> "Place":
        is_numbered = heading.anchor != anchor_for(heading.title)
        return cls(path, heading.anchor if is_numbered else heading.title, heading.type)


class SameAnchor(NamedTuple):
    """A file that a reference should lead to, with its anchor kept as it was written."""

    path: str


#: Gives the place that a note's reference should lead to, or None to leave it as it is.
NewPlace = Callable[[Note, Reference], Place | SameAnchor | None]


@dataclass
class Followed:
    #: How many references were rewritten.
    references: int = 0
    #: Old ref → new ref, for `workspace.usage.follow`.
    refs: dict[str, str] = field(default_factory=dict)
    #: Files whose references had to stay as they are.
    skipped: list[Problem] = field(default_factory=list)


class Follower:
    """Make one before the change, tell it what went where, then call `follow`."""

    def __init__(self, draft: Draft, changing: Iterable[str | Note]) -> None:
        """`changing` are paths or, where the change is in the draft already, the old notes."""
        self._draft = draft
        changing = list(changing)
        paths = [path for path in changing if isinstance(path, str)]
        notes = [*draft.notes(paths), *(note for note in changing if isinstance(note, Note))]
        self._old_notes = {note.path: note for note in notes}
        self._changing = {*paths, *self._old_notes}
        self._before = Links(draft.paths(), self._old_note)
        self._files: dict[str, str] = {}
        self._headings: dict[tuple[str, Heading], tuple[str, Heading]] = {}
        self._arrivals: list[tuple[str, Collection[int], str]] = []

    def file_went(self, old: str, new: str) -> None:
        self._files[old] = new
        self._changing.add(new)

    def headings_went(
        self, old_path: str, old: Iterable[Heading], new_path: str, new: Iterable[Heading]
    ) -> None:
        for was, now in zip(old, new, strict=True):
            self._headings[old_path, was] = (new_path, now)

    def lines_came(self, path: str, lines: Collection[int], origin: str) -> None:
        """Say that the references on these lines of `path` were written for the file `origin`."""
        self._arrivals.append((path, lines, origin))

    def follow(self, among: Iterable[Note] | None = None) -> Followed:
        concerned = filter(self._may_be_concerned, self._draft.notes()) if among is None else among
        followed = _rewrite(self._draft, concerned, self._new_place)
        for (old_path, old), (path, new) in self._headings.items():
            if (old_path, old.anchor) != (path, new.anchor):
                followed.refs[f"{old_path}#{old.anchor}"] = f"{path}#{new.anchor}"
        for path, lines, origin in self._arrivals:
            self._rebase_attachments(self._draft.require(path), lines, origin)
        return followed

    def _old_note(self, path: str) -> Note | None:
        return self._old_notes.get(path) or next(self._draft.notes([path]), None)

    def _may_be_concerned(self, note: Note) -> bool:
        """Whether a note needs parsing. In a large vault, few do."""
        links = [*references_in(note.lines)]
        links += [link for line in note.lines for link in read_addresses(line, 0)]
        return note.path in self._changing or any(self._is_touched(note, link) for link in links)

    def _is_touched(self, note: Note, reference: Reference) -> bool:
        """Whether a reference led to a changing file, or could now mean one."""
        states = (self._before, self._draft.links)
        return any(self._changing.intersection(s.files(note.path, reference)) for s in states)

    def _new_place(self, note: Note, reference: Reference) -> Place | SameAnchor | None:
        origin = note.path
        for path, lines, written_in in self._arrivals:
            origin = written_in if path == note.path and reference.line in lines else origin
        if origin == note.path and not self._is_touched(note, reference):
            return None
        was = self._before.resolve(origin, reference)
        if was.path is None:
            return None
        path, heading = self._files.get(was.path, was.path), was.heading
        if heading:
            path, heading = self._headings.get((was.path, heading), (path, heading))
        is_retitled = bool(was.heading and heading and was.heading.title != heading.title)
        if not is_retitled and self._leads_to(note, reference, path, heading):
            # Finding a file by its name alone is enough for a wiki link, and for no other reader.
            same_folder = posixpath.dirname(origin) == posixpath.dirname(note.path)
            has_its_path = was.path == path and (same_folder or reference.style == "arrow")
            if has_its_path or reference.style == "wiki" or not reference.path:
                return None
        if heading and was.path not in self._files:
            return Place.of(path, heading)
        return SameAnchor(path)

    def _leads_to(self, note: Note, link: Reference, path: str, heading: Heading | None) -> bool:
        links = self._draft.links
        # The file first: resolving a broken link would look for near misses among all headings.
        if links.files(note.path, link) != [path]:
            return False
        now = links.resolve(note.path, link).heading
        return (now and now[1:]) == (heading and heading[1:])  # all but the line

    def _rebase_attachments(self, note: Note, lines: Collection[int], origin: str) -> None:
        is_attachment = partial(self._is_attachment, origin, note.path)
        code = code_lines(note.blocks)
        old = {number: note.lines[number - 1] for number in lines if number not in code}
        new = {n: rebased(line, origin, note.path, is_attachment) for n, line in old.items()}
        changed = {number: line for number, line in new.items() if line != old[number]}
        self._draft.edit(note.path, edit_lines(note, changed))

    def _is_attachment(self, origin: str, arrived: str, path: str) -> bool:
        """Whether `path` led from `origin` to a file that is no note. Those to notes are done."""
        if path.endswith(".md") or self._draft.links.paths.find(arrived, f"{path}.md"):
            return False
        if is_surely_relative(path):
            return True
        try:
            return self._draft.read(posixpath.join(posixpath.dirname(origin), path)) is not None
        except MemorykitError:
            return True  # too large to read, or a folder
        except (OSError, ValueError):
            return False


def follow(draft: Draft, before: Note, moved: Mapping[int, Place]) -> int:
    """Update references to the headings of `before` that the draft has renamed or moved.

    `moved` goes by a heading's line in `before`. Returns how many references were rewritten.
    """
    if not moved:
        return 0
    follower = Follower(draft, [before])
    for old in before.headings:
        place = moved.get(old.line)
        new = place and draft.require(place.path).anchors.find(place.title).heading
        if place and new:
            follower.headings_went(before.path, [old], place.path, [new])
    # Every filed item links into a category file, nearly always to a heading that has not changed.
    now = {heading[1:] for heading in draft.require(before.path).headings}
    kept = (old for old in before.headings if old[1:] in now and old.line not in moved)
    steady = {fold_anchor(heading.anchor) for heading in kept}

    def may_move(note: Note, link: Reference) -> bool:
        is_steady = fold_anchor(link.anchor) in steady
        return not is_steady and before.path in draft.links.files(note.path, link)

    concerned = [n for n in draft.notes() if any(may_move(n, link) for link in n.anchored)]
    return follower.follow(concerned).references


def relink(draft: Draft, notes: Iterable[Note], new_place: NewPlace) -> int:
    """Rewrite each reference that `new_place` has a place for, and return how many that is."""
    return _rewrite(draft, notes, new_place).references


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


def _rewrite(draft: Draft, notes: Iterable[Note], new_place: NewPlace) -> Followed:
    # All are worked out before any edit, which could change what a reference resolves to.
    planned = [(note, _new_lines(note, new_place, draft.links.paths)) for note in notes]
    followed = Followed()
    for note, (lines, number) in planned:
        if lines and (obstacle := draft.obstacle(note)):
            followed.skipped.append(obstacle)
        elif lines:
            draft.edit(note.path, edit_lines(note, lines))
            followed.references += number
    return followed


def _new_lines(note: Note, new_place: NewPlace, paths: Paths) -> tuple[dict[int, str], int]:
    """The lines of `note` that change, by number, and how many references change in them."""
    lines: dict[int, str] = {}
    number = 0
    for old in reversed(all_references(note)):
        if place := new_place(note, old):
            line = lines.get(old.line, note.lines[old.line - 1])
            new = retargeted(line, old, _link_to(place, note, old, paths))
            if new != line:
                lines[old.line], number = new, number + 1
    return lines, number


def _link_to(place: Place | SameAnchor, note: Note, old: Reference, paths: Paths) -> str:
    """A link to `place` in the style of the one that it replaces."""
    path, title, type = place if isinstance(place, Place) else Place(place.path)
    anchor = old.anchor if isinstance(place, SameAnchor) else ""
    heading = f"{type} {title}" if type and title else title
    # The words of a Markdown link after an arrow are ours. All other labels are the owner's.
    after_an_arrow = note.lines[old.line - 1].startswith(ARROWS, old.start)
    label = "" if after_an_arrow and old.style != "wiki" else old.label
    if old.style == "wiki" and is_logseq_page(path):
        name = page_name(path)
        if paths.find(note.path, f"{name}.md") == [path]:
            return with_anchor(write_wiki_link(name, heading, label), anchor)
    if old.style in ("markdown", "address") and " " in old.anchor and title:
        title, anchor = "", heading  # Obsidian spells a heading out, and does not follow a slug
    return with_anchor(write_link(note.path, path, title, old.style, type, label), anchor)
