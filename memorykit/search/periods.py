"""The days that a question speaks of: "in May 2023", "last week", "昨天", "3月4日"."""

import calendar
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta


@dataclass(frozen=True)
class Period:
    first: date
    last: date


@dataclass(frozen=True)
class Dated:
    periods: list[Period]
    #: The question without the words that named them.
    rest: str


_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()  # noqa: SIM905
_NUMBER_WORDS = "one two three four five six seven eight nine ten".split()  # noqa: SIM905
_CHINESE_DIGITS = "一二三四五六七八九"
_UNITS = {"天": "day", "周": "week", "星期": "week", "礼拜": "week", "月": "month", "年": "year"}
_STEPS = {"this": 0, "last": 1, "previous": 1, "这": 0, "本": 0, "上": 1, "上一": 1, "上上": 2}
_YEARS_BACK = {"明年": -1, "今年": 0, "去年": 1, "前年": 2, "this year": 0, "last year": 1}
_AS_DIGITS = str.maketrans(f"零〇{_CHINESE_DIGITS}", "00123456789")
_DAYS_BACK = {
    **dict.fromkeys(["today", "tonight", "this morning", "this afternoon"], 0),
    **dict.fromkeys(["今天", "今日", "今早", "今晚"], 0),
    **dict.fromkeys(["yesterday", "last night", "昨天", "昨日", "昨晚"], 1),
    **dict.fromkeys(["day before yesterday", "前天"], 2),
    "大前天": 3,
}
_UNIT_DAYS = {"day": 1, "week": 7, "month": 31, "year": 366}
_RECENT_DAYS = 14

_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>(?:19|20)\d\d)(?!\d)"
_ANY_YEAR = r"(?P<year>(?:19|20)\d\d(?!\d)|(?:this|last) year\b)"
_NO_VERB = r"(?!(?-i:may [a-z]))"
_COUNT = rf"(?P<count>\d{{1,3}}|an?|(?:a )?few|(?:a )?couple of|{'|'.join(_NUMBER_WORDS)})"
_UNIT = r"(?P<unit>day|week|month|year)s?\b"
_ZH_NUMBER = r"(?:\d{1,3}|[一二两三四五六七八九十]{1,3})"
_ZH_YEAR = (
    r"(?P<year>(?:(?:19|20)\d\d|二[〇零][〇零一二三四五六七八九]{2})(?= ?年)"
    r"|(?<!\d)\d\d(?=年\d\d?月)|[明今去前]年) ?年?"
)
# With no spaces, a date may seem to start inside another word: 目前天气, 版本周期, 每周三.
_ZH_START = (
    r"(?!(?<=[目当之以提])前|(?<=如)今|(?<=[版成脚文基样副])本|(?<=[线马网以])上|(?<=[统唯同每上])一"
    r"|(?<=[每一个])[个周星礼]|(?<=下)(?<![一看查问]下)[个周星礼])"
)
_ZH_UNIT = r" ?个?(?P<unit>天|周|星期|礼拜|月|年)"

_Parts = dict[str, str]


def _on_calendar(parts: _Parts, today: date) -> Period:
    if "month" not in parts:
        return _unit_around(date(_year(parts["year"], today), 1, 1), "year")
    name = parts["month"]
    month = _MONTHS.index(name[:3]) + 1 if name[:3] in _MONTHS else _number(name)
    day = _number(parts.get("day", "1"))
    # Without a year, the last time that it came round.
    is_to_come = (
        month >= today.month if "last" in parts else (month, day) > (today.month, today.day)
    )
    latest = today.year - is_to_come
    start = date(_year(parts["year"], today) if "year" in parts else latest, month, day)
    return _unit_around(start, "day" if "day" in parts else "month")


def _named_day(parts: _Parts, today: date) -> Period:
    return _unit_around(today - timedelta(_DAYS_BACK[parts["name"]]), "day")


def _weekday(parts: _Parts, today: date) -> Period:
    name, step = parts["weekday"], parts.get("step")
    weekday = _WEEKDAYS.index(name) if name in _WEEKDAYS else "一二三四五六日天".index(name)
    back = today.weekday() - min(weekday, 6)
    if step is None:
        back %= 7
    elif step == "last":
        back = back % 7 or 7
    else:
        back += 7 * _STEPS[step]
    return _unit_around(today - timedelta(back), "day")


def _weekend(_: _Parts, today: date) -> Period:
    sunday = today - timedelta(today.weekday() + 1)
    return Period(sunday - timedelta(1), sunday)


def _units_ago(parts: _Parts, today: date) -> Period:
    unit = _UNITS.get(parts["unit"], parts["unit"])
    count = _STEPS[parts["step"]] if "step" in parts else _number(parts["count"])
    if unit in ("day", "week"):
        return _unit_around(today - timedelta(count * _UNIT_DAYS[unit]), unit)
    year, month = divmod(
        today.year * 12 + today.month - 1 - count * (12 if unit == "year" else 1), 12
    )
    return _unit_around(date(year, month + 1, 1), unit)


def _until_today(parts: _Parts, today: date) -> Period:
    days = _RECENT_DAYS
    if unit := parts.get("unit"):
        days = _number(parts.get("count", "1")) * _UNIT_DAYS[_UNITS.get(unit, unit)]
    return Period(today - timedelta(days), today)


# The more exact spellings stand first, and take their words away from the later ones.
_RULES: tuple[tuple[str, Callable[[_Parts, date], Period]], ...] = (
    (rf"\b{_YEAR}[-/.](?P<month>\d\d?)(?:[-/.](?P<day>\d\d?))?(?:\b|(?=T\d))", _on_calendar),
    (rf"\b{_DAY} (?:of |{_NO_VERB}){_MONTH}(?:,? ?{_ANY_YEAR})?", _on_calendar),
    (rf"\b{_MONTH} (?:the )?{_DAY}(?:,? ?{_ANY_YEAR})?", _on_calendar),
    (rf"\b{_MONTH},? (?:of )?{_ANY_YEAR}", _on_calendar),
    (
        rf"\b(?:in|during|of|(?P<last>last)|this(?= {_NO_VERB})|early|late|mid)[ -]{_MONTH}",
        _on_calendar,
    ),
    (rf"\b(?:in|during|of) {_YEAR}", _on_calendar),
    (rf"\b(?:last|past) {_COUNT} {_UNIT}", _until_today),
    (rf"\bpast {_UNIT}", _until_today),
    (rf"\b{_COUNT} {_UNIT} ago\b", _units_ago),
    (rf"\b(?P<name>{'|'.join(filter(str.isascii, _DAYS_BACK))})\b", _named_day),
    (r"\b(?P<step>this|last|previous) (?P<unit>week|month|year)\b", _units_ago),
    (rf"\b(?:(?P<step>last|this)|on) (?P<weekday>{'|'.join(_WEEKDAYS)})\b", _weekday),
    (r"\blast weekend\b|上个?周末", _weekend),
    (
        rf"{_ZH_START}(?:{_ZH_YEAR}[ 的]?)?(?P<month>{_ZH_NUMBER}) ?月份?"
        rf"(?: ?(?P<day>{_ZH_NUMBER}) ?[日号])?",
        _on_calendar,
    ),
    (rf"(?:最近|过去|近|这|前(?=[几两]))的? ?(?P<count>{_ZH_NUMBER}|几){_ZH_UNIT}", _until_today),
    (rf"(?<!\d)(?P<count>{_ZH_NUMBER}|几){_ZH_UNIT}[之以]?前", _units_ago),
    (_ZH_START + _ZH_YEAR, _on_calendar),
    (
        rf"{_ZH_START}(?P<name>{'|'.join(name for name in _DAYS_BACK if not name.isascii())})",
        _named_day,
    ),
    (
        rf"{_ZH_START}(?P<step>上[上一]?|这|本)?个?(?:周|星期|礼拜)"
        r"(?P<weekday>[一二三四五六日天])(?![共直些])",
        _weekday,
    ),
    (rf"{_ZH_START}(?P<step>上[上一]?|这|本)个?(?P<unit>周|星期|礼拜|月)", _units_ago),
    (r"\b(?:recently|lately)\b|最近", _until_today),
)
_COMPILED = [(re.compile(pattern, re.IGNORECASE | re.ASCII), read) for pattern, read in _RULES]


def find_periods(question: str, today: date) -> Dated:
    rest = unicodedata.normalize("NFKC", question)
    periods = []
    for pattern, read in _COMPILED:
        for found in list(pattern.finditer(rest)):
            parts = {name: text.lower() for name, text in found.groupdict().items() if text}
            try:
                periods.append(read(parts, today))
            except (ValueError, OverflowError):
                continue  # February 30, or a version such as 2024.15
            rest = rest.replace(found[0], " ", 1)
    return Dated(periods, rest)


def _unit_around(day: date, unit: str) -> Period:
    if unit == "week":
        monday = day - timedelta(day.weekday())
        return Period(monday, monday + timedelta(6))
    if unit == "month":
        length = calendar.monthrange(day.year, day.month)[1]
        return Period(day.replace(day=1), day.replace(day=length))
    if unit == "year":
        return Period(date(day.year, 1, 1), date(day.year, 12, 31))
    return Period(day, day)


def _year(text: str, today: date) -> int:
    if text in _YEARS_BACK:
        return today.year - _YEARS_BACK[text]
    return int(text.translate(_AS_DIGITS)) + 2000 * (len(text) == 2)


def _number(text: str) -> int:
    if text.isdigit():
        return int(text)
    if text in _NUMBER_WORDS:
        return _NUMBER_WORDS.index(text) + 1
    if text.isascii() or text == "几":
        return 1 if text in ("a", "an") else 2 if "couple" in text else 3
    tens, ten, ones = text.replace("两", "二").rpartition("十")
    units = _CHINESE_DIGITS.index(ones) + 1 if ones else 0
    return units + (10 * (_CHINESE_DIGITS.index(tens) + 1) if ten else 0)
