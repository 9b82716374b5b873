"""Hits and index reports, as a person reads them."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any

import click

from memorykit.surfaces.cli.render import address, count, dim, lines

if TYPE_CHECKING:
    from memorykit.search import IndexReport

_SHOWN_CHARACTERS = 480
_LEAD_IN = 120
_SHOWN_PATHS = 8
_MEASURES = ("cosine", "coverage")


def describe_hits(hits: Sequence[Mapping[str, Any]], query: str, explain: bool, marks: bool) -> str:
    """`marks`: whether anyone would see the colour of a match."""
    excerpts = (_indented(_excerpt(hit["text"], query, marks)) for hit in hits)
    return "\n\n".join(
        lines([_heading(hit), excerpt, explain and _parts(hit)])
        for hit, excerpt in zip(hits, excerpts, strict=True)
    )


def describe_report(report: "IndexReport") -> str:
    changes = {"new": report.added, "updated": report.updated, "removed": report.removed}
    changed = ", ".join(f"{number:,} {what}" for what, number in changes.items() if number)
    more = len(report.left_out) - _SHOWN_PATHS
    return lines(
        [
            f"{count(report.passages, 'passage')} in {count(report.files, 'file')}"
            f" ({changed or 'none changed'}).",
            report.embedded and f"Embedded {count(report.embedded, 'passage')}.",
            *(
                dim(f"Left out {left.path}: {left.message}")
                for left in report.left_out[:_SHOWN_PATHS]
            ),
            more > 0 and dim(f"Left out {more:,} more; --json lists them."),
            report.problems
            and f"{count(len(report.problems), 'flaw')} in the notes; see `memorykit check`.",
        ]
    )


def _heading(hit: Mapping[str, Any]) -> str:
    state = hit["status"] if hit["status"] != "active" else "history" if hit["history"] else ""
    under = " › ".join(hit["context"][-2:]) if hit["kind"] != "entry" else ""
    parts = [
        address(hit["ref"]),
        hit["type"] and f"[{hit['type']}]",
        hit["date"],
        state and click.style(state, fg="yellow"),
        under and dim(" ".join(under.split())[:60]),
    ]
    return "  ".join(filter(None, parts))


def _excerpt(text: str, query: str, marks: bool) -> str:
    """The text, or of a long one the part with most matches, and those marked."""
    if len(text) <= _SHOWN_CHARACTERS and not marks:
        return text
    from indexer.analysis import matches

    spans = matches(text, query)
    start = 0
    if len(text) > _SHOWN_CHARACTERS:
        starts = [0, *(max(first - _LEAD_IN, 0) for first, _ in spans[:200])]
        start = max(starts, key=lambda at: _distinct_matches(text, spans, at))
    end = min(start + _SHOWN_CHARACTERS, len(text))
    marked = {place for first, last in spans for place in range(first, last)}
    pieces = []
    for is_match, places in groupby(range(start, end), key=marked.__contains__):
        piece = "".join(text[place] for place in places)
        pieces.append(click.style(piece, fg="yellow", bold=True) if is_match else piece)
    return "…" * (start > 0) + "".join(pieces) + "…" * (end < len(text))


def _distinct_matches(text: str, spans: list[tuple[int, int]], start: int) -> int:
    inside = ((a, b) for a, b in spans if start <= a and b <= start + _SHOWN_CHARACTERS)
    return len({text[first:last].casefold() for first, last in inside})


def _indented(text: str) -> str:
    return lines(f"  {line}" for line in text.split("\n") if line.strip())


def _parts(hit: Mapping[str, Any]) -> str:
    scores = hit["scores"]
    parts = [
        f"{name} {value:+.2f}"
        for name, value in scores.items()
        if name not in _MEASURES and round(value, 2)
    ]
    measures = ", ".join(f"{name} {scores[name]:.2f}" for name in _MEASURES if name in scores)
    return dim(
        f"  score {hit['score']:.2f}: {', '.join(parts)}; "
        f"relevance {hit['relevance']:.2f}: {measures}"
    )
