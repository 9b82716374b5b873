"""Update the generated text after entries have changed: summaries and MEMORY.md."""

from memorykit.config import Config
from memorykit.entries.digest import update_digest
from memorykit.entries.language import vault_language
from memorykit.entries.summaries import summary_edits
from memorykit.errors import MemorykitError
from memorykit.notes.layout import DIGEST
from memorykit.notes.problem import Problem
from memorykit.notes.tags import TYPE_OF_FILE
from memorykit.store.draft import Draft


def refresh_generated(draft: Draft, config: Config) -> list[Problem]:
    """Bring summaries and MEMORY.md up to date. Returns why any file was left as it is."""
    language = vault_language(draft, config)
    problems = []
    for note in draft.notes(TYPE_OF_FILE):
        if edits := summary_edits(note, language):
            if obstacle := draft.obstacle(note):
                problems.append(obstacle)
            else:
                draft.edit(note.path, edits)
    try:
        problem = update_digest(draft, language, config.link_style)
    except MemorykitError as error:
        problem = Problem(DIGEST, 1, f"Not updated: {error}")
    return [*problems, problem] if problem else problems
