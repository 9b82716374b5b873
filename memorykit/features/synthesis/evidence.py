"""The current passages that bear on a question, as quotations."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from indexer.analysis import terms
from memorykit.entries.successors import find_successors
from memorykit.errors import BadInput, Refused
from memorykit.features.synthesis.results import Quotation
from memorykit.notes.escape import without_comments
from memorykit.notes.layout import ACCOUNTS, CHECKPOINTS, PAGES
from memorykit.notes.references import without_references
from memorykit.search import RELEVANT, Hit
from memorykit.text.secrets import mask
from memorykit.text.sentences import sentences
from memorykit.text.words import one_line
from memorykit.workspace.workspace import Workspace

MOST_QUOTATIONS = 8
#: Stands for the bullet of a field or a nested line, since a quotation is one line.
BETWEEN_PARTS = "•"

#: A page only repeats others. A checkpoint is kept out of git, and a page that quotes it is not.
#: The accounts must reach neither a page nor the LLM.
_NO_EVIDENCE = (PAGES, CHECKPOINTS, ACCOUNTS)
_CONSIDERED = 3 * MOST_QUOTATIONS
#: A doubtful hit is still quoted if it scores this share of the best.
_NEAR_THE_BEST = 0.5
_LONGEST_QUESTION = 2000
_LONGEST_QUOTATION = 600
_NESTED_LINE = re.compile(r"\n[ \t]*[-*+] (?:\*\*(\w{1,12})\*\*([:：]))?")


@dataclass(frozen=True)
class Evidence:
    question: str
    #: Best first.
    considered: list[Hit]
    degraded: str | None

    @property
    def chosen(self) -> list[Hit]:
        """The hits to quote, best first. None if the vault has no answer."""
        best = self.considered[:MOST_QUOTATIONS]
        if not any(hit.relevance >= RELEVANT for hit in best):
            return []
        floor = _NEAR_THE_BEST * best[0].score
        quotable = [
            hit
            for hit in self.considered
            if hit.relevance >= RELEVANT or (hit.score >= floor and _is_on_topic(hit))
        ]
        return quotable[:MOST_QUOTATIONS]


def gather_evidence(workspace: Workspace, question: str) -> Evidence:
    require_readable(workspace)
    question = checked_question(question)
    limit = 2 * _CONSIDERED
    while True:
        found = workspace.index.search(question, limit=limit)
        hits = [hit for hit in found.hits if not hit.path.startswith(_NO_EVIDENCE)]
        if len(hits) >= _CONSIDERED or len(found.hits) < limit:
            return Evidence(question, hits[:_CONSIDERED], found.degraded)
        limit *= 4


def with_successors(
    workspace: Workspace, hits: Sequence[Hit]
) -> tuple[list[Hit], list[tuple[str, str]]]:
    """`hits` and the later entries that may have replaced them, and each such pair's refs."""
    successors = find_successors(workspace, (hit.ref for hit in hits))
    quoted, pairs = {hit.ref: hit for hit in hits}, []
    for old in hits:
        for new in successors.get(old.ref, ()):
            if not new.path.startswith(_NO_EVIDENCE):
                # As relevant as the old one, so that the LLM is not given that one alone.
                relevance = max(old.relevance, quoted.get(new.ref, new).relevance)
                quoted[new.ref] = replace(quoted.get(new.ref, new), relevance=relevance)
                pairs.append((old.ref, new.ref))
    return list(quoted.values()), pairs


def require_readable(workspace: Workspace) -> None:
    if workspace.config.controls.mode == "disabled":
        raise Refused(f"The vault {workspace.root} is disabled by its setting controls.mode.")


def checked_question(question: str) -> str:
    question = one_line(question)
    if not question:
        raise BadInput("The question is empty. Ask something.")
    if len(question) > _LONGEST_QUESTION:
        raise BadInput(f"The question is over {_LONGEST_QUESTION:,} characters. Shorten it.")
    return question


def quotations_by_date(hits: Sequence[Hit], question: str) -> tuple[Quotation, ...]:
    """The hits as numbered quotations: oldest first, and those with no date last."""
    ordered = sorted(hits, key=lambda hit: (hit.date is None, hit.date, hit.path, hit.line))
    return tuple(_quotation(number, hit, question) for number, hit in enumerate(ordered, 1))


def _is_on_topic(hit: Hit) -> bool:
    """Whether the hit itself bears on the question, and does not just stand next to the answer."""
    return hit.scores.get("coverage", 0) > 0 or hit.relevance >= RELEVANT / 2


def _quotation(number: int, hit: Hit, question: str) -> Quotation:
    return Quotation(
        number=number,
        ref=hit.ref,
        path=hit.path,
        line=hit.line,
        end_line=hit.end_line,
        date=hit.date,
        title=mask(hit.title),
        text=_excerpt(_plain_text(hit), question),
        version=hit.version,
        relevance=hit.relevance,
        conflicted=hit.status == "conflicted",
        type=hit.type,
        # An entry's text has its own Context.
        context="" if hit.kind == "entry" else one_line(mask(" › ".join(hit.context))),
    )


def _plain_text(hit: Hit) -> str:
    text = mask(hit.text)
    if hit.kind == "code":
        return re.sub(r"(?m)^\s*(```|~~~).*$", "", text)
    text = "\n".join(map(without_references, without_comments(text).split("\n")))
    return _NESTED_LINE.sub(
        lambda found: f"\n{BETWEEN_PARTS} {found[1] or ''}{found[2] or ''}", text
    )


def _excerpt(text: str, question: str) -> str:
    """All of a short passage; of a long one, the sentences that best match the question."""
    if len(whole := one_line(text)) <= _LONGEST_QUOTATION:
        return whole
    parts, asked = [one_line(part) for part in sentences(text)], set(terms(question))
    ranked = sorted(range(len(parts)), key=lambda n: -len(asked.intersection(terms(parts[n]))))
    kept: dict[int, str] = {}
    room = _LONGEST_QUOTATION
    for position in ranked:
        if len(parts[position]) <= room:
            kept[position] = parts[position]
        elif not kept:
            kept[position] = parts[position][:room] + "…"
        room -= len(kept.get(position, ""))
    joined = " ".join(kept.get(position, "…") for position in range(len(parts)))
    return re.sub(r"…(?: …)+", "…", joined)
