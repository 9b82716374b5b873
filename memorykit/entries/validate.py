"""Check what a caller gives for an entry, and put it in the form that entries hold."""

from collections.abc import Sequence
from datetime import date

from memorykit.entries.add_item import checked_text, item_lines
from memorykit.errors import BadInput
from memorykit.notes.dates import read_period
from memorykit.notes.headings import fold_anchor
from memorykit.notes.items import Item
from memorykit.notes.labels import read_targets, write_targets
from memorykit.notes.marks import without_mark
from memorykit.notes.parsed_item import ParsedItem, parse_item
from memorykit.notes.references import without_references
from memorykit.notes.tags import TYPES

_LONGEST_TITLE = 200
_MOST_TARGETS = 200


def as_item(type: str, text: str, *, split_line: bool = True) -> tuple[Item, ParsedItem]:
    """`text` as an item, read as it would be in a log, so `Problem: x; fix: y` gives two fields."""
    item = Item(1, tuple(item_lines(type, without_mark(text))), is_section=False)
    parsed = parse_item(item, TYPES[type].path, split_line=split_line)
    if not parsed.wording:
        raise BadInput("The text holds only references or labels. Say what to remember.")
    return item, parsed


def one_line(text: str) -> str:
    return " ".join(checked_text(text).split()) if text.strip() else ""


def checked_title(title: str) -> str:
    title = without_references(without_mark(one_line(title))).rstrip()
    if not fold_anchor(title) or len(title) > _LONGEST_TITLE or title.endswith(" #"):
        raise BadInput(f"A title needs a letter or digit, and at most {_LONGEST_TITLE} characters.")
    return title


def checked_fields(
    domain: str | None = None,
    importance: float | None = None,
    expires: str | date | None = None,
    applies_to: Sequence[str] | None = None,
) -> dict[str, str]:
    """The fields that were given. An empty text or list removes its field."""
    given = {}
    if domain is not None:
        given["domain"] = one_line(domain)
    if importance is not None:
        if not 0 <= importance <= 1:
            raise BadInput(f"importance must be from 0 to 1, not {importance}.")
        given["importance"] = f"{round(importance, 3):g}"
    if expires is not None:
        period = read_period(str(expires))
        if expires and not period:
            raise BadInput(f"expires must be a date such as 2026-03-04, not {expires!r}.")
        given["expires"] = str(period or "")
    if applies_to is not None:
        given["applies_to"] = _checked_targets(applies_to)
    return given


def _checked_targets(given: Sequence[str]) -> str:
    """The value of an Applies to field. A single text is one target."""
    listed = [given] if isinstance(given, str) else given
    targets = tuple(dict.fromkeys(filter(None, (one_line(str(target)) for target in listed))))
    if len(targets) > _MOST_TARGETS:
        raise BadInput(f"applies_to takes at most {_MOST_TARGETS} items. Use a folder or a glob.")
    for target in targets:
        if read_targets(write_targets([target])) != (target,):
            raise BadInput(
                f"{target[:60]!r} is too long for applies_to, or has doubled backticks. "
                "Give a path, a glob or the start of a command."
            )
    return write_targets(targets)
