"""Whether an entry already holds some wording, and under which parent bullets."""

import re
from collections.abc import Sequence
from datetime import date
from functools import lru_cache

from memorykit.notes.body import Body, Statement
from memorykit.notes.entries import Entry
from memorykit.notes.labels import LABELS, WORDING, read_label
from memorykit.text.sentences import split_sentences
from memorykit.text.words import fold

_STEP = " › "
_OWN_CONTEXT = re.compile(rf"- (?:{'|'.join(LABELS['context'].values())}): (.+)")


def write_context(headings: Sequence[str], parents: Sequence[str]) -> str:
    """A parent bullet ends in a colon, which is how it is told from a heading later."""
    steps = [heading.rstrip(" :：") for heading in headings] + [f"{one}:" for one in parents]
    return _STEP.join(steps)


def parents_in(context: str) -> list[str]:
    return [fold(step[:-1]) for step in context.split(_STEP) if step.endswith(":")]


def with_own_context(statement: Statement, context: str, language: str) -> Statement:
    """For a line whose context is not that of the entry that it joins."""
    line = f"- {LABELS['context'][language]}: {context}"
    return statement._replace(lines=(*statement.lines, line))


def context_of(statement: Statement, entry: Entry) -> str:
    return _own_context(statement) or first_context(entry)


def first_context(entry: Entry) -> str:
    return entry.body.value("context").partition("\n")[0]


def key_of(statement: Statement) -> str:
    """Equal for restatements."""
    first, *nested = statement.lines[:-1] if _own_context(statement) else statement.lines
    label = read_label(first)
    first = first[label.end :] if label and label.field in WORDING else first
    return fold("\n".join([first, *(re.sub(r"^(\s*)[*+] ", r"\1- ", line) for line in nested)]))


def keys_of(entry: Entry) -> frozenset[str]:
    return _keys(entry.title, entry.body)


@lru_cache(maxsize=10_000)
def _keys(title: str, body: Body) -> frozenset[str]:
    """Cached: each run asks this of every entry, and few have changed since the last."""
    statements = [*body.wording, *body.statements("history")]
    return frozenset([fold(title), *map(key_of, statements)])


def holds(entry: Entry, statement: Statement, day: date, context: str | None) -> bool:
    """Whether the entry says this on `day`, under the same parents unless `context` is None."""
    key = key_of(statement)
    for held in entry.wording:
        same_day = entry.type != "E" or (held.date or entry.date) in (day, None)
        says_it = key_of(held) == key or key in map(fold, split_sentences(held.text))
        if says_it and same_day and same_parents(context, context_of(held, entry)):
            return True
    replaced_since = (
        held for held in entry.body.statements("history") if held.date and day < held.date
    )
    return entry.type != "E" and any(
        key_of(held) == key and same_parents(context, context_of(held, entry))
        for held in replaced_since
    )


def same_parents(context: str | None, other: str) -> bool:
    return context is None or parents_in(context) == parents_in(other)


def _own_context(statement: Statement) -> str | None:
    found = _OWN_CONTEXT.fullmatch(statement.lines[-1]) if len(statement.lines) > 1 else None
    return found[1] if found else None
