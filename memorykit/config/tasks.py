"""Settings for checkpoints."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CheckpointsConfig:
    pass
