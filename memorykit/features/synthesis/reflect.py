"""Answer a question from current memories, with a citation on every claim."""

from collections.abc import Sequence
from dataclasses import replace

from memorykit.entries.drift import drift_warning
from memorykit.entries.reviewed import REVIEWED, pair_fingerprint
from memorykit.entries.successors import HOW_TO_SETTLE
from memorykit.features.synthesis.compose import compose
from memorykit.features.synthesis.disagreement import disagreements
from memorykit.features.synthesis.evidence import (
    Evidence,
    gather_evidence,
    quotations_by_date,
    with_successors,
)
from memorykit.features.synthesis.render import answer_lines, phrase
from memorykit.features.synthesis.results import Quotation, Reflection
from memorykit.search import Hit
from memorykit.text.secrets import mask
from memorykit.workspace.llm import client
from memorykit.workspace.llm.budget import LlmUnavailable
from memorykit.workspace.workspace import Workspace

__all__ = ["Reflection", "reflect", "reflect_on"]


def reflect(workspace: Workspace, question: str) -> Reflection:
    reflection = reflect_on(workspace, gather_evidence(workspace, question))
    if any(quotation.maybe_replaced_by for quotation in reflection.quotations):
        return replace(reflection, text=f"{reflection.text}\n\n{HOW_TO_SETTLE}")
    return reflection


def reflect_on(workspace: Workspace, evidence: Evidence) -> Reflection:
    question = mask(evidence.question)
    hits, pairs = with_successors(workspace, evidence.chosen)
    quotations = _with_marks(workspace, quotations_by_date(hits, question), pairs)
    reflection = Reflection(
        question,
        answered=bool(quotations),
        method="quotations",
        quotations=quotations,
        disagreements=tuple(disagreements(quotations, question)),
        degraded=evidence.degraded,
    )
    if quotations and client.is_configured(workspace):
        reflection = _with_claims(workspace, reflection)
    return _with_text(_without_settled(workspace, reflection, hits))


def _with_marks(
    workspace: Workspace, quotations: Sequence[Quotation], pairs: Sequence[tuple[str, str]]
) -> tuple[Quotation, ...]:
    number_of = {quotation.ref: quotation.number for quotation in quotations}
    return tuple(
        replace(
            quotation,
            maybe_replaced_by=tuple(number_of[new] for old, new in pairs if old == quotation.ref),
            drift=drift_warning(workspace, quotation.ref, quotation.version),
        )
        for quotation in quotations
    )


def _without_settled(
    workspace: Workspace, reflection: Reflection, hits: Sequence[Hit]
) -> Reflection:
    """Two entries that were found to both hold no longer disagree."""
    settled, text_of = REVIEWED.read(workspace.draft()), {hit.ref: hit.text for hit in hits}
    texts = {quotation.number: text_of[quotation.ref] for quotation in reflection.quotations}
    still_open = (
        found
        for found in reflection.disagreements
        if pair_fingerprint(texts[found.first], texts[found.second]) not in settled
    )
    return replace(reflection, disagreements=tuple(still_open))


def _with_claims(workspace: Workspace, quoted: Reflection) -> Reflection:
    try:
        composed = compose(workspace, quoted.question, quoted.quotations)
    except LlmUnavailable as error:
        return replace(quoted, notice=f"Answered without the LLM: {error}.")
    if composed.dropped and not composed.claims:
        cause = "none of its claims is backed by the notes that it was given"
        return replace(quoted, notice=f"Answered without the LLM: {cause}.")
    notice = f"Left out {composed.dropped} of the LLM's claims, which the notes do not back."
    found = (*composed.disagreements, *quoted.disagreements)
    return replace(
        quoted,
        answered=bool(composed.claims),
        method="llm",
        claims=composed.claims,
        disagreements=tuple({(pair.first, pair.second): pair for pair in found}.values()),
        notice=notice if composed.dropped else None,
    )


def _with_text(reflection: Reflection) -> Reflection:
    explained = tuple(
        replace(pair, reason=phrase(pair.reason, reflection.question))
        for pair in reflection.disagreements
    )
    reflection = replace(reflection, disagreements=explained)
    lines = answer_lines(reflection, cite=lambda quotation: f"({quotation.ref})", escape=str)
    return replace(reflection, text="\n".join(lines))
