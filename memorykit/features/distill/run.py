"""Distillation from start to end: file items, repair links, refresh summaries, trim logs."""

from contextlib import nullcontext

from memorykit.entries.language import vault_language
from memorykit.entries.refresh import refresh_generated
from memorykit.errors import BadInput
from memorykit.features.distill.file_items import ItemFiler
from memorykit.features.distill.finished_logs import unfinished_logs
from memorykit.features.distill.logs import hold_busy_files, logs_to_read
from memorykit.features.distill.renew_titles import renew_titles
from memorykit.features.distill.repair_links import repair_references
from memorykit.features.distill.report import DistillReport
from memorykit.features.distill.trim import trimmable
from memorykit.notes.layout import MEMORY
from memorykit.notes.lines import Edit
from memorykit.store.draft import Draft
from memorykit.store.plan import Purpose
from memorykit.workspace.workspace import Workspace


def distill(
    workspace: Workspace, *, days: int | None = None, dry_run: bool = False, timed: bool = False
) -> DistillReport:
    if days is not None and days < 1:
        raise BadInput(f"days must be 1 or more, not {days}.")
    config = workspace.config

    def file_items(draft: Draft) -> tuple[DistillReport, list[str]]:
        """Do all but the trimming. Also returns the logs that have something to trim."""
        report = DistillReport(str(workspace.root), dry_run)
        if timed:
            hold_busy_files(workspace, draft)
        logs = draft.notes(logs_to_read(workspace, draft, days, report))
        paths = unfinished_logs(workspace.root, logs, remember=not dry_run and days is None)
        # Before filing, so that an item can still name an entry that was renamed by hand.
        report.mended += repair_references(draft, draft.notes(), into=MEMORY)
        language = vault_language(draft, config)
        report.mended += renew_titles(draft, language)
        ItemFiler(draft, language, config.link_style, report).file(draft.notes(paths))
        if report.filed or report.merged or report.replaced:
            report.mended += repair_references(draft, draft.notes(), into=MEMORY)
        for problem in refresh_generated(draft, config):
            report.skip(problem)
        paths = list(trims(draft, paths))
        if dry_run:
            report.trimmed = trim(draft, paths)
        return report, paths

    def trims(draft: Draft, paths: list[str]) -> dict[str, list[Edit]]:
        return trimmable(draft, draft.notes(paths), workspace.today(), config.distill.trim_from)

    def trim(draft: Draft, paths: list[str]) -> int:
        edits = trims(draft, paths)
        for path in edits:
            draft.edit(path, edits[path])
        return sum(map(len, edits.values()))

    with nullcontext() if dry_run else workspace.store.lock():
        (report, paths), plan, change = workspace.write(
            "distill", file_items, Purpose.UPKEEP, dry_run=dry_run
        )
        report.changed, report.change = plan.paths, change
        if dry_run:
            report.diff = plan.diff()
        elif paths:
            # A plan of its own, so that entries are read back from disk before a log loses a word.
            report.trimmed, plan, _ = workspace.write(
                "trim", lambda draft: trim(draft, paths), Purpose.UPKEEP
            )
            report.changed = list(dict.fromkeys([*report.changed, *plan.paths]))
    return report
