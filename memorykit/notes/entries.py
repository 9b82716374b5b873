"""An entry: a typed heading and its body."""

import datetime
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from memorykit.notes.body import Body, Statement
from memorykit.notes.dates import Period, read_period
from memorykit.notes.headings import HASHES, Heading, heading_text
from memorykit.notes.labels import (
    FORMER_TITLE,
    LABELS,
    is_plain_value,
    read_importance,
    read_label,
    read_status,
    read_targets,
)
from memorykit.notes.lines import Edit, version_of
from memorykit.notes.references import anchor_for, without_references
from memorykit.notes.tags import read_tag, with_tag
from memorykit.text.secrets import holds_a_credential
from memorykit.text.sentences import first_clause
from memorykit.text.words import fold

DEFAULT_IMPORTANCE = 0.5
IMPORTANT = 0.8
#: The statuses that recall returns.
CURRENT = ("active", "conflicted")

_BULLET_AND_DATE = re.compile(r"^(?:[-*+] +)?(?:\d{4}-\d\d-\d\d:? )?")
_FORMER_TITLE = re.compile(rf"(?:{'|'.join(FORMER_TITLE.values())})[:：] ?(.+)")


@dataclass(frozen=True)
class Entry:
    """Immutable. The `with_` methods give a changed copy, and `edit` puts that in the file."""

    path: str
    heading: Heading
    heading_line: str
    body: Body
    type: str | None
    #: The last line, as read; 0 for an entry that is in no file yet.
    end_line: int = 0

    @classmethod
    def new(cls, path: str, type: str, title: str) -> "Entry":
        heading = Heading(0, 3, title, type, anchor_for(title))
        return cls(path, heading, f"### {with_tag(type, title)}", Body(), type)

    @property
    def title(self) -> str:
        return self.heading.title

    @property
    def bare_title(self) -> str:
        """Without the number that made it unique."""
        return re.sub(r" \(\d+\)$", "", self.title)

    @property
    def line(self) -> int:
        return self.heading.line

    @cached_property
    def ref(self) -> str:
        """An anchor would spell out a credential in the title, where masking cannot see it."""
        anchor = "" if holds_a_credential(self.title) else self.heading.anchor
        return f"{self.path}#{anchor}" if anchor else f"{self.path}:{self.line}"

    @property
    def lines(self) -> list[str]:
        return [self.heading_line, *self.body.lines]

    @property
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
        """As written. `status_on` also knows that an entry expires."""
        return read_status(self.body.value("status")) or "active"

    def status_on(self, day: datetime.date) -> str:
        expired = self.status in CURRENT and self.expires is not None and self.expires < day
        return "stale" if expired else self.status

    @property
    def soft(self) -> bool:
        """A habit that was inferred and not stated: `Status: active (inferred)`."""
        return bool(re.search("inferred|推断", self.body.value("status")))

    @property
    def domain(self) -> str | None:
        return self.body.value("domain") or None

    @cached_property
    def importance(self) -> float:
        importance = read_importance(self.body.value("importance"))
        return DEFAULT_IMPORTANCE if importance is None else importance

    @property
    def applies_to(self) -> tuple[str, ...]:
        """The paths, globs and commands that the entry is about, as they were given."""
        return read_targets(self.body.value("applies_to"))

    @property
    def sources(self) -> tuple[str, ...]:
        listed = re.split(r"\n|[,，、]? *(?:→|->) *|; ", self.body.value("source"))
        return tuple(source.strip() for source in listed if source.strip())

    @property
    def was_filed(self) -> bool:
        """Whether it has the shape that filing gives an entry, and not that of the owner's own."""
        is_all_fields = all(part.field for part in self.body.parts)
        return bool(self.sources or (self.period and is_all_fields))

    @property
    def wording(self) -> list[Statement]:
        return self.body.wording

    @property
    def text(self) -> str:
        """The entry as it is recalled: all that it says, without the bookkeeping."""
        said, title = self.body.text, self.bare_title
        repeats_title = said and _opens_with(said[: 4 * len(title) + 40], title)
        return said if repeats_title else f"{title}\n{said}".strip()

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
        """That of the labels which the entry already has."""
        label = next((part.label for part in self.body.parts if part.field), None)
        return default if label is None else "en" if label.isascii() else "zh"

    def with_value(self, field: str, text: str, language: str) -> "Entry":
        return replace(self, body=self.body.with_value(field, text, self.language(language)))

    def with_statements(self, field: str, statements: list[Statement], language: str) -> "Entry":
        body = self.body.with_statements(field, statements, self.language(language))
        return replace(self, body=body)

    def with_listed(self, field: str, addition: str, language: str) -> "Entry":
        """Add to a field that lists things, such as Source and Related, unless it is there."""
        statements = self.body.statements(field)
        if any(re.search(rf"{re.escape(addition)}(?![\w#-])", said.text) for said in statements):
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
        history = [replaced, *self.body.statements("history")]
        return self.with_statements("history", history, language)

    def with_fact(self, field: str, value: str, day: datetime.date, language: str) -> "Entry":
        """What the owner wrote beside or instead of a plain value goes to History."""
        entry, old = self, self.body.value(field)
        if old and not is_plain_value(field, old):
            entry = self.with_history(field, Statement.of(old), day, language)
        return entry.with_value(field, value, language)

    def with_title(self, title: str, type: str | None = None) -> "Entry":
        hashes = HASHES.match(self.heading_line)
        type = type or self.heading.type
        text = heading_text(self.heading_line)
        if type == self.heading.type and self.title and self.title in text:
            text = title.join(text.rsplit(self.title, 1))
            text = with_tag(type, title) if type and not read_tag(text) else text
        else:
            text = with_tag(type, title) if type else title
        heading = self.heading._replace(title=title, type=type, anchor=anchor_for(title))
        line = (hashes[0] if hashes else "") + text
        return replace(self, heading=heading, heading_line=line, type=type or self.type)

    def edit(self) -> Edit:
        return Edit(self.line, self.end_line, self.lines)


# One changed entry has all of its file read again, so what is costly per entry is cached.
@lru_cache(maxsize=10_000)
def _opens_with(said: str, title: str) -> bool:
    return fold(_BULLET_AND_DATE.sub("", said)).startswith(fold(title))


def title_for(text: str) -> str:
    """A line's first clause, safe to stand in a heading."""
    plain = re.sub(r"\[([^\[\]]*)\]\([^()]*\)", r"\1", without_references(text))
    title = first_clause(re.sub(r"^[-*+] |<!--.*?(-->|$)|\*\*", "", plain))
    return re.sub(r"(^|\s)#+$", "", " ".join(title.split()))
