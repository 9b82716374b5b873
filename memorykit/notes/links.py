"""What a reference leads to. No reference leads outside the vault."""

import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache, partial
from typing import NamedTuple
from urllib.parse import unquote

from memorykit.errors import did_you_mean
from memorykit.notes.blocks import INDENTED_BULLET
from memorykit.notes.dates import read_day_title
from memorykit.notes.headings import Anchors, Heading, Match
from memorykit.notes.layout import MEMORY
from memorykit.notes.note import Note
from memorykit.notes.references import (
    Reference,
    anchor_for,
    may_refer,
    read_addresses,
    read_references,
)
from memorykit.text.secrets import mask

_LOGSEQ_JOURNALS = "journals"
_LOGSEQ_PAGES = "pages"


class Paths:
    """The files of a vault, found as people name them."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.all = set(paths)
        self._named: dict[str, list[str]] = defaultdict(list)
        for path in sorted(self.all):
            self._named[name_key(path)].append(path)

    def find(self, source: str, written: str) -> list[str]:
        """The files that `written` could mean in the note `source`.

        It is looked for beside `source`, in memory/, from the root, anywhere by that name, and
        last as the name of a Logseq page or journal day.
        """
        if not written:
            return [source]
        places = places_for(source, written)
        if direct := next((place for place in places if place in self.all), None):
            return [direct]
        ending = fold_path(f"/{posixpath.normpath(written)}")
        named = self._named.get(name_key(ending), [])
        by_path = [path for path in named if fold_path(f"/{path}").endswith(ending)]
        return by_path or [path for path in named if _is_logseq_name(ending[1:], path)]


@lru_cache(maxsize=20_000)
def name_key(path: str) -> str:
    """Equal for a file and for every spelling of a link that could lead to it."""
    name = page_name(path.replace("\\", "/"))
    day = read_day_title(name)
    return f"{day or fold_path(name.rpartition('/')[2])}.md"


def page_name(path: str) -> str:
    """What Logseq calls a file: `Boat___Sail.md` is Boat/Sail, and `Why%3F.md` is Why?."""
    return unquote(posixpath.splitext(posixpath.basename(path))[0].replace("___", "/"))


def is_logseq_page(path: str) -> bool:
    """Whether links should call a file by its page name: to Logseq, `pages/a` is another page."""
    return posixpath.dirname(path) in (_LOGSEQ_PAGES, _LOGSEQ_JOURNALS)


def _is_logseq_name(folded: str, path: str) -> bool:
    name = folded.removesuffix(".md")
    is_a_day = read_day_title(name) and _LOGSEQ_JOURNALS in path.split("/")
    return bool(is_a_day) or name == fold_path(page_name(path))


def all_references(note: Note, first: int = 1, last: int | None = None) -> list[Reference]:
    """The references in a note's lines, with the links that other tools put in further places."""
    found = set[Reference]()
    for number, line in linking_lines(note, first, last):
        if number not in note.code:
            found.update(read_references(note.written[number - 1], number))
        found.update(read_addresses(line, number))
        if number <= note.front.length or INDENTED_BULLET.match(line):
            links = read_references(line, number)
            found.update(link for link in links if link.style != "arrow")
    return sorted(found)


def linking_lines(note: Note, first: int = 1, last: int | None = None) -> Iterator[tuple[int, str]]:
    """The numbered lines where a link is live: front matter and the owner's text, but no code."""
    for number, line in enumerate(note.lines[first - 1 : last], first):
        is_text = _may_link(line) and (note.written[number - 1] or number <= note.front.length)
        if is_text and number not in note.real_code:
            yield number, line


def _may_link(line: str) -> bool:
    return may_refer(line) or "](" in line


class Target(NamedTuple):
    #: None if no one file fits.
    path: str | None
    heading: Heading | None = None
    line: int = 1
    #: For one that does not resolve. Finding the likely targets is slow, and seldom asked for.
    explain: Callable[[], str] | None = None
    ambiguous: bool = False

    @property
    def flaw(self) -> str | None:
        """Why it does not resolve, with the likely targets."""
        return self.explain() if self.explain else None


class Links:
    def __init__(self, paths: Iterable[str], read: Callable[[str], Note | None]) -> None:
        self.paths = Paths(paths)
        self._read = read

    def files(self, source: str, reference: Reference) -> list[str]:
        """The files that a reference could mean. A wiki link may also use a title or an alias."""
        by_name = self.paths.find(source, reference.path)
        if by_name or reference.style != "wiki":
            return by_name
        return self._aliased.get(fold_path(reference.path), [])

    def resolve(self, source: str, reference: Reference) -> Target:
        files = self.files(source, reference)
        return self._target(files, source, reference.path, reference.anchor)

    def find(self, source: str, written: str, anchor: str = "") -> Target:
        files = self.paths.find(source, written) or self._aliased.get(fold_path(written), [])
        return self._target(files, source, written, anchor)

    def _target(self, files: list[str], source: str, written: str, anchor: str) -> Target:
        if len(files) != 1:
            explain = partial(self._why_no_file, files, source, written)
            return Target(None, explain=explain, ambiguous=bool(files))
        note = self._read(files[0]) if anchor else None
        return _in_note(note, anchor) if note else Target(files[0])

    def _why_no_file(self, files: list[str], source: str, written: str) -> str:
        if files:
            return f"{written} could be {' or '.join(files[:5])}. Name its folder."
        if not places_for(source, written):
            return f"{written} leads outside the vault."
        return f"There is no file {written}.{self._hint(written)}"

    @cached_property
    def _aliased(self) -> dict[str, list[str]]:
        """Every note is read for this, so it waits until a name fits no file."""
        paths: dict[str, list[str]] = defaultdict(list)
        for note in filter(None, map(self._read, sorted(self.paths.all))):
            for name in set(map(fold_path, note.front.other_names)):
                paths[f"{name}.md"].append(note.path)
        return paths

    def _hint(self, written: str) -> str:
        name = posixpath.basename(written)
        if elsewhere := self.paths.find("", name):
            return f" Did you mean {' or '.join(elsewhere[:3])}?"
        names = {posixpath.basename(path) for path in self.paths.all}
        return did_you_mean(name, sorted(other for other in names if other[:1] == name[:1])[:500])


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


def find_heading(anchors: Anchors, anchor: str) -> Match:
    """The headings that an anchor names. Of Obsidian's path of headings, the last one counts."""
    match = anchors.find(anchor)
    if match.headings:
        return match
    return anchors.find(anchor_for(anchor.rpartition("#")[2]))  # which also drops signs such as ™


def has_block_id(text: str, anchor: str) -> bool:
    """Whether `text` carries an Obsidian block id such as `^shot`, which may touch an embed."""
    return bool(re.search(rf"(?:^|[\s\])]){re.escape(anchor)}(?:\s|$)", text))


def _in_note(note: Note, anchor: str) -> Target:
    if anchor.startswith("^"):
        lines = enumerate(note.lines, 1)
        line = next((n for n, text in lines if anchor in text and has_block_id(text, anchor)), None)
        if line is None:
            return Target(note.path, explain=lambda: f"{note.path} has no block {anchor}.")
        return Target(note.path, line=line)
    match = find_heading(note.anchors, anchor)
    if match.heading:
        return Target(note.path, match.heading, match.heading.line)
    explain = partial(_why_no_heading, note, anchor, match)
    return Target(note.path, explain=explain, ambiguous=bool(match.headings))


def _why_no_heading(note: Note, anchor: str, match: Match) -> str:
    options = match.headings or note.headings[:2000]
    public = [heading for heading in options if heading.line not in note.private_lines]
    if match.headings:
        return ambiguity(note.path, anchor, public)
    hint = did_you_mean(f"#{anchor}", _anchors_to_offer(public))
    return f"{note.path} has no heading #{anchor}.{hint}"


def ambiguity(path: str, anchor: str, headings: Iterable[Heading]) -> str:
    """The message for an anchor that fits several headings."""
    options = _anchors_to_offer(headings)[:5]
    return f"{path}#{anchor} is ambiguous: it could be {' or '.join(options)}. Name one."


def _anchors_to_offer(headings: Iterable[Heading]) -> list[str]:
    """The headings' anchors, except those that spell out a secret where masking misses it."""
    return [f"#{heading.anchor}" for heading in headings if mask(heading.title) == heading.title]


def fold_path(path: str) -> str:
    """A key that is equal for all spellings that macOS and Windows take for one file."""
    return unicodedata.normalize("NFC", path).casefold()
