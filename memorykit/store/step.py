"""One file of a plan on its way to the disk.

The new version is written beside the file and then takes its place. The version that it
displaces stays, under a hidden name, until whoever had it open has finished writing.
"""

import os
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

from memorykit.errors import Conflict
from memorykit.home import files
from memorykit.notes.lines import Text
from memorykit.store import disk
from memorykit.store.merge import ends_a_line, with_tail
from memorykit.store.paths import Paths, read_file
from memorykit.store.plan import FileChange


def changed_meanwhile(path: str) -> Conflict:
    return Conflict(f"{path} changed while it was being updated. Try again.")


def blank(content: bytes) -> bytes:
    """What stands in for erased text in a displaced file, leaving later appends in place."""
    return b"\x1a" * len(content)


@dataclass(frozen=True)
class Step:
    change: FileChange
    target: str
    new: str
    old: str
    #: Says where late lines are being appended to the target, and how many bytes of them.
    receipt: str

    @classmethod
    def of(cls, change: FileChange, paths: Paths, name: str) -> "Step":
        # Deleting a link deletes the link; writing to one writes to its target.
        locate = paths.locate_name if change.after is None else paths.locate
        target = locate(change.path)
        hidden = os.path.join(os.path.dirname(target), f".memorykit-{name}")
        return cls(change, target, f"{hidden}.new", f"{hidden}.old", f"{hidden}.receipt")

    @property
    def displaced(self) -> str | None:
        """Where the version that this step displaced is now."""
        if self.change.before is None:
            return None
        return next(filter(os.path.lexists, (self.old, self.new)), None)

    def stage(self, like: str | None) -> None:
        if self.change.after is not None:
            os.makedirs(os.path.dirname(self.target), exist_ok=True)
            files.write_new(self.new, self.change.after, like=like)

    def take(self) -> None:
        if with_tail(self.change, read_file(self.target)) is None:
            raise changed_meanwhile(self.change.path)
        try:
            if self.change.after is None:
                files.rename(self.target, self.old)
            elif self.change.before is None:
                self._create()
            elif not disk.exchange(self.new, self.target):
                with suppress(OSError):  # some file systems have no hard links either
                    os.link(self.target, self.old)
                files.rename(self.new, self.target)
        except (FileNotFoundError, FileExistsError):
            raise changed_meanwhile(self.change.path) from None

    def was_taken(self) -> bool:
        """Whether a step that was staged before a crash took place, told from the files alone."""
        if self.change.after is None:
            return os.path.lexists(self.old) or not os.path.lexists(self.target)
        if not (os.path.lexists(self.new) or os.path.lexists(self.old)):
            # Either the step is done, or someone has cleaned up, as `git clean` does.
            return not _lacks_change(self.change, read_file(self.target))
        if read_file(self.new) != self.change.after:
            return True
        return os.path.exists(self.target) and os.path.samefile(self.new, self.target)

    def append_once(self, tail: bytes, current: bytes) -> bool:
        """Add late lines to the target, unless that was done just before a crash."""
        start, done = map(int, (read_file(self.receipt) or b"0 0").split())
        if tail[:done] not in current[start:]:
            done = 0
        if rest := tail[done:]:
            if not done:
                start = len(current)
            with open(self.receipt, "wb") as receipt:
                receipt.write(b"%d %d" % (start, len(tail)))
            if current and not ends_a_line(current) and not rest.startswith((b"\n", b"\r")):
                text = Text.decode(current)
                rest = text.newline.encode(text.encoding) + rest
            return disk.append(self.target, rest)
        return True

    def clear(self) -> None:
        for hidden in (self.old, self.new, self.receipt):
            files.remove(hidden)

    def _create(self) -> None:
        try:
            os.link(self.new, self.target)  # unlike a rename, this never overwrites
        except OSError:
            if os.path.lexists(self.target):
                raise FileExistsError from None
            os.rename(self.new, self.target)
        files.remove(self.new)


def _lacks_change(change: FileChange, current: bytes | None) -> bool:
    """Whether a file, which may have been edited since, shows no sign of `change`."""
    if current in (change.before, change.after) or current is None:
        return current != change.after
    before, after, now = (
        Counter(line.strip() for line in Text.decode(version or b"").lines if line.strip())
        for version in (change.before, change.after, current)
    )
    added, removed = after - before, before - after
    return bool(added or removed) and not (added & (now - before) or removed & (before - now))
