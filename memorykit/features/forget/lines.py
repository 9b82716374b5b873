"""What a line says, without the box, time or label in front of it, which a quotation lacks."""

import re

from memorykit.notes import checkpoints, threads
from memorykit.notes.labels import WORDING, read_label
from memorykit.notes.layout import CHECKPOINTS, THREADS

_PREFIX = re.compile(
    r"\s*(?:[-*+] +)?(?:\[[ xX]\] +)?"
    r"(?:\d{4}-\d\d-\d\d(?: \d\d:\d\d)?(?: \(.{1,80}?\))?(?: \*\w+\*)?[:：] ?)?"
)
_CUSTOM_FIELD = re.compile(r"(?:\*\*|__)[^*_]{1,40}(?:[:：](?:\*\*|__)|(?:\*\*|__) ?[:：])")
_FORMS = {THREADS: threads.LABELS, CHECKPOINTS: checkpoints.LABELS}
#: The fields of a form that say something. Any other may be just the same in the next form.
_CONTENT_FIELDS = ("goal", "next_step", "evidence", "why")


def without_prefix(path: str, text: str) -> str:
    text = _PREFIX.sub("", text, count=1)
    if field := _form_field(path, text):
        return field[1] if field[0] in _CONTENT_FIELDS else text
    label = read_label(text)
    return text[label.end :] if label and label.field in WORDING else text


def is_form_bookkeeping(path: str, text: str) -> bool:
    field = _form_field(path, text)
    return field is not None and field[0] not in _CONTENT_FIELDS


def is_entry_bookkeeping(line: str) -> bool:
    """Whether a line is a field with no wording, such as a Context under a statement."""
    label = read_label(_PREFIX.sub("", line, count=1))
    return label is not None and label.field not in WORDING


def is_custom_field(text: str) -> bool:
    """Whether `text` is a field such as `**Owner**: Ana`, which holds for its entry alone."""
    return bool(_CUSTOM_FIELD.match(text))


def _form_field(path: str, text: str) -> tuple[str, str] | None:
    labels = next((labels for folder, labels in _FORMS.items() if path.startswith(folder)), None)
    return labels.labelled(text) if labels else None
