"""Put new wording in the place of old, which goes to the entry's History."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from memorykit.features.distill.holding import context_of, same_parents
from memorykit.notes.blocks import BULLET, bullet_content
from memorykit.notes.body import Part, Statement
from memorykit.notes.entries import Entry, title_for
from memorykit.notes.labels import WORDING
from memorykit.notes.said import title_without_correction
from memorykit.notes.wording import fold, numbers, overlap

#: Among lines that are equally close, a fix is corrected sooner than the problem that it fixes.
_PREFERENCE = {"note": 3, "solution": 2, None: 1, "problem": 0}


class _Line(NamedTuple):
    part: Part
    statement: Statement
    start: int
    end: int

    @property
    def old(self) -> Statement:
        lines = self.statement.lines[self.start : self.end]
        return Statement(tuple(bullet_content(lines)) if self.start else lines)


def replace_field(entry: Entry, field: str, new: Statement, day: date, language: str) -> Entry:
    for old in reversed(entry.body.statements(field)):
        entry = entry.with_history(field, old, day, language)
    return entry.with_statements(field, [new], language)


def correct(
    entry: Entry, new: Statement, day: date, context: str | None, language: str
) -> tuple[Entry, Statement] | None:
    """Replace the closest line. Gives the entry and that line; None if no line may be replaced."""
    lines = [
        line for line in _lines(entry) if same_parents(context, context_of(line.statement, entry))
    ]
    if not lines:
        is_only_a_title = not entry.wording and context is None
        noted = entry.with_statements("note", [new], language)
        return (noted, Statement((entry.title,))) if is_only_a_title else None
    closest = max(
        lines, key=lambda line: (overlap(line.old.text, new.text), _PREFERENCE[line.part.field])
    )
    field = closest.part.field or "note"
    statements = entry.body.statements(field)
    rewritten = _rewritten(closest, new)
    if closest.part.field:
        statements.remove(closest.statement)
    else:
        entry = replace(entry, body=entry.body.without(closest.part))
    dated = [old._replace(date=old.date or entry.date) for old in statements]
    newest = rewritten._replace(date=day if dated else None)
    entry = entry.with_statements(field, [newest, *dated], language)
    return entry.with_history(field, closest.old, day, language), closest.old


def renew_title(
    entry: Entry,
    replaced: Sequence[Statement],
    wanted: str,
    make_free: Callable[[str], str],
    day: date,
    language: str,
) -> Entry:
    """A title that repeats replaced wording would go on stating it. A topic stays."""
    old_title = re.sub(r" \(\d+\)$", "", entry.title)
    title = fold(old_title)
    current = "\n".join(statement.text for statement in entry.wording)
    openings = [fold(title_without_correction(statement.lines[0])) for statement in entry.wording]
    stale_numbers = set(numbers(title)) - set(numbers(current))
    repeats = any(
        title in (fold(title_without_correction(old.lines[0])), fold(old.text))
        or (title in fold(old.text) and (stale_numbers or len(title) > 0.6 * len(fold(old.text))))
        for old in replaced
    )
    if not repeats or title in openings or not wanted or fold(wanted) == title:
        return entry
    if fold(entry.title) not in (fold(title_for(former)) for former in entry.former_titles):
        entry = entry.with_history("title", Statement((entry.title,)), day, language)
    return entry.with_title(make_free(wanted))


def _lines(entry: Entry) -> Iterator[_Line]:
    """A statement's opening text and each bullet under it count apart; code is never replaced."""
    for part in entry.body.parts:
        if part.field in WORDING or part.is_prose:
            for statement in part.statements:
                yield from (_Line(part, statement, *span) for span in _spans(statement.lines))


def _spans(lines: Sequence[str]) -> Iterator[tuple[int, int]]:
    start: int | None = 0
    for number, line in enumerate([*lines[1:], ""], 1):
        is_fence = line.lstrip().startswith(("```", "~~~"))
        if is_fence or BULLET.match(line) or not line.strip():
            if start is not None and lines[start].strip():
                yield start, number
            start = number if BULLET.match(line) else None
        if is_fence:
            return


def _rewritten(line: _Line, new: Statement) -> Statement:
    old = line.statement.lines
    marker = BULLET.match(old[line.start]) if line.start else None
    prefix = marker[0] if marker else ""
    lines = [prefix + new.lines[0], *(" " * len(prefix) + more for more in new.lines[1:])]
    return Statement((*old[: line.start], *lines, *old[line.end :]))
