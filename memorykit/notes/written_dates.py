"""Dates inside a line of text: the one that it starts with, and words such as "tomorrow"."""

import re
from contextlib import suppress
from datetime import date

from memorykit.notes.dates import DAY, MONTHS

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t(?:ember)?)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_DAY_NUMBER = r"\d\d?(?:st|nd|rd|th)?"
MONTH_AND_DAY = re.compile(
    rf"\b(?:{_MONTH} {_DAY_NUMBER}|{_DAY_NUMBER} {_MONTH})(?:,? (?:19|20)\d\d)?(?!\w|:\d)"
    r"|(?<!\d)\d\d?月\d\d?[日号]",
    re.IGNORECASE,
)
#: Not the date in a name, such as POLICY-2026-02-06-01, nor a version such as 2024.10.3.
DAY_ALONE = re.compile(
    rf"(?<![A-Za-z0-9][-_./])(?<![A-Za-z])(?!\d{{4}}\.(?!\d\d\.\d\d)){DAY.pattern}"
    r"(?![-_./][A-Za-z0-9]|[A-SU-Za-z])"
)
_BEFORE_A_DATE = re.compile(r"[\s*_\[(（【]*(?:on |于|在)?", re.IGNORECASE)
_WEEKDAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_RELATIVE = re.compile(
    r"\b(?:today|tonight|tomorrow|yesterday|(?:next|last|this) "
    rf"(?:week(?:end)?|month|quarter|year|sprint|night|morning|afternoon|evening|{_WEEKDAY})"
    r"|(?:days?|weeks?|months?|years?) ago|in \w+ (?:days?|weeks?|months?))\b"
    r"|[今明昨前后][天晚]|[今明昨]日|[今明去]年|[本这上下]个?(?:周|星期|礼拜|月|季度)|[天周月]之?[前后]",
    re.IGNORECASE,
)


def leading_date(text: str, written_on: date | None = None) -> date | None:
    """The day that `text` starts with. With no year, it is the one nearest to `written_on`."""
    before = _BEFORE_A_DATE.match(text)
    start = before.end() if before else 0
    with suppress(ValueError):
        if found := DAY_ALONE.match(text, start):
            day = date(*(int(part) for part in found.groups() if part))
            return day if 1900 <= day.year < 2100 else None
        if found := MONTH_AND_DAY.match(text, start):
            numbers = [int(number) for number in re.findall(r"\d+", found[0])]
            named = [n for n, month in enumerate(MONTHS, 1) if month in found[0].lower()]
            month, day_of_month, *year = named + numbers
            if year:
                return date(year[0], month, day_of_month)
            if written_on:
                same_year = date(written_on.year, month, day_of_month)
                years_ahead = round((same_year - written_on).days / 365)
                return same_year.replace(year=written_on.year - years_ahead)
    return None


def has_relative_date(text: str) -> bool:
    """Whether `text` means something else when it is said on another day."""
    return bool(_RELATIVE.search(text))
