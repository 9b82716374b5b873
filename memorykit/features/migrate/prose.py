"""Make entries of prose. Headings get a tag and loose text gets a heading; no word changes."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, count

from memorykit.entries.relink import Follower
from memorykit.features.migrate.report import Migration, entries
from memorykit.features.suggest.cues import type_of_heading
from memorykit.notes.blocks import Block, bullet_content
from memorykit.notes.dates import DAY, read_period, without_versions
from memorykit.notes.headings import Anchors, Heading, fold_anchor, heading_text
from memorykit.notes.items import heading_topic
from memorykit.notes.labels import read_label
from memorykit.notes.layout import DIGEST
from memorykit.notes.lines import Edit
from memorykit.notes.note import Note
from memorykit.notes.references import anchor_for
from memorykit.notes.tags import TYPE_OF_FILE, TYPES, read_tag, with_tag
from memorykit.notes.titles import title_for
from memorykit.store.draft import Draft
from memorykit.text.secrets import mask
from memorykit.text.words import columns

#: A longer list is many facts under a topic, and too much to recall as one.
_MOST_BULLETS = 8
#: A section that is kept whole may be this long.
_MOST_CHARACTERS = 2_000
_SHORT_TITLE_COLUMNS = 20
_ABOUT_THE_FILE = re.compile(
    r"\W*(?:summary|statistics|stats|index|(?:table of )?contents|摘要|统计|索引|目录)\W*", re.I
)
_PART_OF_AN_ENTRY = re.compile(
    r"\W*(?:problem|symptoms?|(?:root )?cause|solution|fix|steps|example|result|why|context"
    r"|问题|现象|原因|解决(?:方案|办法)?|方案|步骤|示例|结果|背景)\W*",
    re.IGNORECASE,
)
_LEADING_DATE = re.compile(rf"\W{{0,3}}(?:{DAY.pattern}|\d{{4}}-\d\d(?:-XX)?)[\s*\]:：,，–—-]*")

#: The type for some text, given the headings that it stands under.
Typer = Callable[[Sequence[str], str], str]


@dataclass(frozen=True)
class Cutting:
    """How a file's prose is cut into entries."""

    typer: Typer
    #: The paragraph that opens a file or a group of sections describes it, and is no entry.
    keeps_openings: bool = True
    #: A section is one subject, so its text stays together, and a short title gets its section's.
    keeps_sections_whole: bool = False


@dataclass
class _Section:
    heading: Heading | None
    blocks: list[Block] = field(default_factory=list)
    inner: list["_Section"] = field(default_factory=list)


def type_category_files(draft: Draft, language: str, report: Migration) -> None:
    for note in draft.notes(TYPE_OF_FILE):
        cutting = Cutting(_always(TYPE_OF_FILE[note.path]))
        if made := make_entries(draft, note, cutting, language, report):
            report.did(note.path, f"prose becomes {entries(made)}, with the text intact")


def _always(type: str) -> Typer:
    return lambda _above, _text: type


def count_entries(note: Note, cutting: Cutting, language: str) -> int:
    """How many entries `make_entries` would make."""
    return len([*_Cutter(note, cutting, language).edits()])


def make_entries(
    draft: Draft, note: Note, cutting: Cutting, language: str, report: Migration
) -> int:
    """Make entries of a note's prose where it stands, and return how many."""
    cutter = _Cutter(note, cutting, language)
    edits = list(cutter.edits())
    if edits and (obstacle := draft.obstacle(note)):
        report.skipped.append(obstacle)
    elif edits:
        follower = Follower(draft, [note.path])
        draft.edit(note.path, edits)
        now = draft.require(note.path)
        kept = [heading for heading in now.headings if heading.title not in cutter.new_titles]
        if len(kept) == len(note.headings):
            follower.headings_went(note.path, note.headings, note.path, kept)
            report.skipped += follower.follow().skipped
        draft.edit(note.path, _dates(draft.require(note.path), note, language))
        return len(edits)
    return 0


def _dates(note: Note, before: Note, language: str) -> Iterator[Edit]:
    """Edits that date each new entry, where the owner's words give a date."""
    old, sections = {entry.heading_line for entry in before.entries}, headings_above(note)
    for entry in note.entries:
        if entry.heading_line in old or entry.body.value("date"):
            continue
        opening = bullet_content([next(filter(None, entry.body.lines), "")])[0]
        leading = _leading_date(opening)
        above = [outer.title for outer in reversed(sections[entry.heading.line])]
        titles = map(without_versions, [entry.title, *above])
        periods = map(read_period, [leading[0] if leading else "", *titles])
        if period := next(filter(None, periods), None):
            yield entry.with_value("date", str(period), language).edit()


def _leading_date(text: str) -> re.Match[str] | None:
    found = _LEADING_DATE.match(text)
    return found if found and without_versions(text).startswith(found[0]) else None


def headings_above(note: Note) -> dict[int, list[Heading]]:
    """By each heading's line, the sections it stands in: outermost first, without the title."""
    found: dict[int, list[Heading]] = {}
    above: list[Heading] = []
    for heading in note.headings:
        above = [outer for outer in above if outer.level < heading.level]
        found[heading.line] = [outer for outer in above if outer.level > 1 and not outer.type]
        above.append(heading)
    return found


class _Cutter:
    def __init__(self, note: Note, cutting: Cutting, language: str) -> None:
        self._note, self._cutting, self._language = note, cutting, language
        self._typer = cutting.typer
        self._anchors = Anchors(note.headings)
        self.new_titles: set[str] = set()

    def edits(self) -> Iterator[Edit]:
        top = self._outline()
        is_flat = all(
            self._is_one_entry(part, []) or not self._has_text(part) for part in top.inner
        )
        is_opening = bool(top.inner) and self._cutting.keeps_openings
        if self._note.path == DIGEST:  # it stays, and so do the few words that describe it
            paragraphs = sum(block.kind == "paragraph" for block in top.blocks)
            is_opening = bool(top.inner) or paragraphs <= _MOST_BULLETS
        yield from self._loose(top, [], is_opening)
        for section in top.inner:
            yield from self._section(section, [], is_flat)

    def _outline(self) -> _Section:
        note, path = self._note, [_Section(None)]
        headings = {heading.line: heading for heading in note.headings}
        for block in note.blocks:
            heading = headings.get(block.first)
            if heading is None:
                if not (note.summary and block.first == note.summary.first):
                    path[-1].blocks.append(block)
            elif heading.level > 1 or heading.type or heading != note.headings[0]:
                path = [
                    outer
                    for outer in path
                    if not outer.heading or outer.heading.level < heading.level
                ]
                path[-1].inner.append(_Section(heading))
                path.append(path[-1].inner[-1])
        return path[0]

    def _section(self, section: _Section, above: list[str], is_flat: bool) -> Iterator[Edit]:
        heading = section.heading
        assert heading
        if heading.type or _ABOUT_THE_FILE.fullmatch(heading.title):
            return
        if self._is_one_entry(section, above):
            yield self._tagged(section, heading, above, is_flat)
            return
        above = [*above, heading.title]
        is_opening = bool(section.inner) and self._cutting.keeps_openings
        yield from self._loose(section, above, is_opening)
        for inner in section.inner:
            yield from self._section(inner, above, is_flat=False)

    def _has_text(self, section: _Section) -> bool:
        own = any(block.kind != "rule" for block in section.blocks)
        return own or any(map(self._has_text, section.inner))

    def _is_one_entry(self, section: _Section, above: list[str]) -> bool:
        heading = section.heading
        if not heading or not fold_anchor(heading.title) or not self._has_text(section):
            return False
        if heading.type or heading.level == 6:
            return True
        if section.inner:
            titles = (inner.heading.title for inner in section.inner if inner.heading)
            return all(map(_PART_OF_AN_ENTRY.fullmatch, titles))
        units = list(self._units(section.blocks))
        texts = [self._text(unit) for unit in units]
        if any(unit[0].kind != "bullet" for unit in units) or any(map(read_label, texts)):
            return True
        types = {self._typer([*above, heading.title], text) for text in texts}
        is_timeline = types == {"E"} and (
            not heading_topic(_LEADING_DATE.sub("", heading.title, count=1))
            or all(map(_leading_date, texts))
        )
        is_too_much = len(types) > 1 or len(units) > _MOST_BULLETS
        return not is_timeline and (not is_too_much or self._stays_together(section))

    def _stays_together(self, section: _Section) -> bool:
        """Not so a long list of lessons, rules or the like, each of which stands alone."""
        if not (self._cutting.keeps_sections_whole and section.heading and section.blocks):
            return False
        if len(section.blocks) <= _MOST_BULLETS:
            return True
        is_short = len(self._text(section.blocks)) <= _MOST_CHARACTERS
        return is_short and not type_of_heading(section.heading.title)

    def _qualified(self, title: str, above: list[str], is_taken: bool) -> str:
        """A title such as "Status" says nothing once it has left its section."""
        says_little = is_taken or columns(title) <= _SHORT_TITLE_COLUMNS
        if above and says_little and self._cutting.keeps_sections_whole:
            return f"{title_for(above[-1])}: {title}"
        return title

    def _tagged(self, section: _Section, heading: Heading, above: list[str], is_flat: bool) -> Edit:
        line = self._note.lines[heading.line - 1]
        text = heading_text(line)
        hashes = line[: len(line) - len(text)] if line.lstrip().startswith("#") else ""
        if is_flat and hashes == "## " and not section.inner:
            hashes = "### "
        body = self._text(section.blocks) if section.blocks else ""
        type = self._typer([*above, heading.title], body)
        text = self._qualified(text, above, is_taken=heading.anchor != anchor_for(heading.title))
        return Edit(heading.line, heading.line, [hashes + with_tag(type, text)])

    def _loose(self, section: _Section, above: list[str], is_opening: bool) -> Iterator[Edit]:
        level = max(3, section.heading.level + 1) if section.heading else 3
        # A shallower heading would take in the sections that follow it.
        level = max([level, *(inner.heading.level for inner in section.inner[:1] if inner.heading)])
        units = list(self._units(section.blocks))
        if section.inner and self._stays_together(section):
            units = [[*chain(*units)]] if units else []
        for unit in units:
            text = self._text(unit)
            if is_opening and len(unit) == 1 and unit[0].kind != "bullet":
                continue
            tag = read_tag(text)
            type = self._typer(above, text)
            title = self._free_title(tag.rest if tag else text, type, above)
            gap = [""] if unit[0].first > 1 and self._note.lines[unit[0].first - 2].strip() else []
            heading = f"{'#' * level} {with_tag(type, title)}"
            yield Edit.insert_after(unit[0].first - 1, [*gap, heading])

    def _units(self, blocks: Sequence[Block]) -> Iterator[list[Block]]:
        """Each bullet or paragraph, with the code, table, steps or list that belongs to it."""
        unit: list[Block] = []
        for block in blocks:
            line = self._note.lines[block.first - 1].strip()
            introduced = unit and unit[0].kind == "paragraph" and block.kind == "bullet"
            introduced = introduced and self._text(unit[:1]).rstrip("*").endswith((":", "："))
            is_step = line[0].isdigit() and not _leading_date(self._text([block]))
            is_text = block.kind == "paragraph" or (block.kind == "bullet" and block.lead)
            if block.kind == "rule" or line.startswith("<!--"):
                continue
            if unit and (introduced or not is_text or (is_step and block.kind == "bullet")):
                unit.append(block)
            elif is_text or block.kind in ("table", "code"):
                yield from [unit] if unit else []
                unit = [block]
        yield from [unit] if unit else []

    def _text(self, blocks: Sequence[Block]) -> str:
        return "\n".join(bullet_content(self._note.lines[blocks[0].first - 1 : blocks[-1].last]))

    def _free_title(self, text: str, type: str, above: list[str]) -> str:
        line = mask(text).partition("\n")[0].strip("|`~ ").replace("**", "")
        dated = _leading_date(line)
        title = title_for(line[dated.end() if dated else 0 :])
        if not fold_anchor(title):
            title = TYPES[type].name[self._language]
        title = self._qualified(title, above, self._anchors.is_taken(title))
        numbered = (f"{title} ({number})" if number > 1 else title for number in count(1))
        free = next(title for title in numbered if not self._anchors.is_taken(title))
        self._anchors.add(Heading(0, 3, free, None, free))
        self.new_titles.add(free)
        return free
