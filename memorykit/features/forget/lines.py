"""What a line says, without the box, time or label in front of it, which a quotation lacks."""

import re

from memorykit.notes import checkpoints, threads
from memorykit.notes.labels import WORDING, read_label
from memorykit.notes.layout import CHECKPOINTS, THREADS

_LEAD = re.compile(
    r"\s*(?:[-*+] +)?(?:\[[ xX]\] +)?"
    r"(?:\d{4}-\d\d-\d\d(?: \d\d:\d\d)?(?: \(.{1,80}?\))?(?: \*\w+\*)?[:：] ?)?"
)
_OWN_FIELD = re.compile(r"(?:\*\*|__)[^*_]{1,40}(?:[:：](?:\*\*|__)|(?:\*\*|__) ?[:：])")
_FORMS = {THREADS: threads.LABELS, CHECKPOINTS: checkpoints.LABELS}
#: The fields of a form that say something. Any other may be just the same in the next form.
_SAYING = ("goal", "next_step", "evidence", "why")


def without_lead(path: str, text: str) -> str:
    text = _LEAD.sub("", text, count=1)
    if field := _form_field(path, text):
        return field[1] if field[0] in _SAYING else text
    label = read_label(text)
    return text[label.end :] if label and label.field in WORDING else text


def is_form_bookkeeping(path: str, text: str) -> bool:
    field = _form_field(path, text)
    return field is not None and field[0] not in _SAYING


def is_entry_bookkeeping(line: str) -> bool:
    """Such as a Context under a statement, or a former expiry in History."""
    label = read_label(_LEAD.sub("", line, count=1))
    return label is not None and label.field not in WORDING


def is_own_field(text: str) -> bool:
    """`**Owner**: Ana`, which says something only of the entry that it stands in."""
    return bool(_OWN_FIELD.match(text))


def _form_field(path: str, text: str) -> tuple[str, str] | None:
    labels = next((own for folder, own in _FORMS.items() if path.startswith(folder)), None)
    return labels.labelled(text) if labels else None
