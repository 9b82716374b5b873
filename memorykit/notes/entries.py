"""An entry: a typed heading and its body."""

import datetime
import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, wraps
from typing import NamedTuple, TypeVar

from memorykit.notes.body import Body, Statement
from memorykit.notes.dates import Period, read_period
from memorykit.notes.headings import HASHES, Heading, heading_text, read_title
from memorykit.notes.labels import (
    FORMER_TITLE,
    LABELS,
    WORDING,
    is_plain_value,
    read_importance,
    read_label,
    read_status,
    read_targets,
)
from memorykit.notes.lines import Edit, version_of
from memorykit.notes.references import anchor_for
from memorykit.notes.tags import read_tag, with_tag
from memorykit.notes.titles import (
    is_outdated,
    opens_with,
    says_something,
    title_for,
    without_opener,
)
from memorykit.text.private import private_spans, without_private
from memorykit.text.secrets import holds_a_credential
from memorykit.text.words import fold_strictly

T = TypeVar("T")

DEFAULT_IMPORTANCE = 0.5
IMPORTANT = 0.8
#: The statuses that recall returns.
CURRENT = ("active", "conflicted")

_NUMBER = re.compile(r" \(\d+\)$")
_NOTE_OR_PROBLEM = re.compile(r"(?:note|内容|problem|问题)[*_ ]{0,3}[:：][*_ ]*(.*)", re.IGNORECASE)
_BULLET_AND_DATE = re.compile(r"^(?:[-*+] +)?(?:\d{4}-\d\d-\d\d:? )?")
_FORMER_TITLE = re.compile(rf"(?:{'|'.join(FORMER_TITLE.values())})[:：] ?(.+)")


class Bullet(NamedTuple):
    """How an entry with no heading stands in its file."""

    lines: tuple[str, ...]
    #: The same, under a heading. While the entry still reads so, it stays a bullet.
    as_section: tuple[str, ...]
    follows_text: bool


class Standing(NamedTuple):
    """What an entry is counted and ranked by."""

    type: str | None
    period: Period | None
    #: Higher for the important, and then for the new.
    rank: tuple[float, datetime.date]
    status: str
    expires: datetime.date | None

    def status_on(self, day: datetime.date) -> str:
        expired = self.status in CURRENT and self.expires is not None and self.expires < day
        return "stale" if expired else self.status


@dataclass(frozen=True)
class Entry:
    """Immutable. The `with_` methods give a changed copy, and `edit` puts that in the file.

    A short fact is written once, as the heading. See `title_field`, `spelled_out` and `compacted`.
    """

    path: str
    heading: Heading
    heading_line: str
    body: Body
    type: str | None
    #: The last line, as read; 0 for an entry that is in no file yet.
    end_line: int = 0
    bullet: Bullet | None = None

    @classmethod
    def new(cls, path: str, type: str, title: str) -> "Entry":
        heading = Heading(0, 3, title, type, anchor_for(title))
        return cls(path, heading, f"### {with_tag(type, title)}", Body(), type)

    @cached_property
    def title(self) -> str:
        """The heading's title, or a new one if a correction by hand has left that outdated."""
        title = self.heading.title
        texts = (found[1] for found in _NOTE_OR_PROBLEM.finditer("\n".join(self.body.lines)))
        if all(text == title or text.startswith((f"{title} ", f"{title},")) for text in texts):
            return title  # as it nearly always is, and found without parsing the body
        opening = self._opening
        if opening and not opening.date and is_outdated(_NUMBER.sub("", title), opening.text):
            return (self.period and title_for(opening.text)) or title
        return title

    @property
    def has_outdated_heading(self) -> bool:
        return self.title != self.heading.title

    @property
    def bare_title(self) -> str:
        """The title without the number that made it unique."""
        return _NUMBER.sub("", self.title)

    @property
    def line(self) -> int:
        return self.heading.line

    @property
    def ref(self) -> str:
        """`path#anchor`; or `path:line` if the anchor spells out an old fact or a secret."""
        anchor = "" if self._hides_anchor else self.heading.anchor
        return f"{self.path}#{anchor}" if anchor else f"{self.path}:{self.line}"

    @property
    def lines(self) -> list[str]:
        lines = (self.heading_line, *self.body.lines)
        return list(self.bullet.lines if self.bullet and lines == self.bullet.as_section else lines)

    @cached_property
    def searchable(self) -> str:
        return searchable("\n".join(self.lines))

    @cached_property
    def version(self) -> str:
        return version_of("\n".join(self.lines))

    @cached_property
    def period(self) -> Period | None:
        return read_period(self.body.value("date"))

    @property
    def date(self) -> datetime.date | None:
        return self.period.first if self.period else None

    @cached_property
    def expires(self) -> datetime.date | None:
        period = read_period(self.body.value("expires"))
        return period.last if period else None

    @cached_property
    def status(self) -> str:
        """The status as written. `status_on` also knows that an entry expires."""
        return read_status(self.body.value("status")) or "active"

    def status_on(self, day: datetime.date) -> str:
        return self.standing.status_on(day)

    @property
    def soft(self) -> bool:
        """Whether it is a habit that was inferred and not stated: `Status: active (inferred)`."""
        return bool(re.search("inferred|推断", self.body.value("status")))

    @property
    def domain(self) -> str | None:
        return self.public_value("domain") or None

    @property
    def importance(self) -> float:
        importance = read_importance(self.body.value("importance"))
        return DEFAULT_IMPORTANCE if importance is None else importance

    @cached_property
    def standing(self) -> Standing:
        rank = self.importance, self.date or datetime.date.min
        return Standing(self.type, self.period, rank, self.status, self.expires)

    @property
    def applies_to(self) -> tuple[str, ...]:
        """The paths, globs and commands that the entry is about, as they were given."""
        return read_targets(self.public_value("applies_to"))

    def public_value(self, field: str) -> str:
        """A field's value, or "" if it stands inside a private part."""
        value = self.body.value(field)
        text = "\n".join(self.body.lines) if value else ""
        return "" if private_spans(text) and value not in without_private(text) else value

    @property
    def sources(self) -> tuple[str, ...]:
        listed = re.split(r"\n|→|->|; ", self.body.value("source"))
        return tuple(filter(None, (source.strip().rstrip(",，、 ") for source in listed)))

    @property
    def was_filed(self) -> bool:
        """Whether it has the shape that filing gives an entry, and not that of the owner's own."""
        is_all_fields = all(part.field for part in self.body.parts)
        return bool(self.sources or (self.period and is_all_fields))

    @property
    def wording(self) -> list[Statement]:
        """What the entry says now: its Note, Problem, Solution and prose, or else its title."""
        in_the_title = [Statement((self.bare_title,))] if self.title_field else []
        return in_the_title + self.body.wording

    @cached_property
    def title_field(self) -> str | None:
        """The field that the heading stands for: the Note of a dated entry that has no other
        text, or the Problem of one that has only a Solution."""
        parts = (part for part in self.body.parts if part.field in (*WORDING, None))
        fields = {part.field for part in parts if part.lines[0].strip()}
        if fields - {"solution"} or not self.period or not says_something(self.bare_title):
            return None
        return "problem" if fields else "note"

    def spelled_out(self) -> "Entry":
        """The entry with what its heading stands for also in that field, ready to be changed."""
        if self.title_field is None:
            return self
        return self.with_statements(self.title_field, [Statement((self.bare_title,))], "en")

    def compacted(self) -> "Entry":
        """The entry without a Note or Problem that only repeats its heading."""
        if read_title(self.heading_line)[0] == self.title:
            for name in ("note", "problem"):
                if self.body.statements(name) == [Statement((self.bare_title,))]:
                    shorter = self.with_statements(name, [], "en")
                    return shorter if shorter.title_field == name else self
        return self

    @property
    def text(self) -> str:
        """The entry as it is recalled: all that it says, without the bookkeeping."""
        body, title = self.body.text, self.bare_title
        if opens_with(body, title):
            return body or title
        bare = _BULLET_AND_DATE.sub("", body)
        if opens_with(bare, title) or opens_with(without_opener(bare), title):
            return body or title
        return f"{title}\n{body}".strip()

    @property
    def former_titles(self) -> list[str]:
        """What the entry may have been called, going by its History."""
        titles = []
        for statement in self.body.statements("history"):
            line = statement.lines[0]
            named, label = _FORMER_TITLE.match(line), read_label(line)
            titles.append(named[1] if named else title_for(line[label.end if label else 0 :]))
        return titles

    @property
    def flaws(self) -> Iterator[str]:
        for field, period in (("date", self.period), ("expires", self.expires)):
            if (value := self.body.value(field)) and not period:
                yield f"{value!r} is not a date. Write it as YYYY-MM-DD."
        if (value := self.body.value("importance")) and read_importance(value) is None:
            yield f"{value!r} is not an importance. Use a number from 0 to 1."

    def language(self, default: str) -> str:
        """The language of the labels that the entry already has."""
        label = next((part.label for part in self.body.parts if part.field), None)
        return default if label is None else "en" if label.isascii() else "zh"

    def moved(self, heading: Heading) -> "Entry":
        """The entry at another line, with all that is cached. So nothing cached may use a line."""
        moved, end_line = object.__new__(Entry), self.end_line + heading.line - self.heading.line
        vars(moved).update(vars(self), heading=heading, end_line=end_line)
        return moved

    def with_value(self, field: str, text: str, language: str) -> "Entry":
        return replace(self, body=self.body.with_value(field, text, self.language(language)))

    def with_statements(self, field: str, statements: list[Statement], language: str) -> "Entry":
        body = self.body.with_statements(field, statements, self.language(language))
        return replace(self, body=body)

    def with_newest(self, field: str, statement: Statement, language: str) -> "Entry":
        return replace(self, body=self.body.with_newest(field, statement, self.language(language)))

    def with_listed(self, field: str, addition: str, language: str) -> "Entry":
        """Add to a field that lists things, such as Source and Related, unless it is there."""
        statements = self.body.statements(field)
        if any(_lists(statement.text, addition) for statement in statements):
            return self
        if len(statements) == 1 and len(statements[0].lines) == 1:
            separator = ", " if addition.startswith("→") else "; "
            return self.with_value(field, statements[0].text + separator + addition, language)
        return self.with_statements(field, [*statements, Statement.of(addition)], language)

    def with_history(
        self, field: str, old: Statement, day: datetime.date, language: str
    ) -> "Entry":
        """Record wording that was replaced on `day`. `field` may also be "title"."""
        labels = FORMER_TITLE if field == "title" else LABELS[field]
        label = "" if field == "note" else f"{labels[self.language(language)]}: "
        replaced = Statement((label + old.lines[0], *old.lines[1:]), day)
        return self.with_newest("history", replaced, language)

    def with_fact(self, field: str, value: str, day: datetime.date, language: str) -> "Entry":
        """Set a bookkeeping field. A remark of the owner's in the old value goes to History."""
        entry, old = self, self.body.value(field)
        if old and not is_plain_value(field, old):
            entry = self.with_history(field, Statement.of(old), day, language)
        return entry.with_value(field, value, language)

    def with_title(self, title: str, type: str | None = None) -> "Entry":
        hashes = HASHES.match(self.heading_line)
        type = type or self.heading.type
        text = heading_text(self.heading_line)
        if type == self.heading.type and self.heading.title and self.heading.title in text:
            text = title.join(text.rsplit(self.heading.title, 1))
            text = with_tag(type, title) if type and not read_tag(text) else text
        else:
            text = with_tag(type, title) if type else title
        heading = self.heading._replace(title=title, type=type, anchor=anchor_for(title))
        line = (hashes[0] if hashes else "") + text
        return replace(self, heading=heading, heading_line=line, type=type or self.type)

    def renamed(self, title: str) -> "Entry":
        """The entry under a title that someone chose. A fact that stood only in the heading moves
        to its field: a new title never corrects it."""
        is_same = fold_strictly(self.bare_title) == fold_strictly(title)
        return (self if is_same else self.spelled_out()).with_title(title).keeping_title()

    def keeping_title(self) -> "Entry":
        """For a title that was chosen, and would pass for an outdated one.

        Only undated text is compared with its title, so the text gets the entry's date.
        """
        if not self.has_outdated_heading or not self._opening:
            return self
        name = "note" if self.body.statements("note") else "problem"
        return self.with_statements(name, [self._opening._replace(date=self.date)], "en")

    def edit(self) -> Edit:
        """The edit that puts the entry in its place. A bullet that has changed gets a heading."""
        lines = self.lines
        needs_a_gap = self.bullet and self.bullet.follows_text and lines[0] == self.heading_line
        return Edit(self.line, self.end_line, ["", *lines] if needs_a_gap else lines)

    @cached_property
    def _hides_anchor(self) -> bool:
        title = self.heading.title
        return bool(self.has_outdated_heading or holds_a_credential(title) or private_spans(title))

    @property
    def _opening(self) -> Statement | None:
        """The statement that a title is made from, if there is just one."""
        statements = self.body.statements("note") or self.body.statements("problem")
        return statements[0] if len(statements) == 1 else None


def searchable(lines: str) -> str:
    """An entry's lines without case or width, to rule it out quickly by a missing word."""
    return unicodedata.normalize("NFKC", lines).casefold().replace("**", "")


def cached_per_entry(work: Callable[[Entry], T]) -> Callable[[Entry], T]:
    """Like `cached_property`, for a function that is asked of every entry at every heartbeat."""
    name = f"{work.__module__}.{work.__name__}"

    @wraps(work)
    def cached(entry: Entry) -> T:
        known: dict[str, T] = vars(entry)
        if name not in known:
            known[name] = work(entry)
        return known[name]

    return cached


def _lists(text: str, item: str) -> bool:
    """Whether `item` stands in `text`, and not only as the start of something longer."""
    return item in text and bool(re.search(rf"{re.escape(item)}(?![\w#-])", text))
