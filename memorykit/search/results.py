"""What the index answers with."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from memorykit.notes.problem import Problem

#: A hit of at least this relevance is worth showing to someone who did not ask for a search.
RELEVANT = 0.5
#: How many characters of a query are searched for.
QUERY_READ = 4000


@dataclass(frozen=True)
class Hit:
    ref: str
    path: str
    line: int
    end_line: int
    type: str | None
    title: str
    date: str | None
    text: str
    #: Orders the hits of one search.
    score: float = 0.0
    #: The parts that add up to the score; and `cosine` and `coverage`, which give the relevance.
    scores: dict[str, float] = field(default_factory=dict)
    #: From 0 to 1, and comparable between searches, vaults and languages.
    relevance: float = 0.0
    kind: str = "entry"
    status: str = "active"
    domain: str | None = None
    sources: tuple[str, ...] = ()
    version: str = ""
    importance: float = 0.5
    #: A habit that was inferred, not stated.
    soft: bool = False
    #: The headings and parent bullets that it stands under.
    context: tuple[str, ...] = ()
    #: Replaced, retired or expired: found only when history is asked for.
    history: bool = False
    #: The paths, globs and commands in an entry's field `Applies to`.
    applies_to: tuple[str, ...] = ()
    #: The last day on which it holds.
    expires: str | None = None
    #: How well it matches, before any weight of the config. Recall decides by these when to speak.
    measures: dict[str, float] = field(default_factory=dict, compare=False, repr=False)

    @classmethod
    def from_dict(cls, plain: Mapping[str, Any]) -> "Hit":
        tuples = {name: tuple(plain.get(name, ())) for name in ("sources", "context", "applies_to")}
        return cls(**{**plain, **tuples})


@dataclass(frozen=True)
class SearchResult:
    hits: list[Hit]
    #: What limited the search, such as a missing model or a busy index.
    degraded: str | None = None

    @classmethod
    def from_dict(cls, plain: Mapping[str, Any]) -> "SearchResult":
        return cls([Hit.from_dict(hit) for hit in plain["hits"]], plain["degraded"])


@dataclass(frozen=True)
class Listing:
    hits: list[Hit]
    total: int


@dataclass(frozen=True)
class IndexReport:
    files: int
    passages: int
    #: Counts of files.
    added: int
    updated: int
    removed: int
    #: Counts of passages.
    embedded: int
    pending: int
    #: What could not be read, what is left out by rule, and flaws in the notes just read.
    skipped: list[Problem]
    left_out: list[Problem]
    problems: list[Problem]
    degraded: str | None


@dataclass(frozen=True)
class IndexStatus:
    files: int
    passages: int
    vectors: int
    pending: int
    model: str | None
    engine: str
    bytes: int
    degraded: str | None
