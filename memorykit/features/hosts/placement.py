"""Decide which file each of a host's components goes into. Nothing is written here."""

import shutil
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from memorykit.errors import MemorykitError
from memorykit.features.hosts.components import Component, Context, FileLocation, Hooks
from memorykit.features.hosts.file_edits import EditedByUser, IgnoreRule
from memorykit.features.hosts.gitignore import exclude_file, ignore_rule
from memorykit.features.hosts.launch import PROGRAM, Launch
from memorykit.features.hosts.record import InstallRecord, Placement
from memorykit.features.hosts.target import InstallTarget
from memorykit.home import git


@dataclass
class Planner:
    target: InstallTarget
    vault: Path
    #: The other installs.
    record: InstallRecord
    #: What this install placed the last time.
    earlier: Collection[Placement] = ()
    placements: list[Placement] = field(default_factory=list)
    #: Those among them that are in the user's own files.
    user_wide: list[Placement] = field(default_factory=list)
    #: What the repository has already, committed by a teammate.
    committed: list[Placement] = field(default_factory=list)
    #: What went elsewhere, or nowhere, and why.
    notes: list[str] = field(default_factory=list)

    def place_all(self) -> None:
        for component in self.target.host.components:
            if self.target.spec.shared:
                self._place_for_team(component)
            elif not self._team_has(component):
                self._place_privately(component)
        # Someone may well expect to commit these.
        parts = (placement.part for placement in self.placements)
        rules = (part for part in parts if isinstance(part, IgnoreRule))
        if hidden := sorted({rule.pattern[1:] for rule in rules if PROGRAM not in rule.pattern}):
            self.notes.append(f"Kept out of git by .git/info/exclude: {', '.join(hidden)}.")
        self.notes = list(dict.fromkeys(self.notes))

    def _place_for_team(self, component: Component) -> None:
        location = (component.shared or component.project) if self.target.project else None
        if location is None:
            wanted = self._placements(component, component.user, portable=not self.target.project)
            self._place_for_user(component, wanted, None)
            return
        wanted = self._placements(component, location, portable=True)
        if link := self._link_out_of_project(wanted):
            self.notes.append(f"Skipped the {component.role}: {link}.")
        else:
            self.placements += wanted

    def _place_privately(self, component: Component) -> None:
        obstacle = None
        if self._would_run_twice(component):
            obstacle = "you installed with --user too"
        elif self.target.project and component.project:
            wanted = self._placements(component, component.project)
            if component.project.path.startswith("{project}"):
                obstacle = self._link_out_of_project(wanted)
            obstacle = obstacle or self._why_in_git(wanted)
            if not obstacle:
                self.placements += [*wanted, *self._ignore_rules(component, wanted)]
                return
        self._place_for_user(component, self._placements(component, component.user), obstacle)

    def _place_for_user(
        self, component: Component, wanted: list[Placement], obstacle: str | None
    ) -> None:
        may_be_in_git = component.is_neutral or self.target.spec.shared
        if not wanted:
            reason = obstacle or f"{self.target.host.title} reads it from projects only"
            self.notes.append(f"Skipped the {component.role}: {reason}.")
        elif not may_be_in_git and (tracked := self._why_in_git(wanted)):
            self.notes.append(f"Skipped the {component.role}: {tracked}. --shared writes to it.")
        else:
            self.placements += wanted
            self.user_wide += wanted
            if self.target.project:
                reason = obstacle or f"{self.target.host.title} has no file for one project"
                self.notes.append(f"Set up the {component.role} for all your projects: {reason}.")

    def _would_run_twice(self, component: Component) -> bool:
        """Whether these are hooks that a user-wide install has too: hosts would run both."""
        if component.role != Hooks.role or self.target.spec.vault:
            return False
        user_wide = (install for install in self.record.installs if install.spec.project is None)
        wanted = self._placements(component, component.user)
        return any(
            wanted[0] in install.placements and not install.spec.vault for install in user_wide
        )

    def _team_has(self, component: Component) -> bool:
        """Whether a teammate has committed the component, so that ours would only double it."""
        location = component.shared or component.project
        if not (
            self.target.project and location and (component.is_neutral or shutil.which(PROGRAM))
        ):
            return False
        wanted = self._placements(component, location, portable=True)
        # Hooks that an older version committed lack the newer events, and would still run twice.
        required = wanted[:1] if component.role == Hooks.role else wanted
        if not all(is_present(part) and self._why_in_git([part]) for part in required):
            return False
        self.committed += wanted
        self.notes.append(f"The repository has the {component.role} already.")
        return True

    def _placements(
        self, component: Component, location: FileLocation | None, *, portable: bool = False
    ) -> list[Placement]:
        if location is None:
            return []
        target, spec = self.target, self.target.spec
        # A file that serves every project must not name the vault of one.
        is_for_this_vault = location is not component.user or target.project is None
        is_found_by_folder = not spec.vault and not (
            target.host.needs_vault_named and (target.project or target.host.workspace_setting)
        )
        vault = self.vault if is_for_this_vault and not is_found_by_folder else None
        if portable and not target.host.workspace_setting:
            launch = Launch()
        else:
            launch = Launch.on_this_machine(spec.environment, vault)
        place = location.resolve(target.names)
        return [
            Placement((place / below).resolve(), part, component.role, location.seed)
            for below, part in component.make(
                Context(target.host.name, launch, location, target.names)
            )
        ]

    def _link_out_of_project(self, wanted: list[Placement]) -> str | None:
        """Why a placement would be written outside the project, through a link; or None."""
        for placement in wanted:
            if not self._is_in_project(placement.path):
                return f"a link leads out of the project, to {placement.path}"
        return None

    def _is_in_project(self, path: Path) -> bool:
        project = self.target.project
        return (
            project is not None and project in path.parents and project / ".git" not in path.parents
        )

    def _why_in_git(self, wanted: list[Placement]) -> str | None:
        to_be_committed = {
            placement.path
            for install in self.record.installs
            if install.spec.shared and install.spec.project
            for placement in install.placements
            if Path(install.spec.project) in placement.path.parents
        }
        for path in dict.fromkeys(placement.path for placement in wanted):
            if path in to_be_committed:
                return f"{path} is shared with the team"
            tracked = git.tracks(path)
            if tracked:
                return f"git tracks {path}"
            if tracked is None and not self._was_untracked(path):
                return f"git, which could not be run, may track {path}"
        return None

    def _was_untracked(self, path: Path) -> bool:
        """Whether the record shows `path` as untracked, for when git cannot say."""
        used = {
            placement.path for placement in (*self.earlier, *self.record.placements(shared=False))
        }
        return path in used or self.record.is_our_file(path)

    def _ignore_rules(self, component: Component, wanted: list[Placement]) -> list[Placement]:
        tree = self.target.project
        if tree is None or git.working_tree(tree) != tree:
            return []
        private = [
            path
            for path in dict.fromkeys(placement.path for placement in wanted)
            if self._is_in_project(path)
            and (not component.is_neutral or self.record.is_our_file(path))
        ]
        rules = [ignore_rule(path, tree) for path in private]
        return [Placement(exclude_file(tree), rule, rule.ROLE) for rule in rules]


def is_present(placement: Placement) -> bool:
    try:
        data = placement.path.read_bytes()
        return placement.part.remove_from(data, data) != data
    except (OSError, ValueError, MemorykitError, EditedByUser):
        return False
