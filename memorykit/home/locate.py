"""Which vault a command means."""

import os
from pathlib import Path

from memorykit.home import folders, git, registry


def find_vault(chosen: str | Path | None = None, start: Path | None = None) -> Path:
    """The project's vault, else the global one."""
    return find_project_vault(chosen, start) or folders.global_vault()


def find_project_vault(chosen: str | Path | None = None, start: Path | None = None) -> Path | None:
    """The vault that was named, or that belongs to the folder `start` (default: this one)."""
    if named := chosen or os.environ.get("MEMORYKIT_VAULT"):
        return folders.real_path(named)
    return vault_of_folder(start or Path.cwd())


def vault_of_folder(start: Path) -> Path | None:
    start = start.resolve()
    found = _marked_vault(start) or _registered_vault(start)
    if found is None and ((start / "memory").is_dir() or (start / "MEMORY.md").is_file()):
        return start
    return found


def find_repository(start: Path) -> Path | None:
    """The main working tree of the git repository around `start`: the same for all worktrees.

    A submodule is a project of its own.
    """
    tree = git.working_tree(start)
    common = git.common_dir(tree) if tree else None
    if common is None:
        return tree
    return common.parent if common.name == ".git" else common


def _marked_vault(start: Path) -> Path | None:
    profile = folders.profile_dir()
    for folder in (start, *start.parents):
        marker = folder / folders.VAULT_MARKER
        if marker.is_dir() and not (profile and marker == profile.resolve()):
            return folder
    return None


def _registered_vault(start: Path) -> Path | None:
    vault_of = {known.project: known.vault for known in registry.registrations() if known.project}
    # A repository is one project: it never inherits the vault of a folder around it.
    repository = find_repository(start)
    candidates = (repository,) if repository else (start, *start.parents)
    return next((vault_of[folder] for folder in candidates if folder in vault_of), None)
