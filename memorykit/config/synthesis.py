"""Settings for capture and the optional LLM.

All are the user's alone: a cloned vault must not choose what is read, sent or spent.
"""

from dataclasses import dataclass
from urllib.parse import urlsplit

from memorykit.config.agents import absolute_folders
from memorykit.config.settings import setting


def _folders(help: str) -> tuple[str, ...]:
    return setting((), help, convert=absolute_folders, user_only=True)


def _limit(default: int, help: str, minimum: int = 0) -> int:
    return setting(default, help, minimum=minimum, user_only=True)


def _web_address(value: object) -> str:
    if isinstance(value, str):
        address = urlsplit(value)
        if not value or (address.scheme in ("http", "https") and address.hostname):
            return value
    raise ValueError('an address such as "http://localhost:8080/v1"')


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
        "An OpenAI-compatible server, such as http://localhost:8080/v1. Empty: no LLM.",
        convert=_web_address,
        user_only=True,
    )
    model: str = setting("", "The model's name at that server.", user_only=True)
    key_env: str = setting("", "The environment variable that holds its key.", user_only=True)
    timeout: float = setting(
        45.0, "Seconds for one call, retries included.", minimum=0.1, maximum=3600, user_only=True
    )
    retries: int = setting(
        2, "How often a busy server is tried again.", minimum=0, maximum=10, user_only=True
    )
    calls_per_hour: int = _limit(2, "Calls in any 60 minutes, for all vaults together.")
    calls_per_day: int = _limit(8, "Calls in any 24 hours.")
    tokens_per_day: int = _limit(60_000, "Tokens in any 24 hours.")
    tokens_per_call: int = _limit(12_000, "Tokens reserved for a call, which never has more.", 3000)
