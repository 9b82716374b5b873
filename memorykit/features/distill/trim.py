"""Cut old filed items down to a skeleton, where their entry holds all that is cut."""

import posixpath
import re
from collections.abc import Iterable
from datetime import date

from memorykit.entries.duplicates import key_of, keys_of
from memorykit.notes.entries import Entry
from memorykit.notes.items import Item
from memorykit.notes.lines import Edit
from memorykit.notes.marks import without_mark
from memorykit.notes.note import Note
from memorykit.notes.parsed_item import ParsedItem, parse_item
from memorykit.notes.references import ARROWS, read_references, split_trailing
from memorykit.notes.relative import is_surely_relative, relative_paths
from memorykit.notes.titles import says_something
from memorykit.store.draft import Draft
from memorykit.text.private import private_spans
from memorykit.text.sentences import first_clause
from memorykit.text.words import fold

KEPT_WHOLE_DAYS = 3

_BLOCK_ID = re.compile(r"(?:^|\s)\^[A-Za-z0-9-]+(?:\s|$)")


class _Entries:
    """The entries that items were filed to. Each is read once, however many items it took."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._read: dict[tuple[str, int], tuple[Entry, frozenset[str]]] = {}

    def holding_all(self, log: Note, parsed: ParsedItem) -> Entry | None:
        """The item's entry, if that holds all of the item's wording and fields."""
        reference = parsed.filed_to
        paths = self._draft.links.paths.find(log.path, reference.path) if reference else []
        note = next(self._draft.notes(paths), None) if len(paths) == 1 else None
        heading = note.anchors.find(reference.anchor).heading if note and reference else None
        if not (note and heading) or note.conflict_line:
            return None
        if (note.path, heading.line) not in self._read:
            entry = note.section(heading)
            self._read[note.path, heading.line] = entry, keys_of(entry)
        entry, keys = self._read[note.path, heading.line]
        has_fields = all(entry.body.value(name) == value for name, value in parsed.facts.items())
        return (
            entry if has_fields and keys.issuperset(map(key_of, parsed.wording.values())) else None
        )


def trimmable(
    draft: Draft, logs: Iterable[Note], today: date, trim_from: date | bool
) -> dict[str, list[Edit]]:
    """By log: an edit for each item that may be trimmed."""
    if trim_from is False:
        return {}
    earliest = date.min if trim_from is True else trim_from
    found, entries = {}, _Entries(draft)
    for log in logs:
        day = log.log_date
        if day is None or day < earliest or (today - day).days <= KEPT_WHOLE_DAYS:
            continue
        whole = (item for item in log.items if item.filed and not is_skeleton(item))
        edits = [item.marked([line]) for item in whole if (line := _skeleton(entries, log, item))]
        if edits and not draft.obstacle(log):
            found[log.path] = edits
    return found


def is_skeleton(item: Item) -> bool:
    lead = split_trailing(item.tag.rest)[0] if item.tag else ""
    clause = first_clause(lead)
    return len(item.lines) == 1 and (clause == lead or fold(clause) == fold(lead))


def _skeleton(entries: _Entries, log: Note, item: Item) -> str | None:
    """The item's trimmed line. None if there is nothing to cut, or its entry lacks that."""
    parsed = parse_item(item, log.path)
    clause = first_clause(parsed.lead)
    if not item.tag or not clause or (len(item.lines) == 1 and fold(clause) == fold(parsed.lead)):
        return None
    if not says_something(clause) or private_spans("\n".join(item.lines)):
        return None
    entry = entries.holding_all(log, parsed)
    if entry is None or _works_only_there(log, item, entry):
        return None
    tag = item.content[0][: item.tag.end]
    if item.tag.rest != item.content[0][item.tag.end :]:  # bold that the tag shares with the text
        tag = tag.replace(item.tag.rest[:2], "", 1)
    kept = {(found.path, found.anchor) for found in read_references(clause)}
    references = [
        item.lines[found.line - 1][found.start : found.end]
        for found in sorted(
            (*parsed.related, parsed.filed_to), key=lambda link: link == parsed.filed_to
        )
        if found and (found.path, found.anchor) not in kept
    ]
    arrows = [link if link.startswith(ARROWS) else f"→ {link}" for link in references]
    skeleton = " ".join([item.prefix + tag + clause, *dict.fromkeys(arrows)])
    return None if [skeleton] == [without_mark(line) for line in item.lines] else skeleton


def _works_only_there(log: Note, item: Item, entry: Entry) -> bool:
    """Whether the item has a `^block` id, or a path that may work only from the log's folder."""
    paths = (path for line in item.lines for path in relative_paths(line))
    return any(map(_BLOCK_ID.search, item.lines)) or (
        posixpath.dirname(log.path) != posixpath.dirname(entry.path)
        and not all(is_surely_relative(path) or path.endswith(".md") for path in paths)
    )
