"""Split preferences.md: who the user is goes to the profile, and how to work to the behaviors."""

import re
from collections import deque
from collections.abc import Sequence

from memorykit.entries.duplicates import write_context
from memorykit.entries.move import move_entries
from memorykit.entries.relink import Place, relink
from memorykit.errors import Refused
from memorykit.features.migrate.prose import headings_above, make_entries
from memorykit.features.migrate.report import Migration, entries
from memorykit.features.suggest.classify import LIKELY, classify
from memorykit.features.suggest.cues import type_of_heading
from memorykit.notes.entries import Entry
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


def split_preferences(draft: Draft, language: str, report: Migration) -> None:
    note = next(draft.notes([PREFERENCES]), None)
    if note is None:
        return
    involved = [note, *draft.notes(TYPES[type].path for type in "PB")]
    if obstacle := next(filter(None, map(draft.obstacle, involved)), None):
        report.skipped.append(obstacle)
        return
    make_entries(draft, note, _profile_or_behavior, language, report, whole=True)
    note = draft.require(PREFERENCES)
    above = [[one.title for one in headings_above(note, entry.heading)] for entry in note.entries]
    draft.edit(PREFERENCES, _context_edits(note, above, language))
    arrived = _move_all(draft, language, report)
    if not arrived or draft.require(PREFERENCES).entries:
        return
    first_under: dict[str, Place] = {}
    contexts = []
    for entry, titles in zip(note.entries, above, strict=True):
        there = arrived[entry.type or "P"].popleft()
        contexts.append(there.body.value("context"))
        for title in ("", *titles):
            first_under.setdefault(title, Place.of(there.path, there.heading))
    if _says_nothing_more(left := draft.require(PREFERENCES), first_under, "\n".join(contexts)):
        _remove(draft, left, first_under, report)


def _profile_or_behavior(above: Sequence[str], text: str) -> str:
    topics = [title for title in above if not _SAYS_NOTHING.fullmatch(title)]
    for type in map(type_of_heading, reversed(topics)):
        if type in ("P", "B"):
            return type
    guess = classify(text)
    is_rule = lasting_kind(text) == "rule" or (guess.type == "B" and guess.confidence >= LIKELY)
    return "B" if is_rule else "P"


def _context_edits(note: Note, above: list[list[str]], language: str) -> list[Edit]:
    return [
        entry.with_value("context", write_context(titles, ()), language).edit()
        for entry, titles in zip(note.entries, above, strict=True)
        if titles and not entry.body.value("context")
    ]


def _move_all(draft: Draft, language: str, report: Migration) -> dict[str, deque[Entry]]:
    """A type at a time, since each move reads every reference in the vault."""
    arrived = {}
    for type in dict.fromkeys(entry.type or "P" for entry in draft.require(PREFERENCES).entries):
        leaving = [one for one in draft.require(PREFERENCES).entries if (one.type or "P") == type]
        try:
            there, followed = move_entries(draft, leaving, TYPES[type].path, language)
        except Refused as reason:
            report.skipped.append(Problem(PREFERENCES, leaving[0].line, str(reason)))
            continue
        arrived[type] = deque(there)
        report._refs |= followed.refs
        report.skipped += followed.skipped
        report.did(PREFERENCES, f"gives {entries(len(there))} to {TYPES[type].path}")
    return arrived


def _says_nothing_more(note: Note, first_under: dict[str, Place], contexts: str) -> bool:
    """Nothing is left but its title, rules, and the headings that are now contexts."""
    spent = set[int]()
    for heading in note.headings:
        is_title = heading == note.headings[0] and heading.level == 1
        is_context = heading.title in first_under and write_context([heading.title], ()) in contexts
        if _NAMES_THE_FILE.search(heading.title) if is_title else is_context:
            spent.add(heading.line)
    for block in note.blocks:
        if block.kind == "rule" or block.first in spent:
            spent.update(range(block.first, block.last + 1))
    return all(number in spent for number, line in enumerate(note.lines, 1) if line.strip())


def _remove(draft: Draft, note: Note, first_under: dict[str, Place], report: Migration) -> None:
    def new_place(source: Note, reference: Reference) -> Place | None:
        target = draft.links.resolve(source.path, reference)
        if target.path != PREFERENCES:
            return None
        section = target.heading and target.heading.level > 1 and first_under[target.heading.title]
        return section or Place(first_under[""].path)

    relink(draft, draft.notes(), new_place)
    draft.write(PREFERENCES, None)
    report.did(PREFERENCES, "is then empty, and is removed")
