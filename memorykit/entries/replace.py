"""Put new wording in the place of old, which goes to the entry's History."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import date
from difflib import SequenceMatcher
from typing import NamedTuple, TypeVar

from memorykit.entries.category import Category
from memorykit.entries.duplicates import context_of, same_parents
from memorykit.entries.edit_text import removed_wording
from memorykit.notes.blocks import BULLET, bullet_content, read_blocks
from memorykit.notes.body import Part, Statement
from memorykit.notes.entries import Entry
from memorykit.notes.headings import fold_anchor
from memorykit.notes.labels import WORDING, read_label
from memorykit.notes.parsed_item import title_for_wording, without_correction_label
from memorykit.notes.titles import is_cut_from
from memorykit.text.compare import contradiction, is_negated, numbers, overlap
from memorykit.text.sentences import STATEMENT_ENDS, split_sentences
from memorykit.text.words import fold, fold_strictly, words

_T = TypeVar("_T")

#: Sharing these makes no two lines closer.
_FILLER = frozenset(
    words(
        "a an the is are was were be it its this that i we of to in on at by for with and or"
        " now instead no longer correction 的 了 是 在 我 们 现 改 为 成 不 再 更 正"
    )
)
_TOKEN = re.compile(r"\w+(?:[./'’-]\w+)*")
#: After these, any quality may follow, and a new one does not end the old.
_TO_BE = ("is", "are", "was", "were", "be")
#: A second liking or allergy stands beside the first.
_TAKES_SEVERAL = re.compile(
    r"\b(?:(?:dis)?like|love|hate|enjoy|avoid|support|speak|know|include|accept|allow|own|need"
    r"|require|handle|play|eat|drink|read|ha(?:s|ve)|can|allergic|interested|learning)s?\b"
)
_OPPOSITES = [
    set(pair.split("/"))
    for pair in (
        *("on/off", "open/closed", "enabled/disabled", "true/false", "public/private"),
        *("up/down", "required/optional", "allowed/forbidden", "light/dark", "manual/automatic"),
    )
]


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
    """Set a field. The lines and sentences that this removes go to History."""
    for old in reversed(removed_wording(entry.body.statements(field), new)):
        entry = entry.with_history(field, old, day, language)
    return entry.with_statements(field, [new], language)


def correct(
    entry: Entry, new: Statement, day: date, context: str | None, language: str, *, is_sure: bool
) -> Corrected | None:
    """Replace the closest line. None if there is no one such line: a guess could hide a fact.

    Unless `new` `is_sure` to be a correction, the line must also make the same claim.
    """
    new = new._replace(lines=(without_correction_label(new.lines[0]), *new.lines[1:]))

    def is_corrected(old: str) -> bool:
        return is_sure or _is_the_same_claim(old, new.lines[0], entry.heading.title)

    lines = [
        line
        for line in _replaceable_lines(entry)
        if same_parents(context, context_of(line.statement, entry))
    ]
    if not lines:
        is_only_a_title = not entry.wording and context is None and is_corrected(entry.title)
        noted = entry.with_statements("note", [new], language)
        return Corrected(noted, Statement((entry.title,))) if is_only_a_title else None
    # Where they are equally close, a fix is corrected sooner than the problem that it fixes.
    line = _single_best(
        lines, lambda line: (_closeness(line.old.text, new), line.part.field != "problem")
    )
    # What happened is not undone by other news.
    if line is None or (entry.type == "E" and not _closeness(line.old.text, new)):
        return None
    pieces = _replaceable_pieces(line.old.text, new)
    sentence = _single_best(pieces, lambda piece: (_closeness(piece, new),))
    if not is_corrected(sentence or line.old.text):
        return None
    if len(pieces) == 1 or not _closeness(line.old.text, new):
        old, entry = line.old, _with_line(entry, line, new, day, language)
    elif sentence and len(new.lines) == 1:
        old = Statement.of(sentence)
        reworded = (
            _with_ending_of(piece, new.text) if piece is sentence else piece for piece in pieces
        )
        entry = _with_line(entry, line, Statement.of("".join(reworded)), day, language)
    else:
        return None
    return Corrected(entry.with_history(line.part.field or "note", old, day, language), old)


def with_current_title(
    category: Category, old: Entry, new: Entry, replaced: Sequence[Statement], title: str, day: date
) -> Entry:
    """`new`, which is `old` spelled out and reworded, under a title that states no old fact.

    A title that names a topic stays. Any other becomes `title`, or is made from the new wording.
    """
    if (replaced or old.title_field) and _states_old_wording(old, new, replaced):
        title = next(_titles_in_its_place(old, new), title)
    else:
        title = old.title if old.has_outdated_heading else ""
    if title:
        if fold_anchor(title) != fold_anchor(old.heading.title):
            new = with_new_title(new, category.free_title(title), day, category.language)
        else:
            new = new.with_title(title)
    return new.compacted() if old.title_field or old.bullet or not old.wording else new


def with_new_title(entry: Entry, title: str, day: date, language: str) -> Entry:
    """The retitled entry. History keeps the old title, so that old links still find it."""
    former = entry.heading.title
    if fold_anchor(former) not in map(fold_anchor, entry.former_titles):
        entry = entry.with_history("title", Statement((former,)), day, language)
    return entry.with_title(title)


def _states_old_wording(old: Entry, new: Entry, replaced: Sequence[Statement]) -> bool:
    title = old.bare_title
    current = [without_correction_label(statement.text) for statement in new.body.wording]
    if old.title_field:
        return not any(text == title or text.startswith(f"{title}\n") for text in current)
    if any(
        is_cut_from(text, title) and fold_strictly(title) in fold_strictly(text) for text in current
    ):
        return False
    folded, stale_numbers = fold(title), set(numbers(title)) - set(numbers("\n".join(current)))
    texts = [without_correction_label(_without_label(statement.text)) for statement in replaced]
    return any(
        is_cut_from(text, title)
        or (folded in fold(text) and (stale_numbers or len(folded) > 0.6 * len(fold(text))))
        for text in texts
    )


def _without_label(text: str) -> str:
    label = read_label(text)
    return text[label.end :] if label else text


def _titles_in_its_place(old: Entry, new: Entry) -> Iterator[str]:
    """If one statement took the place of the one that gave the title: the title that it gives."""
    for field in ("note", "problem"):
        before, after = old.spelled_out().body.statements(field), new.body.statements(field)
        if len(before) == len(after) == 1 and before != after:
            yield title_for_wording({field: after[0]})


def _is_the_same_claim(old: str, new: str, title: str) -> bool:
    """Whether `new`, which only says "now", gives another value for just what `old` says.

    "The cache is now in Berlin" does so for "The cache is in Paris". "…is now monitored" does not.
    """
    before = [word for word in _TOKEN.findall(old) if word.lower() != "now"]
    after = [word for word in _TOKEN.findall(new) if word.lower() != "now"]
    if contradiction(old, new):
        known = {word[:4] for word in words(f"{old} {title}")} | _FILLER
        claim = (word for word in words(new) if word.isalpha() and not is_negated(word))
        return all(word in known or word[:4] in known for word in claim)
    old_words, new_words = ([word.casefold() for word in text] for text in (before, after))
    steps = SequenceMatcher(None, old_words, new_words, autojunk=False).get_opcodes()
    changes = [step for step in steps if step[0] != "equal"]
    if changes and changes[-1][0] == "delete" and changes[-1] is steps[-1]:
        changes.pop()  # the new line is the shorter one
    if len(changes) != 1 or changes[0][0] != "replace":
        return False
    _, start, end, new_start, new_end = changes[0]
    was, becomes = before[start:end], after[new_start:new_end]
    lead = old_words[:start]
    if len(lead) < 2 or start < len(_TOKEN.findall(re.split(r"(?i)\bnow\b", new)[0])):
        return False  # it is about something else
    if _TAKES_SEVERAL.search(" ".join(lead)) or max(len(was), len(becomes)) > 2:
        return False
    are_names = all(not word.islower() for word in (*was, *becomes))
    are_opposites = {" ".join(was), " ".join(becomes)} in _OPPOSITES
    return are_names or are_opposites or (lead[-1] not in _TO_BE and len(was) == len(becomes))


def _replaceable_pieces(old: str, new: Statement) -> list[str]:
    """The sentences of `old`, cut at semicolons too if `new` is about just one of the pieces."""
    pieces = split_sentences(old, STATEMENT_ENDS)
    is_about_one = len(new.lines) == 1 and sum(_closeness(piece, new) > 0 for piece in pieces) == 1
    return pieces if is_about_one else split_sentences(old)


def _single_best(options: Sequence[_T], rank: Callable[[_T], tuple[float, ...]]) -> _T | None:
    best, *others = sorted(options, key=rank, reverse=True)
    return None if others and rank(others[0]) == rank(best) else best


def _closeness(old: str, new: Statement) -> float:
    """The share of telling words that two texts have in common."""
    return overlap(set(words(old)) - _FILLER, set(words(new.lines[0])) - _FILLER)


def _with_ending_of(sentence: str, new: str) -> str:
    """`new`, ending as `sentence` does."""
    return new.rstrip(".。") + sentence[len(sentence.rstrip().rstrip(STATEMENT_ENDS)) :]


def _with_line(entry: Entry, line: _Line, new: Statement, day: date, language: str) -> Entry:
    rewritten, part = _rewritten(line, new), line.part
    # The owner's text is corrected where it stands, unless the new would not read as text there.
    is_plain = read_label(new.lines[0]) is None and new.text[:1].isalnum()
    is_one_block = BULLET.match(part.lines[0]) or len(read_blocks(new.lines)) == 1
    if not part.field and is_plain and is_one_block:
        in_place = replace(part, lines=_with_bullet_of(part.lines[0], rewritten.lines))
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


def _replaceable_lines(entry: Entry) -> Iterator[_Line]:
    """The lines that a correction can replace: opening text and single bullets, never code."""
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
    lines = _with_bullet_of(old[line.start], new.lines) if line.start else new.lines
    return Statement((*old[: line.start], *lines, *old[line.end :]))


def _with_bullet_of(old: str, lines: Sequence[str]) -> tuple[str, ...]:
    """`lines` with the bullet or number that the line `old` has, if any."""
    marker = BULLET.match(old)
    prefix = marker[0] if marker else ""
    return (prefix + lines[0], *(more and " " * len(prefix) + more for more in lines[1:]))
