"""The project vaults that this user has registered."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from memorykit.home import folders, registry


@dataclass(frozen=True)
class Project:
    #: Stands for the vault in an address, where a path would let a request name any folder.
    id: str
    name: str
    vault: Path
    folder: Path | None
    #: The listener may write to it on a timer.
    allows_timed_writes: bool
    capture: bool
    missing: bool


def projects(current: Path | None) -> list[Project]:
    """The registered projects, led by the vault `current` even if it is not registered."""
    known = {registration.vault: registration for registration in registry.registrations()}
    roots = dict.fromkeys(filter(None, (current, *sorted(known))))
    return [_project(root, known.get(root)) for root in roots if root != folders.global_vault()]


def _project(root: Path, registered: registry.Registration | None) -> Project:
    folder = registered.project if registered else None
    return Project(
        id=hashlib.sha256(os.fsencode(root)).hexdigest()[:12],
        name=(folder or root).name,
        vault=root,
        folder=folder,
        allows_timed_writes=registered is not None,
        capture=bool(registered and registered.capture),
        missing=not root.is_dir(),
    )
