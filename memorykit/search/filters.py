"""Which passages a search or a listing is limited to."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from typing import TypedDict

from memorykit.errors import BadInput, did_you_mean
from memorykit.notes.dates import read_period
from memorykit.notes.entries import CURRENT
from memorykit.notes.labels import STATUSES
from memorykit.notes.tags import require_type
from memorykit.search.periods import find_periods

KINDS = ("entry", "item", "bullet", "paragraph", "quote", "table", "code", "history")
RETIRED = f"history OR status NOT IN {CURRENT}"


class FilterOptions(TypedDict, total=False):
    types: str | Iterable[str] | None
    kinds: str | Iterable[str] | None
    #: Asking for a status that is not current implies `history`.
    statuses: str | Iterable[str] | None
    domain: str | None
    #: A file, the start of a path, or a glob pattern.
    path: str | None
    #: Only the passages with these refs.
    refs: Iterable[str] | None
    since: date | str | None
    until: date | str | None
    history: bool


@dataclass(frozen=True)
class Filters:
    """A condition on `passages JOIN files`."""

    sql: str
    values: tuple[object, ...]
    history: bool
    #: Whether it does more than leave out history.
    narrows: bool


NOTHING = Filters("0", (), history=False, narrows=True)


def status_on(today: date) -> str:
    """SQL for a passage's status on that day, by which it may have expired."""
    expired = f"status IN {CURRENT} AND expires BETWEEN 1 AND {today.toordinal() - 1}"
    return f"CASE WHEN {expired} THEN 'stale' ELSE status END"


def read_filters(options: FilterOptions, today: date) -> Filters:
    for name in options.keys() - FilterOptions.__annotations__.keys():
        raise BadInput(
            f"There is no filter {name!r}.{did_you_mean(name, FilterOptions.__annotations__)}"
        )
    statuses = _checked_names("status", options.get("statuses"), STATUSES)
    listed = {
        "type": [require_type(name) for name in _names(options.get("types"))],
        "kind": _checked_names("kind", options.get("kinds"), KINDS),
        status_on(today): statuses,
    }
    conditions: list[tuple[str, list[object]]] = [
        (f"{column} IN ({', '.join('?' * len(wanted))})", [*wanted])
        for column, wanted in listed.items()
        if wanted
    ]
    if domain := options.get("domain"):
        conditions.append(("domain = ? COLLATE NOCASE", [valid_text(domain)]))
    if path := _relative_path(str(options.get("path") or "")):
        conditions.append(("(instr(path, ?) = 1 OR path GLOB ?)", [path, path]))
    if (refs := options.get("refs")) is not None:
        conditions.append(("ref IN (SELECT value FROM json_each(?))", [json.dumps([*refs])]))
    since, until = options.get("since"), options.get("until")
    if since or until:
        first = _read_days(since, today)[0] if since else date.min
        last = _read_days(until, today)[1] if until else date.max
        if first > last:
            raise BadInput(f"{first} is after {last}. Swap since and until.")
        conditions.append(("day BETWEEN ? AND ?", [first.toordinal(), last.toordinal()]))
    narrows = bool(conditions)
    history = bool(options.get("history") or set(statuses) - set(CURRENT))
    if not history:
        conditions.append((f"NOT history AND {status_on(today)} IN {CURRENT}", []))
    sql = " AND ".join(condition for condition, _ in conditions) or "1"
    return Filters(sql, tuple(v for _, values in conditions for v in values), history, narrows)


def valid_text(text: str) -> str:
    """The text without lone surrogates and NUL, which SQLite and models refuse."""
    return text.encode("utf-8", "replace").decode().replace("\0", " ")


def _relative_path(given: str) -> str:
    path = valid_text(given).replace("\\", "/").removeprefix("./")
    if re.match(r"/|~/|\.\./|[A-Za-z]:/", path):
        raise BadInput(f"Give the path {given!r} from the vault's root, such as memory/skills.md.")
    return "" if path == "." else path


def _names(given: str | Iterable[str] | None) -> list[str]:
    texts = [given] if isinstance(given, str) else given or ()
    return [name.strip() for text in texts for name in text.split(",") if name.strip()]


def _checked_names(what: str, given: str | Iterable[str] | None, known: Iterable[str]) -> list[str]:
    names = _names(given)
    for name in names:
        if name not in known:
            raise BadInput(f"There is no {what} {name!r}. Use one of {', '.join(known)}.")
    return names


def _read_days(given: date | str, today: date) -> tuple[date, date]:
    if isinstance(given, date):
        day = date(given.year, given.month, given.day)  # it may be a datetime
        return day, day
    if written := read_period(given):
        return written
    named = find_periods(f"in {given}", today)
    if len(named.periods) == 1 and re.fullmatch(r"(in)?\s*", named.rest.strip()):
        return named.periods[0].first, named.periods[0].last
    raise BadInput(f"{given!r} is no date. Write 2026-03-04, 2026-03, yesterday or 'last week'.")
