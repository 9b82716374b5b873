"""Whether an entry already holds some wording, and under which parent bullets."""

import re
from collections.abc import Sequence
from datetime import date
from functools import lru_cache

from memorykit.notes.body import Statement
from memorykit.notes.entries import Entry, cached_per_entry
from memorykit.notes.labels import LABELS, WORDING, read_label
from memorykit.notes.parsed_item import without_correction_label
from memorykit.notes.written_dates import has_relative_date
from memorykit.text.sentences import split_sentences
from memorykit.text.words import fold, fold_strictly

_STEP = " › "
_OWN_CONTEXT = re.compile(rf"- (?:{'|'.join(LABELS['context'].values())}): (.+)")
_OTHER_BULLET = re.compile(r"^(\s*)[*+] ")


def write_context(headings: Sequence[str], parents: Sequence[str]) -> str:
    """The value of a Context field. A parent bullet ends in a colon, and a heading does not."""
    steps = [heading.rstrip(" :：") for heading in headings]
    return _STEP.join([*steps, *(f"{parent}:" for parent in parents)])


def parents_in(context: str) -> list[str]:
    return [fold(step[:-1]) for step in context.split(_STEP) if step.endswith(":")]


def with_own_context(statement: Statement, context: str, language: str) -> Statement:
    """The statement with a Context line, for when that differs from its entry's."""
    line = f"- {LABELS['context'][language]}: {context}"
    return statement._replace(lines=(*statement.lines, line))


def context_of(statement: Statement, entry: Entry) -> str:
    return _own_context(statement) or first_context(entry)


def first_context(entry: Entry) -> str:
    return entry.body.value("context").partition("\n")[0]


@lru_cache(maxsize=30_000)
def key_of(statement: Statement) -> str:
    """A key that a statement shares with its restatements, and with no other fact."""
    first, *nested = statement.lines[:-1] if _own_context(statement) else statement.lines
    label = read_label(first)
    first = first[label.end :] if label and label.field in WORDING else first
    nested = [_OTHER_BULLET.sub(r"\1- ", line) for line in nested]
    return fold_strictly("\n".join([without_correction_label(first), *nested]))


@lru_cache(maxsize=10_000)
def sentence_keys(statement: Statement) -> frozenset[str]:
    """The statement's key, and that of each of its sentences."""
    return frozenset([key_of(statement), *map(fold_strictly, split_sentences(statement.text))])


def all_statements(entry: Entry) -> tuple[Statement, ...]:
    """What an entry says or once said, its title included."""
    return Statement((entry.title,)), *entry.wording, *entry.body.statements("history")


@cached_per_entry
def keys_of(entry: Entry) -> frozenset[str]:
    return frozenset(map(key_of, all_statements(entry)))


def holds(entry: Entry, statement: Statement, day: date, context: str | None) -> bool:
    """Whether the entry says this on `day`, under the same parents unless `context` is None."""
    key, is_of_its_day = key_of(statement), is_tied_to_its_day(entry, statement)
    for held in entry.wording:
        same_day = not is_of_its_day or (held.date or entry.date) in (day, None)
        if (
            key in sentence_keys(held)
            and same_day
            and same_parents(context, context_of(held, entry))
        ):
            return True
    replaced_since = (
        held for held in entry.body.statements("history") if held.date and day < held.date
    )
    return not is_of_its_day and any(
        key_of(held) == key and same_parents(context, context_of(held, entry))
        for held in replaced_since
    )


def is_tied_to_its_day(entry: Entry, statement: Statement) -> bool:
    """Whether the same words on another day are another fact: an event, or "tomorrow"."""
    return entry.type == "E" or has_relative_date(statement.text)


def same_parents(context: str | None, other: str) -> bool:
    return context is None or parents_in(context) == parents_in(other)


def _own_context(statement: Statement) -> str | None:
    found = _OWN_CONTEXT.fullmatch(statement.lines[-1]) if len(statement.lines) > 1 else None
    return found[1] if found else None
