"""Answer a question from current memories, with a citation on every claim."""

from dataclasses import replace

from memorykit.features.synthesis.compose import compose
from memorykit.features.synthesis.disagreement import disagreements
from memorykit.features.synthesis.evidence import Evidence, gather, quotations_by_date
from memorykit.features.synthesis.render import answer_lines, phrase
from memorykit.features.synthesis.results import Reflection
from memorykit.text.secrets import mask
from memorykit.workspace.llm import client
from memorykit.workspace.llm.budget import LlmUnavailable
from memorykit.workspace.workspace import Workspace

__all__ = ["Reflection", "reflect", "reflect_on"]


def reflect(workspace: Workspace, question: str) -> Reflection:
    return reflect_on(workspace, gather(workspace, question))


def reflect_on(workspace: Workspace, evidence: Evidence) -> Reflection:
    question = mask(evidence.question)
    quotations = quotations_by_date(evidence.chosen, question)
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
    return _worded(reflection)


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
        disagreements=tuple({(one.first, one.second): one for one in found}.values()),
        notice=notice if composed.dropped else None,
    )


def _worded(reflection: Reflection) -> Reflection:
    explained = tuple(
        replace(one, reason=phrase(one.reason, reflection.question))
        for one in reflection.disagreements
    )
    reflection = replace(reflection, disagreements=explained)
    lines = answer_lines(reflection, cite=lambda quotation: f"({quotation.ref})", escape=str)
    return replace(reflection, text="\n".join(lines))
