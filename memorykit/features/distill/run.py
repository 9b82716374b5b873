"""The seven steps, in order."""

from contextlib import nullcontext

from memorykit.errors import BadInput
from memorykit.features.distill.mending import mend_references
from memorykit.features.distill.reading import hold_busy_files, logs_to_read, may_have_items
from memorykit.features.distill.report import DistillReport
from memorykit.features.distill.sorting import Sorter
from memorykit.features.distill.trimming import trim
from memorykit.features.distill.upkeep import refresh_generated
from memorykit.features.language import vault_language
from memorykit.features.workspace import Workspace
from memorykit.notes.layout import MEMORY
from memorykit.store.draft import Draft
from memorykit.store.plan import Purpose


def distill(
    workspace: Workspace, *, days: int | None = None, dry_run: bool = False, timed: bool = False
) -> DistillReport:
    if days is not None and days < 1:
        raise BadInput(f"days must be 1 or more, not {days}.")
    config = workspace.config

    def file_items(draft: Draft) -> tuple[DistillReport, list[str]]:
        report = DistillReport(str(workspace.root), dry_run)
        if timed:
            hold_busy_files(workspace, draft)
        paths = logs_to_read(workspace, draft, days, report)
        logs = [log for log in draft.notes(paths) if may_have_items(log)]
        paths = [log.path for log in logs]
        # Mended first as well, so that an item can still name an entry that was renamed by hand.
        report.mended += mend_references(draft, draft.notes(), into=MEMORY)
        language = vault_language(draft, config)
        Sorter(draft, language, config.link_style, report).sort(draft.notes(paths))
        if report.filed or report.merged or report.replaced:
            report.mended += mend_references(draft, draft.notes(), into=MEMORY)
        for problem in refresh_generated(draft, config):
            report.skip(problem)
        if dry_run:
            report.trimmed = trim_items(draft, paths)
        return report, paths

    def trim_items(draft: Draft, paths: list[str]) -> int:
        if timed:
            hold_busy_files(workspace, draft)
        return trim(draft, draft.notes(paths), workspace.today(), config.distill.trim_from)

    with nullcontext() if dry_run else workspace.store.lock():
        (report, paths), plan, _ = workspace.write(
            "distill", file_items, Purpose.UPKEEP, dry_run=dry_run
        )
        report.changed = plan.paths
        if dry_run:
            report.diff = plan.diff()
            return report
        # A plan of its own, so that entries are read back from disk before a log loses a word.
        report.trimmed, plan, _ = workspace.write(
            "trim", lambda draft: trim_items(draft, paths), Purpose.UPKEEP
        )
    report.changed = list(dict.fromkeys([*report.changed, *plan.paths]))
    return report
