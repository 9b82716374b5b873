"""Step 7: cut old filed items down to a skeleton, where their entry holds all that is cut."""

import posixpath
import re
from collections.abc import Iterable
from datetime import date

from memorykit.entries.duplicates import key_of
from memorykit.notes.entries import Entry
from memorykit.notes.items import Item
from memorykit.notes.lines import Edit
from memorykit.notes.marks import without_mark
from memorykit.notes.note import Note
from memorykit.notes.parsed_item import ParsedItem, parse_item
from memorykit.notes.references import ARROWS, read_references, split_trailing
from memorykit.notes.relative import is_surely_relative, relative_paths
from memorykit.store.draft import Draft
from memorykit.text.sentences import first_clause
from memorykit.text.words import fold

KEPT_WHOLE_DAYS = 3

_BLOCK_ID = re.compile(r"(?:^|\s)\^[A-Za-z0-9-]+(?:\s|$)")


def trimmable(
    draft: Draft, logs: Iterable[Note], today: date, trim_from: date | bool
) -> dict[str, list[Edit]]:
    """By log: an edit for each item that may be trimmed."""
    if trim_from is False:
        return {}
    earliest = date.min if trim_from is True else trim_from
    found = {}
    for log in logs:
        day = log.log_date
        if day is None or day < earliest or (today - day).days <= KEPT_WHOLE_DAYS:
            continue
        whole = (item for item in log.items if item.filed and not is_skeleton(item))
        edits = [item.marked([line]) for item in whole if (line := _skeleton(draft, log, item))]
        if edits and not draft.obstacle(log):
            found[log.path] = edits
    return found


def is_skeleton(item: Item) -> bool:
    lead = split_trailing(item.tag.rest)[0] if item.tag else ""
    clause = first_clause(lead)
    return len(item.lines) == 1 and (clause == lead or fold(clause) == fold(lead))


def _skeleton(draft: Draft, log: Note, item: Item) -> str | None:
    """None if there is nothing to cut, or the entry does not hold it."""
    said = parse_item(item, log.path)
    clause = first_clause(said.lead)
    if not item.tag or not clause or (len(item.lines) == 1 and fold(clause) == fold(said.lead)):
        return None
    entry = _entry_of(draft, log, said)
    if entry is None or not _holds_all(entry, said) or _works_only_there(log, item, entry):
        return None
    tag = item.content[0][: item.tag.end]
    if item.tag.rest != item.content[0][item.tag.end :]:  # bold that the tag shares with the text
        tag = tag.replace(item.tag.rest[:2], "", 1)
    kept = {(found.path, found.anchor) for found in read_references(clause)}
    references = [
        item.lines[found.line - 1][found.start : found.end]
        for found in sorted((*said.related, said.filed_to), key=lambda one: one == said.filed_to)
        if found and (found.path, found.anchor) not in kept
    ]
    arrows = [one if one.startswith(ARROWS) else f"→ {one}" for one in references]
    skeleton = " ".join([item.prefix + tag + clause, *dict.fromkeys(arrows)])
    return None if [skeleton] == [without_mark(line) for line in item.lines] else skeleton


def _entry_of(draft: Draft, log: Note, said: ParsedItem) -> Entry | None:
    reference = said.filed_to
    paths = draft.links.paths.find(log.path, reference.path) if reference else []
    note = next(draft.notes(paths), None) if len(paths) == 1 else None
    heading = note.anchors.find(reference.anchor).heading if note and reference else None
    return note.section(heading) if note and heading and not note.conflict_line else None


def _works_only_there(log: Note, item: Item, entry: Entry) -> bool:
    """Links name a block's id by its file, and `img/a.png` may be meant from the log's folder."""
    paths = (path for line in item.lines for path in relative_paths(line))
    return any(map(_BLOCK_ID.search, item.lines)) or (
        posixpath.dirname(log.path) != posixpath.dirname(entry.path)
        and not all(is_surely_relative(path) or path.endswith(".md") for path in paths)
    )


def _holds_all(entry: Entry, said: ParsedItem) -> bool:
    statements = [*entry.wording, *entry.body.statements("history")]
    held = {key_of(statement) for statement in statements} | {fold(entry.title)}
    return all(key_of(statement) in held for statement in said.wording.values()) and all(
        entry.body.value(field) == value for field, value in said.facts.items()
    )
