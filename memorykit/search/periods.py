"""The days that a question speaks of: "in May 2023", "since last week", "昨天", "3月以前"."""

import calendar
import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta

from memorykit.notes.dates import MONTHS, Period


@dataclass(frozen=True)
class NamedPeriods:
    #: One with an open end starts on `date.min`, or ends on `date.max`.
    periods: list[Period]
    #: The question without the words that named them.
    rest: str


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

# A month or a year alone is a date only after such a word, which is left for `_qualify` to read.
_AFTER_QUALIFIER = "|".join(
    rf"(?<=\b{word} )"
    for word in ("before", "prior to", "after", "since", "until", "till", "from", "between")
)
_AFTER_RANGE_WORD = r"(?<=\bto )|(?<=\band )|(?<=\bthrough )"
# Not 2000, which is mostly a count: "after 2000 requests".
_BARE_YEAR = r"(?P<year>20(?!00)[0-3]\d)\b"

# What stands right before a date, and what follows it, by meaning. 前 and 后 alone also start
# words (前端, 后台), so they count only before what can follow a phrase.
_ZH_PHRASE_END = r"(?=[的我你他就要都有还已没做发完,.?!;。 ]|$)"
_QUALIFIERS = {
    "before": (r"\b(?:before|prior to|earlier than) |早于", rf"[之以]前|前{_ZH_PHRASE_END}"),
    "after": (r"\b(?:after|later than) |晚于", rf"[之以]后|后{_ZH_PHRASE_END}"),
    "since": (r"\b(?:since|starting(?: from)?) |自从", r"以来|至今|到现在| onwards?\b"),
    "until": (r"\b(?:until|till|up to) |截至|截止到?|直到", r"为止"),
}
_LEADING = {
    name: re.compile(rf"(?:{words})(?:the )? ?$", re.I | re.A)
    for name, (words, _) in _QUALIFIERS.items()
}
_TRAILING = {name: re.compile(rf" ?(?:{words})", re.I) for name, (_, words) in _QUALIFIERS.items()}
_OPENER = re.compile(r"(?:\bfrom |\bbetween |自从|[从自到]) ?$", re.I | re.A)
_STARTING = re.compile(r" ?(?:起|开始)")
_RANGE_JOINER = re.compile(r" ?(?:to|through|until|till|[-–~]|(?:开始|起)?[到至]) ?", re.I)
_UNITS_AWAY = re.compile(
    rf"\b(?:the|{_COUNT}) (?P<unit>day|night|weekend|week|month|year|{'|'.join(_WEEKDAYS)})s? "
    r"(?P<side>before|after) $",
    re.I | re.A,
)
_BLANKED_DATE = re.compile(r"\x00+(?:['’]s\b|的)?")
_LOOKED_BACK = 40

_Parts = dict[str, str]
_Reader = Callable[[_Parts, date], Period]


@dataclass(frozen=True)
class _Mention:
    start: int
    end: int
    period: Period
    parts: _Parts


def _on_calendar(parts: _Parts, today: date) -> Period:
    if "month" not in parts:
        return _unit_around(date(_year(parts["year"], today), 1, 1), "year")
    name = parts["month"]
    month = MONTHS.index(name[:3]) + 1 if name[:3] in MONTHS else _number(name)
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
_RULES: tuple[tuple[str, _Reader], ...] = (
    (rf"\b{_YEAR}[-/.](?P<month>\d\d?)(?:[-/.](?P<day>\d\d?))?(?:\b|(?=T\d))", _on_calendar),
    (rf"\b{_DAY} (?:of |{_NO_VERB}){_MONTH}(?:,? ?{_ANY_YEAR})?", _on_calendar),
    (rf"\b{_MONTH} (?:the )?{_DAY}(?:,? ?{_ANY_YEAR})?", _on_calendar),
    (rf"\b{_MONTH},? (?:of )?{_ANY_YEAR}", _on_calendar),
    (
        rf"\b(?:in|during|of|(?P<last>last)|this(?= {_NO_VERB})|early|late|mid)[ -]{_MONTH}",
        _on_calendar,
    ),
    (rf"\b(?:in|during|of) {_YEAR}", _on_calendar),
    (rf"(?:{_AFTER_QUALIFIER})(?:{_NO_VERB}{_MONTH}|{_BARE_YEAR})", _on_calendar),
    (rf"(?:{_AFTER_RANGE_WORD})(?P<ends_range>{_NO_VERB}{_MONTH}|{_BARE_YEAR})", _on_calendar),
    (rf"\b(?:last|past) {_COUNT} {_UNIT}", _until_today),
    (rf"\bpast {_UNIT}", _until_today),
    (rf"\b{_COUNT} {_UNIT} ago\b", _units_ago),
    (rf"\b(?P<name>{'|'.join(filter(str.isascii, _DAYS_BACK))})\b", _named_day),
    (r"\b(?P<step>this|last|previous) (?P<unit>week|month|year)\b", _units_ago),
    (rf"\b(?:(?P<step>last|this)|on) (?P<weekday>{'|'.join(_WEEKDAYS)})\b", _weekday),
    # "Before Friday" and "until Friday" are mostly deadlines, and say nothing of past notes.
    (rf"(?:(?<=\bsince )|(?<=\bafter ))(?P<weekday>{'|'.join(_WEEKDAYS)})\b", _weekday),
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


def find_periods(question: str, today: date) -> NamedPeriods:
    """The periods that a question names, each as its qualifier ("before", "以来") means it."""
    text = unicodedata.normalize("NFKC", question)
    mentions: list[_Mention] = []
    for mention in _find_dates(text, today):
        if mentions and (joined := _as_range(text, mentions[-1], mention)):
            mentions[-1] = joined
        elif "ends_range" not in mention.parts:
            mentions.append(mention)
    mentions = [_qualify(text, mention) for mention in mentions]
    for mention in mentions:
        text = _blank(text, mention.start, mention.end)
    periods = _intersect_open_ends([mention.period for mention in mentions])
    return NamedPeriods(periods, _BLANKED_DATE.sub(" ", text))


def _find_dates(text: str, today: date) -> list[_Mention]:
    mentions = []
    for pattern, read in _COMPILED:
        for found in list(pattern.finditer(text)):
            parts = {name: words.lower() for name, words in found.groupdict().items() if words}
            # February 30, or a version such as 2024.15, is no date.
            with suppress(ValueError, OverflowError):
                mentions.append(_Mention(*found.span(), read(parts, today), parts))
                text = _blank(text, *found.span())
    return sorted(mentions, key=lambda mention: mention.start)


def _as_range(text: str, first: _Mention, last: _Mention) -> _Mention | None:
    """Two dates as one period, if they are written as one: "from March to May", "3月到5月"."""
    opener, joiner = _leading(_OPENER, text, first), text[first.end : last.start].lower()
    is_between = opener and opener[0].lower() == "between " and joiner == " and "
    suffix = re.compile("之间").match(text, last.end)
    if not (_RANGE_JOINER.fullmatch(joiner) or is_between or (suffix and joiner in ("和", "与"))):
        return None
    start, end = first.period.first, last.period.last
    with suppress(ValueError):  # an end with no year takes it from the other end
        if "month" in first.parts and "year" not in first.parts:
            start = _on_calendar(first.parts, end).first
        elif "month" in last.parts and "year" not in last.parts:
            end = _on_calendar(last.parts, start + timedelta(364)).last
    if start > end:
        return None
    span = (opener.start() if opener else first.start, suffix.end() if suffix else last.end)
    return _Mention(*span, Period(start, end), {})


def _qualify(text: str, mention: _Mention) -> _Mention:
    """The mention together with its qualifier, if it has one, and the period that both mean."""
    first, last = mention.period
    if away := _leading(_UNITS_AWAY, text, mention):  # "the week before 9 June"
        unit = away["unit"].lower().replace("night", "day")
        days = _number((away["count"] or "1").lower()) * _UNIT_DAYS.get(unit, 7)
        if away["side"].lower() == "before":
            period = Period(_shift(first, -days), _shift(first, -1))
        else:
            period = Period(_shift(last, 1), _shift(last, days))
        return replace(mention, start=away.start(), period=period)
    opener = _leading(_OPENER, text, mention)
    # "After yesterday's deploy" takes in the rest of yesterday.
    gap = 0 if text.startswith(("'s", "’s"), mention.end) else 1
    meanings = {
        "before": Period(date.min, _shift(first, -1) if gap else last),
        "after": Period(_shift(last, 1) if gap else first, date.max),
        "since": Period(first, date.max),
        "until": Period(date.min, last),
    }
    for name, period in meanings.items():
        leading = _leading(_LEADING[name], text, mention)
        trailing = _TRAILING[name].match(text, mention.end)
        if name == "since" and opener and not trailing:  # 从上周开始, but not 上周开始的项目
            trailing = _STARTING.match(text, mention.end)
        if leading or trailing:
            start = found.start() if (found := leading or opener) else mention.start
            return _Mention(start, trailing.end() if trailing else mention.end, period, {})
    return mention


def _intersect_open_ends(periods: list[Period]) -> list[Period]:
    """Make "after March and before June" one period, and not all of time."""
    starts = [period.first for period in periods if period.last == date.max]
    ends = [period.last for period in periods if period.first == date.min]
    if not (starts and ends) or max(starts) > min(ends):
        return periods
    closed = [period for period in periods if date.min < period.first and period.last < date.max]
    return [*closed, Period(max(starts), min(ends))]


def _leading(pattern: re.Pattern[str], text: str, mention: _Mention) -> re.Match[str] | None:
    return pattern.search(text, max(mention.start - _LOOKED_BACK, 0), mention.start)


def _blank(text: str, start: int, end: int) -> str:
    return text[:start] + "\0" * (end - start) + text[end:]


def _shift(day: date, days: int) -> date:
    return date.fromordinal(min(max(day.toordinal() + days, 1), date.max.toordinal()))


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
