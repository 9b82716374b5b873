"""Settings for what agents may read and write."""

import os
from dataclasses import dataclass

from memorykit.config.settings import list_of_texts, setting

#: Room for the frame and one short memory.
SMALLEST_BUDGET = 200


def absolute_folders(value: object) -> tuple[str, ...]:
    paths = tuple(map(os.path.expanduser, list_of_texts(value)))
    if not all(map(os.path.isabs, paths)):
        raise ValueError('a list of absolute paths, such as ["~/Notes"]')
    return paths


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
