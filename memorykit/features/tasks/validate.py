"""Check what a caller gives for a thread or a checkpoint."""

import posixpath
import re

from memorykit.entries.add_item import checked_text
from memorykit.errors import BadInput, Refused
from memorykit.notes.forms import bullet
from memorykit.notes.note import Note
from memorykit.workspace.opt_outs import require_not_opted_out
from memorykit.workspace.workspace import Workspace

_LONGEST_LINE, _LONGEST_NAME = 200, 80
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")


def text(value: str | None, what: str, *, required: bool = False) -> str:
    """Check a text of any number of lines. Control characters become spaces."""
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
    """Check a person's or agent's name. It is written in round brackets, so it can hold none."""
    return line(value, "name", limit=_LONGEST_NAME).replace("(", "[").replace(")", "]") or None


def require_chat_takes_part(workspace: Workspace, session: str | None) -> None:
    require_not_opted_out(None if workspace.is_global else workspace.root, session)


def require_counted(workspace: Workspace, path: str) -> None:
    if not workspace.store.counts(path):
        raise Refused(
            f"Nothing was written: {posixpath.dirname(path)} is left out of this vault. "
            "Check files.include and files.exclude."
        )
