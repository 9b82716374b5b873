"""What a reference leads to. No reference leads outside the vault."""

import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import NamedTuple

from memorykit.errors import did_you_mean
from memorykit.notes.headings import Heading
from memorykit.notes.layout import MEMORY
from memorykit.notes.note import Note
from memorykit.notes.references import Reference
from memorykit.text.secrets import holds_a_credential


class Paths:
    """The files of a vault, found as people name them."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.all = set(paths)
        self._named: dict[str, list[str]] = defaultdict(list)
        for path in sorted(self.all):
            self._named[fold_path(posixpath.basename(path))].append(path)

    def find(self, source: str, written: str) -> list[str]:
        """Beside `source`, else in memory/, else from the root, else anywhere by that name."""
        if not written:
            return [source]
        places = places_for(source, written)
        if direct := next((place for place in places if place in self.all), None):
            return [direct]
        ending = fold_path(f"/{posixpath.normpath(written)}")
        named = self._named.get(posixpath.basename(ending), [])
        return [path for path in named if fold_path(f"/{path}").endswith(ending)]


class Target(NamedTuple):
    #: None if no one file fits.
    path: str | None
    heading: Heading | None = None
    line: int = 1
    #: Why it does not resolve, with the likely targets.
    flaw: str | None = None
    ambiguous: bool = False


class Links:
    def __init__(self, paths: Iterable[str], read: Callable[[str], Note | None]) -> None:
        self.paths = Paths(paths)
        self._read = read

    def resolve(self, source: str, reference: Reference) -> Target:
        return self.find(source, reference.path, reference.anchor)

    def find(self, source: str, written: str, anchor: str = "") -> Target:
        files = self.paths.find(source, written)
        if len(files) > 1:
            flaw = f"{written} could be {' or '.join(files[:5])}. Name its folder."
            return Target(None, flaw=flaw, ambiguous=True)
        if not files:
            if not places_for(source, written):
                return Target(None, flaw=f"{written} leads outside the vault.")
            return Target(None, flaw=f"There is no file {written}.{self._likely(written)}")
        note = self._read(files[0]) if anchor else None
        return _in_note(note, anchor) if note else Target(files[0])

    def _likely(self, written: str) -> str:
        name = posixpath.basename(written)
        near = [path for path in self.paths.all if posixpath.basename(path)[:1] == name[:1]]
        return did_you_mean(name, sorted(map(posixpath.basename, near))[:500])


@lru_cache(maxsize=10_000)
def places_for(source: str, written: str) -> tuple[str, ...]:
    """The paths inside the vault that `written`, standing in `source`, could mean."""
    written = written.replace("\\", "/")
    if written.startswith("/"):
        bases = [""]
    elif written.startswith("../"):
        bases = [posixpath.dirname(source)]
    else:
        bases = [posixpath.dirname(source), MEMORY, ""]
    places = (posixpath.normpath(posixpath.join(base, written.lstrip("/"))) for base in bases)
    return tuple(place for place in places if not place.startswith(("../", "~")))


def _in_note(note: Note, anchor: str) -> Target:
    if anchor.startswith("^"):
        block_id = re.compile(rf"(?:^|\s){re.escape(anchor)}(?:\s|$)")
        line = next((n for n, text in enumerate(note.lines, 1) if block_id.search(text)), None)
        flaw = None if line else f"{note.path} has no block {anchor}."
        return Target(note.path, line=line or 1, flaw=flaw)
    match = note.anchors.find(anchor)
    if not match.headings and "#" in anchor:  # Obsidian's path of headings
        match = note.anchors.find(anchor.rpartition("#")[2])
    if match.heading:
        return Target(note.path, match.heading, match.heading.line)
    if match.headings:
        return Target(note.path, flaw=ambiguity(note.path, anchor, match.headings), ambiguous=True)
    hint = did_you_mean(f"#{anchor}", _anchors_to_offer(note.headings[:2000]))
    return Target(note.path, flaw=f"{note.path} has no heading #{anchor}.{hint}")


def ambiguity(path: str, anchor: str, headings: Iterable[Heading]) -> str:
    options = _anchors_to_offer(headings)[:5]
    return f"{path}#{anchor} is ambiguous: it could be {' or '.join(options)}. Name one."


def _anchors_to_offer(headings: Iterable[Heading]) -> list[str]:
    """An anchor spells out a credential in a form that masking cannot see."""
    return [f"#{one.anchor}" for one in headings if not holds_a_credential(one.title)]


def fold_path(path: str) -> str:
    """Equal for the spellings that macOS and Windows take for one file."""
    return unicodedata.normalize("NFC", path).casefold()
