"""Split preferences.md, or the owner's text in MEMORY.md, into entries of the category files."""

import re
from collections import deque
from collections.abc import Iterator, Sequence

from memorykit.entries.digest import HOST_LIMIT, Size
from memorykit.entries.duplicates import write_context
from memorykit.entries.move import move_entries
from memorykit.entries.relink import Place, relink
from memorykit.errors import Refused
from memorykit.features.migrate.prose import Cutting, count_entries, headings_above, make_entries
from memorykit.features.migrate.report import Migration, entries
from memorykit.features.suggest.classify import LIKELY, classify
from memorykit.features.suggest.cues import type_of_heading
from memorykit.notes.entries import Entry
from memorykit.notes.layout import DIGEST
from memorykit.notes.lines import Edit
from memorykit.notes.note import Note
from memorykit.notes.problem import Problem
from memorykit.notes.references import Reference
from memorykit.notes.tags import TYPES
from memorykit.store.draft import Draft
from memorykit.text.cues import lasting_kind

PREFERENCES = "memory/preferences.md"

#: A heading that only repeats what the whole file is.
_SAYS_NOTHING = re.compile(r"\W*(?:(?:user |general )?preferences|general|(?:用户)?偏好)\W*", re.I)
_NAMES_THE_FILE = re.compile("preference|偏好|喜好", re.I)
#: A MEMORY.md that would give fewer is better read whole.
_WORTH_SPLITTING = 8


def split_preferences(draft: Draft, language: str, report: Migration) -> None:
    """Who the user is goes to the profile, and how to work to the behaviors."""
    cutting = Cutting(_profile_or_behavior, keeps_openings=False)
    if not (first_under := _split(draft, PREFERENCES, cutting, language, report)):
        return
    left = draft.require(PREFERENCES)
    spent = _spent_lines(left, first_under)
    spent |= {block.first for block in left.blocks if block.kind == "rule"}
    spent |= {h.line for h in left.headings[:1] if h.level == 1 and _NAMES_THE_FILE.search(h.title)}
    if all(number in spent for number, line in enumerate(left.lines, 1) if line.strip()):
        _redirect(draft, left, first_under, spent, Place(first_under[0].path))
        draft.write(PREFERENCES, None)
        report.did(PREFERENCES, "is then empty, and is removed")


def split_digest(draft: Draft, language: str, report: Migration, *, wanted: bool) -> None:
    """Move the owner's sections out of MEMORY.md. Unless that is `wanted`, only offer it."""
    note = next(draft.notes([DIGEST]), None)
    if note is None:
        return
    cutting = Cutting(_any_type, keeps_openings=False, keeps_sections_whole=True)
    if not wanted:
        number = count_entries(note, cutting, language) + len(note.entries)
        is_oversized = not Size.of(note.lines).fits(HOST_LIMIT)
        report.can_split = number if is_oversized or number >= _WORTH_SPLITTING else 0
        return
    if (block := note.managed_block) and not draft.obstacle(note):
        # It could stand inside a section. It is made anew afterwards.
        ours = (n for n in range(block.first, block.last + 1) if not note.written[n - 1])
        draft.edit(DIGEST, [Edit(number, number) for number in ours])
    if first_under := _split(draft, DIGEST, cutting, language, report):
        left = draft.require(DIGEST)
        spent = _spent_lines(left, first_under)
        _redirect(draft, left, first_under, spent, None)
        draft.edit(DIGEST, _removals(draft.require(DIGEST), spent))
    else:
        draft.write(DIGEST, note.data)


def _profile_or_behavior(above: Sequence[str], text: str) -> str:
    topics = [title for title in above if not _SAYS_NOTHING.fullmatch(title)]
    for type in map(type_of_heading, reversed(topics)):
        if type in ("P", "B"):
            return type
    guess = classify(text)
    is_rule = lasting_kind(text) == "rule" or (guess.type == "B" and guess.confidence >= LIKELY)
    return "B" if is_rule else "P"


def _any_type(above: Sequence[str], text: str) -> str:
    """By the nearest heading that names a type, else by the words. What is unclear is knowledge."""
    if named := next(filter(None, map(type_of_heading, reversed(above))), None):
        return named
    guess = classify(text, above)
    return guess.type if guess.confidence >= LIKELY else "K"


def _split(
    draft: Draft, path: str, cutting: Cutting, language: str, report: Migration
) -> dict[int, Place]:
    """Make entries of a file's text, and move them out.

    Returns where the first entry of each section went, by the number of its heading among
    those that stay; 0 is the whole file. It is empty unless every entry moved.
    """
    note = next(draft.notes([path]), None)
    if note is None:
        return {}
    if obstacle := _obstacle(draft, note):
        report.skipped.append(obstacle)
        return {}
    make_entries(draft, note, cutting, language, report)
    note = draft.require(path)
    above_line = headings_above(note)
    sections = [above_line[entry.heading.line] for entry in note.entries]
    titles = [[heading.title for heading in above] for above in sections]
    draft.edit(path, _context_edits(note, titles, language))
    arrived = _move_all(draft, path, language, report)
    if draft.require(path).entries:
        return {}
    inside = {n for entry in note.entries for n in range(entry.line, entry.end_line + 1)}
    staying = (heading.line for heading in note.headings if heading.line not in inside)
    numbers = {line: number for number, line in enumerate(staying, 1)}
    first_under: dict[int, Place] = {}
    for entry, above, names in zip(note.entries, sections, titles, strict=True):
        there = arrived[entry.type or "K"].popleft()
        # A heading may go only if its words went along.
        has_them = write_context(names, ()) in there.body.value("context")
        for number in (0, *(numbers[heading.line] for heading in above if has_them)):
            first_under.setdefault(number, Place.of(there.path, there.heading))
    return first_under


def _obstacle(draft: Draft, note: Note) -> Problem | None:
    if hidden := next((b.first for b in note.blocks if b.first in note.private_lines), None):
        cause = "Not split: a <private> part spans several blocks, and would be torn apart."
        return Problem(note.path, hidden, f"{cause} Move it to a file of its own.")
    involved = [note, *draft.notes(kind.path for kind in TYPES.values())]
    return next(filter(None, map(draft.obstacle, involved)), None)


def _context_edits(note: Note, above: list[list[str]], language: str) -> list[Edit]:
    return [
        entry.with_value("context", write_context(titles, ()), language).edit()
        for entry, titles in zip(note.entries, above, strict=True)
        if titles and not entry.body.value("context")
    ]


def _move_all(draft: Draft, path: str, language: str, report: Migration) -> dict[str, deque[Entry]]:
    """Move the entries a type at a time, since each move reads every reference in the vault."""
    arrived = {}
    for type in dict.fromkeys(entry.type or "K" for entry in draft.require(path).entries):
        leaving = [entry for entry in draft.require(path).entries if (entry.type or "K") == type]
        try:
            there, followed = move_entries(draft, leaving, TYPES[type].path, language)
        except Refused as reason:
            report.skipped.append(Problem(path, leaving[0].line, str(reason)))
            continue
        arrived[type] = deque(there)
        report._refs |= followed.refs
        report.skipped += followed.skipped
        report.did(path, f"gives {entries(len(there))} to {TYPES[type].path}")
    return arrived


def _spent_lines(note: Note, first_under: dict[int, Place]) -> set[int]:
    """The lines of the headings that are now only the Context of entries elsewhere."""
    position = {heading.line: number for number, heading in enumerate(note.headings, 1)}
    spent: set[int] = set()
    kept_at = 0  # the level of the nearest heading below that stays; 7 for text
    for block in reversed(note.blocks):
        if number := position.get(block.first):
            level = note.headings[number - 1].level
            if number in first_under and kept_at <= level:
                spent.update(range(block.first, block.last + 1))
            else:
                kept_at = level
        elif block.kind != "rule":
            kept_at = 7
    return spent


def _removals(note: Note, spent: set[int]) -> Iterator[Edit]:
    """Edits that drop the spent lines, and the rules and blank lines which then part nothing."""
    rules = {block.first for block in note.blocks if block.kind == "rule"}
    gap: list[int] = []
    for number, line in enumerate([*note.lines, "end"], 1):
        if number in spent or number in rules or not line.strip():
            gap.append(number)
            continue
        is_last = number > len(note.lines)
        if gap and (is_last or spent.intersection(gap) or len(rules.intersection(gap)) > 1):
            yield Edit(gap[0], gap[-1], [] if is_last else [""])
        gap = []


def _redirect(
    draft: Draft, note: Note, first_under: dict[int, Place], spent: set[int], rest: Place | None
) -> None:
    """Point references to a spent heading at its first entry, and others to `note` at `rest`."""
    places = {
        heading: first_under.get(number)
        for number, heading in enumerate(note.headings, 1)
        if heading.line in spent
    }

    def new_place(source: Note, reference: Reference) -> Place | None:
        if draft.links.files(source.path, reference) != [note.path]:
            return None
        heading = draft.links.resolve(source.path, reference).heading
        return (places.get(heading) if heading else None) or rest

    relink(draft, draft.notes(), new_place)
