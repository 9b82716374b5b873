"""Settings for checkpoints."""

from dataclasses import dataclass

from memorykit.config.settings import setting

_TEN_YEARS_IN_HOURS = 87_600


@dataclass(frozen=True)
class CheckpointsConfig:
    task_limit: int = setting(8, "A plan thins out a task with more checkpoints.", minimum=1)
    task_keep: int = setting(3, "How many checkpoints such a task keeps.", minimum=1)
    folder_limit: int = setting(
        20, "A plan thins out a working folder with more checkpoints.", minimum=1
    )
    folder_keep: int = setting(10, "How many checkpoints such a folder keeps.", minimum=1)
    min_age_hours: float = setting(
        24.0, "The normal lane leaves younger checkpoints alone.", minimum=0
    )
    quarantine_hours: float = setting(
        72.0, "Quarantine in the normal lane.", minimum=0, maximum=_TEN_YEARS_IN_HOURS
    )
    fast_quarantine_minutes: float = setting(
        60.0, "Quarantine in the fast lane.", minimum=0, maximum=60 * _TEN_YEARS_IN_HOURS
    )
    active_minutes: float = setting(
        240.0, "A checkpoint is in use for this long after a chat last used it.", minimum=0
    )
    opening_days: float = setting(
        7.0, "A chat opens with a checkpoint this recent, or one of an open thread.", minimum=0
    )
