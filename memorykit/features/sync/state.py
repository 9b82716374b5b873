"""What a vault remembers of its last sync: the commit that its next merge starts from.

The record is in the vault, so a vault that is restored or made anew never passes for one whose
notes were deleted. Each commit is written down before the step that it stands for. After a crash,
history tells whether it was received, and the remote whether it was sent.
"""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from memorykit.errors import MemorykitError
from memorykit.home.ledger import Ledger
from memorykit.store.mirror import STATE_PATH, Mirror
from memorykit.workspace.workspace import Workspace


class Base(NamedTuple):
    """A commit whose files the vault has taken in."""

    commit: str
    #: The vault's folder in the commit.
    folder: str
    #: Files of the commit that were not taken in, so their absence here is no deletion.
    skipped: list[str]

    @property
    def action(self) -> str:
        """The name in history of the change that takes this commit in."""
        return f"sync {self.commit[:10]}"


class SyncState:
    def __init__(self, workspace: Workspace) -> None:
        self._changelog = workspace.store.changelog
        self._ledger = Ledger(workspace.root / STATE_PATH)

    @staticmethod
    def folder_of(root: Path) -> str:
        """The folder on the remote that a vault was last synced with; empty if none is known."""
        with suppress(MemorykitError):  # the vault's own sync reports a damaged record
            for values in Ledger(root / STATE_PATH).read().values():
                return Base(*values).folder
        return ""

    def base(self, mirror: Mirror, tip: str | None) -> Base | None:
        """The latest commit that the vault and the remote's `tip` both come from, if any."""
        stored = {step: Base(*values) for step, values in self._ledger.read().items()}
        receiving = stored.get("receiving")
        if receiving and all(receiving.action != c.action for c in self._changelog.changes()):
            del stored["receiving"]
        newest_first = [stored[step] for step in ("sending", "receiving", "base") if step in stored]
        if tip is None or not newest_first:
            return None
        mirror.fetch_back_to(newest_first[-1].commit, tip)
        return next((base for base in newest_first if mirror.is_ancestor(base.commit, tip)), None)

    def save(
        self, base: Base | None, *, receiving: Base | None = None, sending: Base | None = None
    ) -> None:
        steps = {"base": base, "receiving": receiving, "sending": sending}
        wanted = {step: list(commit) for step, commit in steps.items() if commit}
        if wanted != self._ledger.read():
            with self._ledger.update() as stored:
                stored.clear()
                stored |= wanted
