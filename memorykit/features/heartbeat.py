"""What runs on a timer or from cron: distill, index, and the upkeep that is due."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from indexer.models import Progress
from memorykit.entries.drift.check import refresh_drift
from memorykit.entries.review_queue import review_notice
from memorykit.errors import MemorykitError
from memorykit.features.distill.report import DistillReport
from memorykit.features.distill.run import distill
from memorykit.features.history.backups import delete_old_backups
from memorykit.features.review.judge import judge_with_llm
from memorykit.features.review.quota import enforce_quota
from memorykit.features.suggest.suggestions import suggestions_notice
from memorykit.features.synthesis.condense import condense_a_cluster
from memorykit.features.synthesis.pages import mark_stale_pages
from memorykit.features.tasks.checkpoints.purge import purge_due
from memorykit.home import locate, registry
from memorykit.search import IndexReport
from memorykit.workspace.git_pause import git_pause
from memorykit.workspace.workspace import Workspace

T = TypeVar("T")

#: Each does its work and gives a line for the user, or None. They run after the index is current.
UPKEEP: tuple[Callable[[Workspace], str | None], ...] = (
    purge_due,
    delete_old_backups,
    mark_stale_pages,
    enforce_quota,
    review_notice,
    suggestions_notice,
    condense_a_cluster,
    judge_with_llm,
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
    """Run one heartbeat. A `timed` one is the listener's: it embeds later, and may not write."""
    beat = Heartbeat(str(workspace.root))

    def attempt(step: Callable[[], T]) -> T | None:
        try:
            return step()
        except MemorykitError as error:
            beat.errors.append(str(error))
            return None

    # In this order: consent is withdrawn when another project has been cloned to the vault's path.
    root = workspace.root
    has_consent = not timed or (locate.is_trusted(root) and bool(registry.registration(root)))
    refusal = _why_not_write(workspace, timed) if has_consent else None
    may_write = has_consent and refusal is None
    if may_write:
        beat.distill = attempt(lambda: distill(workspace, timed=timed))
    elif refusal:
        beat.notices.append(refusal)
    beat.index = attempt(lambda: workspace.index.update(embed=not timed, progress=progress))
    beat.notices += [f"Skipped {problem}" for problem in (beat.index.skipped if beat.index else ())]
    attempt(lambda: refresh_drift(workspace))
    for step in UPKEEP if may_write else ():
        if notice := attempt(partial(step, workspace)):
            beat.notices.append(notice)
    return beat


def _why_not_write(workspace: Workspace, timed: bool) -> str | None:
    if (mode := workspace.config.controls.mode) not in ("on", "paused"):
        return f"Nothing was distilled: the vault is {mode}."
    return git_pause(workspace) if timed else None
