"""The results of `reflect` and of pages."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Quotation:
    #: What claims and disagreements cite it by.
    number: int
    ref: str
    path: str
    line: int
    end_line: int
    date: str | None
    title: str
    #: On one line, with credentials masked. `…` stands for what a long passage has lost.
    text: str
    version: str
    relevance: float
    conflicted: bool = False
    type: str | None = None
    #: The headings and parent bullets that it stands under.
    context: str = ""
    #: The numbers of the later quotations that may have replaced it.
    maybe_replaced_by: tuple[int, ...] = ()
    #: What it names that has moved or gone from the code.
    drift: str = ""


@dataclass(frozen=True)
class Claim:
    text: str
    citations: tuple[int, ...]


@dataclass(frozen=True)
class Disagreement:
    first: int
    second: int
    reason: str


@dataclass(frozen=True)
class Reflection:
    question: str
    answered: bool
    #: `llm`, or `quotations`, which has no claims but the quotations themselves.
    method: str
    claims: tuple[Claim, ...] = ()
    #: Oldest first.
    quotations: tuple[Quotation, ...] = ()
    disagreements: tuple[Disagreement, ...] = ()
    #: Why a configured LLM was not used, or what was dropped from its answer.
    notice: str | None = None
    #: Why the search did not use vectors in full.
    degraded: str | None = None
    #: All of the answer as Markdown.
    text: str = ""


@dataclass(frozen=True)
class PageSource:
    ref: str
    version: str


@dataclass(frozen=True)
class Page:
    vault: str
    name: str
    path: str
    title: str
    question: str
    refreshed: str
    method: str
    stale: bool
    reasons: tuple[str, ...]
    sources: tuple[PageSource, ...]
    #: The whole file, with credentials masked and without our comments.
    text: str
    notice: str | None = None
    #: After `create` or `refresh`, the id to give `undo`.
    change: int | None = None
