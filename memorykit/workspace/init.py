"""Make a folder a vault."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from memorykit.config.files import with_settings
from memorykit.errors import BadInput
from memorykit.home import checkouts, folders, git, locate, registry
from memorykit.notes.layout import MEMORY
from memorykit.store.draft import Draft
from memorykit.store.guard import CONFIG_PATH
from memorykit.store.plan import Purpose
from memorykit.workspace.workspace import Workspace


@dataclass(frozen=True)
class InitResult:
    vault: str
    #: False if it was a vault already.
    created: bool


def initialize(
    root: Path, settings: Mapping[str, object] | None = None, project: Path | None = None
) -> InitResult:
    """Make `root` a vault, trust it, and allow timed writes to it.

    Nothing is overwritten: `settings` only go into a new config.
    """
    root = folders.real_path(root)
    if root.exists() and not root.is_dir():
        raise BadInput(f"{root} is a file. A vault is a folder.")
    (root / MEMORY).mkdir(parents=True, exist_ok=True)

    def configure(draft: Draft) -> None:
        if draft.read(CONFIG_PATH) is None:
            draft.write(CONFIG_PATH, with_settings(None, settings or {}))

    written = Workspace(root).write("init", configure, Purpose.UPKEEP, record=False)
    tree = None if folders.is_in_data_dir(root) else git.working_tree(root)
    if tree:
        checkouts.add(tree)
    created = bool(written.plan.changes)
    # A vault that came with a pull must not take a private one's place for a mere `init`.
    if created and project is None and locate.locate_folder(root).team_vault == root == tree:
        project = root  # from now on it comes before the project's private vault
    registry.register(root, project=project)
    return InitResult(str(root), created)
