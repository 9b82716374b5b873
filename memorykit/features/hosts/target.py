"""One install on this machine: its host's folders, settings and remaining steps."""

import os
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from memorykit.errors import BadInput, Refused
from memorykit.features.hosts import record
from memorykit.features.hosts.components import FileLocation, Host, Step
from memorykit.features.hosts.formats.json_text import JsonText
from memorykit.features.hosts.launch import FOLDER_VARIABLES
from memorykit.features.hosts.record import InstallSpec
from memorykit.features.hosts.table import HOSTS, host_named
from memorykit.home import folders, git, locate, registry
from memorykit.home.folders import real_path
from memorykit.text.decode import decode

_VARIABLE = re.compile(r"\{([A-Z_]+)\}")


@dataclass(frozen=True)
class InstallTarget:
    spec: InstallSpec
    host: Host
    #: What `{project}`, `{config}` and so on stand for in the host's paths and steps.
    names: dict[str, str]

    @classmethod
    def of(cls, spec: InstallSpec) -> "InstallTarget":
        host = host_named(spec.host)
        names = {**spec.environment, "home": str(Path.home()), "ours": str(record.own_folder())}
        if spec.project:
            repository = locate.find_repository(Path(spec.project)) or Path(spec.project)
            names |= {"project": spec.project, "repository": repository.as_posix()}
        for name, options in {"config": host.config, **host.names}.items():
            usable = (
                option for option in options if set(_VARIABLE.findall(option)) <= names.keys()
            )
            names[name] = next(usable).format_map(names)
        target = cls(spec, host, names)
        if host.workspace_setting and (moved := target.setting(host.workspace_setting)):
            names["workspace"] = os.path.expanduser(str(moved))
        return target

    @property
    def project(self) -> Path | None:
        return Path(self.spec.project) if self.spec.project else None

    @property
    def repository(self) -> Path | None:
        """The project's main working tree, which stands for all of its worktrees."""
        return Path(self.names["repository"]) if self.spec.project else None

    def setting(self, location: FileLocation) -> object:
        """The value at `location` in the host's own file. None if it is absent or unreadable."""
        try:
            text = decode(location.resolve(self.names).read_bytes()).text
            is_toml = location.path.endswith(".toml")
            value = tomllib.loads(text) if is_toml else JsonText(text, json5=location.json5).get(())
        except (OSError, ValueError):
            return None
        for key in location.at:
            value = _member(value, key.format_map(self.names))
        return value

    def steps_left(self) -> list[Step]:
        """The user's steps that are not known to be done."""
        return [
            step
            for step in self.host.steps
            if (self.project or not step.project_only) and not self._setting_matches(step)
        ]

    def obstacles(self) -> list[Step]:
        return [step for step in self.host.obstacles if self._setting_matches(step)]

    def _setting_matches(self, step: Step) -> bool:
        if step.proof is None or (step.project_only and not self.project):
            return False
        return self.setting(step.proof) == step.value

    def step_text(self, step: Step) -> str:
        return step.text.format_map(self.names)


def spec_from_options(
    host: str,
    *,
    user: bool = False,
    shared: bool = False,
    folder: Path | None = None,
    vault: str | Path | None = None,
) -> InstallSpec:
    """The install that these options ask for in `folder` (default: the current one)."""
    row = host_named(host)
    if user and folder:
        raise BadInput("--user is for every project and --project for one. Give one of them.")
    named = vault or os.environ.get("MEMORYKIT_VAULT")
    root = real_path(named) if named else None
    if root == folders.global_vault():
        root, user = None, True
    project = None if user or row.workspace_setting else project_around(folder or Path.cwd())
    project_name, vault_name = (str(path) if path else None for path in (project, root))
    return InstallSpec(row.name, project_name, shared, vault_name, _environment(row))


def project_around(folder: Path) -> Path:
    folder = real_path(folder)
    if not folder.exists():
        return folder  # it can still be uninstalled from
    locate.locate_folder(folder)  # notices a move, which the record of installs then follows
    projects = {known.project or known.vault for known in registry.registrations()}
    projects.discard(Path.home().resolve())
    enclosing = next(filter(projects.__contains__, (folder, *folder.parents)), folder)
    return git.working_tree(folder) or enclosing


def require_project(spec: InstallSpec) -> None:
    project = spec.project and Path(spec.project)
    if project and not project.is_dir():
        raise BadInput(f"There is no folder {project}. Check the path.")
    if project and project in (Path.home().resolve(), Path(project.anchor)):
        raise Refused(
            f"{project} is no project. Run this in a project's folder, or give --user to set "
            f"up {HOSTS[spec.host].title} for all of them."
        )


def _member(table: object, key: str) -> object:
    """`table[key]`. A Windows path matches in any case and spelling: Codex's are lower-case."""
    if not isinstance(table, dict):
        return None
    if key in table or not PureWindowsPath(key).drive:
        return table.get(key)
    by_path = {PureWindowsPath(name.removeprefix("\\\\?\\")): table[name] for name in table}
    return by_path.get(PureWindowsPath(key))


def _environment(host: Host) -> dict[str, str]:
    options = [*host.config, *(option for group in host.names.values() for option in group)]
    wanted = [*FOLDER_VARIABLES, *_VARIABLE.findall(" ".join(options))]
    return {
        name: os.path.abspath(os.path.expanduser(os.environ[name]))
        for name in wanted
        if os.environ.get(name)
    }
