"""Check what a caller gives for a thread or a checkpoint, and make file names of it."""

import posixpath
import re
import unicodedata

from memorykit.errors import BadInput, Refused
from memorykit.features.adding import checked_text
from memorykit.features.recall.chats import require_not_opted_out
from memorykit.features.workspace import Workspace
from memorykit.notes.forms import bullet
from memorykit.notes.layout import HAND_KEPT
from memorykit.notes.note import Note
from memorykit.notes.tags import TYPE_OF_FILE

_LONGEST_LINE, _LONGEST_NAME, _LONGEST_SLUG = 200, 80, 40
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")
#: Windows' devices, the files that hosts load as instructions, and those that references mean.
_RESERVED = re.compile(
    r"con|prn|aux|nul|(?:com|lpt)\d|agents|claude|gemini|skill|readme|memory|"
    + "|".join(posixpath.basename(path)[: -len(".md")] for path in (*TYPE_OF_FILE, *HAND_KEPT))
)


def text(value: str | None, what: str, *, required: bool = False) -> str:
    """Any number of lines. Control characters, as in pasted output, become spaces."""
    cleaned = _CONTROL.sub(" ", value or "").strip()
    if not cleaned:
        if required:
            raise BadInput(f"The {what} is empty. Give it in a few words.")
        return ""
    checked_text(cleaned)
    lines = bullet(f"x\n{cleaned}")
    if len(lines) > 2 and Note("", "\n".join(lines).encode()).unwritable:
        raise BadInput(f"The {what} is nested too deeply. Flatten it.")
    return cleaned


def line(
    value: str | None, what: str, *, required: bool = False, limit: int = _LONGEST_LINE
) -> str:
    joined = text(" ".join((value or "").split()), what, required=required)
    if len(joined) > limit:
        raise BadInput(f"The {what} is over the limit of {limit} characters. Shorten it.")
    return joined


def name(value: str | None) -> str | None:
    """Who does something. It is written in round brackets, so it holds none."""
    return line(value, "name", limit=_LONGEST_NAME).replace("(", "[").replace(")", "]") or None


def slug(title: str, fallback: str) -> str:
    """Letters, digits and hyphens, in any script: a file name on every system."""
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", title).lower())
    joined = "-".join(words)
    if len(joined) > _LONGEST_SLUG:
        whole_words = joined[: _LONGEST_SLUG + 1].rpartition("-")[0]
        joined = whole_words if len(whole_words) > _LONGEST_SLUG // 2 else joined[:_LONGEST_SLUG]
    return f"{joined}-{fallback}" if _RESERVED.fullmatch(joined) else joined or fallback


def require_chat_takes_part(workspace: Workspace, session: str | None) -> None:
    require_not_opted_out(None if workspace.is_global else workspace.root, session)


def require_counted(workspace: Workspace, path: str) -> None:
    if not workspace.store.counts(path):
        raise Refused(
            f"Nothing was written: {posixpath.dirname(path)} is left out of this vault. "
            "Check files.include and files.exclude."
        )
