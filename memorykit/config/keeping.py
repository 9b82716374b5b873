"""Settings for which files count, and how they are filed and kept."""

from dataclasses import dataclass
from datetime import date
from pathlib import PureWindowsPath

from memorykit.config.settings import list_of_texts, setting


def _paths_inside_the_vault(value: object) -> tuple[str, ...]:
    paths = list_of_texts(value)
    for path in map(PureWindowsPath, paths):  # reads both kinds of slash
        if path.anchor or ".." in path.parts or str(path).startswith("~"):
            raise ValueError("paths inside the vault, relative to its root")
    return tuple(path.replace("\\", "/").removeprefix("./").rstrip("/") for path in paths)


def _date_or_switch(value: object) -> date | bool:
    if isinstance(value, bool):
        return value
    try:
        return date.fromisoformat(str(value))
    except ValueError:
        raise ValueError("a date such as 2026-03-04, true or false") from None


@dataclass(frozen=True)
class FilesConfig:
    include: tuple[str, ...] = setting(
        (), "If not empty, only these files and folders count.", convert=_paths_inside_the_vault
    )
    exclude: tuple[str, ...] = setting(
        (), "Files, folders or glob patterns to leave out.", convert=_paths_inside_the_vault
    )
    log_folders: tuple[str, ...] = setting(
        (),
        'More folders that hold daily logs; "." is the vault\'s root.',
        convert=_paths_inside_the_vault,
    )
    linked_folders: tuple[str, ...] = setting(
        (), "Folders outside the vault that links kept in git may lead to.", user_only=True
    )


@dataclass(frozen=True)
class DistillConfig:
    trim_from: date | bool = setting(
        True, "Trim filed items in logs from this date on; false: never.", convert=_date_or_switch
    )
    quiet_minutes: float = setting(
        10.0, "Timed runs leave a log alone until it has been unchanged this long.", minimum=0
    )


@dataclass(frozen=True)
class HistoryConfig:
    max_changes: int = setting(500, "How many changes can be undone.", minimum=1)
    max_mb: float = setting(50.0, "Disk space for undo history, in MB.", minimum=0.01)
