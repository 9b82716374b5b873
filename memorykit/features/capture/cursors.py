"""Where capture stands in each transcript. Kept with the user, and holding no one's words."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from memorykit.features.capture.reader import Cursor, Position
from memorykit.home.ledger import Ledger
from memorykit.workspace.workspace import Workspace


class Cursors:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._ledger = Ledger(workspace.store.kept / "capture.json")
        self._stored = self._ledger.read()

    @property
    def has_begun(self) -> bool:
        return bool(self._stored.get("begun"))

    @property
    def was_paused(self) -> bool:
        return bool(self._stored.get("paused"))

    @property
    def since(self) -> float:
        """When capture last began. A new file may hold older words: a fork, or a restored one."""
        return float(self._stored.get("since", 0))

    @property
    def last_run(self) -> str | None:
        return self._stored.get("last_run")

    @property
    def paths(self) -> list[str]:
        return list(self._known)

    @property
    def queued(self) -> list[str]:
        return [path for path, stored in self._known.items() if stored["queued"]]

    def get(self, path: str) -> Cursor | None:
        """A copy, to move and then `save`."""
        if stored := self._known.get(path):
            stamp = stored["stamp"] and tuple(stored["stamp"])
            return Cursor(**{**stored, "position": Position(**stored["position"]), "stamp": stamp})
        return None

    def save(self, moved: Mapping[str, Cursor | None], **facts: object) -> None:
        """None drops a cursor. One that another process has saved meanwhile stays as it is."""
        if not moved and not facts:
            return
        before = self._known
        with self._ledger.update() as data:
            current = data.setdefault("transcripts", {})
            for path, cursor in moved.items():
                if current.get(path) != before.get(path):
                    continue
                if cursor is None:
                    current.pop(path, None)
                else:
                    current[path] = {**asdict(cursor), "stamp": cursor.stamp and [*cursor.stamp]}
            data.update(facts)
        self._stored = data

    @property
    def _known(self) -> dict[str, Any]:
        known: dict[str, Any] = self._stored.get("transcripts", {})
        return known
