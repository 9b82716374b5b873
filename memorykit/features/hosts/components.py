"""What `install` sets up for a host: its components, each with the files that it may go into."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import Any, ClassVar

from memorykit.features.hosts import file_edits
from memorykit.features.hosts.guidance import DATA
from memorykit.features.hosts.launch import Launch, WindowsShell

TIMEOUT_SECONDS = 10


class Placeholder(Enum):
    """Stands in a row's template for what is only known at install."""

    PROGRAM = auto()
    SERVER_ARGUMENTS = auto()
    SERVER_WORDS = auto()
    ENVIRONMENT = auto()
    ENVIRONMENT_WITH_KEYS = auto()
    INHERITED_VARIABLES = auto()
    #: True unless the file is shared: a teammate without memorykit must not be stopped by it.
    IS_OWN_MACHINE = auto()
    HOOK_LINE = auto()
    HOOK_POWERSHELL_LINE = auto()


@dataclass(frozen=True)
class FileLocation:
    """A file or folder. Its texts may name {project}, {repository}, {config}, {home} and {ours}."""

    path: str
    #: Where in a JSON or TOML file.
    at: tuple[str, ...] = ()
    #: The files that the host looks for, in order. We use the first that exists, lest we hide it.
    among: tuple[str, ...] = ()
    #: What the file starts with when we make it.
    seed: str = ""
    json5: bool = False

    def resolve(self, names: Mapping[str, str]) -> Path:
        existing = (Path(path.format_map(names)) for path in self.among)
        return next(filter(Path.is_file, existing), Path(self.path.format_map(names)))


@dataclass(frozen=True)
class Context:
    host: str
    launch: Launch
    location: FileLocation
    names: Mapping[str, str]

    @property
    def address(self) -> tuple[str, ...]:
        return tuple(key.format_map(self.names) for key in self.location.at)

    def fill(self, template: Any, *hook_arguments: str) -> Any:
        if isinstance(template, dict):
            return {key: self.fill(value, *hook_arguments) for key, value in template.items()}
        if isinstance(template, list):
            return [self.fill(value, *hook_arguments) for value in template]
        if isinstance(template, str):
            return template.format_map(self.names)
        if not isinstance(template, Placeholder):
            return template
        launch, hook = self.launch, ("hook", "--host", self.host, *hook_arguments)
        return {
            Placeholder.PROGRAM: launch.words[0],
            Placeholder.SERVER_ARGUMENTS: [*launch.words[1:], "mcp"],
            Placeholder.SERVER_WORDS: [*launch.words, "mcp"],
            Placeholder.ENVIRONMENT: dict(launch.environment),
            Placeholder.ENVIRONMENT_WITH_KEYS: launch.environment_with_keys,
            Placeholder.INHERITED_VARIABLES: launch.inherited_variables,
            Placeholder.IS_OWN_MACHINE: not launch.is_portable,
            Placeholder.HOOK_LINE: launch.shell_line(*hook),
            Placeholder.HOOK_POWERSHELL_LINE: launch.powershell_line(*hook),
        }[template]


#: Each part, with its file's path below the location: "" for the location itself.
FileParts = Iterator[tuple[str, file_edits.Part]]


@dataclass(frozen=True)
class Component:
    role: ClassVar[str]
    #: It is the same for every user and machine.
    is_neutral: ClassVar[bool] = False

    _: KW_ONLY
    #: For one project and one user. Where git tracks it, `user` takes its place.
    project: FileLocation | None = None
    #: For a team, if that is not the `project` file.
    shared: FileLocation | None = None
    user: FileLocation | None = None

    def make(self, context: Context) -> FileParts:
        raise NotImplementedError


@dataclass(frozen=True)
class Guidance(Component):
    role = "guidance"
    is_neutral = True

    def make(self, context: Context) -> FileParts:
        yield "", file_edits.GuidanceBlock()


@dataclass(frozen=True)
class Skills(Component):
    role = "skills"
    is_neutral = True

    def make(self, context: Context) -> FileParts:
        for name, content in _packaged("skills"):
            yield name, file_edits.OwnFile(Path(name).suffix, content)


@dataclass(frozen=True)
class Server(Component):
    role = "MCP server"

    entry: dict[str, Any]

    def make(self, context: Context) -> FileParts:
        address, entry = (*context.address, "memorykit"), context.fill(self.entry)
        if context.location.path.endswith(".toml"):
            yield "", file_edits.TomlTable((address[0], address[1]), entry)
        else:
            yield "", file_edits.JsonObject(address, context.location.json5, entry)


@dataclass(frozen=True)
class ServerRows(Component):
    role = "MCP server"

    rows: list[Any]

    def make(self, context: Context) -> FileParts:
        yield "", file_edits.YamlRows(context.fill(self.rows))


@dataclass(frozen=True)
class Hooks(Component):
    role = "hooks"

    events: tuple[str, ...]
    handler: dict[str, Any]
    grouped: bool = True
    #: The host does not say which event it calls for, so the command line does.
    names_event: bool = False
    windows_shell: WindowsShell = WindowsShell.CMD_OR_BASH
    #: The events of tool calls, each with a pattern for the tools that it should be called for.
    tool_events: Mapping[str, str] = field(default_factory=dict)

    def make(self, context: Context) -> FileParts:
        for event in (*self.events, *self.tool_events):
            options = ("--event", event) if self.names_event else ()
            handler = context.fill(self.handler, *options) | context.launch.windows_command(
                self.windows_shell, "hook", "--host", context.host, *options
            )
            matcher = self.tool_events.get(event, "")
            if matcher and not self.grouped:
                handler["matcher"] = matcher
            hook = file_edits.JsonHook(
                ("hooks", event), False, handler, context.host, self.grouped, matcher=matcher
            )
            yield "", hook


@dataclass(frozen=True)
class Plugin(Component):
    """Hooks as JavaScript: the host's folder under `data/plugins`."""

    role = "hooks"

    def make(self, context: Context) -> FileParts:
        launch = context.launch
        words = [*launch.words, "hook", "--host", context.host]
        settings = json.dumps({"words": words, "environment": dict(launch.environment)})
        prelude = (DATA / "plugins" / "ask.js").read_bytes()
        for name, content in _packaged(f"plugins/{context.host}"):
            if name.endswith(".js"):
                content = prelude.replace(b"LAUNCH_SETTINGS", settings.encode()) + b"\n" + content
            yield name, file_edits.OwnFile(Path(name).suffix, content)


@dataclass(frozen=True)
class PluginEntry(Component):
    """Tells OpenClaw of the plugin in `folder`."""

    role = "hooks"

    folder: str

    def make(self, context: Context) -> FileParts:
        json5, folder = context.location.json5, str(Path(context.fill(self.folder)))
        yield "", file_edits.JsonItem(("plugins", "load", "paths"), json5, item=folder)
        yield (
            "",
            file_edits.JsonObject(("plugins", "entries", "memorykit"), json5, {"enabled": True}),
        )


@dataclass(frozen=True)
class Step:
    """What only the user may do, such as to grant trust."""

    text: str
    #: Where the host notes that it was done, and the value that says so.
    proof: FileLocation | None = None
    value: object = True
    project_only: bool = False
    #: Memory works without it.
    optional: bool = False


@dataclass(frozen=True)
class Host:
    name: str
    title: str
    #: Its folder of settings: the first of these whose variables are set.
    config: tuple[str, ...]
    components: tuple[Component, ...]
    steps: tuple[Step, ...] = ()
    #: Settings that keep us from working, each with its `value` when it does, and how to undo it.
    obstacles: tuple[Step, ...] = ()
    #: More names for locations, chosen as `config` is.
    names: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    #: Capture can read its chats.
    has_transcripts: bool = False
    #: It may start its MCP servers outside the project, so the vault is named to them.
    needs_vault_named: bool = False
    #: It has no projects but one workspace, which is the vault. This setting may move it.
    workspace_setting: FileLocation | None = None


def _packaged(folder: str) -> Iterator[tuple[str, bytes]]:
    for path in sorted((DATA / folder).rglob("*")):
        if path.is_file() and not path.name.startswith("."):
            yield path.relative_to(DATA / folder).as_posix(), path.read_bytes()
