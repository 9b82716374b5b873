"""Retired checkpoints. Each has an approval, which stays as its tombstone once it is purged."""

import json
import os
from dataclasses import asdict, dataclass
from datetime import datetime

from memorykit.errors import MemorykitError, require_known_format
from memorykit.home.folders import VAULT_MARKER
from memorykit.notes.checkpoints import Checkpoint, is_cursor, read_checkpoint
from memorykit.store.draft import Draft
from memorykit.workspace.workspace import Workspace

FORMAT = 1
FOLDER = f"{VAULT_MARKER}/checkpoints/"
_ORIGINALS, _APPROVALS = f"{FOLDER}quarantine/", f"{FOLDER}approvals/"


@dataclass(frozen=True)
class Approval:
    cursor: str
    task: str
    saved: str
    #: The path of the summary that covers it, and that summary's version when it was approved.
    summary: str
    summary_version: str
    lane: str
    approved: str
    due: str
    purged: str = ""

    def is_due(self, now: datetime) -> bool:
        return datetime.fromisoformat(self.due).timestamp() <= now.timestamp()


def original_path(cursor: str) -> str:
    return f"{_ORIGINALS}{cursor}.md"


def approval_path(cursor: str) -> str:
    return f"{_APPROVALS}{cursor}.json"


def cursors_in_quarantine(workspace: Workspace) -> list[str]:
    return _names(workspace, _ORIGINALS, ".md")


def retired_cursors(workspace: Workspace) -> list[str]:
    """The cursors in quarantine, and those that were purged."""
    return _names(workspace, _APPROVALS, ".json")


def original(draft: Draft, cursor: str) -> Checkpoint | None:
    note = draft.note(original_path(cursor)) if is_cursor(cursor) else None
    return read_checkpoint(note) if note else None


def read_approval(draft: Draft, cursor: str) -> Approval | None:
    path = approval_path(cursor)
    data = draft.read(path) if is_cursor(cursor) else None
    if data is None:
        return None
    try:
        stored = dict(json.loads(data))
        require_known_format(path, int(stored.pop("format")), FORMAT)
        approval = Approval(**{name: str(value) for name, value in stored.items()})
        datetime.fromisoformat(approval.due)
    except (ValueError, KeyError, TypeError) as error:
        raise MemorykitError(
            f"{path} is damaged. Delete it; `memorykit checkpoint restore {cursor}` then brings "
            "back an original that is still in quarantine."
        ) from error
    return approval


def write_approval(draft: Draft, approval: Approval) -> None:
    text = json.dumps({"format": FORMAT, **asdict(approval)}, ensure_ascii=False, indent=2)
    draft.write(approval_path(approval.cursor), f"{text}\n".encode())


def _names(workspace: Workspace, folder: str, ending: str) -> list[str]:
    try:
        names = os.listdir(workspace.root / folder)
    except (FileNotFoundError, NotADirectoryError):
        return []
    return sorted(
        filter(is_cursor, (name[: -len(ending)] for name in names if name.endswith(ending)))
    )
