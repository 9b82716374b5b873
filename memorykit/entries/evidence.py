"""Evidence for a habit that was only inferred. Two independent tasks make it a soft preference."""

import re
from datetime import date

from memorykit.entries.statuses import as_inferred
from memorykit.entries.validate import one_line
from memorykit.errors import BadInput, Refused
from memorykit.notes.body import Statement
from memorykit.notes.entries import Entry
from memorykit.notes.generated import AUTO, START
from memorykit.text import frame

TASKS_NEEDED = 2

_TASK = {"en": "Task", "zh": "任务"}
_NAMES_A_TASK = re.compile(rf"(?:{'|'.join(_TASK.values())}) (\S+?)[:：] ")
_OUR_OWN_WORDS = (frame.OPEN, frame.CLOSE, AUTO, START)


def with_evidence(entry: Entry, text: str, task: str | None, day: date, language: str) -> Entry:
    """The entry with one more piece of evidence. A recall, a summary or an edit never adds any."""
    name = re.sub(r"[\s:：]+", "-", one_line(task or "")).casefold()
    if not name or not text.strip():
        raise BadInput("Evidence needs both what happened and the task that it happened in.")
    if any(mark in text for mark in _OUR_OWN_WORDS):
        raise Refused("A recall or a summary is not evidence. Say what the user did in this task.")
    line = f"{_TASK[entry.language(language)]} {name}: {one_line(text)}"
    known = entry.body.statements("evidence")
    if line not in (statement.text for statement in known):
        entry = entry.with_statements("evidence", [*known, Statement((line,), day)], language)
    if entry.status == "candidate" and entry.soft and len(tasks_of(entry)) >= TASKS_NEEDED:
        return as_inferred(entry, "active", language)
    return entry


def tasks_of(entry: Entry) -> set[str]:
    named = (
        _NAMES_A_TASK.match(statement.lines[0]) for statement in entry.body.statements("evidence")
    )
    return {found[1].casefold() for found in named if found}
