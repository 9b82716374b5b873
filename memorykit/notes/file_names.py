"""File names made of titles."""

import posixpath
import re
import unicodedata

from memorykit.notes.layout import HAND_KEPT
from memorykit.notes.tags import TYPE_OF_FILE
from memorykit.text.private import without_private

_LONGEST = 40
#: Windows' devices, the files that hosts load as instructions, and those that references mean.
#: On macOS and Windows, claude.md is CLAUDE.md.
_RESERVED = re.compile(
    r"con|prn|aux|nul|(?:com|lpt)\d|agents|claude|gemini|skill|readme|memory|"
    + "|".join(posixpath.basename(path)[: -len(".md")] for path in (*TYPE_OF_FILE, *HAND_KEPT))
)


def slug(title: str, fallback: str) -> str:
    """Letters, digits and hyphens, in any script: a file name on every system."""
    words = re.findall(
        r"[^\W_]+", unicodedata.normalize("NFKC", without_private(title, " ")).lower()
    )
    joined = "-".join(words)
    if len(joined) > _LONGEST:
        whole_words = joined[: _LONGEST + 1].rpartition("-")[0]
        joined = whole_words if len(whole_words) > _LONGEST // 2 else joined[:_LONGEST]
    return f"{joined}-{fallback}" if _RESERVED.fullmatch(joined) else joined or fallback
