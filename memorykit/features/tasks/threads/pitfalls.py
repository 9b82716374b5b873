"""A step that records a pitfall and its fix is worth more than its thread: it becomes a skill."""

import re

from memorykit.entries.refs import locate_entry
from memorykit.entries.remember import NewEntry, file_new_entry
from memorykit.entries.validate import as_item
from memorykit.errors import BadInput
from memorykit.notes.entries import IMPORTANT, Entry
from memorykit.notes.references import write_reference
from memorykit.notes.tags import TYPES
from memorykit.store.draft import Draft
from memorykit.workspace.workspace import Workspace

_PITFALL_LABEL = re.compile(r"^(?:\*\*)?(?:pitfall|gotcha|踩坑|坑)(?:\*\*)?[:：](?:\*\*)?\s*", re.I)


def lesson_in(text: str) -> str | None:
    """`text` as a skill, if a log would read a problem and a solution in it."""
    lesson = _PITFALL_LABEL.sub("Problem: ", text)
    try:
        wording = as_item("S", lesson)[1].wording
    except BadInput:
        return None
    return lesson if "solution" in wording and len(wording) > 1 else None


def file_lesson(workspace: Workspace, draft: Draft, thread: str, lesson: str) -> Entry:
    """File a lesson as an important entry, with the thread's file among its sources."""
    source = write_reference(TYPES["S"].path, thread, style=workspace.config.link_style)
    new_entry = NewEntry("S", lesson, source, fields={"importance": str(IMPORTANT)})
    ref = file_new_entry(draft, workspace.config, workspace.today(), new_entry).ref
    entry = locate_entry(draft, ref)
    if entry.importance < IMPORTANT:
        draft.edit(entry.path, [entry.with_value("importance", str(IMPORTANT), "en").edit()])
    return entry
