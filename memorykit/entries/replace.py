"""Put new wording in the place of old, which goes to the entry's History."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from typing import NamedTuple, TypeVar

from memorykit.entries.duplicates import context_of, same_parents
from memorykit.notes.blocks import BULLET, bullet_content, read_blocks
from memorykit.notes.body import Part, Statement
from memorykit.notes.entries import Entry, title_for
from memorykit.notes.labels import WORDING, read_label
from memorykit.notes.parsed_item import title_without_correction
from memorykit.text.compare import numbers, overlap
from memorykit.text.sentences import STATEMENT_ENDS, split_sentences
from memorykit.text.words import fold, words

_T = TypeVar("_T")

#: Sharing these makes no two lines closer.
_FILLER = frozenset(
    words(
        "a an the is are was were be it its this that i we of to in on at by for with and or"
        " now instead no longer correction 的 了 是 在 我 们 现 改 为 成 不 再 更 正"
    )
)


class Corrected(NamedTuple):
    entry: Entry
    old: Statement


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
) -> Corrected | None:
    """Replace the closest line. None if there is no one such line: a guess could hide a fact."""
    lines = [
        line for line in _lines(entry) if same_parents(context, context_of(line.statement, entry))
    ]
    if not lines:
        is_only_a_title = not entry.wording and context is None
        noted = entry.with_statements("note", [new], language)
        return Corrected(noted, Statement((entry.title,))) if is_only_a_title else None
    # Where they are equally close, a fix is corrected sooner than the problem that it fixes.
    line = _single_best(
        lines, lambda one: (_closeness(one.old.text, new), one.part.field != "problem")
    )
    # What happened is not undone by other news.
    if line is None or (entry.type == "E" and not _closeness(line.old.text, new)):
        return None
    said = _parts(line.old.text, new)
    sentence = _single_best(said, lambda one: (_closeness(one, new),))
    if len(said) == 1 or not _closeness(line.old.text, new):
        old, entry = line.old, _with_line(entry, line, new, day, language)
    elif sentence and len(new.lines) == 1:
        old = Statement.of(sentence)
        reworded = (_in_place_of(one, new.text) if one is sentence else one for one in said)
        entry = _with_line(entry, line, Statement.of("".join(reworded)), day, language)
    else:
        return None
    return Corrected(entry.with_history(line.part.field or "note", old, day, language), old)


def renew_title(
    entry: Entry,
    replaced: Sequence[Statement],
    wanted: str,
    make_free: Callable[[str], str],
    day: date,
    language: str,
) -> Entry:
    """A title that repeats replaced wording would go on stating it. A topic stays."""
    title = fold(entry.bare_title)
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


def _parts(old: str, new: Statement) -> list[str]:
    """Its sentences, cut at semicolons too if `new` is about just one of the pieces."""
    pieces = split_sentences(old, STATEMENT_ENDS)
    is_about_one = len(new.lines) == 1 and sum(_closeness(one, new) > 0 for one in pieces) == 1
    return pieces if is_about_one else split_sentences(old)


def _single_best(options: Sequence[_T], rank: Callable[[_T], tuple[float, ...]]) -> _T | None:
    best, *others = sorted(options, key=rank, reverse=True)
    return None if others and rank(others[0]) == rank(best) else best


def _closeness(old: str, new: Statement) -> float:
    """The share of telling words that two texts have in common."""
    return overlap(set(words(old)) - _FILLER, set(words(new.lines[0])) - _FILLER)


def _in_place_of(sentence: str, new: str) -> str:
    """`new`, ending as `sentence` does."""
    return new.rstrip(".。") + sentence[len(sentence.rstrip().rstrip(STATEMENT_ENDS)) :]


def _with_line(entry: Entry, line: _Line, new: Statement, day: date, language: str) -> Entry:
    rewritten, part = _rewritten(line, new), line.part
    # The owner's text is corrected where it stands, unless the new would not read as text there.
    is_plain = read_label(new.lines[0]) is None and new.text[:1].isalnum()
    is_one_block = BULLET.match(part.lines[0]) or len(read_blocks(new.lines)) == 1
    if not part.field and is_plain and is_one_block:
        in_place = replace(part, lines=_marked_as(part.lines[0], rewritten.lines))
        return replace(entry, body=entry.body.replacing(part, in_place))
    field = part.field or "note"
    statements = entry.body.statements(field)
    if part.field:
        statements.remove(line.statement)
    else:
        entry = replace(entry, body=entry.body.without(part))
    dated = [old._replace(date=old.date or entry.date) for old in statements]
    newest = rewritten._replace(date=day if dated else None)
    return entry.with_statements(field, [newest, *dated], language)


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
    lines = _marked_as(old[line.start], new.lines) if line.start else new.lines
    return Statement((*old[: line.start], *lines, *old[line.end :]))


def _marked_as(old: str, lines: Sequence[str]) -> tuple[str, ...]:
    """`lines` with the bullet or number that the line `old` has, if any."""
    marker = BULLET.match(old)
    prefix = marker[0] if marker else ""
    return (prefix + lines[0], *(more and " " * len(prefix) + more for more in lines[1:]))
