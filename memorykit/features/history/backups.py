"""Whole copies of a vault's notes and settings, kept outside it."""

import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from memorykit.errors import MemorykitError, NotFound, Refused, did_you_mean
from memorykit.features.history.undo import is_within, relative_path
from memorykit.home.folders import VAULT_MARKER
from memorykit.notes.links import fold_path
from memorykit.store import archive
from memorykit.store.plan import FileChange, Plan, Purpose

if TYPE_CHECKING:
    from memorykit.workspace.workspace import Workspace


@dataclass(frozen=True)
class Backup:
    id: str
    time: datetime
    label: str
    files: int
    bytes: int
    path: Path
    #: Files that could not be saved, or why this backup cannot be restored.
    problems: tuple[str, ...] = ()


@dataclass(frozen=True)
class RestoreResult:
    vault: str
    backup: str
    #: The backup of how things were just before. None if nothing was changed.
    previous: str | None
    #: The id in history, by which it can be undone.
    change: int | None
    #: Every file that differs, and those of them that the backup does not have.
    changed: list[str]
    removed: list[str]
    dry_run: bool
    #: Of a dry run.
    diff: str


class Backups:
    def __init__(self, workspace: "Workspace") -> None:
        self._workspace = workspace
        self._store = workspace.store

    def create(self, label: str = "") -> Backup:
        """Save every note and `.memorykit/`, and read the result back."""
        with self._store.lock():
            created = self._create(label, also=())
            delete_old_backups(self._workspace)
        return created

    def list(self, *, verify: bool = False) -> Sequence[Backup]:
        """The backups, newest first. With `verify`, every file of each is read back."""
        found = [_describe(path, verify) for path in archive.archives_in(self._store.kept)]
        return sorted(found, key=lambda b: (b.time, len(b.id), b.id), reverse=True)

    def restore(
        self, backup: str, paths: Sequence[str] = (), *, dry_run: bool = False
    ) -> RestoreResult:
        """Make the notes, or those under `paths`, as they were, after backing up how they are.

        `backup` is an id, `latest`, or the path of a backup's file.
        """
        with self._store.lock():
            source = self._find(backup)
            plan = self._plan(source, [relative_path(self._store.root, path) for path in paths])
            result = RestoreResult(
                vault=str(self._store.root),
                backup=source.stem,
                previous=None,
                change=None,
                changed=plan.paths,
                removed=[file.path for file in plan.changes if file.after is None],
                dry_run=dry_run,
                diff=plan.diff() if dry_run else "",
            )
            if dry_run or not plan.changes:
                return result
            previous = self._create(f"before restoring {source.stem}", also=plan.paths)
            try:
                change = self._store.apply(plan)
            except MemorykitError:
                previous.path.unlink()  # or the next try would take it for the latest
                raise
        return replace(result, previous=previous.id, change=change.id if change else None)

    def _create(self, label: str, also: Iterable[str]) -> Backup:
        listing = self._store.scan()
        problems = [f"{problem.path}: {problem.message}" for problem in listing.skipped]

        def contents() -> Iterator[tuple[str, bytes]]:
            for path in sorted({*listing.files, *self._own_files(), *also}):
                try:
                    if (content := self._store.read(path)) is not None:
                        yield path, content
                except Refused as error:
                    problems.append(str(error))

        now = self._workspace.clock()
        names = (f"{now:%Y%m%d-%H%M%S}{f'-{n}' if n > 1 else ''}.zip" for n in count(1))
        folder = archive.archive_folder(self._store.kept)
        target = next(folder / name for name in names if not (folder / name).exists())
        archive.write_archive(target, now, label, contents())
        return replace(_describe(target, verify=False), problems=tuple(problems))

    def _own_files(self) -> Iterator[str]:
        marker = self._store.root / VAULT_MARKER
        if not marker.is_symlink():
            for folder, _, names in os.walk(marker):
                inside = Path(folder).relative_to(self._store.root).as_posix()
                yield from (f"{inside}/{name}" for name in names)

    def _find(self, backup: str) -> Path:
        known = {saved.id: saved.path for saved in self.list()}
        if backup == "latest" and known:
            return next(iter(known.values()))
        if backup in known:
            return known[backup]
        if os.path.isfile(file := os.path.expanduser(backup)):
            return Path(file)
        raise NotFound(
            f"There is no backup {backup!r}.{did_you_mean(backup, known)} "
            "`memorykit backup list` shows them."
        )

    def _plan(self, source: Path, paths: Sequence[str]) -> Plan:
        saved = dict(archive.read_files(source))
        for path in saved:
            if not path.lower().endswith(".md") and not is_within(path, VAULT_MARKER):
                raise Refused(f"{source} holds {path!r}, which is not a note. Use another backup.")
        newer = self._not_among(saved)
        for under in paths:
            if not any(is_within(path, under) for path in (*saved, *newer)):
                raise NotFound(f"The backup has no {under}.{did_you_mean(under, saved)}")
        files = []
        for path in (*saved, *newer):
            if any(is_within(path, under) for under in paths or [""]):
                current = self._store.read(path)
                # Old settings could switch writing or capture back on, so they must be asked for.
                stays = current is not None and is_within(path, VAULT_MARKER) and not any(paths)
                files.append(FileChange(path, current, current if stays else saved.get(path)))
        changes = (file for file in self._store.without_aliases(files) if file.before != file.after)
        return Plan(f"restore backup {source.stem}", tuple(changes), Purpose.RESTORE)

    def _not_among(self, saved: Collection[str]) -> Sequence[str]:
        """The notes that are not among `saved`. On macOS, tea.md is still the saved Tea.md."""
        root, spellings = self._store.root, {fold_path(path): path for path in saved}

        def is_same_file(path: str) -> bool:
            other = spellings.get(fold_path(path))
            return bool(other and (root / other).exists() and (root / other).samefile(root / path))

        present = self._store.scan().files
        return [path for path in present if path not in saved and not is_same_file(path)]


def delete_old_backups(workspace: "Workspace") -> str | None:
    """Apply `backups.keep_days`, and say what went. The newest sound backup always stays."""
    if not (days := workspace.config.backups.keep_days):
        return None
    with workspace.store.lock():
        backups = Backups(workspace).list()
        old = [b for b in backups if (workspace.now() - b.time).total_seconds() > days * 86_400]
        sound = (b for b in backups if old and not _describe(b.path, verify=True).problems)
        newest = next(sound, None)
        # One that cannot be read may be of a newer memorykit, and is left to the user.
        expired = [backup for backup in old if backup != newest and not backup.problems]
        for backup in expired:
            backup.path.unlink()
    ids = ", ".join(backup.id for backup in expired)
    return f"Deleted the backups older than {days:g} days: {ids}." if expired else None


def _describe(path: Path, verify: bool) -> Backup:
    status = path.stat()
    try:
        manifest = archive.read_manifest(path)
        files = sum(1 for _ in archive.read_files(path)) if verify else len(manifest.digests)
    except (archive.DamagedBackup, Refused) as error:
        time = datetime.fromtimestamp(status.st_mtime).astimezone()
        return Backup(path.stem, time, "", 0, status.st_size, path, (str(error),))
    return Backup(path.stem, manifest.time, manifest.label, files, status.st_size, path)
