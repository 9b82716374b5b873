"""Step 3: make an item a new entry, or merge it into the one that it restates or names."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from memorykit.entries.category import Category
from memorykit.entries.duplicates import (
    context_of,
    first_context,
    holds,
    key_of,
    parents_in,
    same_parents,
    with_own_context,
)
from memorykit.entries.replace import correct, renew_title, replace_field
from memorykit.notes.body import Statement
from memorykit.notes.entries import CURRENT, Entry, title_for
from memorykit.notes.labels import LABELS, read_targets, write_targets
from memorykit.notes.parsed_item import ParsedItem
from memorykit.text.words import fold


@dataclass(frozen=True)
class Filing:
    """Something said, ready to be filed."""

    said: ParsedItem
    day: date
    source: str
    context: str = ""
    related: tuple[str, ...] = ()
    #: It carries a mark that no longer fits, so it may be the skeleton of what was filed.
    was_filed: bool = False


class Merged(NamedTuple):
    #: filed (a new entry), merged or replaced.
    action: str
    entry: Entry


def restated_entry(category: Category, filing: Filing, domain: str | None = None) -> Entry | None:
    """Similarity alone never merges: all of the wording must be equal after folding."""
    statements = list(filing.said.wording.values())
    rarest = min((category.saying(key_of(statement)) for statement in statements), key=len)
    current_first = sorted(rarest, key=lambda entry: entry.status_on(filing.day) not in CURRENT)
    equal = (entry for entry in current_first if not _unheld(entry, filing, filing.context))
    domain = domain or filing.said.facts.get("domain")
    if not domain:
        return next(equal, None)
    return min(equal, key=lambda one: (one.domain != domain, bool(one.domain)), default=None)


def create(category: Category, filing: Filing, title: str | None = None) -> Merged:
    entry, language = category.new_entry(title or filing.said.title), category.language
    for field, statement in filing.said.wording.items():
        is_only_the_title = filing.said.labelled and statement.lines == (entry.title,)
        if not (field == "note" and is_only_the_title):
            entry = entry.with_statements(field, [statement], language)
    entry = entry.with_value("context", filing.context, language)
    return Merged("filed", category.put(_with_bookkeeping(entry, filing, language)))


def restate(category: Category, entry: Entry, filing: Filing) -> Merged:
    contexts = entry.body.statements("context")
    known = [*(one.text for one in contexts), *(context_of(one, entry) for one in entry.wording)]
    # An entry with no Context holds everywhere, and must not start to look narrower.
    if contexts and filing.context and fold(filing.context) not in map(fold, known):
        contexts.append(Statement.of(filing.context))
        entry = entry.with_statements("context", contexts, category.language)
    return Merged("merged", category.put(_with_bookkeeping(entry, filing, category.language)))


def join(category: Category, entry: Entry, filing: Filing, *, exact: bool) -> Merged:
    """Add to the entry that the item names. Both hold, unless the item may replace and does."""
    said, language = filing.said, category.language
    # Naming an entry from outside any list means that entry, whatever its parents.
    context = filing.context if parents_in(filing.context) else None
    new = _unheld(entry, filing, context)
    is_current = filing.day >= (entry.date or filing.day)
    may_replace = exact and is_current and not said.in_passing and not _is_narrower(filing, entry)
    same_list = same_parents(context, first_context(entry))
    corrects = may_replace and said.corrects and not said.labelled
    replaced: list[Statement] = []
    for field, statement in new.items():
        taken = entry.body.statements(field)
        line = _in_context(statement, entry, filing, language)
        if field != "note" and not taken and same_list:
            entry = entry.with_statements(field, [statement], language)
        elif field in said.labelled and may_replace and same_list:
            entry = replace_field(entry, field, statement, filing.day, language)
            replaced += taken
        elif corrected := corrects and correct(entry, line, filing.day, context, language):
            entry = corrected.entry
            replaced.append(corrected.old)
        else:
            entry = _add_line(entry, field, statement, filing, language)
    if replaced:
        entry = renew_title(entry, replaced, said.title, category.free_title, filing.day, language)
    entry = category.put(_with_bookkeeping(entry, filing, language))
    return Merged("replaced" if replaced else "merged", entry)


def _is_narrower(filing: Filing, entry: Entry) -> bool:
    """What was said under both Staging and Production is not undone under one of them."""
    contexts = [fold(context.text) for context in entry.body.statements("context")]
    return len(contexts) > 1 and fold(filing.context) in contexts


def _unheld(entry: Entry, filing: Filing, context: str | None) -> dict[str, Statement]:
    """The parts of the item that would be new to the entry."""
    new = {
        field: statement
        for field, statement in filing.said.wording.items()
        if not holds(entry, statement, filing.day, context)
    }
    note = new.get("note")
    if note and len(note.lines) == 1 and _only_names(entry, filing, context, key_of(note)):
        del new["note"]
    return new


def _only_names(entry: Entry, filing: Filing, context: str | None, key: str) -> bool:
    """Whether a line is just the entry's title, or the skeleton of something that it holds."""
    if filing.was_filed:
        held = [*entry.wording, *entry.body.statements("history")]
        openings = [entry.title, *entry.former_titles, *(title_for(one.lines[0]) for one in held)]
        return key in map(fold, openings)
    is_all_it_says = not entry.wording and (entry.type != "E" or entry.date in (None, filing.day))
    return (
        (bool(filing.said.labelled) or is_all_it_says)
        and key == fold(entry.bare_title)
        and same_parents(context, first_context(entry))
    )


def _add_line(entry: Entry, field: str, new: Statement, filing: Filing, language: str) -> Entry:
    label = "" if field == "note" else f"{LABELS[field][entry.language(language)]}: "
    line = Statement((label + new.lines[0], *new.lines[1:]), filing.day)
    # An item that has grown since it was filed takes the place of its shorter self.
    lines = [
        old._replace(date=old.date or entry.date)
        for old in entry.body.statements("note")
        if not (filing.was_filed and old.lines == line.lines[: len(old.lines)])
    ]
    lines.insert(0, _in_context(line, entry, filing, language))
    lines.sort(key=lambda one: one.date or date.min, reverse=True)
    return entry.with_statements("note", lines, language)


def _in_context(line: Statement, entry: Entry, filing: Filing, language: str) -> Statement:
    known = [fold(context.text) for context in entry.body.statements("context")]
    if not filing.context or known == [fold(filing.context)]:
        return line
    return with_own_context(line, filing.context, entry.language(language))


def _with_targets(entry: Entry, targets: Sequence[str], language: str) -> Entry:
    if set(targets) <= set(entry.applies_to):
        return entry
    value = write_targets(dict.fromkeys([*entry.applies_to, *targets]))
    return entry.with_value("applies_to", value, language)


def _with_bookkeeping(entry: Entry, filing: Filing, language: str) -> Entry:
    is_newest = entry.period is None or filing.day >= entry.period.first
    for field, value in filing.said.facts.items():
        old = entry.body.value(field)
        if field == "applies_to" and old:
            entry = _with_targets(entry, read_targets(value), language)
        elif not old or (is_newest and old != value):
            entry = entry.with_fact(field, value, filing.day, language)
    for reference in filing.related:
        entry = entry.with_listed("related", reference, language)
    if filing.source:
        entry = entry.with_listed("source", filing.source, language)
    if is_newest and (entry.period or not entry.body.value("date")):
        entry = entry.with_fact("date", filing.day.isoformat(), filing.day, language)
    return entry
