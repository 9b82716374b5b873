"""Why a page no longer says what the vault does."""

from collections.abc import Iterator
from datetime import date

from memorykit.features.synthesis.evidence import gather_evidence, with_successors
from memorykit.features.synthesis.page_text import PageText
from memorykit.features.synthesis.results import PageSource
from memorykit.notes.lines import version_of
from memorykit.notes.passages import passages
from memorykit.search import RELEVANT
from memorykit.store.draft import Draft
from memorykit.workspace.workspace import Workspace


def reasons_to_refresh(workspace: Workspace, page: PageText) -> Iterator[str]:
    if question_version(page.question) not in page.considered:
        yield "the question has changed"
        return
    draft = workspace.draft()
    for source in page.sources:
        if change := _change_to(draft, source, workspace.today()):
            yield f"{source.ref} {change}"
    quoted = {source.ref for source in page.sources}
    # What the last refresh passed over does not count, or near-ties would keep a page stale.
    for hit in with_successors(workspace, gather_evidence(workspace, page.question).chosen)[0]:
        if (
            hit.relevance >= RELEVANT
            and hit.version not in page.considered
            and hit.ref not in quoted
        ):
            yield f"{hit.ref} is newly relevant"


def question_version(question: str) -> str:
    """A hash of the question. Backticks do not count, since writing a page may add them."""
    return version_of(question.replace("`", "").replace("\\", ""))


def _change_to(draft: Draft, source: PageSource, today: date) -> str | None:
    """What has happened to a quoted source since the page was written, if anything."""
    path = (
        source.ref[: source.ref.lower().rfind(".md#") + 3] if ".md#" in source.ref.lower() else ""
    )
    note = next(draft.notes([path or source.ref.rpartition(":")[0]]), None)
    found = passages(note) if note else []
    in_place = [passage for passage in found if passage.ref == source.ref]
    for passage in in_place:
        if passage.version == source.version:
            return "has expired" if passage.expires and passage.expires < today else None
    if any(passage.version == source.version for passage in found):
        return "has moved"
    return "has changed" if in_place else "is gone"
