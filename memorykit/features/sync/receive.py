"""Merge the remote's version of one vault into it, as one change in its history."""

from dataclasses import dataclass, field

from memorykit.config.files import with_settings
from memorykit.entries.relink import Place, follow
from memorykit.entries.tombstones import FORGOTTEN
from memorykit.features.check.conflicts import HASH_LISTS, in_entries
from memorykit.features.check.fixes import repair_links_and_summaries
from memorykit.features.forget.elsewhere import erase_here, erase_incoming
from memorykit.features.sync.merge import Dispute, NoteMerge, conflict_copy, conflict_copy_path
from memorykit.features.sync.snapshot import carried_settings, take_snapshot
from memorykit.notes.note import Note
from memorykit.notes.problem import Problem
from memorykit.store.draft import Draft
from memorykit.store.guard import CONFIG_PATH
from memorykit.store.mirror import Files
from memorykit.store.plan import Purpose
from memorykit.workspace.workspace import Workspace


@dataclass
class Received:
    #: The remote's files, without what was forgotten here.
    remote: Files
    #: The vault's files after the merge, in the form that is carried.
    local: Files = field(default_factory=dict)
    #: Paths that are neither received nor sent.
    skipped: set[str] = field(default_factory=set)
    #: The paths of the conflict copies that were made.
    conflicts: list[str] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    #: Whether something that one side had forgotten was new to the other.
    has_forgotten: bool = False


def skipped_paths(workspace: Workspace, base: Files, remote: Files) -> set[str]:
    """The paths that a merge would leave as they are, here and on the remote."""
    draft = workspace.draft()
    _, skipped = take_snapshot(workspace, draft, [*base, *remote])
    incoming = (path for path in {*base, *remote} - skipped if base.get(path) != remote.get(path))
    return skipped | set(filter(draft.is_read_only, incoming))


def receive(
    workspace: Workspace, base: Files, remote: Files, skipped: set[str], action: str
) -> Received:
    """The caller holds the vault's lock. Forgotten text goes first, so history never gets it."""
    known, there, here = (
        FORGOTTEN.parse(content)
        for content in (
            base.get(FORGOTTEN.path),
            remote.get(FORGOTTEN.path),
            workspace.store.read(FORGOTTEN.path),
        )
    )
    if forgotten_there := there - here - known:
        base = erase_here(workspace, forgotten_there, base, remote)
    if forgotten_here := here - there - known:
        base, remote = erase_incoming(workspace, forgotten_here, base, remote)

    def merge(draft: Draft) -> Received:
        return _VaultMerge(workspace, draft, base, remote, skipped).run()

    received, plan, _ = workspace.write(action, merge, Purpose.RESTORE)
    received.changed = plan.paths
    received.has_forgotten = bool(forgotten_there or forgotten_here)
    return received


class _VaultMerge:
    def __init__(
        self, workspace: Workspace, draft: Draft, base: Files, remote: Files, skipped: set[str]
    ) -> None:
        self._workspace, self._draft = workspace, draft
        self._base, self._remote = base, remote
        self._result = Received(remote, skipped=skipped)

    def run(self) -> Received:
        base, remote = self._base, self._remote
        paths = {*base, *remote} - self._result.skipped
        incoming = sorted(path for path in paths if base.get(path) != remote.get(path))
        for path in filter(in_entries.holds_entries, incoming):
            self._number_namesakes(path)
        local, _ = take_snapshot(self._workspace, self._draft, ())
        # Logs last: a crash must never leave a filed item whose entry is missing.
        for path in sorted(incoming, key=lambda path: not in_entries.holds_entries(path)):
            if local.get(path) != remote.get(path):
                self._merge_file(path, base.get(path), remote.get(path), local.get(path))
        if self._draft.plan("").changes:
            repair_links_and_summaries(self._draft, self._workspace.config)
        self._result.local, unreadable = take_snapshot(self._workspace, self._draft, ())
        self._result.skipped = self._result.skipped | unreadable
        return self._result

    def _number_namesakes(self, path: str) -> None:
        """Number our new entries whose titles the remote has given to others. Links follow."""
        local = self._draft.note(path)
        if local is None or path not in self._remote or self._draft.obstacle(local):
            return
        base, remote = Note(path, self._base.get(path, b"")), Note(path, self._remote[path])
        renamed = in_entries.numbered_namesakes(base, remote, local)
        self._draft.edit(path, [entry.edit() for entry in renamed])
        follow(self._draft, local, {entry.line: Place.of(path, entry.heading) for entry in renamed})

    def _merge_file(
        self, path: str, base: bytes | None, remote: bytes | None, local: bytes | None
    ) -> None:
        if path == CONFIG_PATH:
            self._merge_settings(*map(carried_settings, (base, remote, local)))
        elif path in HASH_LISTS:
            self._draft.write(path, HASH_LISTS[path].merged(base, remote, local))
        elif local == base:
            self._draft.write(path, remote)
        elif remote is None or local is None:
            self._draft.write(path, remote if local is None else self._draft.read(path))
            self._keep_copy(path, conflict_copy(path, [Dispute((), ())]))
        else:
            self._merge_notes(path, base, remote, local)

    def _merge_notes(self, path: str, base: bytes | None, remote: bytes, local: bytes) -> None:
        log_folders = self._workspace.config.files.log_folders
        sides = Note(path, remote, log_folders), Note(path, local, log_folders)
        if any(note.unwritable for note in sides):
            self._keep_copy(path, remote)
            return
        merge = NoteMerge(None if base is None else Note(path, base, log_folders), *sides)
        merged = merge.merged()
        if merge.disputes:
            copy = conflict_copy(path, merge.disputes, is_private=merge.has_private_text)
            self._keep_copy(path, copy)
        self._draft.write(path, merged)

    def _keep_copy(self, path: str, content: bytes) -> None:
        copy = conflict_copy_path(path, self._workspace.now(), content)
        self._draft.write(copy, content)
        self._result.conflicts.append(copy)

    def _merge_settings(
        self, base: dict[str, object], remote: dict[str, object], local: dict[str, object]
    ) -> None:
        changed = {
            key: remote.get(key)
            for key in sorted({*base, *remote})
            if remote.get(key) not in (base.get(key), local.get(key))
        }
        for key, value in changed.items():
            if local.get(key) != base.get(key):
                message = f"{key} was {local.get(key)} here, and is now the remote's {value}."
                self._result.problems.append(Problem(CONFIG_PATH, 1, message))
        if changed:
            self._draft.write(CONFIG_PATH, with_settings(self._draft.read(CONFIG_PATH), changed))
