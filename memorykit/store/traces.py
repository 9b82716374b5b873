"""The copies of a vault's text that the store keeps, for whoever must find or erase one."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from memorykit.store import archive
from memorykit.store.paths import read_file
from memorykit.store.plan import FileChange, Plan, Purpose
from memorykit.store.records import PARTIAL, Damaged, Record, read_record, write_record
from memorykit.store.step import blank
from memorykit.store.store import Store
from memorykit.text.decode import decode

#: Gives what a version of the file at a path should be. None drops that version.
Rewriter = Callable[[str, bytes], bytes | None]
Versions = Iterable[tuple[str, bytes]]


@dataclass(frozen=True)
class Trace:
    #: history, journal, conflict copy, backup; or damaged backup, which cannot be looked into.
    kind: str
    #: The change's id, the backup's id, or the file's path.
    name: str
    #: The vault's files whose versions hold the text.
    paths: tuple[str, ...]


class Traces:
    """Finds and rewrites the stored versions of files.

    A version is a whole file, except that history keeps only the added lines of an append.
    A change's action and a backup's label are offered too, as UTF-8 under the empty path.
    """

    def __init__(self, store: Store) -> None:
        self._store = store

    def find(self, wanted: str | Callable[[str, bytes], bool]) -> list[Trace]:
        """Where a text occurs, in any encoding; or where a test of (path, bytes) holds."""

        def holds(path: str, content: bytes) -> bool:
            if callable(wanted):
                return wanted(path, content)
            text = decode(content).text
            return wanted.replace("\r\n", "\n") in text.replace("\r\n", "\n")

        found = []
        for kind, name, versions in self._stored_copies():
            try:
                if paths := {path for path, content in versions if holds(path, content)}:
                    found.append(Trace(kind, name, tuple(sorted(paths - {""}))))
            except archive.DamagedBackup:
                found.append(Trace("damaged backup", name, ()))
            except (Damaged, FileNotFoundError):
                continue
        return found

    def rewrite(self, rewriter: Rewriter) -> list[Trace]:
        """Pass every stored version through `rewriter`, and return what `find` said it changes.

        Change the vault first, with `record=False`. Damaged backups are left as they are.
        """
        store = self._store
        with store.lock():
            found = self.find(lambda path, content: rewriter(path, content) != content)
            copies = [trace.name for trace in found if trace.kind == "conflict copy"]
            self._rewrite_copies(copies, rewriter)
            for trace in found:
                if trace.kind == "backup":
                    self._rewrite_backup(trace.name, rewriter)
            self._rewrite_history(rewriter)
            self._blank_journal()
            for folder in store.kept.iterdir():
                if folder.is_dir():
                    (folder / PARTIAL).unlink(missing_ok=True)
            store.writes.restart()  # a file's name can be the secret
        return found

    def _stored_copies(self) -> Iterator[tuple[str, str, Versions]]:
        store = self._store
        for id in sorted(store.changelog.sizes()):
            yield "history", str(id), _recorded_versions(store.changelog.path(id))
        for entry in store.journal.entries():
            yield "journal", entry.name, _recorded_versions(entry)
        for path in store.scan().files:
            if ".sync-conflict-" in path.rpartition("/")[2]:
                yield "conflict copy", path, [(path, store.read(path) or b"")]
        for backup in archive.archives_in(store.kept):
            yield "backup", backup.stem, _archived_versions(backup)

    def _rewrite_copies(self, paths: list[str], rewriter: Rewriter) -> None:
        read = {path: self._store.read(path) for path in paths}
        changes = [FileChange(path, old, rewriter(path, old)) for path, old in read.items() if old]
        self._store.apply(Plan("forget", tuple(changes), Purpose.UPKEEP), record=False)

    def _rewrite_backup(self, name: str, rewriter: Rewriter) -> None:
        backup = archive.archive_folder(self._store.kept) / f"{name}.zip"
        manifest = archive.read_manifest(backup)
        rewritten = ((path, rewriter(path, old)) for path, old in archive.read_files(backup))
        files = ((path, content) for path, content in rewritten if content is not None)
        archive.write_archive(backup, manifest.time, _reworded(manifest.label, rewriter), files)

    def _rewrite_history(self, rewriter: Rewriter) -> None:
        for stored in map(self._store.changelog.path, self._store.changelog.sizes()):
            try:
                record = read_record(stored)
            except Damaged:
                stored.unlink()  # of no use for undo, and it may still hold the text
                continue
            if (rewritten := _rewritten(record, rewriter)) != record:
                write_record(stored, rewritten)

    def _blank_journal(self) -> None:
        """Overwrite the old text in displaced files that a writer still has open."""
        journal = self._store.journal
        for entry in journal.entries():
            record = read_record(entry)
            for step in journal.steps(entry, record):
                before = step.change.before or b""
                # A file with another name is someone's hard link, and not ours to change.
                if (read_file(step.old) or b"").startswith(before) and _has_no_other_name(step.old):
                    with open(step.old, "r+b") as file:
                        file.write(blank(before))
                    files = (replace(step.change, before=blank(before)),)
                    write_record(entry, replace(record, action="", files=files))


def _has_no_other_name(file_path: str) -> bool:
    return (
        os.path.isfile(file_path)
        and not os.path.islink(file_path)
        and os.stat(file_path).st_nlink == 1
    )


def _recorded_versions(stored: Path) -> Versions:
    record = read_record(stored)
    yield "", record.action.encode("utf-8", "replace")
    for file in record.files:
        yield from ((file.path, content) for content in (file.before, file.after) if content)


def _archived_versions(backup: Path) -> Versions:
    yield "", archive.read_manifest(backup).label.encode("utf-8", "replace")
    yield from archive.read_files(backup)


def _rewritten(record: Record, rewriter: Rewriter) -> Record:
    files = []
    for file in record.files:
        before, after = (old and rewriter(file.path, old) for old in (file.before, file.after))
        # With one side dropped, undo would take the file for created or deleted.
        dropped = (file.before and before is None) or (file.after and after is None)
        if before != after and not dropped:
            files.append(FileChange(file.path, before, after))
    return replace(record, action=_reworded(record.action, rewriter), files=tuple(files))


def _reworded(words: str, rewriter: Rewriter) -> str:
    return (rewriter("", words.encode("utf-8", "replace")) or b"").decode("utf-8", "replace")
