"""`migrate`: all of it is one plan, so one `undo` takes it back."""

from pathlib import Path

from memorykit.entries.language import vault_language
from memorykit.entries.refresh import refresh_generated
from memorykit.entries.trim_cutoff import set_trim_cutoff
from memorykit.errors import MemorykitError
from memorykit.features.hosts.guidance import with_block
from memorykit.features.migrate.accounts import offer_user_facts
from memorykit.features.migrate.hand_over import hand_over_upkeep
from memorykit.features.migrate.other_tools import bring_in, read_source
from memorykit.features.migrate.prose import type_category_files
from memorykit.features.migrate.report import Migration
from memorykit.features.migrate.split import split_digest, split_preferences
from memorykit.features.suggest.pending import count_pending
from memorykit.home import registry
from memorykit.notes.layout import DIGEST
from memorykit.notes.problem import Problem
from memorykit.store.draft import Draft
from memorykit.store.guard import CONFIG_PATH
from memorykit.store.plan import Purpose
from memorykit.text.secrets import mask
from memorykit.workspace.workspace import Workspace

AGENTS = "AGENTS.md"


def migrate(
    workspace: Workspace,
    *,
    source: str | Path | None = None,
    hand_over: bool = False,
    split: bool = False,
    dry_run: bool = False,
) -> Migration:
    """Adopt the vault's own notes or, given a `source`, bring in those of another tool."""
    outside = read_source(workspace, Path(source)) if source is not None else None

    def build(draft: Draft) -> Migration:
        report = Migration(str(workspace.root), dry_run)
        language = vault_language(draft, workspace.config, outside.sample if outside else "")
        if outside:
            bring_in(draft, outside, language, report)
        else:
            type_category_files(draft, language, report)
            split_preferences(draft, language, report)
            offer_user_facts(draft, workspace, report)
            _give_rules_to_agents(draft, report)
        hand_over_upkeep(draft, report, wanted=hand_over)
        if split or not outside:
            split_digest(draft, language, report, wanted=split)
        _refresh(draft, workspace, report)
        if set_trim_cutoff(draft, workspace):
            report.did(CONFIG_PATH, f"logs from before {workspace.today()} are never trimmed")
        report.suggestions = count_pending(workspace, draft).number
        return report

    purpose = Purpose.RECORD if outside else Purpose.UPKEEP
    report, plan, change = workspace.write("migrate", build, purpose, dry_run=dry_run)
    report.changed, report.change = plan.paths, change
    report.skipped = sorted(set(report.skipped))
    if dry_run:
        report.diff = mask(plan.diff())
    else:
        registry.register(workspace.root)
        workspace.refresh_config()
        workspace.usage.follow(report._refs)
    return report


def _give_rules_to_agents(draft: Draft, report: Migration) -> None:
    try:
        note = draft.note(AGENTS)
        if note and (obstacle := draft.obstacle(note)):
            report.skipped.append(obstacle)
        elif (data := with_block(draft.read(AGENTS))) != draft.read(AGENTS):
            draft.write(AGENTS, data)
            report.did(AGENTS, "gets the memory rules, in a managed block")
    except MemorykitError as error:
        report.skipped.append(Problem(AGENTS, 1, f"No rules were added: {error}"))


def _refresh(draft: Draft, workspace: Workspace, report: Migration) -> None:
    before = next(draft.notes([DIGEST]), None)
    report.skipped += refresh_generated(draft, workspace.config)
    after = next(draft.notes([DIGEST]), None)
    if after and not before:
        report.did(DIGEST, "is made")
    elif after and before and after.managed_block and not before.managed_block:
        report.did(DIGEST, "gets an index under its title")
