"""A step that records a pitfall and its fix is worth more than its thread: it becomes a skill."""

import re

from memorykit.errors import BadInput
from memorykit.features.addresses import locate_entry
from memorykit.features.workspace import Workspace
from memorykit.features.writing.given import as_item
from memorykit.features.writing.remembering import Memo, file_memo
from memorykit.notes.entries import IMPORTANT, Entry
from memorykit.notes.references import write_reference
from memorykit.notes.tags import TYPES
from memorykit.store.draft import Draft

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
    """The entry, new or not: important, and with the thread's file among its sources."""
    source = write_reference(TYPES["S"].path, thread, style=workspace.config.link_style)
    memo = Memo("S", lesson, source, fields={"importance": str(IMPORTANT)})
    ref = file_memo(draft, workspace.config, workspace.today(), memo).ref
    entry = locate_entry(draft, ref)
    if entry.importance < IMPORTANT:
        draft.edit(entry.path, [entry.with_value("importance", str(IMPORTANT), "en").edit()])
    return entry
