"""All the settings, and their dotted keys."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any

from memorykit.config.agents import ControlsConfig, RecallConfig
from memorykit.config.curation import QuotaConfig
from memorykit.config.keeping import DistillConfig, FilesConfig, HistoryConfig
from memorykit.config.listening import ListenerConfig
from memorykit.config.retrieval import IndexConfig, SearchConfig
from memorykit.config.settings import Setting, setting
from memorykit.config.synthesis import CaptureConfig, LlmConfig
from memorykit.config.tasks import CheckpointsConfig


@dataclass(frozen=True)
class Config:
    language: str = setting(
        "auto",
        "The language of labels that are written; auto follows the vault's text.",
        choices=("auto", "en", "zh"),
        harmless=True,
    )
    link_style: str = setting(
        "arrow", "How references are written.", choices=("arrow", "markdown", "wiki"), harmless=True
    )
    files: FilesConfig = field(default_factory=FilesConfig)
    distill: DistillConfig = field(default_factory=DistillConfig)
    history: HistoryConfig = field(default_factory=HistoryConfig)
    index: IndexConfig = field(default_factory=IndexConfig)
    search: SearchConfig = field(default_factory=SearchConfig)
    listener: ListenerConfig = field(default_factory=ListenerConfig)
    controls: ControlsConfig = field(default_factory=ControlsConfig)
    recall: RecallConfig = field(default_factory=RecallConfig)
    checkpoints: CheckpointsConfig = field(default_factory=CheckpointsConfig)
    quota: QuotaConfig = field(default_factory=QuotaConfig)
    capture: CaptureConfig = field(default_factory=CaptureConfig)
    llm: LlmConfig = field(default_factory=LlmConfig)

    def value(self, key: str) -> Any:
        section, _, name = key.rpartition(".")
        return getattr(getattr(self, section) if section else self, name)

    def with_values(self, values: Mapping[str, Any]) -> "Config":
        """A copy with accepted values set by dotted key."""
        config = self
        for key, value in values.items():
            section, _, name = key.rpartition(".")
            change = {name: value}
            if section:
                change = {section: replace(getattr(config, section), **change)}
            config = replace(config, **change)
        return config


def _settings_of(section: Any, prefix: str = "") -> Iterator[tuple[str, Setting]]:
    for declared in fields(section):
        if "setting" in declared.metadata:
            yield prefix + declared.name, declared.metadata["setting"]
        else:
            yield from _settings_of(getattr(section, declared.name), f"{declared.name}.")


SETTINGS: Mapping[str, Setting] = dict(_settings_of(Config()))
