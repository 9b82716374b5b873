"""Settings for how large a vault may grow."""

from dataclasses import dataclass

from memorykit.config.settings import setting


@dataclass(frozen=True)
class QuotaConfig:
    max_entries: int = setting(
        0, "Entries outside memory/cold/; past this the coldest move there. 0: no limit.", minimum=0
    )
    max_mb: float = setting(
        0.0, "MB for notes outside memory/cold/, index and undo history. 0: no limit.", minimum=0
    )
