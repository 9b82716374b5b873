"""Decide which file each of a host's pieces goes into. Reads, and writes nothing."""

import shutil
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from memorykit.errors import MemorykitError
from memorykit.features.hosts.components import Context, Hooks, Piece, Spot
from memorykit.features.hosts.file_edits import IgnoreRule, NotOurs
from memorykit.features.hosts.gitignore import exclude_file, ignore_rule
from memorykit.features.hosts.launch import PROGRAM, Launch
from memorykit.features.hosts.record import Placement, Record
from memorykit.features.hosts.site import Site
from memorykit.home import git


@dataclass
class Placer:
    site: Site
    vault: Path
    #: The other installs.
    record: Record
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
        for piece in self.site.host.pieces:
            if self.site.choice.shared:
                self._place_for_team(piece)
            elif not self._team_has(piece):
                self._place_privately(piece)
        # Someone may well expect to commit these.
        rules = (one.part for one in self.placements if isinstance(one.part, IgnoreRule))
        if hidden := sorted({one.pattern[1:] for one in rules if PROGRAM not in one.pattern}):
            self.notes.append(f"Kept out of git by .git/info/exclude: {', '.join(hidden)}.")
        self.notes = list(dict.fromkeys(self.notes))

    def _place_for_team(self, piece: Piece) -> None:
        spot = (piece.shared or piece.project) if self.site.project else None
        if spot is None:
            wanted = self._made(piece, piece.user, portable=self.site.project is None)
            self._place_for_user(piece, wanted, None)
        elif stray := self._stray(wanted := self._made(piece, spot, portable=True)):
            self.notes.append(f"Skipped the {piece.role}: {stray}.")
        else:
            self.placements += wanted

    def _place_privately(self, piece: Piece) -> None:
        obstacle = None
        if self._would_run_twice(piece):
            obstacle = "you installed with --user too"
        elif self.site.project and piece.project:
            wanted = self._made(piece, piece.project)
            is_in_project = piece.project.path.startswith("{project}")
            obstacle = (is_in_project and self._stray(wanted)) or self._in_git(wanted)
            if not obstacle:
                self.placements += [*wanted, *self._ignore_rules(piece, wanted)]
                return
        self._place_for_user(piece, self._made(piece, piece.user), obstacle)

    def _place_for_user(self, piece: Piece, wanted: list[Placement], obstacle: str | None) -> None:
        may_be_in_git = piece.is_neutral or self.site.choice.shared
        if not wanted:
            reason = obstacle or f"{self.site.host.title} reads it from projects only"
            self.notes.append(f"Skipped the {piece.role}: {reason}.")
        elif not may_be_in_git and (tracked := self._in_git(wanted)):
            self.notes.append(f"Skipped the {piece.role}: {tracked}. --shared writes to it.")
        else:
            self.placements += wanted
            self.user_wide += wanted
            if self.site.project:
                reason = obstacle or f"{self.site.host.title} has no file for one project"
                self.notes.append(f"Set up the {piece.role} for all your projects: {reason}.")

    def _would_run_twice(self, piece: Piece) -> bool:
        """Hosts run the user's hooks as well as the project's."""
        if piece.role != Hooks.role or self.site.choice.vault:
            return False
        user_wide = (one for one in self.record.installs if one.choice.project is None)
        wanted = self._made(piece, piece.user)
        return any(wanted[0] in one.placements and not one.choice.vault for one in user_wide)

    def _team_has(self, piece: Piece) -> bool:
        """Whether a teammate has committed it, so that ours would only double it."""
        spot = piece.shared or piece.project
        if not (self.site.project and spot and (piece.is_neutral or shutil.which(PROGRAM))):
            return False
        wanted = self._made(piece, spot, portable=True)
        if not all(is_present(one) and self._in_git([one]) for one in wanted):
            return False
        self.committed += wanted
        self.notes.append(f"The repository has the {piece.role} already.")
        return True

    def _made(self, piece: Piece, spot: Spot | None, *, portable: bool = False) -> list[Placement]:
        if spot is None:
            return []
        site, choice = self.site, self.site.choice
        # A file that serves every project must not name the vault of one.
        is_for_this_vault = spot is not piece.user or site.project is None
        is_found_unaided = not choice.vault and not (
            site.host.needs_vault_named and (site.project or site.host.workspace_setting)
        )
        vault = self.vault if is_for_this_vault and not is_found_unaided else None
        launch = Launch.on_this_machine(choice.environment, vault)
        if portable and not site.host.workspace_setting:
            launch = Launch()
        place = spot.resolve(site.names)
        return [
            Placement((place / below).resolve(), part, piece.role, spot.seed)
            for below, part in piece.make(Context(site.host.name, launch, spot, site.names))
        ]

    def _stray(self, wanted: list[Placement]) -> str | None:
        """A link that came with a clone must not lead us to write elsewhere."""
        for one in wanted:
            if not self._is_in_project(one.path):
                return f"a link leads out of the project, to {one.path}"
        return None

    def _is_in_project(self, path: Path) -> bool:
        project = self.site.project
        return (
            project is not None and project in path.parents and project / ".git" not in path.parents
        )

    def _in_git(self, wanted: list[Placement]) -> str | None:
        to_be_committed = {
            one.path
            for install in self.record.installs
            if install.choice.shared and install.choice.project
            for one in install.placements
            if Path(install.choice.project) in one.path.parents
        }
        for path in dict.fromkeys(one.path for one in wanted):
            if path in to_be_committed:
                return f"{path} is shared with the team"
            tracked = git.tracks(path)
            if tracked:
                return f"git tracks {path}"
            if tracked is None and not self._was_untracked(path):
                return f"git, which could not be run, may track {path}"
        return None

    def _was_untracked(self, path: Path) -> bool:
        """What the record says of a file, for when git cannot."""
        used = {one.path for one in (*self.earlier, *self.record.placements(shared=False))}
        return path in used or self.record.made(path)

    def _ignore_rules(self, piece: Piece, wanted: list[Placement]) -> list[Placement]:
        tree = self.site.project
        if tree is None or git.working_tree(tree) != tree:
            return []
        private = [
            path
            for path in dict.fromkeys(one.path for one in wanted)
            if self._is_in_project(path) and (not piece.is_neutral or self.record.made(path))
        ]
        rules = [ignore_rule(path, tree) for path in private]
        return [Placement(exclude_file(tree), rule, rule.ROLE) for rule in rules]


def is_present(placement: Placement) -> bool:
    try:
        data = placement.path.read_bytes()
        return placement.part.take(data, data) != data
    except (OSError, ValueError, MemorykitError, NotOurs):
        return False
