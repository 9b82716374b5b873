"""An entry's Status, as it is written: `archived (wrong)`, `superseded → knowledge.md#x`."""

import re
from datetime import date

from memorykit.entries.relink import Place
from memorykit.errors import BadInput, Refused, did_you_mean
from memorykit.notes.entries import CURRENT, Entry
from memorykit.notes.labels import STATUSES, read_status
from memorykit.notes.references import write_reference

#: Why an entry may be archived. Being old, unused or similar is no reason.
REASONS = {
    "asked": {"en": "the user asked", "zh": "用户要求"},
    "wrong": {"en": "shown wrong", "zh": "已证明有误"},
    "expired": {"en": "expired and replaced", "zh": "已到期并有替代"},
}
#: These wait for a decision, and no ordinary edit changes them.
UNDECIDED = ("candidate", "conflicted")

_INFERRED = {"en": "inferred", "zh": "推断"}
_RESTATED = {"en": "restated", "zh": "再次提到"}
_RESTATED_ON = re.compile(rf"; (?:{'|'.join(_RESTATED.values())}) \d{{4}}-\d\d-\d\d")


def with_status(entry: Entry, status: str, language: str, note: str = "", link: str = "") -> Entry:
    """The entry with this Status. Active is written only if it has a note."""
    language = entry.language(language)
    word = STATUSES[status] if language == "zh" else status
    value = " ".join(filter(None, (word, note and f"({note})", link)))
    return entry.with_value("status", "" if status == "active" and not note else value, language)


def as_inferred(entry: Entry, status: str, language: str) -> Entry:
    return with_status(entry, status, language, _INFERRED[entry.language(language)])


def transition(
    entry: Entry,
    status: str,
    *,
    reason: str | None,
    replacement: Entry | None,
    today: date,
    language: str,
    link_style: str,
) -> Entry:
    """The entry with a status that someone chose, if the rules allow it."""
    _check(entry, status, reason, replacement, today)
    link = ""
    if replacement:
        path, title, type = Place.of(replacement.path, replacement.heading)
        link = write_reference(entry.path, path, title, link_style, type)
    for remark in entry.body.statements("status"):
        if not read_status(remark.text):  # the owner's own, such as "draft"
            entry = entry.with_history("status", remark, today, language)
    note = REASONS[reason][entry.language(language)] if reason else ""
    return with_status(entry, status, language, note, link)


def require_status(name: str) -> str:
    status = read_status(name)
    if status is None or name.casefold() not in (status, STATUSES[status]):
        hint = did_you_mean(name, STATUSES) or f" Use one of {', '.join(STATUSES)}."
        raise BadInput(f"There is no status {name!r}.{hint}")
    return status


def is_set_aside(entry: Entry, day: date) -> bool:
    """Whether the entry is a hypothesis or retired, and so neither recalled nor in review."""
    return entry.status_on(day) not in (*CURRENT, *UNDECIDED)


def is_restated(entry: Entry) -> bool:
    return bool(_RESTATED_ON.search(entry.body.value("status")))


def as_restated(entry: Entry, day: date | None, language: str) -> Entry:
    """Record in Status that a retired entry was stated again on `day`. None removes that."""
    language = entry.language(language)
    value = _RESTATED_ON.sub("", entry.body.value("status"))
    if day:
        value = value or (STATUSES["active"] if language == "zh" else "active")
        # Before the link, which would take what follows for part of its anchor.
        words, arrow, link = value.partition(" → ")
        value = f"{words}; {_RESTATED[language]} {day}{arrow}{link}"
    return entry.with_value("status", value, language)


def _check(
    entry: Entry, status: str, reason: str | None, replacement: Entry | None, today: date
) -> None:
    if status == "archived" and reason not in REASONS:
        raise BadInput(
            "Archiving takes a reason: asked (the user did), wrong (it was shown to be) or "
            "expired (and it has a replacement). Being old, unused or similar is none."
        )
    if reason and status != "archived":
        raise BadInput("Only archiving takes a reason. Leave it out.")
    if replacement is None and (status == "superseded" or reason == "expired"):
        raise BadInput(f"Name the current entry that replaces {entry.ref}.")
    if replacement and status not in ("superseded", "archived"):
        raise BadInput("Only a superseded or archived entry has a replacement. Leave it out.")
    if replacement and replacement.ref == entry.ref:
        raise BadInput("An entry cannot replace itself. Name another one.")
    if replacement and (theirs := replacement.status_on(today)) != "active":
        raise Refused(f"{replacement.ref} is {theirs}, so it replaces nothing. Name an active one.")
    has_expired = entry.expires is not None and entry.expires < today
    if reason == "expired" and not has_expired and entry.status != "stale":
        raise Refused(f"{entry.ref} has not expired. Supersede it, or give another reason.")
    if status in CURRENT and has_expired:
        raise Refused(
            f"{entry.ref} expired on {entry.expires}, so it would still be stale. "
            "Change its date first, with `memorykit revise --expires`."
        )
