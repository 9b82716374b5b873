"""What a file's path says about it."""

import posixpath
import re
from collections.abc import Sequence
from datetime import date

from memorykit.notes.dates import DAY, read_date
from memorykit.notes.tags import TYPES

DIGEST = "MEMORY.md"
MEMORY = "memory/"
ACCOUNTS = "memory/accounts.md"
SECURITY = "memory/security.md"
HAND_KEPT = ("memory/projects.md", SECURITY, ACCOUNTS, "memory/environment.md")
THREADS = "memory/threads/"
CHECKPOINTS = "memory/checkpoints/"
CHECKPOINT_SUMMARIES = "memory/checkpoints/summaries/"
PAGES = "memory/pages/"
IMPORTS = "memory/imports/"
COLD = "memory/cold/"

_LOG_FOLDERS = ("memory/daily", "memory/logs", "memory/archive")
_DAY_OR_MONTH_FIRST = re.compile(r"\d\d?[-_.]\d\d?[-_.]\d{4}(?!\d)")
_SYNC_CONFLICT = re.compile(
    r"\.sync-conflict-\d|conflicted copy|[(（][^)）]*(?:conflict|冲突)[^)）]*[)）]|\.conflict-\d",
    re.IGNORECASE,
)


def cold_path(type: str) -> str:
    """Not the category file's own name, which a reference from the cold folder would then mean."""
    return f"{COLD}cold-{TYPES[type].path.removeprefix(MEMORY)}"


def log_path(day: date) -> str:
    return f"{MEMORY}{day.isoformat()}.md"


def log_date(path: str, log_folders: Sequence[str] = ()) -> date | None:
    """The day of a daily log; None for any other file."""
    named = DAY.match(posixpath.basename(path))
    if named and _in_log_folder(path, log_folders) and not is_conflict_copy(path):
        return read_date(named[0])
    return None


def why_not_a_log(path: str, log_folders: Sequence[str] = ()) -> str | None:
    """For a file that was surely meant as a log and is not read as one."""
    name = posixpath.basename(path)
    if not _in_log_folder(path, log_folders):
        return None
    way_forward = "so it is searched but not distilled. Rename it to YYYY-MM-DD.md."
    if _DAY_OR_MONTH_FIRST.match(name):
        return f"The name's date could be day or month first, {way_forward}"
    if (named := DAY.match(name)) and not read_date(named[0]):
        return f"The name's date is not in the calendar, {way_forward}"
    return None


def is_conflict_copy(path: str) -> bool:
    """A second version of a file, left beside it by a sync tool or by a contested write."""
    return bool(_SYNC_CONFLICT.search(posixpath.basename(path)))


def _in_log_folder(path: str, log_folders: Sequence[str]) -> bool:
    folder = posixpath.dirname(path) or "."
    return folder == "memory" or any(
        f"{folder}/".startswith(f"{known}/") for known in (*_LOG_FOLDERS, *log_folders)
    )
