"""What a reference leads to. No reference leads outside the vault."""

import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from memorykit.errors import did_you_mean
from memorykit.notes.blocks import Block, code_lines, walk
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

_BULLET_LINE = re.compile(r"\s+[-*+] ")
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


def all_references(note: Note) -> list[Reference]:
    """A note's references, and the links in the further places where other tools put them."""
    if not any(map(_may_link, note.lines)):
        return []
    found = set(note.references)
    for number, line in linking_lines(note):
        found.update(read_addresses(line, number))
        if number <= note.front.length or _BULLET_LINE.match(line):
            links = read_references(line, number)
            found.update(link for link in links if link.style != "arrow")
    return sorted(found)


def linking_lines(note: Note) -> Iterator[tuple[int, str]]:
    """The numbered lines where a link is live: front matter and the owner's text, but no code."""
    code = code_lines([block for block in walk(note.blocks) if _is_real_code(note, block)])
    for number, (line, written) in enumerate(zip(note.lines, note.written, strict=True), 1):
        if _may_link(line) and number not in code and (written or number <= note.front.length):
            yield number, line


def _may_link(line: str) -> bool:
    return may_refer(line) or "](" in line


def _is_real_code(note: Note, block: Block) -> bool:
    """Outliners indent bullets under a heading or a property, which Markdown takes for code."""
    is_outline = not block.markup and _BULLET_LINE.match(note.lines[block.first - 1])
    return block.kind == "code" and not is_outline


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
        if len(files) > 1:
            flaw = f"{written} could be {' or '.join(files[:5])}. Name its folder."
            return Target(None, flaw=flaw, ambiguous=True)
        if not files:
            if not places_for(source, written):
                return Target(None, flaw=f"{written} leads outside the vault.")
            return Target(None, flaw=f"There is no file {written}.{self._hint(written)}")
        note = self._read(files[0]) if anchor else None
        return _in_note(note, anchor) if note else Target(files[0])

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
        flaw = None if line else f"{note.path} has no block {anchor}."
        return Target(note.path, line=line or 1, flaw=flaw)
    match = find_heading(note.anchors, anchor)
    if match.heading:
        return Target(note.path, match.heading, match.heading.line)
    options = match.headings or note.headings[:2000]
    public = [heading for heading in options if heading.line not in note.private_lines]
    if match.headings:
        return Target(note.path, flaw=ambiguity(note.path, anchor, public), ambiguous=True)
    hint = did_you_mean(f"#{anchor}", _anchors_to_offer(public))
    return Target(note.path, flaw=f"{note.path} has no heading #{anchor}.{hint}")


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
