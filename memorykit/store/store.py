"""Read and write a vault's files: every change goes through here."""

import errno
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from memorykit.config import Config
from memorykit.errors import MemorykitError, Refused
from memorykit.home import folders
from memorykit.store import disk, lock
from memorykit.store.changelog import Changelog
from memorykit.store.erased import ErasedLines
from memorykit.store.journal import Journal, Kind
from memorykit.store.merge import ends_a_line, with_tail
from memorykit.store.paths import MAX_FILE_BYTES, Paths
from memorykit.store.plan import FileChange, Plan
from memorykit.store.records import Change, Record
from memorykit.store.scan import Finder, Listing, Stamp
from memorykit.store.step import changed_meanwhile
from memorykit.store.writes import WriteLog

__all__ = ["Change", "Listing", "Stamp", "Store"]


class Store:
    def __init__(
        self, root: Path, config: Callable[[], Config], clock: Callable[[], datetime]
    ) -> None:
        self.root = root.resolve()
        self.kept = folders.kept_dir(self.root)
        self._config = config
        self._clock = clock
        self._paths = Paths(self.root, config)
        self.writes = WriteLog(self.kept / "writes")
        self.changelog = Changelog(self.kept / "history", config)
        self.journal = Journal(self.kept / "journal", self._paths, self.changelog, self._announce)

    def scan(self, under: str = "") -> Listing:
        """Every note that counts, in the vault or in one of its folders, by path."""
        return self._finder().scan(under)

    def counts(self, path: str) -> bool:
        """Whether a note at `path` would count. It need not exist."""
        return self._finder().counts(path)

    def enters(self, folder: str) -> bool:
        """Whether a scan would look into `folder`. It need not exist."""
        return self._finder().enters(folder)

    def stamp(self, path: str) -> Stamp | None:
        """What `scan` would list for `path`, if anything."""
        return self._finder().stamp(path)

    def read(self, path: str) -> bytes | None:
        """A file's bytes, or None. Refuses a file that is too large or outside the vault."""
        return self._paths.read(path)

    def written_since(self, mark: str | None) -> tuple[str, set[str] | None]:
        """A new mark, and the paths that any memorykit process wrote after `mark`.

        The paths are None when they are not known, as on the first call: scan instead.
        """
        return self.writes.since(mark)

    @contextmanager
    def lock(self, timeout: float = lock.LOCK_SECONDS) -> Iterator[None]:
        """Keep other memorykit writers out. A thread may take it again while it holds it."""
        if lock.is_held(self.kept):
            yield
            return
        with lock.hold(self.kept, timeout):
            if self.root.is_dir():
                self.journal.recover()
            yield

    def recover(self) -> bool:
        """Finish what a dead process left half done, unless another holds the lock.

        True if there was any such thing, in which case the vault's config may have changed too.
        """
        if not self.journal.entries():
            return False
        # Reading goes on regardless. The next write tries again, and says what is wrong.
        with suppress(MemorykitError, OSError), self.lock(timeout=0):
            pass
        return True

    def apply(
        self, plan: Plan, *, record: bool = True, reverts: int | None = None
    ) -> Change | None:
        """Make every change of `plan`, or none, and return its place in history, if any.

        Raises Conflict if a file is no longer what the plan read, unless it has only grown.
        """
        from memorykit.store.guard import check_plan

        plan = replace(plan, changes=tuple(c for c in plan.changes if c.before != c.after))
        if not plan.changes:
            return None
        for file in plan.changes:
            if len(file.after or b"") > MAX_FILE_BYTES:
                raise Refused(f"{file.path} would pass the limit of 10 MB for one note. Split it.")
        check_plan(plan, self._config(), self.root)
        try:
            with self.lock():
                files = self.without_aliases(plan.changes)
                pending = Record(
                    self._clock(), plan.action, tuple(map(self._rebase, files)), reverts
                )
                if len(files) == 1 and (tail := _added_to_end(files[0])):
                    return self._append(pending, tail, record)
                pending = replace(pending, files=tuple(map(_in_whole_lines, files, pending.files)))
                if not record:
                    ErasedLines(self.kept).add(pending.files)
                kind = Kind.RECORDED if record else Kind.UNRECORDED
                return pending.change(self.journal.run(pending, kind))
        except OSError as error:
            raise _failed_to_write(plan, error) from error

    def without_aliases(self, files: Iterable[FileChange]) -> list[FileChange]:
        """The changes with one for each file, though links can give a file two names.

        Refuses if the names disagree. To protect a file that is to stay as it is, pass it too.
        """
        by_place: dict[str, FileChange] = {}
        for file in files:
            locate = self._paths.locate_name if file.after is None else self._paths.locate
            first = by_place.setdefault(locate(file.path), file)
            if first.after != file.after:
                raise Refused(
                    f"{first.path} and {file.path} are one file, and would be changed in two "
                    "ways. Remove the link between them, or list one in files.exclude."
                )
        return list(by_place.values())

    def _finder(self) -> Finder:
        return Finder(self._paths, self._config().files)

    def _rebase(self, file: FileChange) -> FileChange:
        current = self.read(file.path)
        rebased = with_tail(file, current)
        if rebased is None:
            raise changed_meanwhile(file.path)
        if current is not None and not os.access(self._paths.locate(file.path), os.W_OK):
            raise Refused(f"{file.path} is read-only. Make it writable and try again.")
        return rebased

    def _append(self, pending: Record, tail: bytes, in_history: bool) -> Change:
        path, current = pending.files[0].path, pending.files[0].before or b""
        if pending.files[0].after != current + tail and not ends_a_line(current):
            raise changed_meanwhile(path)  # someone else is in the middle of a line
        if not disk.append(self._paths.locate(path), tail) and tail not in (self.read(path) or b""):
            raise changed_meanwhile(path)
        self._announce([path])
        if current.endswith(b"\n") and _reads_alone(tail):
            lines = len(current.splitlines())
            pending = replace(pending, files=(FileChange(path, b"", tail),), lines_before=lines)
        else:
            pending = replace(pending, files=(FileChange(path, current, current + tail),))
        if in_history:
            # The text is safe. Failing now would only make the caller add it twice.
            with suppress(OSError):
                return pending.change(self.changelog.add(pending, durable=False))
        return pending.change(0)

    def _announce(self, paths: list[str]) -> None:
        if paths:
            with suppress(OSError):  # on a full disk, readers find the change by their own scan
                self.writes.announce(paths)


def _in_whole_lines(planned: FileChange, rebased: FileChange) -> FileChange:
    """The change to make. A half-written last line is left to follow from the displaced file."""
    return rebased if ends_a_line(rebased.before or b"") else planned


def _added_to_end(file: FileChange) -> bytes | None:
    if file.before is None or file.after is None or not file.after.startswith(file.before):
        return None
    return file.after[len(file.before) :]


def _reads_alone(tail: bytes) -> bool:
    """Whether the end of a file means the same without the start, which tells its encoding."""
    return b"\0" not in tail and tail.decode("utf-8", "replace").encode() == tail


def _failed_to_write(plan: Plan, error: OSError) -> MemorykitError:
    more = f" and {len(plan.changes) - 1} more" if len(plan.changes) > 1 else ""
    is_full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    folder = os.path.dirname(os.fsdecode(error.filename)) if error.filename else "the vault"
    advice = "Free some space" if is_full else f"Check {folder}"
    return MemorykitError(
        f"Could not write {plan.paths[0]}{more}: {error.strerror or error}. "
        f"Nothing was lost. {advice} and try again."
    )
