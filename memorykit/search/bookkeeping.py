"""The fields of threads and checkpoints that say nothing of the task, and so are not searched."""

from dataclasses import replace

from memorykit.notes import checkpoints, threads
from memorykit.notes.forms import Vocabulary
from memorykit.notes.layout import CHECKPOINTS
from memorykit.notes.note import Note
from memorykit.notes.passages import Passage

_STAMPS = ("created", "checkpoint", "task", "folder", "commit", "saved", "pinned")
_LINKS = ("parent", "depends_on", "related")


def without_bookkeeping(note: Note, cut: list[Passage]) -> list[Passage]:
    """Its links pass to the first passage that stays, which is the title if there is no other."""
    is_thread = threads.is_thread(note.path)
    if not (cut and (is_thread or note.path.startswith(CHECKPOINTS))):
        return cut
    labels = threads.LABELS if is_thread else checkpoints.LABELS
    sections = (heading.line for heading in note.headings if heading.level > 1)
    end_of_fields = next(sections, len(note.lines) + 1)
    kept, dropped = list[Passage](), list[Passage]()
    for passage in cut:
        is_field = passage.line < end_of_fields and note.lines[passage.line - 1].startswith("- ")
        (dropped if is_field and _says_nothing(passage, labels) else kept).append(passage)
    first, *rest = kept or [replace(cut[0], text=note.title, context=())]
    links = (reference for passage in (first, *dropped) for reference in passage.references)
    return [replace(first, references=tuple(links)), *rest]


def _says_nothing(field: Passage, labels: Vocabulary) -> bool:
    """A status with its reason, or "Depends on: the bank's approval", is someone's own words."""
    name, value = labels.labelled(field.text) or ("", "")
    if name == "status":
        return bool(threads.STATUSES.name(value))
    return name in _STAMPS or (name in _LINKS and bool(field.references))
