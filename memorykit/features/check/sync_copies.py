"""The second versions that sync tools leave beside a file."""

import re

from memorykit.notes.note import Note
from memorykit.store.draft import Draft

_ADDED_TO_THE_NAME = re.compile(
    r"(?:\.(?:sync-)?conflict-\d[^/]*| ?[(（][^/)）]*(?:conflict|冲突)[^/)）]*[)）])(?=\.md$)",
    re.IGNORECASE,
)


def original_of(draft: Draft, copy: str) -> Note | None:
    path = _ADDED_TO_THE_NAME.sub("", copy)
    return next(draft.notes([path]), None) if path != copy else None
