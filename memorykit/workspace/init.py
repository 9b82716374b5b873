"""Make a folder a vault."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from memorykit.config.files import with_settings
from memorykit.errors import BadInput
from memorykit.home import folders, registry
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
    """Overwrites nothing: `settings` only go into a new config. Consents to timed writes."""
    root = folders.real_path(root)
    if root.exists() and not root.is_dir():
        raise BadInput(f"{root} is a file. A vault is a folder.")
    (root / MEMORY).mkdir(parents=True, exist_ok=True)

    def configure(draft: Draft) -> None:
        if draft.read(CONFIG_PATH) is None:
            draft.write(CONFIG_PATH, with_settings(None, settings or {}))

    written = Workspace(root).write("init", configure, Purpose.UPKEEP, record=False)
    registry.register(root, project=project)
    return InitResult(str(root), bool(written.plan.changes))
