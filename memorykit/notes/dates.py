"""Dates as people spell them in file names and fields."""

import calendar
import re
from datetime import date
from functools import lru_cache
from typing import NamedTuple

DAY = re.compile(r"(?<!\d)(\d{4})(?:[-_./年](\d\d?)[-_./月](\d\d?)日?|(\d\d)(\d\d))(?!\d)")
_MONTH = re.compile(r"(?<!\d)(\d{4})[-./年](\d\d?)(?:月(?!\d)|-XX|(?![-./\d月]))", re.IGNORECASE)
_WEEK = re.compile(r"(?<!\d)(\d{4})-?W(\d\d)(?!\d)")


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


def read_date(text: str) -> date | None:
    period = read_period(text)
    return period.first if period else None
