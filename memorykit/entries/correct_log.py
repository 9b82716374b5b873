"""Reword a passage of a daily log, as its owner would in an editor."""

from memorykit.entries.add_item import checked_text
from memorykit.entries.refs import locate
from memorykit.errors import Conflict, Refused
from memorykit.notes.lines import Edit, split_lines
from memorykit.notes.marks import read_mark, with_mark
from memorykit.store.draft import Draft
from memorykit.text.secrets import is_masked
from memorykit.workspace.workspace import Workspace


def correct_log(workspace: Workspace, ref: str, text: str, version: str) -> int | None:
    """Put `text` in the place of the passage's lines, and give the change's id for `undo`.

    A filed item keeps its old mark, by which the next heartbeat knows that it was edited.
    """
    checked_text(text)
    if is_masked(text):
        raise Refused("The text has a masked part, which saving would erase. Edit the file.")

    def build(draft: Draft) -> None:
        found = locate(draft, ref)
        if not found.note.log_date:
            raise Refused(f"{found.note.path} is no daily log. Edit the file.")
        if found.version != version:
            raise Conflict(f"{ref} has changed since it was shown. Read it again, then retry.")
        if obstacle := draft.obstacle(found.note):
            raise Refused(str(obstacle))
        lines = split_lines(text.rstrip())
        for position, old in enumerate(split_lines(found.text)):
            if (mark := read_mark(old)) is not None:
                at = min(position, len(lines) - 1)
                lines[at] = with_mark(lines[at], mark)
        draft.edit(found.note.path, [Edit(found.line, found.end_line, lines)])

    return workspace.write("correct a log", build).change
