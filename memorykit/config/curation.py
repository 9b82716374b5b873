"""Settings for how large a vault may grow."""

from dataclasses import dataclass


@dataclass(frozen=True)
class QuotaConfig:
    pass
