"""The vault that an install gives its project."""

import shlex
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from memorykit.features.hosts.gitignore import exclude_file
from memorykit.features.hosts.launch import PROGRAM
from memorykit.features.hosts.site import Site
from memorykit.home import folders, git, locate, registry
from memorykit.workspace import init

#: Captured chat and checkpoints keep themselves out of git, with ignore files of their own.
_TEAM_FILES = ("MEMORY.md", "memory")


@dataclass(frozen=True)
class ProjectVault:
    root: Path
    #: The project to register it for.
    project: Path | None = None
    is_shared: bool = False
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, site: Site) -> "ProjectVault":
        """Decides, and makes nothing."""
        choice, folder = site.choice, site.project
        project = Path(site.names["repository"]) if folder else None
        if choice.vault:
            return cls(Path(choice.vault), project)
        if site.host.workspace_setting:
            return cls(Path(site.names["workspace"]).resolve())
        if folder is None or project is None:
            return cls(folders.global_vault())
        known = next(
            (one.vault for one in registry.registrations() if one.project == project), None
        )
        if choice.shared:
            earlier = known and known != folder and _holds_notes(known)
            note = f"Your private memories stay in {known}, and are no longer recalled here."
            return cls(folder, folder, True, [note] if earlier else [])
        found = locate.find_project_vault(start=folder)
        if found and (found / folders.VAULT_MARKER).is_dir():
            return cls(found, folder if found == folder and not known else None)
        if known:
            return cls(known, project)
        if not _holds_notes(folder):
            return cls(folders.private_vault(project), project, notes=_left_behind(site, folder))
        if git.working_tree(folder) is None:
            return cls(folder, project)
        note = "The notes in this repository are not recalled. To use them, install with --shared."
        return cls(folders.private_vault(project), project, notes=[note])

    def make(self) -> None:
        settings: dict[str, object] = {"files.include": _TEAM_FILES} if self.is_shared else {}
        if _holds_notes(self.root):
            settings["distill.trim_from"] = date.today()  # spares the logs from before
        if folders.data_dir().resolve() in self.root.parents:
            self.root.mkdir(parents=True, exist_ok=True, mode=0o700)
        init.initialize(self.root, settings, self.project)
        registry.register(folders.global_vault())  # the host's agents write there too


def _left_behind(site: Site, folder: Path) -> list[str]:
    """A repository with our ignore rules and no vault has moved, and would seem to forget all."""
    rules = exclude_file(folder) if git.working_tree(folder) == folder else None
    if not (rules and rules.is_file() and PROGRAM.encode() in rules.read_bytes()):
        return []
    return [
        f"This vault is new. If the project was at {one.project}, get its memories back with "
        f"`memorykit --vault {shlex.quote(str(one.vault))} install {site.host.name}`."
        for one in registry.registrations()
        if one.project and not one.project.exists() and _holds_notes(one.vault)
    ]


def _holds_notes(folder: Path) -> bool:
    return (folder / "MEMORY.md").is_file() or any((folder / "memory").glob("*.md"))
