"""The fields of an entry, and their labels in both languages."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from memorykit.text.markup import CODE_SPAN

#: In the order in which they are written.
LABELS = {
    "note": {"en": "Note", "zh": "内容"},
    "problem": {"en": "Problem", "zh": "问题"},
    "solution": {"en": "Solution", "zh": "方案"},
    "context": {"en": "Context", "zh": "背景"},
    "applies_to": {"en": "Applies to", "zh": "适用于"},
    "related": {"en": "Related", "zh": "关联"},
    "domain": {"en": "Domain", "zh": "领域"},
    "importance": {"en": "Importance", "zh": "重要性"},
    "status": {"en": "Status", "zh": "状态"},
    "evidence": {"en": "Evidence", "zh": "依据"},
    "expires": {"en": "Expires", "zh": "有效期"},
    "source": {"en": "Source", "zh": "来源"},
    "date": {"en": "Date", "zh": "日期"},
    "history": {"en": "History", "zh": "历史"},
}
#: The fields that hold what an entry says.
WORDING = ("note", "problem", "solution")
#: How History introduces a title that was replaced.
FORMER_TITLE = {"en": "Title", "zh": "标题"}

STATUSES = {
    "active": "有效",
    "candidate": "候选",
    "hypothesis": "假设",
    "conflicted": "冲突",
    "stale": "过期",
    "superseded": "已取代",
    "archived": "已归档",
}

_FIELD_OF_LABEL = {
    label.casefold(): name for name, labels in LABELS.items() for label in labels.values()
} | {"fix": "solution", "解决": "solution", "解决方案": "solution", "解决办法": "solution"}
_STATUS_OF_WORD = {word: status for status, zh in STATUSES.items() for word in (status, zh)}
_STATUS = re.compile(rf"\W*({'|'.join(_STATUS_OF_WORD)})(?!\w)", re.IGNORECASE)
_LABEL = re.compile(r"(\*\*|__|)([^\W\d_]{1,12}(?: [Tt]o)?) ?(?:[:：]\1|\1 ?[:：])[ \t]*")


class Label(NamedTuple):
    field: str
    #: Where the value starts.
    end: int


def read_label(text: str) -> Label | None:
    """A known label at the start of `text`: `**Fix**: x`, `**方案：** x` or `Fix: x`."""
    found = _LABEL.match(text)
    field = found and _FIELD_OF_LABEL.get(found[2].casefold())
    return Label(field, found.end()) if found and field else None


def write_label(field: str, language: str) -> str:
    return f"**{LABELS[field][language]}**: "


def read_status(value: str) -> str | None:
    """The status that a value starts with. None for other words, such as "done"."""
    found = _STATUS.match(value)
    return _STATUS_OF_WORD[found[1].casefold()] if found else None


def is_plain_value(field: str, value: str) -> bool:
    """Whether a value is a bare date, number, status or domain, with no remark of the owner's."""
    if field == "status":
        return value.casefold() in _STATUS_OF_WORD
    return field == "domain" or re.fullmatch(r"[\d./年月日XxW-]+", value) is not None


def read_targets(value: str) -> tuple[str, ...]:
    """The paths, globs and commands in an Applies to field: its code spans, else its commas."""
    spans = [span[0][len(span[1]) : -len(span[1])] for span in CODE_SPAN.finditer(value)]
    listed = (target.strip() for target in spans or re.split(r"[,，、\n]", value))
    return tuple(dict.fromkeys(filter(None, listed)))


def write_targets(targets: Iterable[str]) -> str:
    """The value of an Applies to field. As code, a glob's `*` and a command's commas stay text."""
    return ", ".join(f"`` {target} ``" if "`" in target else f"`{target}`" for target in targets)


def read_importance(value: str) -> float | None:
    found = re.fullmatch(r"0?\.\d+|[01](?:\.0*)?", value.strip())
    return float(found[0]) if found else None
