"""What a recall returns. Every text in it has its credentials and private parts masked."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class RecalledMemory:
    ref: str
    #: project, global, or a read-only source's name.
    scope: str
    type: str | None
    title: str
    date: str | None
    #: Where it was learned: logs, chats, documents. For a plain note, its file.
    sources: tuple[str, ...]
    #: The headings and parent bullets that it stands under.
    context: tuple[str, ...]
    text: str
    version: str
    #: The sum of the parts in `scores`.
    score: float = 0.0
    scores: dict[str, float] = field(default_factory=dict)
    #: The parts of the score that search gave it within its own vault.
    search_scores: dict[str, float] = field(default_factory=dict)
    conflicted: bool = False
    #: A habit that was observed, and that the user never stated.
    inferred: bool = False
    #: `text` is only the part that matches; `show` gives the whole.
    preview: bool = False
    #: The paths, globs and commands that it is limited to.
    applies_to: tuple[str, ...] = ()
    #: It came with a clone that the user never installed in.
    untrusted: bool = False
    #: How the code that it names has changed, or "".
    drift: str = ""
    #: The later entries that may have replaced it.
    successors: tuple["RecalledMemory", ...] = ()
    #: On such a later entry: the ref of the earlier one.
    may_replace: str | None = None
    #: The other days whose notes say nearly the same, newest first.
    repeated_on: tuple[str, ...] = ()
    #: The last day on which it holds.
    expires: str | None = None


@dataclass(frozen=True)
class LeftOut:
    ref: str
    scope: str
    title: str
    score: float
    #: limit, budget, global_limit, global_budget; or seen, if the chat has it already.
    reason: str


@dataclass(frozen=True)
class Budget:
    memories: int
    max_memories: int
    characters: int
    max_characters: int


@dataclass(frozen=True)
class Context:
    #: Ready for an agent, and within the budget. Empty when there is nothing to say.
    text: str = ""
    memories: list[RecalledMemory] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    #: By scope, and `total` for all of `text`.
    budgets: dict[str, Budget] = field(default_factory=dict)
    #: The scopes that were not searched, each with the reason.
    skipped: dict[str, str] = field(default_factory=dict)
    #: Why the search went by words alone, or without the reranker.
    degraded: str | None = None
    #: A line that says that a review is due.
    notice: str | None = None


@dataclass(frozen=True)
class Opening:
    text: str = ""
    #: The rules and profile entries in `text`.
    memories: list[RecalledMemory] = field(default_factory=list)
    #: The scopes that were not read, each with the reason.
    skipped: dict[str, str] = field(default_factory=dict)
