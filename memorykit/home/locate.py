"""Which vault a command means, and why. docs/vaults.md states the rule."""

import os
import re
from contextlib import suppress
from enum import Enum
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from memorykit.errors import MemorykitError
from memorykit.home import checkouts, folders, git, registry
from memorykit.home.recognize import Checkout

_NOT_CODE = re.compile(
    r"\..*|.*\.(?:markdown|txt|jsonl?|csv|log|bak|sqlite3?|db|pdf|canvas|png|jpe?g|gif|webp|svg)",
    re.IGNORECASE,
)
#: Markdown that comes with code.
_DOCUMENTATION = re.compile(r"(?:readme|changelog|license|agents|claude)\b.*", re.IGNORECASE)
_DAILY_LOG = re.compile(r"\d{4}-\d\d-\d\d.*\.md")
_FILES_SAMPLED = 200


class Reason(Enum):
    """Why a vault was chosen. Each value is a sentence for the user."""

    NAMED = "It was named by --vault, --global or MEMORYKIT_VAULT."
    INSTALLED = "You installed memorykit in this project, with this vault."
    MARKED = "It is the nearest folder with .memorykit/ in it."
    SUPERPROJECT = "It is the vault of the repository that has this one as a submodule."
    NOTES = "This folder has notes, in MEMORY.md or memory/."
    NONE = "This folder has no project vault, so the global one is used."


class Location(NamedTuple):
    #: None: only the global vault applies.
    vault: Path | None
    reason: Reason
    #: False for a vault in a repository that the user never installed in.
    is_trusted: bool = True
    #: The repository's shared vault, where the user has one of their own. It is only read.
    team_vault: Path | None = None
    checkout: Checkout | None = None

    def explanation(self) -> str:
        sentences = [self.reason.value]
        if not self.is_trusted:
            sentences.append(
                "You never installed in this repository, so its notes set no standing rules."
            )
        if self.team_vault:
            sentences.append(f"The team's vault in {self.team_vault} is read too, never written.")
        return " ".join(sentences)

    def take_news(self) -> str | None:
        """What the user has yet to be told about their vaults. It is returned only once."""
        if not self.team_vault or not self.checkout or self.checkout.told_of_team:
            return None
        checkouts.mark_told_of_team(self.checkout)
        return (
            f"This repository has a shared vault, in {self.team_vault}. It is read as `team:`, "
            "and your own memories stay in your private vault. To write to the shared one "
            "instead, run `memorykit install HOST --shared`."
        )


def find_vault(chosen: str | Path | None = None, start: Path | None = None) -> Path:
    """The project's vault, else the global one."""
    return find_project_vault(chosen, start) or folders.global_vault()


def find_project_vault(chosen: str | Path | None = None, start: Path | None = None) -> Path | None:
    """The vault that was named, or that belongs to the folder `start` (default: this one)."""
    return _named(chosen) or vault_of_folder(start or Path.cwd())


def vault_of_folder(start: Path) -> Path | None:
    return locate_folder(start).vault


def locate(chosen: str | Path | None = None, start: Path | None = None) -> Location:
    """Like `find_project_vault`, with the reason and what else follows from it."""
    named = _named(chosen)
    if named is None:
        return locate_folder(start or Path.cwd())
    # Hosts and servers pass on the vault that they found, which must not change how it is treated.
    with suppress(MemorykitError, OSError):  # a damaged record must not bar a named vault
        if (found := locate_folder(start or Path.cwd())).vault == named:
            return found._replace(reason=Reason.NAMED)
    return Location(named, Reason.NAMED)


def locate_folder(start: Path) -> Location:
    start = start.resolve()
    tree = git.working_tree(start)
    found = _in_repository(start, tree) if tree else _outside_git(start)
    if found.vault is None and holds_notes(start):
        return Location(start, Reason.NOTES, is_trusted=not tree or bool(found.checkout))
    return found


def is_trusted(vault: Path) -> bool:
    """False for a vault in a repository that the user never installed in."""
    tree = None if folders.is_in_data_dir(vault) else git.working_tree(vault)
    return tree is None or checkouts.of_tree(tree) is not None


def find_repository(start: Path) -> Path | None:
    """The main working tree of the git repository around `start`: the same for all worktrees."""
    tree = git.working_tree(start)
    return git.main_tree(tree) if tree else None


def holds_notes(folder: Path) -> bool:
    """Whether `folder` has a MEMORY.md or a memory/, and the latter is not a folder of code."""
    if not (folder / "memory").is_dir():
        return (folder / "MEMORY.md").is_file()
    every_name = (name for _, _, names in os.walk(folder / "memory") for name in names)
    names = list(islice(every_name, _FILES_SAMPLED))
    markdown = [name for name in names if name.lower().endswith(".md")]
    notes = [name for name in markdown if not _DOCUMENTATION.fullmatch(name)]
    code = [name for name in names if name not in markdown and not _NOT_CODE.fullmatch(name)]
    return not code or len(notes) > len(code) or any(map(_DAILY_LOG.fullmatch, notes))


def _named(chosen: str | Path | None) -> Path | None:
    named = chosen or os.environ.get("MEMORYKIT_VAULT")
    return folders.real_path(named) if named else None


def _in_repository(start: Path, tree: Path) -> Location:
    checkout = checkouts.of_tree(tree)
    inside = (start, *start.parents)[: len(start.parts) - len(tree.parts) + 1]
    marked = next(filter(folders.is_marked, inside), None)
    if marked and checkout and _was_set_up(marked, tree, checkout):
        return Location(marked, Reason.MARKED, checkout=checkout)
    if checkout and checkout.vault:
        return Location(checkout.vault, Reason.INSTALLED, True, marked, checkout)
    if outer_tree := git.superproject(tree):
        outer = _in_repository(tree.parent, outer_tree)
        if outer.vault:
            return outer._replace(reason=Reason.SUPERPROJECT)
    if marked:
        return Location(marked, Reason.MARKED, is_trusted=bool(checkout), checkout=checkout)
    if tree.name == "memory" and folders.is_marked(tree.parent):  # only its notes are in git
        return locate_folder(tree.parent)
    return Location(None, Reason.NONE, checkout=checkout)


def _was_set_up(vault: Path, tree: Path, checkout: Checkout) -> bool:
    """Whether the user chose this vault in the repository, as opposed to a pull bringing it."""
    twin = git.main_tree(tree) / vault.relative_to(tree)  # the same folder in the main worktree
    return any(
        known.project == known.vault or vault != tree or checkout.vault is None
        for known in registry.registrations()
        if known.vault in (vault, twin)
    )


def _outside_git(start: Path) -> Location:
    installed = checkouts.plain_folders()
    for folder in (start, *start.parents):
        if folders.is_marked(folder):
            return Location(folder, Reason.MARKED)
        if (checkout := installed.get(folder)) and checkout.vault:
            return Location(checkout.vault, Reason.INSTALLED, checkout=checkout)
    return Location(None, Reason.NONE)
