"""A checkpoint's file, read and written."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, TypeVar

from memorykit.notes.forms import Form, Vocabulary, bullet
from memorykit.notes.layout import CHECKPOINTS, is_conflict_copy
from memorykit.notes.note import Note
from memorykit.text.secrets import mask

T = TypeVar("T")

LABELS = Vocabulary(
    {
        "checkpoint": ("Checkpoint", "检查点"),
        "task": ("Task", "任务"),
        "goal": ("Goal", "目标"),
        "requirements": ("Requirements version", "需求版本", "Requirements"),
        "next_step": ("Next step", "下一步", "Next"),
        "owner": ("Owner", "负责人"),
        "folder": ("Working folder", "工作目录", "Folder"),
        "commit": ("Commit", "提交"),
        "saved": ("Saved", "保存时间"),
        "depends_on": ("Depends on", "依赖"),
        "pinned": ("Pinned", "固定"),
        "constraints": ("Constraints", "约束"),
        "done": ("Done", "已完成"),
        "evidence": ("Evidence", "依据"),
        "failed": ("Failed", "失败的尝试", "失败"),
        "failed_earlier": ("Failed earlier", "更早的失败"),
        "why": ("Why", "原因"),
        "handoffs": ("Handoffs", "交接"),
    }
)
YES = {"en": "yes", "zh": "是"}

_NO = ("", "no", "false", "0", "否")
#: People add this at the end of the file, so it counts in any section.
_PIN = re.compile(r"[*_]*(?:pinned|固定)[*_]* ?[:：][*_]* *(?:yes|true|是)", re.IGNORECASE)
_NUMBERED = re.compile(r".*-(\d{1,9})-[0-9a-f]{6}")
_HANDOFF = re.compile(r"(\S+ \S+) \((.*?)\) → \((.*)\)")
_PLAIN_FIELDS = ("task", "goal", "requirements", "next_step", "owner", "folder", "commit", "saved")


@dataclass(frozen=True)
class Done:
    what: str
    evidence: str = ""


@dataclass(frozen=True)
class Failed:
    what: str
    why: str = ""


@dataclass(frozen=True)
class Handoff:
    """The receipt of a take-over."""

    time: str
    previous: str
    owner: str

    def __str__(self) -> str:
        return f"{self.time} ({self.previous or '—'}) → ({self.owner})"


@dataclass(frozen=True)
class Checkpoint:
    """A task's state at one moment. What its file does not say is empty."""

    cursor: str
    task: str = ""
    goal: str = ""
    requirements: str = ""
    constraints: tuple[str, ...] = ()
    done: tuple[Done, ...] = ()
    failed: tuple[Failed, ...] = ()
    next_step: str = ""
    owner: str = ""
    folder: str = ""
    commit: str = ""
    saved: str = ""
    #: Cursors of the checkpoints that this one cannot be understood without.
    depends_on: tuple[str, ...] = ()
    pinned: bool = False
    handoffs: tuple[Handoff, ...] = ()
    version: str = ""
    #: What the task's earlier checkpoints listed as failed, and this one does not.
    failed_earlier: tuple[Failed, ...] = ()

    @property
    def time(self) -> datetime | None:
        try:
            written = datetime.fromisoformat(self.saved)
            return written if written.tzinfo else written.astimezone()
        except (ValueError, OverflowError, OSError):
            return None

    @property
    def number(self) -> int:
        """Its place in its task; 0 for a file that was named by hand."""
        found = _NUMBERED.fullmatch(self.cursor)
        return int(found[1]) if found else 0

    @property
    def task_key(self) -> str:
        return self.task.casefold()


def path_of(cursor: str) -> str:
    return f"{CHECKPOINTS}{cursor}.md"


def is_cursor(text: str) -> bool:
    return (
        bool(re.fullmatch(r"[^./\\:\0][^/\\:\0]*", text))
        and len(text.encode(errors="replace")) < 240
    )


def is_checkpoint(path: str) -> bool:
    name = path.removeprefix(CHECKPOINTS).removesuffix(".md")
    is_other = name.lower() == "readme" or is_conflict_copy(path)
    return path == path_of(name) and is_cursor(name) and not is_other


def written_time(time: datetime) -> str:
    return (time if time.tzinfo else time.astimezone()).isoformat(" ", "seconds")


def by_time(checkpoints: Iterable[Checkpoint]) -> list[Checkpoint]:
    """The checkpoints oldest first, after those of unknown time."""
    return sorted(
        checkpoints,
        key=lambda checkpoint: (
            checkpoint.time.timestamp() if checkpoint.time else 0,
            checkpoint.number,
        ),
    )


def by_task(checkpoints: Iterable[Checkpoint]) -> dict[str, list[Checkpoint]]:
    """Each task's checkpoints, oldest first: by number if all have one, as clocks can go back."""
    tasks: dict[str, list[Checkpoint]] = {}
    for checkpoint in by_time(checkpoints):
        if checkpoint.task:
            tasks.setdefault(checkpoint.task_key, []).append(checkpoint)
    for of_task in tasks.values():
        if all(checkpoint.number for checkpoint in of_task):
            of_task.sort(key=lambda checkpoint: checkpoint.number)
    return tasks


def checkpoint_form(note: Note) -> Form:
    return Form(note.lines, LABELS, _PIN)


def read_checkpoint(note: Note) -> Checkpoint:
    form = checkpoint_form(note)
    texts: dict[str, Any] = {name: form.value(name) for name in _PLAIN_FIELDS}
    receipts = (_HANDOFF.match(line.text) for line in form.section("handoffs"))
    needed = re.split(r"[,，、\n]", "\n".join(form.values("depends_on")))
    return Checkpoint(
        cursor=note.path.rpartition("/")[2].removesuffix(".md"),
        constraints=tuple(line.text for line in form.section("constraints")),
        done=tuple(Done(*_pair(line.text, "evidence")) for line in form.section("done")),
        failed=tuple(Failed(*_pair(line.text, "why")) for line in form.section("failed")),
        failed_earlier=tuple(
            Failed(*_pair(line.text, "why")) for line in form.section("failed_earlier")
        ),
        depends_on=tuple(filter(None, (cursor.strip(" `-") for cursor in needed))),
        pinned=form.value("pinned").casefold() not in _NO,
        handoffs=tuple(
            Handoff(receipt[1], receipt[2].strip("—"), receipt[3])
            for receipt in receipts
            if receipt
        ),
        version=note.version,
        **texts,
    )


def write_checkpoint(checkpoint: Checkpoint, language: str) -> bytes:
    fields = {name: getattr(checkpoint, name) for name in _PLAIN_FIELDS}
    fields["depends_on"] = ", ".join(f"`{cursor}`" for cursor in checkpoint.depends_on)
    title = f"{LABELS.word('checkpoint', language)} {checkpoint.number}: {checkpoint.task}"
    lines = [f"# {title}", ""]
    for name, value in fields.items():
        lines += LABELS.field(name, value, language) if value else []
    sections = {
        "constraints": list(checkpoint.constraints),
        "done": [
            _paired(item.what, "evidence", item.evidence, language) for item in checkpoint.done
        ],
        "failed": [_paired(item.what, "why", item.why, language) for item in checkpoint.failed],
        "failed_earlier": [
            _paired(item.what, "why", item.why, language) for item in checkpoint.failed_earlier
        ],
    }
    for name, texts in sections.items():
        if texts:
            lines += ["", f"## {LABELS.word(name, language)}", ""]
            lines += [line for text in texts for line in bullet(text)]
    return "\n".join([*lines, ""]).encode()


def masked(value: T) -> T:
    """A checkpoint, or any part of one, as it may go to an agent."""
    shown: Any = value
    if isinstance(shown, str):
        shown = mask(shown)
    elif isinstance(shown, tuple):
        shown = tuple(map(masked, shown))
    elif isinstance(shown, Checkpoint | Done | Failed | Handoff):
        shown = replace(shown, **{name: masked(part) for name, part in vars(shown).items()})
    return shown  # type: ignore[no-any-return]


def _paired(what: str, name: str, detail: str, language: str) -> str:
    """An item with its detail under it. `what` is one line, so it cannot pose as the detail."""
    return "\n".join([what, *(LABELS.field(name, detail, language) if detail else ())])


def _pair(text: str, name: str) -> Sequence[str]:
    what, *under = text.split("\n")
    details = Form(under, LABELS).values(name)
    return what, "\n".join(details or under).strip()
