"""The vaults that this user has agreed to have looked after, and the projects they belong to.

Consent is kept here and not in the vault, so that a cloned repository cannot bring its own.
"""

from pathlib import Path
from typing import NamedTuple

from memorykit.home import folders
from memorykit.home.ledger import Ledger


class Registration(NamedTuple):
    vault: Path
    project: Path | None
    capture: bool


def register(vault: Path, *, project: Path | None = None, capture: bool | None = None) -> None:
    """Allow timed writes to `vault`. What is not mentioned stays as it was."""
    with _ledger().update() as vaults:
        record = vaults.setdefault(str(vault), {"project": None, "capture": False})
        if project is not None:
            for other in vaults.values():
                if other["project"] == str(project):
                    other["project"] = None
            record["project"] = str(project)
        if capture is not None:
            record["capture"] = capture


def registrations() -> list[Registration]:
    return [
        Registration(Path(vault), record["project"] and Path(record["project"]), record["capture"])
        for vault, record in _ledger().read().items()
    ]


def registration(vault: Path) -> Registration | None:
    return next((known for known in registrations() if known.vault == vault), None)


def _ledger() -> Ledger:
    return Ledger(folders.data_dir() / "vaults.json")
