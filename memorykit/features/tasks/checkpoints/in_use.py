"""Which checkpoint each chat is working from. Kept with the user, outside the vault."""

from contextlib import suppress

from memorykit.errors import Busy
from memorykit.home.ledger import Ledger
from memorykit.notes.checkpoints import Checkpoint
from memorykit.notes.lines import version_of
from memorykit.workspace.workspace import Workspace

_KEEP_SECONDS = 30 * 24 * 3600


def record_use(workspace: Workspace, checkpoint: Checkpoint, session: str | None) -> None:
    """Record that a chat works from this checkpoint, and so from no other of its task."""
    now = workspace.now().timestamp()
    chat = version_of(session) if session else ""
    key = f"{chat} {version_of(checkpoint.task_key if session else checkpoint.cursor)}"
    # A full disk must not keep a chat from reading where it was.
    with suppress(Busy, OSError), _ledger(workspace).update() as uses:
        for old in [name for name, use in uses.items() if use["at"] < now - _KEEP_SECONDS]:
            del uses[old]
        uses.pop(key, None)
        uses[key] = {"chat": chat, "cursor": checkpoint.cursor, "at": now}


def in_use(workspace: Workspace) -> set[str]:
    since = workspace.now().timestamp() - 60 * workspace.config.checkpoints.active_minutes
    return {use["cursor"] for use in _ledger(workspace).read().values() if use["at"] > since}


def last_used(workspace: Workspace, session: str) -> str | None:
    uses = reversed(_ledger(workspace).read().values())
    return next((use["cursor"] for use in uses if use["chat"] == version_of(session)), None)


def _ledger(workspace: Workspace) -> Ledger:
    return Ledger(workspace.store.kept / "checkpoint-use.json")
