"""Changes to a host's files: all decided first, then backed up and made, or none."""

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
from memorykit.features.hosts.file_edits import NotOurs
from memorykit.features.hosts.record import Placement, Record, Touched, own_folder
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

    def described(self, backed_up: bool) -> FileEdit:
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


class Editor:
    """Keeps `record` in step with the files. Its installs must be as they will be afterwards."""

    def __init__(self, record: Record) -> None:
        self._record = record
        self._files: dict[Path, _File] = {}
        self.notes: list[str] = []

    def put(self, placements: Iterable[Placement]) -> None:
        for one in placements:
            file = self._open(one.path)
            data = one.seed.encode() if file.after is None else file.after
            self._change(file, one, data, one.part.put)
            file.only_removes &= file.after == file.before

    def take(self, placements: Iterable[Placement]) -> None:
        """All but those that another install needs."""
        needed = self._record.placements()
        leaving = [one for one in placements if one not in needed]
        for one in leaving:
            self._take(one)
        for path in {one.path for one in leaving} - {one.path for one in needed}:
            self._leave(self._open(path), [one for one in leaving if one.path == path])

    def edits(self, *, backed_up: bool = False) -> list[FileEdit]:
        return [file.described(backed_up) for file in self._changed()]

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
        self._note_versions()
        self._delete_old_backups()

    def _changed(self) -> list[_File]:
        return [file for file in self._files.values() if file.before != file.after]

    def _open(self, path: Path) -> _File:
        if path not in self._files:
            data = _read(path)
            self._files[path] = _File(path, data, data)
        return self._files[path]

    def _take(self, placement: Placement) -> None:
        file = self._open(placement.path)
        if file.after is not None:
            original = self._original(file) or b""
            self._change(
                file, placement, file.after, lambda data: placement.part.take(data, original)
            )

    def _change(
        self, file: _File, placement: Placement, data: bytes, edit: Callable[[bytes], bytes]
    ) -> None:
        try:
            changed = edit(data)
        except NotOurs:
            self.notes.append(f"Left {file.path} alone: it has edits that are not ours.")
            return
        except (ValueError, RecursionError, MemorykitError) as error:
            raise BadConfig(
                f"Nothing was changed: {file.path} cannot be read: {str(error).rstrip('.')}. "
                "Try again once it is mended."
            ) from error
        if changed != file.after:
            file.after = changed
            file.roles.append(placement.role)

    def _leave(self, file: _File, taken: list[Placement]) -> None:
        """The last of ours is out of the file: give back what we found, where that is known."""
        if file.after is None or file.after == file.before:
            return
        touched, original = self._record.files.get(str(file.path)), self._original(file)
        if original is not None and not _holds_any(original, taken):
            if touched and touched.written == version_of(file.before or b""):
                file.after = original
        elif _squeezed(file.after) in {
            b"",
            b"{}",
            *(_squeezed(one.seed.encode()) for one in taken),
        }:
            file.after = None

    def _original(self, file: _File) -> bytes | None:
        touched = self._record.files.get(str(file.path))
        return _read(Path(touched.original)) if touched and touched.original else None

    def _note_versions(self) -> None:
        in_use = {one.path for one in self._record.placements()}
        for path, file in self._files.items():
            found = version_of(file.before or b"")
            first_sight = Touched(str(file.backup) if file.backup else None, found)
            touched = self._record.files.pop(str(path), None)
            if touched is None or file.before is None:
                touched = first_sight
            if path in in_use:
                written = version_of(file.after or b"") if touched.written == found else None
                self._record.files[str(path)] = Touched(touched.original, written)

    def _delete_old_backups(self) -> None:
        """Keep the newest of each name, and the originals that `uninstall` gives back."""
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
        missing = [str(one) for one in (folder, *folder.parents) if not one.exists()]
        folder.mkdir(parents=True, exist_ok=True)
        self._record.folders += missing

    def _remove_empty_folders(self) -> None:
        for folder in sorted(self._record.folders, reverse=True):
            with suppress(OSError):
                os.rmdir(folder)
        self._record.folders = sorted(set(filter(os.path.isdir, self._record.folders)))


def backup_folder() -> Path:
    return own_folder() / "backups"


def _holds_any(data: bytes, placements: list[Placement]) -> bool:
    try:
        return any(one.part.take(data, data) != data for one in placements)
    except NotOurs:
        return True


def _squeezed(data: bytes) -> bytes:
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
    """A running host may save its own file at any time, so it is compared at the last moment."""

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
