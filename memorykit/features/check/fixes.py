"""`check --fix`: the repairs that need no judgement."""

from memorykit.config import Config
from memorykit.entries.digest import update_digest
from memorykit.entries.language import vault_language
from memorykit.entries.summaries import summary_edits
from memorykit.features.check.conflicts import resolve_conflicts
from memorykit.features.distill.repair_links import repair_references
from memorykit.notes import layout
from memorykit.notes.tags import TYPE_OF_FILE
from memorykit.store.copies import original_of
from memorykit.store.draft import Draft
from memorykit.workspace.workspace import Workspace


def fix_problems(draft: Draft, workspace: Workspace) -> None:
    for copy in draft.notes(filter(layout.is_conflict_copy, draft.paths())):
        original = original_of(workspace.root, copy.path)
        if original and any(note.data == copy.data for note in draft.notes([original])):
            draft.write(copy.path, None)
    resolve_conflicts(draft, workspace.root)
    repair_links_and_summaries(draft, workspace.config)


def repair_links_and_summaries(draft: Draft, config: Config) -> None:
    """Repair links to renamed headings, and renew the generated text that is there."""
    repair_references(draft, draft.notes())
    # Unlike a distillation, this adds no summary or block where there was none.
    language = vault_language(draft, config)
    for note in draft.notes(TYPE_OF_FILE):
        if note.summary and not draft.obstacle(note):
            draft.edit(note.path, summary_edits(note, language))
    if any(note.managed_block for note in draft.notes([layout.DIGEST])):
        update_digest(draft, language, config.link_style)
