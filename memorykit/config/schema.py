"""Every setting, by section, with its default and its description."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from datetime import date
from typing import Any

from memorykit.config.setting import (
    Setting,
    absolute_folders,
    date_or_switch,
    embedding_url,
    llm_url,
    model_name,
    paths_inside_the_vault,
    setting,
)

#: Room for the frame and one short memory.
SMALLEST_BUDGET = 200
_TEN_YEARS_IN_HOURS = 87_600


def _weight(default: float, help: str) -> float:
    return setting(default, help, minimum=0, maximum=100, harmless=True)


def _folders(help: str) -> tuple[str, ...]:
    return setting((), help, convert=absolute_folders, user_only=True)


def _limit(default: int, help: str, minimum: int = 0) -> int:
    return setting(default, help, minimum=minimum, user_only=True)


@dataclass(frozen=True)
class FilesConfig:
    include: tuple[str, ...] = setting(
        (), "If not empty, only these files and folders count.", convert=paths_inside_the_vault
    )
    exclude: tuple[str, ...] = setting(
        (), "Files, folders or glob patterns to leave out.", convert=paths_inside_the_vault
    )
    log_folders: tuple[str, ...] = setting(
        (),
        'More folders that hold daily logs; "." is the vault\'s root.',
        convert=paths_inside_the_vault,
    )
    linked_folders: tuple[str, ...] = setting(
        (), "Folders outside the vault that links kept in git may lead to.", user_only=True
    )


@dataclass(frozen=True)
class DistillConfig:
    trim_from: date | bool = setting(
        True, "Trim filed items in logs from this date on; false: never.", convert=date_or_switch
    )
    quiet_minutes: float = setting(
        10.0, "Timed runs leave a log alone until it has been unchanged this long.", minimum=0
    )


@dataclass(frozen=True)
class HistoryConfig:
    max_changes: int = setting(500, "How many changes can be undone.", minimum=1)
    max_mb: float = setting(50.0, "Disk space for undo history, in MB.", minimum=0.01)


@dataclass(frozen=True)
class IndexConfig:
    engine: str = setting("fts5", "The BM25 engine.", choices=("fts5", "whoosh"))
    vectors: bool = setting(True, "Search by meaning as well as by words.")
    model: str = setting(
        "granite",
        "The embedding model: granite, granite-r2, minilm, a name on Hugging Face, an absolute "
        "folder, or the name that index.endpoint knows.",
        convert=model_name,
        user_only=True,
    )
    reranker: str = setting(
        "mmarco",
        "The model for --rerank: mmarco, a name on Hugging Face, or an absolute folder.",
        convert=model_name,
        user_only=True,
    )
    endpoint: str = setting(
        "",
        "An OpenAI-compatible server to embed with, such as http://localhost:11434/v1.",
        convert=embedding_url,
        user_only=True,
    )
    endpoint_key_env: str = setting(
        "", "The environment variable that holds the endpoint's key.", user_only=True
    )


@dataclass(frozen=True)
class SearchConfig:
    top_k: int = setting(10, "How many hits a search returns.", minimum=1, harmless=True)
    min_score: float = setting(
        0.0, "Leave out hits that score less; 0 leaves out none.", minimum=0, harmless=True
    )
    words_weight: float = _weight(5.0, "What a match of all the query's words adds to a score.")
    meaning_weight: float = _weight(1.0, "What each standard deviation of similarity adds.")
    context_weight: float = _weight(1.0, "How far neighbouring lines and the file lift a passage.")
    date_weight: float = _weight(3.0, "What being from the period that the query names adds.")
    link_weight: float = _weight(0.3, "The share of a top hit's score that its references get.")
    recency_weight: float = _weight(
        0.06, "The share of its score that the newer of near-ties gains."
    )
    heat_weight: float = _weight(0.05, "The share that use, freshness and importance can add.")
    rerank_weight: float = _weight(1.5, "What each point from the reranker adds.")


@dataclass(frozen=True)
class ListenerConfig:
    heartbeat_minutes: float = setting(30.0, "Time between heartbeats; 0: none.", minimum=0)
    purge_seconds: float = setting(
        300.0, "Time between purges of approved checkpoints that are due; 0: none.", minimum=0
    )
    capture_seconds: float = setting(
        30.0, "Time between looks at transcripts, where capture is on; 0: none.", minimum=0
    )
    debounce_ms: int = setting(
        50, "A saved file is indexed once it has been quiet this long.", minimum=0, maximum=60_000
    )
    rescan_seconds: float = setting(
        300.0, "Time between full scans, which catch what events missed.", minimum=0.1
    )
    poll: bool = setting(False, "Scan all the time instead of watching, as network drives need.")
    poll_seconds: float = setting(2.0, "Time between scans while polling.", minimum=0.1)
    idle_model_minutes: float = setting(
        30.0, "A model unused this long is unloaded; 0: never.", minimum=0, user_only=True
    )
    autostart: bool = setting(True, "A hook starts the listener if none runs.", user_only=True)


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
    budget: int = setting(4000, "Characters in one recall.", minimum=SMALLEST_BUDGET, harmless=True)
    global_limit: int = setting(
        3, "How many of those memories may be global.", minimum=0, harmless=True
    )
    global_budget: int = setting(
        2400, "How many of those characters may be global.", minimum=0, harmless=True
    )
    preview_over: int = setting(
        1000, "With auto disclosure, longer memories come as previews.", minimum=1, harmless=True
    )
    opening_budget: int = setting(
        8000, "Characters that a chat starts with.", minimum=SMALLEST_BUDGET, harmless=True
    )
    prompt_limit: int = setting(
        4, "Memories that the hook adds to one prompt; 0: none.", minimum=0, harmless=True
    )
    prompt_rerank: bool = setting(False, "The hook reranks its 8 best candidates.")
    remind: bool = setting(True, "The hook reminds the agent to save rules and corrections.")
    sources: tuple[str, ...] = setting(
        (),
        "Folders that every recall also reads and never writes, such as an Obsidian vault.",
        convert=absolute_folders,
        user_only=True,
    )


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


@dataclass(frozen=True)
class QuotaConfig:
    max_entries: int = setting(
        0, "Entries outside memory/cold/; past this the coldest move there. 0: no limit.", minimum=0
    )
    max_mb: float = setting(
        0.0, "MB for notes outside memory/cold/, index and undo history. 0: no limit.", minimum=0
    )


# Capture and the LLM are the user's alone: a clone must not choose what is read, sent or spent.
@dataclass(frozen=True)
class CaptureConfig:
    claude_folders: tuple[str, ...] = _folders(
        "Where Claude Code's transcripts are. Empty: where Claude Code keeps them."
    )
    codex_folders: tuple[str, ...] = _folders(
        "Where Codex's transcripts are. Empty: where Codex keeps them."
    )
    max_waiting: int = _limit(1000, "Capture pauses while this many candidates wait for review.", 1)
    use_llm: bool = setting(True, "A configured LLM helps to judge what was said.", user_only=True)


@dataclass(frozen=True)
class LlmConfig:
    endpoint: str = setting(
        "",
        "An OpenAI-compatible server, such as http://localhost:8080/v1. Empty: no LLM, unless "
        "llm.host is set.",
        convert=llm_url,
        user_only=True,
    )
    host: str = setting(
        "",
        "Use your installed Claude Code or Codex as the LLM, with its own login. It takes the "
        "place of llm.endpoint.",
        choices=("", "claude", "codex"),
        user_only=True,
    )
    model: str = setting(
        "", "The model's name at that server or host. Empty: its default.", user_only=True
    )
    apply: bool = setting(
        False,
        "Apply the LLM's verdicts at once, each as a change that `undo` takes back. Otherwise they "
        "wait in review.",
        user_only=True,
    )
    key_env: str = setting("", "The environment variable that holds its key.", user_only=True)
    timeout: float = setting(
        90.0, "Seconds for one call, retries included.", minimum=0.1, maximum=3600, user_only=True
    )
    retries: int = setting(
        2, "How often a busy server is tried again.", minimum=0, maximum=10, user_only=True
    )
    calls_per_hour: int = _limit(2, "Calls in any 60 minutes, for all vaults together.")
    calls_per_day: int = _limit(8, "Calls in any 24 hours.")
    tokens_per_day: int = _limit(60_000, "Tokens in any 24 hours.")
    tokens_per_call: int = _limit(12_000, "Tokens reserved for each call.", 3000)


@dataclass(frozen=True)
class SyncConfig:
    remote: str = setting(
        "",
        "The git remote that `sync` uses; `sync --remote URL` sets it. Empty: nothing is sent.",
        user_only=True,
    )
    minutes: float = setting(
        0.0, "Time between syncs by the listener; 0: none.", minimum=0, user_only=True
    )
    accounts: bool = setting(False, "Sync carries accounts.md too.", user_only=True)
    captured: bool = setting(False, "Sync carries captured chat too.", user_only=True)
    credentials: bool = setting(
        False, "Sync sends a note even if it seems to hold a credential.", user_only=True
    )


@dataclass(frozen=True)
class BackupsConfig:
    keep_days: float = setting(
        0.0,
        "Backups of vaults and of hosts' files are deleted at this age, but for the newest; "
        "0: never.",
        minimum=0,
        user_only=True,
    )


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
    sync: SyncConfig = field(default_factory=SyncConfig)
    backups: BackupsConfig = field(default_factory=BackupsConfig)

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
