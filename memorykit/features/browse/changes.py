"""Which entries a recorded change is about."""

import re

from memorykit.errors import MemorykitError
from memorykit.notes.layout import DIGEST
from memorykit.notes.marks import without_mark
from memorykit.store.plan import FileChange
from memorykit.text.decode import decode
from memorykit.text.secrets import mask
from memorykit.workspace.workspace import Workspace

#: Cutting at these is enough, and parsing both versions of 30 large files would take seconds.
_HEADING = re.compile(r"^#{2,6} +(?:[\[【][PEKBS][\]】] *)?", re.MULTILINE)
_BULLET = re.compile(r"^[-*] ", re.MULTILINE)


def changed_titles(workspace: Workspace, change: int) -> list[str]:
    """The titles of the sections that a change added or changed; in a log, the lines."""
    try:
        files = workspace.store.changelog.read(change).files
    except MemorykitError:
        return []
    notes = [file for file in files if file.path.endswith(".md") and file.path != DIGEST]
    titles = [title for file in notes for title in _changed(file, _HEADING)]
    lines = (line for file in notes for line in _changed(file, _BULLET))
    return list(dict.fromkeys(mask(without_mark(name)) for name in titles or lines))


def _changed(file: FileChange, start: re.Pattern[str]) -> list[str]:
    """The first lines of the parts that differ. Removed ones count if none is new."""
    before, after = (
        dict.fromkeys(part.strip() for part in start.split(decode(data or b"").text)[1:])
        for data in (file.before, file.after)
    )
    differing = [part for part in after if part not in before]
    differing = differing or [part for part in before if part not in after]
    return [part.partition("\n")[0].strip() for part in differing]
