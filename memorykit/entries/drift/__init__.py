"""Drift: an entry names a file or a symbol that has since moved or gone from the project's code.

`check.py` finds it, which takes git and time. This module only reads what was found, so that a
hook never waits.
"""

from contextlib import suppress
from dataclasses import dataclass

from memorykit.entries.reviewed import REVIEWED
from memorykit.errors import MemorykitError
from memorykit.home import folders
from memorykit.home.ledger import Ledger
from memorykit.notes.lines import version_of
from memorykit.workspace.workspace import Workspace

_NAMED_IN_A_WARNING = 3


@dataclass(frozen=True)
class Drift:
    ref: str
    #: moved or gone.
    state: str
    #: path or symbol.
    kind: str
    #: As the entry writes it.
    name: str
    moved_to: str | None
    message: str


def drift_warning(workspace: Workspace, ref: str, version: str) -> str:
    """A short warning for the entry, or "". A recall must not fail for the sake of this."""
    with suppress(MemorykitError, OSError):
        messages = list(open_warnings(workspace, ref, version).values())
        more = len(messages) - _NAMED_IN_A_WARNING
        return "; ".join([*messages[:_NAMED_IN_A_WARNING], *[f"and {more} more"] * (more > 0)])
    return ""


def open_warnings(workspace: Workspace, ref: str, version: str) -> dict[str, str]:
    """The entry's warnings that nobody has dismissed, each under the hash that dismisses it."""
    warnings = drift_ledger(workspace).read().get(ledger_key(ref, version))
    dismissed = REVIEWED.read(workspace.draft()) if warnings else set()
    return {key: message for key, message in (warnings or {}).items() if key not in dismissed}


def ledger_key(ref: str, version: str) -> str:
    """With the version in it, correcting an entry ends its warning before the next check."""
    return version_of(f"{ref} {version}")


def moves_ledger(workspace: Workspace) -> Ledger:
    """The last check's moved paths, as entries write them, each with where it is now."""
    return Ledger(folders.index_dir(workspace.root) / "drift-moves.json")


def drift_ledger(workspace: Workspace) -> Ledger:
    """The last check's warnings. They name only what git's history also has."""
    return Ledger(folders.index_dir(workspace.root) / "drift.json")
