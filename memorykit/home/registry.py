"""The vaults that this user allows timed writes to, and the projects that they belong to.

Consent is kept here and not in the vault, so that a cloned repository cannot bring its own.
"""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from memorykit.home import folders, git
from memorykit.home.ledger import Ledger


class Registration(NamedTuple):
    vault: Path
    #: The folder that it was last installed for.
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
        record["linked"] = False
        record["outside_git"] = git.working_tree(vault) is None


def registrations() -> list[Registration]:
    return _from_json(_ledger().read())


def registration(vault: Path) -> Registration | None:
    return next((known for known in registrations() if known.vault == vault), None)


def unlinked() -> list[Registration]:
    """Those whose repository `checkouts` has yet to record, as any from version 0.1."""
    vaults = _ledger().read()
    return _from_json({vault: vaults[vault] for vault in vaults if not vaults[vault].get("linked")})


def outside_git() -> set[Path]:
    """The vaults that were in no repository when the user last allowed them."""
    return {Path(vault) for vault, record in _ledger().read().items() if record.get("outside_git")}


def mark_linked(linked: list[Registration]) -> None:
    with _ledger().update() as vaults:
        for known in linked:
            if record := vaults.get(str(known.vault)):
                record["linked"] = True


def relocate(old: Path, new: Path) -> None:
    """Carry the consent and the kept data of the vaults in the folder `old` to `new`.

    A relative `new` puts them aside, for a folder that went we do not know where.
    """
    with _ledger().update() as vaults:
        for vault, record in [(Path(key), record) for key, record in vaults.items()]:
            project = record["project"] and Path(record["project"])
            if project and (project == old or (project == vault and old in vault.parents)):
                record["project"] = str(new / project.relative_to(old))
            if _is_part_of(vault, old):
                moved = new / vault.relative_to(old)
                vaults[str(moved)] = vaults.pop(str(vault))
                with suppress(OSError):
                    folders.kept_dir(vault).rename(folders.kept_dir(moved))


def _from_json(vaults: dict[str, Any]) -> list[Registration]:
    return [
        Registration(
            Path(vault),
            Path(record["project"]) if os.path.isabs(record["project"] or "") else None,
            record["capture"],
        )
        for vault, record in vaults.items()
        if os.path.isabs(vault)  # the others are set aside
    ]


def _is_part_of(vault: Path, folder: Path) -> bool:
    return vault.is_relative_to(folder) and not folders.is_in_data_dir(vault)


def _ledger() -> Ledger:
    return Ledger(folders.data_dir() / "vaults.json")
