"""The mark that says a log item was filed: a short hash of the item as it then stood."""

import re
from collections.abc import Sequence

from memorykit.notes.lines import version_of

_MARK = re.compile(r" ?<!--\s*+filed\b\s*+(\w*+)\s*+-->")


def without_mark(line: str) -> str:
    return _MARK.sub("", line) if "<!--" in line else line


def read_mark(line: str) -> str | None:
    found = _MARK.search(line)
    return found[1] if found else None


def mark_for(content: Sequence[str]) -> str:
    """An item's hash. Spacing does not count, so that a formatter files nothing again."""
    return version_of(" ".join(without_mark(" ".join(content)).split()))[:6]


def with_mark(line: str, mark: str) -> str:
    return f"{without_mark(line).rstrip()} <!-- filed {mark} -->"
