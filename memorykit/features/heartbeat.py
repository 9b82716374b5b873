"""What runs on a timer or from cron: distill, index, and the upkeep that is due."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

from indexer.models import Progress
from memorykit.entries.review_queue import review_notice
from memorykit.errors import MemorykitError
from memorykit.features.distill.report import DistillReport
from memorykit.features.distill.run import distill
from memorykit.features.review.quota import enforce_quota
from memorykit.features.suggest.suggestions import suggestions_notice
from memorykit.features.synthesis.condense import condense_a_cluster
from memorykit.features.synthesis.pages import mark_stale_pages
from memorykit.features.tasks.checkpoints.purge import purge_due
from memorykit.home import registry
from memorykit.search import IndexReport
from memorykit.workspace.workspace import Workspace

T = TypeVar("T")

#: Each does its work and gives a line for the user, or None. They run after the index is current.
UPKEEP: tuple[Callable[[Workspace], str | None], ...] = (
    purge_due,
    mark_stale_pages,
    enforce_quota,
    review_notice,
    suggestions_notice,
    condense_a_cluster,
)


@dataclass
class Heartbeat:
    vault: str
    #: None for a step that was not allowed to run, or failed.
    distill: DistillReport | None = None
    index: IndexReport | None = None
    notices: list[str] = field(default_factory=list)
    #: One step's failure does not stop the others.
    errors: list[str] = field(default_factory=list)


def heartbeat(
    workspace: Workspace,
    *,
    timed: bool = False,
    progress: Progress | None = None,
) -> Heartbeat:
    """A timed one is the listener's, which needs consent to write and embeds in its own time."""
    beat = Heartbeat(str(workspace.root))

    def attempt(step: Callable[[], T]) -> T | None:
        try:
            return step()
        except MemorykitError as error:
            beat.errors.append(str(error))
            return None

    mode = workspace.config.controls.mode
    consented = not timed or registry.registration(workspace.root)
    may_write = consented and mode in ("on", "paused")
    if may_write:
        beat.distill = attempt(lambda: distill(workspace, timed=timed))
    elif consented:
        beat.notices.append(f"Nothing was distilled: the vault is {mode}.")
    beat.index = attempt(lambda: workspace.index.update(embed=not timed, progress=progress))
    for step in UPKEEP if may_write else ():
        if notice := attempt(lambda: step(workspace)):  # noqa: B023 - called at once
            beat.notices.append(notice)
    return beat
