"""Edit a host's files: plan all changes, back the files up, then make every change or none."""

import os
import secrets
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import unified_diff
from pathlib import Path

from memorykit.config import load_config
from memorykit.errors import BadConfig, Conflict, MemorykitError, Refused
from memorykit.features.hosts.file_edits import EditedByUser
from memorykit.features.hosts.record import FileState, InstallRecord, Placement, own_folder
from memorykit.home import files
from memorykit.notes.lines import Text, version_of
from memorykit.text.secrets import mask


@dataclass(frozen=True)
class FileEdit:
    path: str
    #: created, changed or deleted.
    action: str
    roles: list[str]
    #: With credentials masked: a host's config may hold some.
    diff: str
    backup: str | None
    #: Nothing of ours is added to the file.
    only_removes: bool


@dataclass
class _File:
    path: Path
    before: bytes | None
    after: bytes | None
    roles: list[str] = field(default_factory=list)
    only_removes: bool = True

    @property
    def backup(self) -> Path | None:
        if self.before is None:
            return None
        return backup_folder() / f"{version_of(self.before)}-{self.path.name}"

    def as_edit(self, backed_up: bool) -> FileEdit:
        action = (
            "created" if self.before is None else "deleted" if self.after is None else "changed"
        )
        old, new = (
            [line.rstrip("\r\n") + "\n" for line in Text.decode(data or b"").lines]
            for data in (self.before, self.after)
        )
        diff = mask("".join(unified_diff(old, new, str(self.path), str(self.path), n=1)))
        backup = str(self.backup) if backed_up and self.backup else None
        roles = list(dict.fromkeys(self.roles))
        return FileEdit(str(self.path), action, roles, diff, backup, self.only_removes)


class FileEditor:
    """Edits files and notes that in `record`, which must list the installs as they will be."""

    def __init__(self, record: InstallRecord) -> None:
        self._record = record
        self._files: dict[Path, _File] = {}
        self.notes: list[str] = []

    def add(self, placements: Iterable[Placement]) -> None:
        for placement in placements:
            file = self._open(placement.path)
            data = placement.seed.encode() if file.after is None else file.after
            self._change(file, placement, data, placement.part.add_to)
            file.only_removes &= file.after == file.before

    def remove(self, placements: Iterable[Placement]) -> None:
        """Plan to remove `placements`, except those that another install needs."""
        needed = self._record.placements()
        leaving = [placement for placement in placements if placement not in needed]
        for placement in leaving:
            self._remove(placement)
        for path in {placement.path for placement in leaving} - {
            placement.path for placement in needed
        }:
            self._restore_original(
                self._open(path), [placement for placement in leaving if placement.path == path]
            )

    def edits(self, *, backed_up: bool = False) -> list[FileEdit]:
        return [file.as_edit(backed_up) for file in self._changed()]

    def require_writable(self) -> None:
        for file in self._changed():
            if file.before is not None and not os.access(file.path, os.W_OK):
                raise Refused(f"Nothing was changed: {file.path} is read-only. Make it writable.")

    def apply(self) -> None:
        self.require_writable()
        changed = self._changed()
        for file in self._files.values():
            if file in changed or str(file.path) not in self._record.files:
                _back_up(file)
        done: list[_File] = []
        try:
            for file in changed:
                self._make_folders(file.path.parent)
                _replace(file.path, file.before, file.after)
                done.append(file)
        except BaseException:
            for file in done:
                with suppress(OSError, Conflict):
                    _replace(file.path, file.after, file.before)
            raise
        finally:
            self._remove_empty_folders()
        self._record_versions()
        self._delete_old_backups()

    def _changed(self) -> list[_File]:
        return [file for file in self._files.values() if file.before != file.after]

    def _open(self, path: Path) -> _File:
        if path not in self._files:
            data = _read(path)
            self._files[path] = _File(path, data, data)
        return self._files[path]

    def _remove(self, placement: Placement) -> None:
        file = self._open(placement.path)
        if file.after is not None:
            original = self._original(file) or b""
            self._change(
                file, placement, file.after, lambda data: placement.part.remove_from(data, original)
            )

    def _change(
        self, file: _File, placement: Placement, data: bytes, edit: Callable[[bytes], bytes]
    ) -> None:
        try:
            changed = edit(data)
        except EditedByUser:
            self.notes.append(f"Left {file.path} alone: it has edits that are not ours.")
            return
        except (ValueError, RecursionError, MemorykitError) as error:
            raise BadConfig(
                f"Nothing was changed: {file.path} cannot be read: {str(error).rstrip('.')}. "
                "Try again once it is fixed."
            ) from error
        if changed != file.after:
            file.after = changed
            file.roles.append(placement.role)

    def _restore_original(self, file: _File, removed: list[Placement]) -> None:
        """Once our last part is out of `file`, restore its original bytes if they are known."""
        if file.after is None or file.after == file.before:
            return
        state, original = self._record.files.get(str(file.path)), self._original(file)
        if original is not None and not _contains_any(original, removed):
            if state and state.written == version_of(file.before or b""):
                file.after = original
        elif _without_whitespace(file.after) in {
            b"",
            b"{}",
            *(_without_whitespace(placement.seed.encode()) for placement in removed),
        }:
            file.after = None

    def _original(self, file: _File) -> bytes | None:
        state = self._record.files.get(str(file.path))
        return _read(Path(state.original)) if state and state.original else None

    def _record_versions(self) -> None:
        in_use = {placement.path for placement in self._record.placements()}
        for path, file in self._files.items():
            found = version_of(file.before or b"")
            initial_state = FileState(str(file.backup) if file.backup else None, found)
            state = self._record.files.pop(str(path), None)
            if state is None or file.before is None:
                state = initial_state
            if path in in_use:
                written = version_of(file.after or b"") if state.written == found else None
                self._record.files[str(path)] = FileState(state.original, written)

    def _delete_old_backups(self) -> None:
        """Delete expired backups, except the newest of each name and what `uninstall` needs."""
        with suppress(BadConfig, OSError):
            if not (keep_days := load_config().backups.keep_days):
                return
            backups = sorted(backup_folder().iterdir(), key=os.path.getmtime)
            newest = {backup.name.partition("-")[2]: backup for backup in backups}
            needed = {Path(state.original or "") for state in self._record.files.values()}
            needed |= {file.backup for file in self._changed() if file.backup}
            for backup in set(backups) - needed - set(newest.values()):
                if time.time() - backup.stat().st_mtime > keep_days * 24 * 3600:
                    files.remove(backup)

    def _make_folders(self, folder: Path) -> None:
        missing = [str(ancestor) for ancestor in (folder, *folder.parents) if not ancestor.exists()]
        folder.mkdir(parents=True, exist_ok=True)
        self._record.folders += missing

    def _remove_empty_folders(self) -> None:
        for folder in sorted(self._record.folders, reverse=True):
            with suppress(OSError):
                os.rmdir(folder)
        self._record.folders = sorted(set(filter(os.path.isdir, self._record.folders)))


def backup_folder() -> Path:
    return own_folder() / "backups"


def _contains_any(data: bytes, placements: list[Placement]) -> bool:
    try:
        return any(placement.part.remove_from(data, data) != data for placement in placements)
    except EditedByUser:
        return True


def _without_whitespace(data: bytes) -> bytes:
    return b"".join(data.split())


def _read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None


def _back_up(file: _File) -> None:
    if file.backup and file.before is not None and _read(file.backup) != file.before:
        file.backup.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        _replace(file.backup, _read(file.backup), file.before)


def _replace(path: Path, before: bytes | None, after: bytes | None) -> None:
    """Write `after`, unless a running host has changed the file from `before` meanwhile."""

    def require_unchanged() -> None:
        if _read(path) != before:
            raise Conflict(f"Nothing was changed: another program is writing {path}. Try again.")

    if after is None:
        require_unchanged()
        files.remove(path)
        return
    with files.replacing(path, f"{path.name}.{secrets.token_hex(4)}.tmp") as partial:
        files.write_new(partial, after, like=None if before is None else path)
        require_unchanged()
