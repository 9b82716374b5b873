"""Settings for what agents may read and write."""

from dataclasses import dataclass

from memorykit.config.settings import setting


@dataclass(frozen=True)
class ControlsConfig:
    mode: str = setting(
        "on",
        "paused: no new memories; read-only: no change at all; disabled: no recall either.",
        choices=("on", "paused", "read-only", "disabled"),
    )
    habits_only: bool = setting(False, "Agents save global habits and no project memories.")


@dataclass(frozen=True)
class RecallConfig:
    limit: int = setting(5, "Memories in one recall.", minimum=1, harmless=True)
