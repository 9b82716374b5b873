"""Send each tagged item to its type's file, and mark it in the log."""

import re
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from memorykit.entries import merge, statuses
from memorykit.entries.category import Category
from memorykit.entries.duplicates import write_context
from memorykit.entries.lookalikes import lookalikes
from memorykit.entries.relink import Place
from memorykit.entries.tombstones import Tombstones
from memorykit.errors import MemorykitError, Refused
from memorykit.features.distill.report import DistillReport, FiledItem
from memorykit.notes.items import Item
from memorykit.notes.layout import cold_path
from memorykit.notes.lines import Edit
from memorykit.notes.links import ambiguity
from memorykit.notes.marks import read_mark, without_mark
from memorykit.notes.note import Note
from memorykit.notes.parsed_item import ParsedItem, parse_item
from memorykit.notes.problem import Problem
from memorykit.notes.references import (
    Reference,
    references_in,
    retargeted,
    write_link,
    write_reference,
)
from memorykit.notes.tags import TYPES
from memorykit.store.draft import Draft
from memorykit.text.secrets import find_credentials

#: Between digits it belongs to a date or a range, and after capitals to a name such as JIRA-12.
_HYPHEN_FOR_A_SPACE = re.compile(
    r"(?<=[^\s\d])(?:(?<![A-Z]{2})-(?=\S)|-(?=[^\s\d]))|(?<=\d)-(?=[^\s\d])"
)


class _Filed(NamedTuple):
    item: Item
    parsed: ParsedItem
    category: Category
    action: str
    entry_line: int


class ItemFiler:
    def __init__(self, draft: Draft, language: str, link_style: str, report: DistillReport) -> None:
        self._draft, self._report = draft, report
        self._language, self._style = language, link_style
        self._categories: dict[str, Category] = {}
        self._tombstones = Tombstones(draft)

    def file(self, logs: Iterable[Note]) -> None:
        done = {log.path: self._file_log(log) for log in logs}
        # Entries first: a crash must never leave a mark whose entry is missing.
        for category in self._categories.values():
            category.save()
        for path, items in done.items():
            self._draft.edit(path, [self._mark(path, filed) for filed in items])
        for category in self._categories.values():
            self._report.mended += category.update_references()
            if category.type != "E":
                self._report.lookalikes += [(a.ref, b.ref) for a, b in lookalikes(category)]

    def _file_log(self, log: Note) -> list[_Filed]:
        waiting = [item for item in log.items if item.type and not item.filed]
        if (waiting or log.unwritable) and (obstacle := self._draft.obstacle(log)):
            self._report.skip(obstacle)
            return []
        for problem in log.missed_items:
            self._report.skip(problem)
        done = []
        for item in waiting:
            parsed = parse_item(item, log.path)
            try:
                if parsed.wording and item.type and log.log_date:
                    done.append(self._file_item(item.type, log, log.log_date, item, parsed))
            except MemorykitError as reason:
                self._report.skip(Problem(log.path, item.line, f"Not filed: {reason}"))
        return done

    def _file_item(self, type: str, log: Note, day: date, item: Item, parsed: ParsedItem) -> _Filed:
        category = self._category(type, TYPES[type].path)
        filing = self._filing(category, log, day, item, parsed)
        if cold := self._cold_category(category, filing):
            category, filing = cold, self._filing(cold, log, day, item, parsed)
        action, entry, why_not_replaced = self._merge(category, filing)
        if action == "filed" and parsed.is_labelled_correction:
            why_not_replaced = "it names no existing entry"
        if why_not_replaced:
            message = f"Filed, but it replaced nothing: {why_not_replaced}."
            advice = "If an old fact no longer holds, use `memorykit revise`."
            self._report.skip(Problem(log.path, item.line, f"{message} {advice}"))
        is_new_mention = action != "filed" and not filing.was_filed and "status" not in parsed.facts
        if is_new_mention and statuses.is_set_aside(entry, day):
            category.put(statuses.as_restated(entry, day, self._language))
        return _Filed(item, parsed, category, action, entry.line)

    def _category(self, type: str, path: str) -> Category:
        if path not in self._categories:
            category = Category(self._draft, type, self._language, path)
            if obstacle := self._draft.obstacle(category.note):
                raise Refused(str(obstacle))
            self._categories[path] = category
        return self._categories[path]

    def _cold_category(self, category: Category, filing: merge.Filing) -> Category | None:
        """The cold file, if the entry that the item names or restates has moved there."""
        note = self._draft.note(cold_path(category.type))
        if note is None or self._draft.obstacle(note):
            return None
        anchor = filing.item.destination.anchor if filing.item.destination else ""
        for candidate in (category, self._category(category.type, note.path)):
            if (
                candidate.find_by_anchor(anchor)[1]
                if anchor
                else merge.restated_entry(candidate, filing)
            ):
                return None if candidate is category else candidate
        return None

    def _filing(
        self, category: Category, log: Note, day: date, item: Item, parsed: ParsedItem
    ) -> merge.Filing:
        context = write_context(item.headings, item.parents)
        if credentials := find_credentials("\n".join([context, *item.lines])):
            raise Refused(f"it holds a credential ({credentials[0].kind}). Take the value out.")
        if self._tombstones.holds_said(parsed):
            raise Refused("it was forgotten. Delete it, or use `memorykit remember --again`.")
        return merge.Filing(
            parsed,
            parsed.day_as(category.type, day),
            write_reference(category.path, log.path, style=self._style),
            context,
            tuple(self._rewritten(category.path, log.path, item, link) for link in parsed.related),
            was_filed=read_mark(item.lines[0]) is not None,
        )

    def _merge(self, category: Category, filing: merge.Filing) -> merge.Merged:
        anchor = filing.item.destination.anchor if filing.item.destination else ""
        named, exact = category.find_by_anchor(anchor) if anchor else ([], False)
        if len(named) > 1:
            raise Refused(ambiguity(category.path, anchor, (entry.heading for entry in named)))
        if named:
            return merge.join(category, named[0], filing, exact=exact)
        # A new anchor asks for an entry of that name, unless it is left from an earlier filing.
        restated = merge.restated_entry(category, filing)
        if restated and (not anchor or filing.was_filed):
            return merge.restate(category, restated, filing)
        return merge.create(category, filing, _HYPHEN_FOR_A_SPACE.sub(" ", anchor))

    def _rewritten(self, category: str, log: str, item: Item, reference: Reference) -> str:
        """A log's reference as it must be written in the category file."""
        target = self._draft.links.resolve(log, reference)
        if target.path is None or reference.anchor.startswith("^"):
            written = item.lines[reference.line - 1][reference.start : reference.end]
            return "→ " + re.sub(r"^(?:→|->)\s*", "", written)
        place = Place(target.path, reference.anchor)
        if target.heading and self._style != "arrow":
            place = Place.of(target.path, target.heading)
        return write_reference(category, place.path, place.title, self._style, place.type)

    def _mark(self, log: str, done: _Filed) -> Edit:
        item, category = done.item, done.category
        entry = category[done.entry_line]
        filed = FiledItem(f"{log}:{item.line}", entry.ref, category.type)
        getattr(self._report, done.action).append(filed)
        lines = [without_mark(item.lines[0]).rstrip(), *item.lines[1:]]
        path, title, type = Place.of(category.path, entry.heading)
        if (old := _destination_in(lines, done.parsed)) is None:
            lines[0] += " " + write_reference(log, path, title, self._style, type)
        elif (
            path != TYPES[category.type].path
            or self._draft.require(path).anchors.find(old.anchor).heading is None
            or [named.line for named in category.find_by_anchor(old.anchor)[0]] != [entry.line]
        ):
            link = write_link(log, path, title, old.style, type, old.label)
            lines[old.line - 1] = retargeted(lines[old.line - 1], old, link)
        return item.marked(lines)


def _destination_in(lines: list[str], parsed: ParsedItem) -> Reference | None:
    """The item's destination link in `lines`, where taking out an old mark can shift it."""
    if (wanted := parsed.destination) is None:
        return None
    alike = (link for link in references_in(lines) if link.path == wanted.path)
    alike = (link for link in alike if link.anchor == wanted.anchor)
    return max(alike, key=lambda link: (-link.line, link.start), default=None)
