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

_LOG_FOLDER_NAME = (
    r"(?:\d+[-_. ]+)?"  # as in "10 Journal"
    r"(?:daily(?:[-_ ]?(?:notes?|logs?))?|dailies|journals?|diary|logs?|日记|日志|每日笔记)"
)
_ARCHIVE = r"_?archive[sd]?|归档"
_PERIOD = r"(?:\d{4}|\d\d?|[QW]\d\d?)(?:[-_. 年](?:\d\d?|[QW]\d\d?|[a-z]{3,9})){0,2}[年月]?"
#: In memory/, a log folder or an archive with all below it. Elsewhere, only by a log folder's name,
#: at most one level down. Either may be divided by year, month or week.
_LOG_FOLDER = re.compile(
    rf"memory(?:/(?:{_LOG_FOLDER_NAME}|{_ARCHIVE})(?:/.*)?|(?:/{_PERIOD})*)"
    rf"|(?!memory/)(?:[^/]+/)?{_LOG_FOLDER_NAME}(?:/(?:{_PERIOD}|{_ARCHIVE}))*",
    re.IGNORECASE,
)
_DAY_IN_FOLDERS = re.compile(r"/(\d{4})[-_/](\d\d?)/(\d\d?)\.md$")
_DAY_OR_MONTH_FIRST = re.compile(r"\d\d?[-_.]\d\d?[-_.]\d{4}(?!\d)")
_SYNC_CONFLICT = re.compile(
    r"\.sync-conflict-\d|conflicted copy|[(（][^)）]*(?:conflict|冲突)[^)）]*[)）]|\.conflict-\d",
    re.IGNORECASE,
)


def cold_path(type: str) -> str:
    """Where a type's cold entries are kept.

    The name differs from the category file's, or a reference from the cold folder would mean it.
    """
    return f"{COLD}cold-{TYPES[type].path.removeprefix(MEMORY)}"


def log_path(day: date) -> str:
    return f"{MEMORY}{day.isoformat()}.md"


def log_date(path: str, log_folders: Sequence[str] = ()) -> date | None:
    """The day of a daily log; None for any other file."""
    day = _named_day(path)
    return day if day and _in_log_folder(path, log_folders) else None


def why_tags_are_not_filed(path: str, log_folders: Sequence[str] = ()) -> str | None:
    """The message for tagged items in a file that is named like a log, but lies elsewhere."""
    is_ours = path.startswith((THREADS, CHECKPOINTS, PAGES, IMPORTS, COLD))
    if is_ours or not _named_day(path) or _in_log_folder(path, log_folders):
        return None
    folder = posixpath.dirname(path) or "."
    return (
        f'Not filed: "{folder}" is not a log folder. '
        "Add it to the setting files.log_folders, or move the file to memory/."
    )


def _named_day(path: str) -> date | None:
    """From `2026-03-04-anything.md` or `2026/03/04.md`."""
    if is_conflict_copy(path):
        return None
    if named := DAY.match(posixpath.basename(path)):
        return read_date(named[0])
    split = _DAY_IN_FOLDERS.search(path)
    return read_date("-".join(split.groups())) if split else None


def why_not_a_log(path: str, log_folders: Sequence[str] = ()) -> str | None:
    """The message for a file that was surely meant as a log and is not read as one."""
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
    """Whether a file is named as a second version, left by a sync tool or a contested write."""
    return bool(_SYNC_CONFLICT.search(posixpath.basename(path)))


def _in_log_folder(path: str, log_folders: Sequence[str]) -> bool:
    folder = posixpath.dirname(path) or "."
    is_configured = any(f"{folder}/".startswith(f"{known}/") for known in log_folders)
    return is_configured or bool(_LOG_FOLDER.fullmatch(folder))
