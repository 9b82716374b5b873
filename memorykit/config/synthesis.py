"""Settings for capture and the optional LLM."""

from dataclasses import dataclass


@dataclass(frozen=True)
class CaptureConfig:
    pass


@dataclass(frozen=True)
class LlmConfig:
    pass
