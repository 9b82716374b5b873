"""Make an item a new entry, or merge it into the one that it restates or names."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from memorykit.entries.category import Category
from memorykit.entries.duplicates import (
    all_statements,
    context_of,
    first_context,
    holds,
    is_tied_to_its_day,
    key_of,
    parents_in,
    same_parents,
    with_own_context,
)
from memorykit.entries.replace import correct, replace_field, with_current_title
from memorykit.notes.body import Statement
from memorykit.notes.entries import CURRENT, Entry
from memorykit.notes.labels import LABELS, read_targets, write_targets
from memorykit.notes.parsed_item import ParsedItem, without_correction_label
from memorykit.notes.titles import opens_with
from memorykit.text.words import fold, fold_strictly


@dataclass(frozen=True)
class Filing:
    """An item that is ready to be filed."""

    item: ParsedItem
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
    #: For an item that reads as a correction: why it replaced nothing.
    why_not_replaced: str | None = None


def restated_entry(category: Category, filing: Filing, domain: str | None = None) -> Entry | None:
    """The entry that already says all of the item. Mere similarity never counts."""
    statements = list(filing.item.wording.values())
    rarest = min((category.find_by_key(key_of(statement)) for statement in statements), key=len)
    current_first = sorted(rarest, key=lambda entry: entry.status_on(filing.day) not in CURRENT)
    equal = (entry for entry in current_first if not _new_wording(category, entry, filing))
    domain = domain or filing.item.facts.get("domain")
    if not domain:
        return next(equal, None)
    return min(equal, key=lambda entry: (entry.domain != domain, bool(entry.domain)), default=None)


def create(category: Category, filing: Filing, title: str | None = None) -> Merged:
    entry, language = category.new_entry(title or filing.item.title), category.language
    for field, statement in filing.item.wording.items():
        is_only_the_title = filing.item.labelled and statement.lines == (entry.bare_title,)
        if not (field == "note" and is_only_the_title):
            entry = entry.with_statements(field, [statement], language)
    entry = entry.with_value("context", filing.context, language)
    entry = _with_bookkeeping(entry, filing, language)
    return Merged(
        "filed", category.put(entry if "problem" in filing.item.labelled else entry.compacted())
    )


def restate(category: Category, entry: Entry, filing: Filing) -> Merged:
    contexts = entry.body.statements("context")
    known = [context.text for context in contexts]
    known += [context_of(statement, entry) for statement in entry.wording] if contexts else []
    # An entry with no Context holds everywhere, and must not start to look narrower.
    if contexts and filing.context and fold(filing.context) not in map(fold, known):
        contexts.append(Statement.of(filing.context))
        entry = entry.with_statements("context", contexts, category.language)
    return Merged("merged", category.put(_with_bookkeeping(entry, filing, category.language)))


def join(category: Category, old: Entry, filing: Filing, *, exact: bool) -> Merged:
    """Add the item to the entry that it names. Both hold, unless the item may replace and does."""
    item, language, context = filing.item, category.language, _list_context(filing)
    obstacle = _why_it_cannot_replace(old, filing, exact)
    same_list = same_parents(context, first_context(old))
    is_a_correction = item.corrects and not item.labelled
    entry, why_not_replaced = old.spelled_out(), None
    replaced: list[Statement] = []
    for field, statement in _new_wording(category, old, filing, is_named=True).items():
        taken = entry.body.statements(field)
        line = _in_context(statement, entry, filing, language)
        if field != "note" and not taken and same_list:
            entry = entry.with_statements(field, [statement], language)
        elif field in item.labelled and not obstacle and same_list:
            entry = replace_field(entry, field, statement, filing.day, language)
            replaced += taken
        elif corrected := (
            is_a_correction
            and not obstacle
            and correct(entry, line, filing.day, context, language, is_sure=item.surely_corrects)
        ):
            entry = corrected.entry
            replaced.append(corrected.old)
        else:
            entry = _add_line(entry, field, statement, filing, language)
            if is_a_correction or field in item.labelled:
                why_not_replaced = obstacle or "no one line there is clearly what it corrects"
    entry = with_current_title(category, old, entry, replaced, item.title, filing.day)
    entry = category.put(_with_bookkeeping(entry, filing, language))
    return Merged("replaced" if replaced else "merged", entry, why_not_replaced)


def _list_context(filing: Filing) -> str | None:
    """The item's Context if it is in a list. From outside, naming an entry means all of it."""
    return filing.context if parents_in(filing.context) else None


def _why_it_cannot_replace(entry: Entry, filing: Filing, exact: bool) -> str | None:
    if not exact:
        return "the reference gives only part of the title"
    if entry.date and filing.day < entry.date:
        return f"the entry's date, {entry.date}, is later than this item's"
    if filing.item.in_passing:
        return "the link stands inside the sentence, and not after an arrow"
    if _is_narrower(filing, entry):
        return "the entry also holds under other headings"
    return None


def _is_narrower(filing: Filing, entry: Entry) -> bool:
    """Whether the item is under just one of the entry's Contexts, such as Staging."""
    contexts = [fold(context.text) for context in entry.body.statements("context")]
    return len(contexts) > 1 and fold(filing.context) in contexts


def _new_wording(
    category: Category, entry: Entry, filing: Filing, *, is_named: bool = False
) -> dict[str, Statement]:
    """The parts of the item that would be new to the entry."""
    context = _list_context(filing) if is_named else filing.context
    new = {
        field: statement
        for field, statement in filing.item.wording.items()
        if not (
            category.may_hold(entry, statement) and holds(entry, statement, filing.day, context)
        )
    }
    note = new.get("note")
    if note and len(note.lines) == 1 and _is_only_a_title(entry, filing, context, note):
        del new["note"]
    return new


def _is_only_a_title(entry: Entry, filing: Filing, context: str | None, note: Statement) -> bool:
    """Whether a line is just the entry's title, or the skeleton of something that it holds."""
    if filing.was_filed:
        line = without_correction_label(note.text)
        held = [*(statement.text for statement in all_statements(entry)), *entry.former_titles]
        return any(opens_with(without_correction_label(text), line) for text in held)
    same_day = not is_tied_to_its_day(entry, note) or entry.date in (None, filing.day)
    is_all_it_says = not entry.wording and same_day
    return (
        (bool(filing.item.labelled) or is_all_it_says)
        and key_of(note) == fold_strictly(entry.bare_title)
        and same_parents(context, first_context(entry))
    )


def _add_line(entry: Entry, field: str, new: Statement, filing: Filing, language: str) -> Entry:
    label = "" if field == "note" else f"{LABELS[field][entry.language(language)]}: "
    line = Statement((label + new.lines[0], *new.lines[1:]), filing.day)
    line_in_context = _in_context(line, entry, filing, language)
    notes = entry.body.statements("note")
    if notes and notes[0].date and notes[0].date <= filing.day and not filing.was_filed:
        return entry.with_newest("note", line_in_context, language)
    # An item that has grown since it was filed takes the place of its shorter self.
    lines = [
        old._replace(date=old.date or entry.date)
        for old in notes
        if not (filing.was_filed and old.lines == line.lines[: len(old.lines)])
    ]
    lines.insert(0, line_in_context)
    lines.sort(key=lambda statement: statement.date or date.min, reverse=True)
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
    for field, value in filing.item.facts.items():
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
