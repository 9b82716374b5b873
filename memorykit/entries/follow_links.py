"""Keep every reference on its target while headings and files change their names and places.

Each reference is resolved as the vault was and as it is. So this also catches those that point
elsewhere, and that the change would have made ambiguous or led astray.
"""

import posixpath
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import partial

from memorykit.entries.relink import Place, edit_lines, rewrite_links
from memorykit.errors import MemorykitError
from memorykit.notes.blocks import code_lines
from memorykit.notes.headings import Heading
from memorykit.notes.links import Links, Target
from memorykit.notes.note import Note
from memorykit.notes.problem import Problem
from memorykit.notes.references import Reference
from memorykit.notes.relative import is_surely_relative, rebased
from memorykit.store.draft import Draft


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

    def __init__(self, draft: Draft, changing: Iterable[str]) -> None:
        self._draft = draft
        self._changing = set(changing)
        self._notes = {note.path: note for note in draft.notes(self._changing)}
        self._before = Links(draft.paths(), self._as_it_was)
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
        """The references on these lines of `path` were written for the file `origin`."""
        self._arrivals.append((path, lines, origin))

    def follow(self) -> Followed:
        followed = Followed()
        for (old_path, old), (path, new) in self._headings.items():
            if (old_path, old.anchor) != (path, new.anchor):
                followed.refs[f"{old_path}#{old.anchor}"] = f"{path}#{new.anchor}"
        notes = self._draft.notes()
        followed.references, followed.skipped = rewrite_links(self._draft, notes, self._new_link)
        for path, lines, origin in self._arrivals:
            self._keep_attachments(self._draft.require(path), lines, origin)
        return followed

    def _keep_attachments(self, note: Note, lines: Collection[int], origin: str) -> None:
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

    def _as_it_was(self, path: str) -> Note | None:
        return self._notes.get(path) or next(self._draft.notes([path]), None)

    def _new_link(self, note: Note, reference: Reference) -> str | None:
        path = note.path
        came = (
            old for new, lines, old in self._arrivals if new == path and reference.line in lines
        )
        origin = next(came, path)
        if origin == path and self._changing.isdisjoint(self._candidates(path, reference)):
            return None
        was = self._before.resolve(origin, reference)
        if was.path is None:
            return None
        target, heading = self._files.get(was.path, was.path), was.heading
        if heading:
            target, heading = self._headings.get((was.path, heading), (target, heading))
        if self._still_fits(origin, path, reference, was, Target(target, heading)):
            return None
        if heading:
            return Place.of(target, heading).link_for(note, reference)
        return _with_anchor(Place(target).link_for(note, reference), reference.anchor)

    def _candidates(self, path: str, reference: Reference) -> list[str]:
        """The files that it led to, and those that it now could mean."""
        return [
            found
            for links in (self._before, self._draft.links)
            for found in links.paths.find(path, reference.path)
        ]

    def _still_fits(
        self, origin: str, path: str, reference: Reference, was: Target, wanted: Target
    ) -> bool:
        """Finding a file by its name alone is enough for a wiki link, and for no other reader."""
        if self._draft.links.paths.find(path, reference.path) != [wanted.path]:
            return False  # and resolving it would look for near misses among all headings
        now = self._draft.links.resolve(path, reference)
        if (now.path, now.heading) != (wanted.path, wanted.heading):
            return False
        if was.heading and now.heading and was.heading.title != now.heading.title:
            return False
        if reference.style == "wiki" or not reference.path:
            return True
        same_folder = posixpath.dirname(origin) == posixpath.dirname(path)
        return was.path == now.path and (same_folder or reference.style == "arrow")


def _with_anchor(link: str, anchor: str) -> str:
    """For an anchor that names no heading, such as a block's: it stays as it was written."""
    if not anchor:
        return link
    if link.startswith("[["):
        name, bar, label = link[2:-2].partition("|")
        return f"[[{name}#{anchor}{bar}{label}]]"
    if link.endswith(")"):
        return f"{link[:-1]}#{anchor.replace(' ', '%20')})"
    return f"{link}#{anchor}"
