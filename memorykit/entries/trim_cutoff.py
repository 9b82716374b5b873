"""Logs that were written before memorykit came are never trimmed."""

from memorykit.config.files import read_values, with_settings
from memorykit.home import folders
from memorykit.store.draft import Draft
from memorykit.store.guard import CONFIG_PATH
from memorykit.workspace.workspace import Workspace

_KEY = "distill.trim_from"


def set_trim_cutoff(draft: Draft, workspace: Workspace) -> bool:
    """Set `distill.trim_from` to today, unless a choice has been made. Returns whether it did."""
    chosen = read_values(folders.vault_config_file(workspace.root), in_vault=True)
    if _KEY in chosen or workspace.config.distill.trim_from is not True:
        return False
    draft.write(CONFIG_PATH, with_settings(draft.read(CONFIG_PATH), {_KEY: workspace.today()}))
    return True
