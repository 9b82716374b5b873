"""Which language labels are written in."""

from memorykit.config import Config
from memorykit.notes.layout import MEMORY
from memorykit.notes.tags import TYPE_OF_FILE
from memorykit.store.draft import Draft
from memorykit.text.words import language_of

_SAMPLE_FILES = 40
_SAMPLE_LINES = 100


def vault_language(draft: Draft, config: Config, new_text: str = "") -> str:
    """The language of labels: the config's, else that of existing labels, else the notes'."""
    if config.language != "auto":
        return config.language
    for note in draft.notes(TYPE_OF_FILE):
        if language := next(filter(None, (entry.language("") for entry in note.entries)), None):
            return language
    sample = draft.notes(draft.paths(MEMORY)[:_SAMPLE_FILES])
    lines = [line for note in sample for line in note.written[:_SAMPLE_LINES]]
    return language_of("\n".join([*lines, new_text]))
