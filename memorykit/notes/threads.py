"""A thread's file: a goal, a status, links to other threads, and steps in the order taken."""

import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from memorykit.notes.forms import Form, Vocabulary
from memorykit.notes.layout import THREADS, is_conflict_copy
from memorykit.notes.note import Note
from memorykit.notes.references import references_in
from memorykit.text.words import fold

OPEN, INTERRUPTED, ARCHIVED = "open", "interrupted", "archived"
TIME_FORMAT = "%Y-%m-%d %H:%M"

LABELS = Vocabulary(
    {
        "goal": ("Goal", "目标"),
        "status": ("Status", "状态"),
        "created": ("Created", "创建", "创建时间"),
        "parent": ("Parent", "上级", "父任务"),
        "depends_on": ("Depends on", "依赖"),
        "related": ("Related", "关联"),
        "steps": ("Steps", "步骤", "Progress", "进展", "进度"),
    }
)
STATUSES = Vocabulary(
    {
        OPEN: ("open", "进行中"),
        INTERRUPTED: ("interrupted", "已中断", "中断", "paused", "blocked", "暂停", "已暂停"),
        ARCHIVED: ("archived", "已归档", "归档", "done", "closed", "completed", "已完成", "完成"),
    }
)
#: What the log says when a thread enters each status.
EVENTS = Vocabulary(
    {
        OPEN: ("Resumed", "恢复"),
        INTERRUPTED: ("Interrupted", "中断"),
        ARCHIVED: ("Archived", "归档"),
    }
)

_LOGGED = re.compile(
    r"(?:\[(?P<box>[ xX])\]\s*)?"
    r"(?:(?P<time>\d{4}-\d\d-\d\d(?: \d\d:\d\d)?)(?: \((?P<by>.{1,80}?)\))?"
    r"(?: \*(?P<event>\w+)\*)?(?:[:：] ?|$))?"
)
_STATUS = re.compile(r"[\W_]*([^\W_]+)[*_]*[\s:：,，—-]*(.*)", re.DOTALL)


@dataclass(frozen=True)
class Step:
    text: str
    done: bool
    #: Both None for a step that was written by hand without them.
    by: str | None
    time: str | None
    line: int


@dataclass(frozen=True)
class Thread:
    id: str
    path: str
    title: str
    goal: str
    #: open, interrupted or archived.
    status: str
    #: Why it was interrupted, or how it ended.
    reason: str
    created: str
    updated: str
    #: Ids of other threads.
    parent: str | None
    depends_on: tuple[str, ...]
    related: tuple[str, ...]
    steps: tuple[Step, ...]

    @property
    def to_do(self) -> list[Step]:
        """Steps that are not done, and that no later step of the same wording has finished."""
        unfinished: dict[str, Step] = {}
        for step in self.steps:
            if not step.done:
                unfinished[fold(step.text)] = step
            elif unfinished:
                unfinished.pop(fold(step.text), None)
        return list(unfinished.values())


def is_thread(path: str) -> bool:
    is_readme = posixpath.basename(path).lower() == "readme.md"
    return path.startswith(THREADS) and not is_readme and not is_conflict_copy(path)


def thread_id(path: str) -> str:
    return path[len(THREADS) : -len(".md")]


def thread_form(note: Note) -> Form:
    return Form(note.lines, LABELS)


def read_thread(note: Note) -> Thread:
    """Read any Markdown as a thread. With no known status, it is open."""
    form = thread_form(note)
    status_line = _STATUS.match(form.value("status"))
    status = status_line and STATUSES.name(status_line[1])
    steps, times = [], [form.value("created")]
    for line in form.section("steps"):
        if line.is_bullet and (found := _LOGGED.match(line.text)):
            box, time, by, event = found.groups()
            times.append(time or "")
            if box or not event:
                steps.append(Step(line.text[found.end() :], box != " ", by, time, line.first))
    return Thread(
        id=thread_id(note.path),
        path=note.path,
        title=form.title or thread_id(note.path),
        goal=form.value("goal"),
        status=status or OPEN,
        reason=status_line[2] if status_line and status else "",
        created=times[0],
        updated=max(times),
        parent=next(iter(_linked(form, "parent")), None),
        depends_on=_linked(form, "depends_on"),
        related=_linked(form, "related"),
        steps=tuple(steps),
    )


def open_threads(notes: Iterable[Note]) -> list[Thread]:
    """The threads that are not archived, newest first. Their steps may be left unread."""
    threads = (_read_head(note.path, _head(note.data)) for note in notes if is_thread(note.path))
    unfinished = (thread for thread in threads if thread.status != ARCHIVED)
    return sorted(unfinished, key=lambda thread: thread.created, reverse=True)


def step_text(text: str, time: str, by: str | None, *, done: bool) -> str:
    return f"[{'x' if done else ' '}] {_stamp(time, by)}: {text}"


def event_text(status: str, why: str, time: str, by: str | None, language: str) -> str:
    return f"{_stamp(time, by)} *{EVENTS.word(status, language)}*" + (f": {why}" if why else "")


def _head(data: bytes) -> bytes:
    """What stands above the steps, if they are the last section."""
    head, heading, rest = data.partition(b"\n## ")
    name = rest.partition(b"\n")[0].decode(errors="replace")
    return head if heading and LABELS.name(name) == "steps" and b"\n#" not in rest else data


@lru_cache(maxsize=5000)
def _read_head(path: str, head: bytes) -> Thread:
    """A thread read from its head. Cached, since every write of an entry lists the threads."""
    return read_thread(Note(path, head))


def _stamp(time: str, by: str | None) -> str:
    return f"{time} ({by})" if by else time


def _linked(form: Form, name: str) -> tuple[str, ...]:
    """The ids that a field links to, by a reference in any style or as a bare id."""
    ids: list[str] = []
    for value in form.values(name):
        paths = [reference.path for reference in references_in(value.split("\n"))]
        names = paths or (part.strip(" `-") for part in re.split(r"[,，、\n]", value))
        ids += (name.rpartition("threads/")[2].removesuffix(".md") for name in names if name)
    return tuple(dict.fromkeys(ids))
