"""Dates as people spell them in file names and fields."""

import calendar
import re
from datetime import date
from functools import lru_cache
from typing import NamedTuple

DAY = re.compile(r"(?<!\d)(\d{4})(?:[-_./年](\d\d?)[-_./月](\d\d?)日?|(\d\d)(\d\d))(?!\d)")
_MONTH = re.compile(r"(?<!\d)(\d{4})[-./年](\d\d?)(?:月(?!\d)|-XX|(?![-./\d月]))", re.IGNORECASE)
_WEEK = re.compile(r"(?<!\d)(\d{4})-?W(\d\d)(?!\d)")
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_DAY_IN_WORDS = re.compile(
    r"(?:[a-z]{3,9}, )?(?:(?P<before>\d\d?)(?:st|nd|rd|th)? )?"
    rf"(?P<month>{'|'.join(MONTHS)})[a-z]*,? "
    r"(?:(?P<after>\d\d?)(?:st|nd|rd|th)?,? )?(?P<year>\d{4})",
    re.IGNORECASE,
)
#: The shape of both a date and a calendar version, with what may lead or follow either.
_DOTTED = re.compile(r"(?<![\d.])\d{4}\.(\d\d?)(?:\.(\d\d?))?(?![\dX])(?P<more>[-.+]?[A-Za-z\d]+)?")
_SET_APART_BEFORE = re.compile(
    r"(?:^[\W_]*|[(\[（【]|\b(?:on|since|until) |[于在从到])$", re.IGNORECASE
)
_SET_APART_AFTER = re.compile(r"[*_ ]*(?:$|[^\w\s]|[^\x00-\x7f])")


class Period(NamedTuple):
    first: date
    last: date

    def __str__(self) -> str:
        return self.first.isoformat()[: 10 if self.first == self.last else 7]


@lru_cache(maxsize=4_000)
def read_period(text: str) -> Period | None:
    """The first day, month or week named in `text`; None if there is none, or it cannot be."""
    try:
        if found := DAY.search(text):
            day = date(*(int(part) for part in found.groups() if part))
            return Period(day, day)
        if found := _WEEK.search(text):
            year, week = map(int, found.groups())
            return Period(date.fromisocalendar(year, week, 1), date.fromisocalendar(year, week, 7))
        if found := _MONTH.search(text):
            year, month = map(int, found.groups())
            last = calendar.monthrange(year, month)[1]
            return Period(date(year, month, 1), date(year, month, last))
    except ValueError:
        return None
    return None


def without_versions(text: str) -> str:
    """Prose without numbers such as the one in "Home Assistant 2024.10.3", which is no date.

    A dotted number is a date only if it is set apart as one: "2024.10.3: moved", "(2024.10.3)".
    """

    def unless_a_version(found: re.Match[str]) -> str:
        opens = _SET_APART_BEFORE.search(text, 0, found.start())
        is_padded = any(part and part[0] == "0" for part in (found[1], found[2]))
        is_date = (opens and _SET_APART_AFTER.match(text, found.end())) or is_padded
        is_named = text[found.start() - 1 : found.start()] in ("v", "V", "@", "=")
        return found[0] if is_date and not found["more"] and not is_named else ""

    return _DOTTED.sub(unless_a_version, text)


def read_day_title(title: str) -> date | None:
    """The day that is all of `title`, in figures or as Logseq writes it: "Mar 4th, 2026"."""
    if DAY.fullmatch(title):
        return read_date(title)
    if not (found := _DAY_IN_WORDS.fullmatch(title)):
        return None
    month = MONTHS.index(found["month"].lower()) + 1
    return read_date(f"{found['year']}-{month}-{found['before'] or found['after'] or 0}")


def read_date(text: str) -> date | None:
    period = read_period(text)
    return period.first if period else None
