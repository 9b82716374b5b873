"""Choose the vault that an install gives its project, and make it."""

from dataclasses import dataclass, field, replace
from datetime import date
from enum import Enum, auto
from pathlib import Path

from memorykit.features.hosts.target import InstallTarget
from memorykit.home import checkouts, folders, git, locate, registry
from memorykit.home.identity import Identity
from memorykit.home.locate import Reason
from memorykit.home.recognize import Checkout
from memorykit.home.shell import pasteable
from memorykit.workspace import init

#: Captured chat and checkpoints keep themselves out of git, with ignore files of their own.
_TEAM_FILES = ("MEMORY.md", "memory")


class VaultKind(Enum):
    """What a flag of `install` asks for. Without one, a project keeps the vault that it has."""

    SHARED = auto()
    PRIVATE = auto()
    #: Private, and not the vault of another clone or of a superproject.
    SEPARATE = auto()


@dataclass(frozen=True)
class ProjectVault:
    root: Path
    #: The project that it belongs to. None for one that the project only sees, such as the global.
    project: Path | None = None
    is_shared: bool = False
    is_separate: bool = False
    notes: list[str] = field(default_factory=list)

    @classmethod
    def choose(cls, target: InstallTarget, kind: VaultKind | None = None) -> "ProjectVault":
        """The vault for this install. Nothing is made yet."""
        spec, folder = target.spec, target.project
        if spec.vault:
            return cls(Path(spec.vault), target.repository)
        if target.host.workspace_setting:
            return cls(Path(target.names["workspace"]).resolve())
        if folder is None:
            return cls(folders.global_vault())
        location = locate.locate_folder(folder)
        has_vault = location.reason not in (Reason.NONE, Reason.NOTES)
        if kind is VaultKind.SHARED or (kind is None and spec.shared and not has_vault):
            chosen = cls(folder, folder, is_shared=True)
        elif kind is not None:
            chosen = _private(target, folder, location, separate=kind is VaultKind.SEPARATE)
            chosen = replace(chosen, is_separate=kind is VaultKind.SEPARATE)
        else:
            return _by_default(target, folder, location)
        old = location.vault
        if location.reason is Reason.INSTALLED and old and old != chosen.root and _has_notes(old):
            note = f"Your earlier memories stay in {old}, and are no longer recalled here."
            return replace(chosen, notes=[note])
        return chosen

    def make(self, folder: Path | None) -> None:
        """Create the vault if need be, and record that the project in `folder` uses it."""
        settings: dict[str, object] = {"files.include": _TEAM_FILES} if self.is_shared else {}
        if _has_notes(self.root):
            settings["distill.trim_from"] = date.today()  # spares the logs from before
        if folders.is_in_data_dir(self.root):
            self.root.mkdir(parents=True, exist_ok=True, mode=0o700)
        init.initialize(self.root, settings, self.project)
        registry.register(folders.global_vault())  # the host's agents write there too
        if folder:
            outside = self.root if self.project and self.root != folder else None
            checkouts.add(folder, outside, is_separate=self.is_separate)


def _by_default(target: InstallTarget, folder: Path, location: locate.Location) -> ProjectVault:
    root, reason = location.vault, location.reason
    if root and reason is Reason.INSTALLED:
        return ProjectVault(root, target.repository)
    if root and reason is Reason.SUPERPROJECT:
        note = "This submodule shares its superproject's memory. --separate gives it its own."
        return ProjectVault(root, notes=[note])
    is_marked = reason is Reason.MARKED
    if root and location.is_trusted and (is_marked or _is_plain_folder_of_notes(folder)):
        return ProjectVault(root, folder if root == folder else None)
    identity = checkouts.identify(folder)
    if joined := _of_another_clone(target, identity):
        return joined
    if is_marked:
        note = "This is the team's vault, in git. To only read it and keep your own, add --private."
        return ProjectVault(folder, folder, notes=[note])
    return _new(target, folder, _similar_projects(target, folder, identity))


def _private(
    target: InstallTarget, folder: Path, location: locate.Location, *, separate: bool
) -> ProjectVault:
    checkout = location.checkout if location.reason is not Reason.SUPERPROJECT else None
    if checkout and checkout.vault and folders.is_private_vault(checkout.vault):
        users = [other for other in checkouts.known() if other.vault == checkout.vault]
        if not separate or len(users) == 1:
            return ProjectVault(checkout.vault, target.repository)
    joined = None if separate else _of_another_clone(target, checkouts.identify(folder))
    return joined if joined and folders.is_private_vault(joined.root) else _new(target, folder, [])


def _of_another_clone(target: InstallTarget, identity: Identity) -> ProjectVault | None:
    assert target.repository
    for other in checkouts.others_of_project(target.repository, identity):
        went_shared = other.folder and _is_own_vault(other.folder)
        if other.vault and other.vault.is_dir() and not went_shared:
            note = (
                f"This is the same project as {_place(other)}, so it joins that one's memory. "
                "If it is not, install again with --separate."
            )
            return ProjectVault(other.vault, target.repository, notes=[note])
    return None


def _new(target: InstallTarget, folder: Path, notes: list[str]) -> ProjectVault:
    if _has_notes(folder) and not folders.is_marked(folder):
        notes.append(
            "The notes in this repository are not recalled. To use them, install with --shared."
        )
    root = checkouts.unused_private_vault(target.repository or folder)
    return ProjectVault(root, target.repository, notes=notes)


def _similar_projects(target: InstallTarget, folder: Path, identity: Identity) -> list[str]:
    """Notes on how to join the projects that this one may be, though that cannot be known."""
    notes = {}
    for other in checkouts.known():
        last_seen = other.last_folder
        may_have_moved = (
            last_seen is not None
            and not other.is_present
            and (last_seen.name == folder.name or last_seen.parent == folder.parent)
            and not (other.identity.first_commits and other.identity.has_remote)
        )
        is_related = identity.shares_history(other.identity) or (
            identity.has_remote and identity.origin == other.identity.origin
        )
        if other.vault and (may_have_moved or is_related) and _has_notes(other.vault):
            command = pasteable("memorykit", "--vault", other.vault, "install", target.host.name)
            notes[other.vault] = (
                f"This vault is new. If this is the same project as {_place(other)}, get its "
                f"memories with `{command}`."
            )
    return list(notes.values())


def _place(checkout: Checkout) -> str:
    return str(checkout.last_folder or "one on another machine")


def _is_own_vault(folder: Path) -> bool:
    registration = registry.registration(folder)
    return registration is not None and registration.project == folder


def _is_plain_folder_of_notes(folder: Path) -> bool:
    return git.working_tree(folder) is None and _has_notes(folder)


def _has_notes(folder: Path) -> bool:
    """Unlike `locate.holds_notes`, false for an empty memory/."""
    has_files = (folder / "MEMORY.md").is_file() or any((folder / "memory").glob("*.md"))
    return has_files and locate.holds_notes(folder)
