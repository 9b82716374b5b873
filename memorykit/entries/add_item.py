"""Append an item to today's log."""

from dataclasses import dataclass

from memorykit.errors import BadInput, Refused
from memorykit.notes.blocks import as_bullet
from memorykit.notes.layout import log_path
from memorykit.notes.lines import split_lines
from memorykit.notes.note import Note
from memorykit.notes.tags import read_tag, require_type, with_tag
from memorykit.store.draft import Draft
from memorykit.workspace.workspace import Workspace

MAX_CHARACTERS = 100_000


@dataclass(frozen=True)
class AddedItem:
    vault: str
    ref: str
    path: str
    line: int
    type: str
    text: str
    #: The id to give `undo`.
    change: int | None


def add(workspace: Workspace, type: str, text: str) -> AddedItem:
    letter = require_type(type)
    lines = item_lines(letter, text)
    today = workspace.today()
    path = log_path(today)

    def append(draft: Draft) -> int:
        if not draft.read(path):
            draft.write(path, f"# {today}\n".encode())
        draft.edit(path, [draft.require(path).appending(lines)])
        log = draft.require(path)
        line = len(log.lines) - len(lines) + 1
        if not any(item.line == line and item.type for item in log.items):
            raise Refused(f"The end of {path} would swallow the item. Run `memorykit check`.")
        return line

    line, _, change = workspace.write("add", append)
    return AddedItem(
        str(workspace.root), f"{path}:{line}", path, line, letter, text.strip(), change
    )


def item_lines(type: str, text: str) -> list[str]:
    """`text` as one tagged bullet. Further lines nest under it, so they cannot start an item."""
    text = checked_text(text)
    tag = read_tag(text)
    if tag and tag.type == type and text.startswith(("[", "【")):
        text = checked_text(tag.rest)
    first, *rest = split_lines(text)
    lines = as_bullet([with_tag(type, first), *rest])
    if Note("", "\n".join(lines).encode()).unwritable:
        raise BadInput("The text is nested too deeply, or is not plain text. Flatten it.")
    return lines


def checked_text(text: str) -> str:
    if not text.strip():
        raise BadInput("The text is empty. Say what to remember.")
    if len(text) > MAX_CHARACTERS:
        raise BadInput(
            f"The text is over the limit of {MAX_CHARACTERS:,} characters. "
            "Use `memorykit import-document` for documents."
        )
    if text.encode("utf-8", "replace").decode() != text:
        raise BadInput("The text is not valid Unicode. Check the terminal's encoding.")
    return text.strip()
