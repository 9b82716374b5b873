"""A change to a vault, decided but not yet made."""

from dataclasses import dataclass
from difflib import unified_diff
from enum import Enum

from memorykit.notes.lines import Text
from memorykit.text.private import without_private


class Purpose(Enum):
    """Why a plan writes, which decides the guards that apply to it."""

    #: New memories or new wording.
    RECORD = "record"
    #: Filing, fixing or removing what is there. Goes on while writes are paused, and a credential
    #: that a note already holds never stops it.
    UPKEEP = "upkeep"
    #: Bytes that were in the vault before (undo, a backup). Not searched for credentials.
    RESTORE = "restore"


@dataclass(frozen=True)
class FileChange:
    """One file's bytes as the plan read them, and as they will be. None stands for no file."""

    path: str
    before: bytes | None
    after: bytes | None

    def diff(self) -> str:
        def lines(data: bytes | None) -> list[str]:
            text = "".join(line.rstrip("\r\n") + "\n" for line in Text.decode(data or b"").lines)
            return [f"{line}\n" for line in without_private(text, keep_lines=True).split("\n")[:-1]]

        old = "/dev/null" if self.before is None else f"a/{self.path}"
        new = "/dev/null" if self.after is None else f"b/{self.path}"
        return "".join(unified_diff(lines(self.before), lines(self.after), old, new))


@dataclass(frozen=True)
class Plan:
    """File changes in the order to make them: text arrives before it leaves another file."""

    action: str
    changes: tuple[FileChange, ...]
    purpose: Purpose = Purpose.RECORD

    @property
    def paths(self) -> list[str]:
        return [change.path for change in self.changes]

    def diff(self) -> str:
        return "".join(change.diff() for change in self.changes)
