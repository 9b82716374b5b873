"""Give checkouts to the projects that are known only by their path, as version 0.1 knew all."""

import os
from collections.abc import Collection
from pathlib import Path

from memorykit.home import folders, git, registry
from memorykit.home.ledger import Ledger
from memorykit.home.recognize import Checkouts, add_checkout, at_path, read_id


def link_registrations(checkouts: Checkouts, registrations: list[registry.Registration]) -> None:
    """Add a checkout for the project of each of `registrations`, unless it has one."""
    if not registrations:
        return
    projects = {
        registration.project: registration.vault
        for registration in registrations
        if registration.project
    }
    projects |= _installs_without_a_registration(checkouts, projects)
    outside_git = registry.outside_git()  # a repository that is there now may be anyone's clone
    for vault in (registration.vault for registration in registrations):
        if not (vault in outside_git or folders.is_in_data_dir(vault)) and git.working_tree(vault):
            projects.setdefault(vault, vault)
    for folder, vault in projects.items():
        # Version 0.1 knew a bare layout by its git directory.
        if (folder / "HEAD").is_file() and (worktree := _any_worktree(folder)):
            folder = worktree
        tree = git.working_tree(folder) if folder.is_dir() else None
        if tree and (read_id(git.shared_dir(tree)) in checkouts or at_path(checkouts, tree)):
            continue
        is_inside = vault.is_relative_to(tree or folder) and not folders.is_in_data_dir(vault)
        if tree or not (
            is_inside or any(checkout.folder == folder for checkout in checkouts.values())
        ):
            checkout = add_checkout(checkouts, folder)
            checkouts[checkout.id] = checkout._replace(vault=None if is_inside else vault)


def _installs_without_a_registration(
    checkouts: Checkouts, registered: Collection[Path]
) -> dict[Path, Path]:
    """Version 0.1 registered no project that got the vault of a folder around it, and of those
    that named the same vault, only the last. Its record of installs has them all."""
    if checkouts:
        return {}
    found = {}
    for install in Ledger(folders.data_dir() / "hosts/installed.json").read().get("installs", []):
        project = Path(install["project"] or "")
        if install["project"] and (project / ".git").exists():
            around = (folder for folder in (project, *project.parents) if folders.is_marked(folder))
            vault = install["vault"] or next(around, None)
            if vault and git.main_tree(project) not in registered and project not in registered:
                found[project] = Path(vault)
    return found


def _any_worktree(git_dir: Path) -> Path | None:
    links = (link.read_bytes() for link in sorted(git_dir.glob("worktrees/*/gitdir")))
    trees = (Path(os.fsdecode(link).strip()).parent for link in links)
    return next((tree for tree in trees if (tree / ".git").is_file()), None)
