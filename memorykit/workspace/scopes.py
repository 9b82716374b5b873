"""The vaults that an agent may see: its project's, the global one, and read-only sources."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from memorykit.errors import BadConfig, BadInput, NotFound, Refused
from memorykit.home import folders, locate
from memorykit.workspace.workspace import Workspace

PROJECT = "project"
GLOBAL = "global"
#: The source that is a repository's shared vault, where the user has a private one too.
TEAM = "team"


@dataclass(frozen=True)
class Scope:
    #: project, global, team, or another source's folder name.
    name: str
    workspace: Workspace
    #: What its refs start with: `global:`, or nothing for the vault that is meant by default.
    prefix: str = ""
    #: False for a clone that the user never installed in: its notes are a stranger's text.
    is_trusted: bool = True

    @property
    def is_source(self) -> bool:
        return self.name not in (PROJECT, GLOBAL)

    @property
    def is_disabled(self) -> bool:
        return self.workspace.config.controls.mode == "disabled"


@dataclass(frozen=True)
class Scopes:
    project: Scope | None
    everywhere: Scope
    sources: tuple[Scope, ...]
    #: The folder that the agent works in.
    folder: Path
    #: Sources in the config that are not there now, as on a drive that is unplugged.
    missing: tuple[str, ...] = ()
    location: locate.Location = locate.Location(None, locate.Reason.NONE)

    @classmethod
    def find(
        cls,
        chosen: str | Path | None = None,
        start: Path | None = None,
        open: Callable[[Path], Workspace] = Workspace,
    ) -> "Scopes":
        """The scopes for work in the folder `start`, or on the project vault `chosen`."""
        folder = (start or Path.cwd()).resolve()
        location = locate.locate(chosen, folder)
        root, team, project = location.vault, location.team_vault, None
        if root and root != folders.global_vault():
            project = Scope(PROJECT, open(root), is_trusted=location.is_trusted)
        everywhere = Scope(GLOBAL, open(folders.global_vault()), f"{GLOBAL}:" if project else "")
        sources: list[Scope] = []
        if team:
            with suppress(BadConfig):  # `doctor` reports it; the user's own vault must still work
                sources.append(Scope(TEAM, open(team), f"{TEAM}:"))
        missing = []
        for listed in everywhere.workspace.config.recall.sources:
            source = folders.real_path(listed)
            if not os.path.isdir(source):
                missing.append(listed)
            elif source not in (root, team, folders.global_vault()):
                taken = [PROJECT, GLOBAL, *(scope.name for scope in sources)]
                name = _free_name(source.name, taken)
                sources.append(Scope(name, open(source), f"{name}:"))
        return cls(project, everywhere, tuple(sources), folder, tuple(missing), location)

    @property
    def all(self) -> list[Scope]:
        return [scope for scope in (self.project, self.everywhere, *self.sources) if scope]

    @property
    def readable(self) -> list[Scope]:
        return [scope for scope in self.all if not scope.is_disabled]

    def named(self, name: str) -> Scope:
        """The scope to write to. A project's memory never falls through to the global vault."""
        if name == GLOBAL:
            return self.everywhere
        if name != PROJECT:
            raise BadInput(f"There is no scope {name!r}. Use {PROJECT} or {GLOBAL}.")
        if self.project is None:
            raise NotFound(
                f"{self.folder} has no project vault. Run `memorykit install HOST` or "
                "`memorykit init` there, or use the global scope for what holds in any project."
            )
        return self.project

    def route(self, ref: str, *, writing: bool = False) -> tuple[Scope, str]:
        """The scope that `ref` is in, and the ref within that vault."""
        name, colon, rest = ref.partition(":")
        named = next((scope for scope in self.all if colon and scope.name == name), None)
        scope = named or self.project or self.everywhere
        if writing and scope.workspace.root == self.location.team_vault:
            raise Refused(
                "The team's vault is read-only here, since yours is private. Edit its file, or "
                "write to it from now on with `memorykit install HOST --shared`."
            )
        if writing and scope.is_source:
            raise Refused(f"{scope.name} is a read-only source. Edit it in its own editor.")
        if scope.is_disabled:
            raise Refused(f"The {scope.name} vault is disabled by its setting controls.mode.")
        return scope, rest if named else ref

    def close(self) -> None:
        for scope in self.all:
            scope.workspace.close()


def _free_name(name: str, taken: list[str]) -> str:
    name = name.replace(":", "-") or "source"
    return _free_name(f"{name}+", taken) if name in taken else name
