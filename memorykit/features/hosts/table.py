"""The table of agent hosts: what `install` sets up for each, and where."""

from memorykit.errors import BadInput, did_you_mean
from memorykit.features.hosts.components import (
    TIMEOUT_SECONDS,
    FileLocation,
    Guidance,
    Hooks,
    Host,
    Placeholder,
    Plugin,
    PluginEntry,
    Server,
    ServerRows,
    Skills,
    Step,
)
from memorykit.features.hosts.launch import WindowsShell

_SERVER = {
    "command": Placeholder.PROGRAM,
    "args": Placeholder.SERVER_ARGUMENTS,
    "env": Placeholder.ENVIRONMENT,
}
_TYPED_SERVER = {"type": "stdio", **_SERVER}
_HANDLER = {"type": "command", "command": Placeholder.HOOK_LINE, "timeout": TIMEOUT_SECONDS}
#: A session also starts on resuming, and after compaction.
_START_AND_PROMPT = ("SessionStart", "UserPromptSubmit")
_WITH_SUBAGENTS = (*_START_AND_PROMPT, "SubagentStart")
_SHELLS = "Bash|PowerShell"
#: Before these the hook recalls nothing. It finds an opt-out that was typed mid-turn.
_OUR_TOOLS = "mcp__.*memorykit__.*"
_SERVERS = ("mcpServers",)
_VERSIONED = '{\n  "version": 1\n}\n'
_COMMON_SKILLS = Skills(
    project=FileLocation("{project}/.agents/skills"), user=FileLocation("{home}/.agents/skills")
)
_MCP_JSON = FileLocation("{project}/.mcp.json", _SERVERS)


def _instructions(folder: str, *among: str) -> FileLocation:
    return FileLocation(f"{folder}/AGENTS.md", among=tuple(f"{folder}/{name}" for name in among))


def _opencode_json(folder: str) -> FileLocation:
    seed = '{\n  "$schema": "https://opencode.ai/config.json"\n}\n'
    return FileLocation(f"{folder}/opencode.json", ("mcp",), (f"{folder}/opencode.jsonc",), seed)


def _switch(path: str, *at: str, stops_at: bool) -> Step:
    text = f"Remove {'.'.join(at)} from {path}."
    return Step(
        text, FileLocation(path, at, json5=True), stops_at, project_only="{project}" in path
    )


def _openclaw_json(*at: str) -> FileLocation:
    return FileLocation("{settings}", at, json5=True)


_CLAUDE = Host(
    "claude",
    "Claude Code",
    config=("{CLAUDE_CONFIG_DIR}", "{home}/.claude"),
    has_transcripts=True,
    names={"state": ("{CLAUDE_CONFIG_DIR}/.claude.json", "{home}/.claude.json")},
    components=(
        # A new CLAUDE.md or CLAUDE.local.md would hide the project's AGENTS.md.
        Guidance(
            project=FileLocation("{project}/.claude/rules/memorykit.md"),
            user=FileLocation("{config}/CLAUDE.md"),
        ),
        Skills(
            project=FileLocation("{project}/.claude/skills"), user=FileLocation("{config}/skills")
        ),
        Server(
            _TYPED_SERVER,
            project=FileLocation("{state}", ("projects", "{repository}", "mcpServers")),
            shared=_MCP_JSON,
            user=FileLocation("{state}", _SERVERS),
        ),
        Hooks(
            _WITH_SUBAGENTS,
            _HANDLER,
            tool_events={
                "PreToolUse": f"Read|Edit|MultiEdit|Write|NotebookEdit|{_SHELLS}|{_OUR_TOOLS}",
                "PostToolUseFailure": _SHELLS,
            },
            windows_shell=WindowsShell.NONE,
            project=FileLocation("{project}/.claude/settings.local.json"),
            shared=FileLocation("{project}/.claude/settings.json"),
            user=FileLocation("{config}/settings.json"),
        ),
    ),
    steps=(
        Step(
            "Start Claude Code here; trust the folder, and the memorykit server if it asks.",
            FileLocation("{state}", ("projects", "{repository}", "hasTrustDialogAccepted")),
            project_only=True,
        ),
        Step(
            "To stop being asked at each memory tool, allow mcp__memorykit in /permissions.",
            optional=True,
        ),
    ),
    obstacles=(
        _switch("{config}/settings.json", "disableAllHooks", stops_at=True),
        _switch("{project}/.claude/settings.json", "disableAllHooks", stops_at=True),
        _switch("{project}/.claude/settings.local.json", "disableAllHooks", stops_at=True),
    ),
)

_CODEX = Host(
    "codex",
    "Codex",
    config=("{CODEX_HOME}", "{home}/.codex"),
    has_transcripts=True,
    components=(
        Guidance(
            project=_instructions("{project}", "AGENTS.override.md"),
            user=_instructions("{config}", "AGENTS.override.md"),
        ),
        _COMMON_SKILLS,
        Server(
            {
                **_SERVER,
                "env_vars": Placeholder.INHERITED_VARIABLES,
                # Unless the server is required, Codex sends its first request without our tools.
                "required": Placeholder.IS_OWN_MACHINE,
                "startup_timeout_sec": 30,
            },
            project=FileLocation("{project}/.codex/config.toml", ("mcp_servers",)),
            user=FileLocation("{config}/config.toml", ("mcp_servers",)),
        ),
        Hooks(
            _WITH_SUBAGENTS,
            _HANDLER,
            # Text added before a call reaches the model no sooner, and this event has the output.
            tool_events={"PostToolUse": "Bash|apply_patch", "PreToolUse": _OUR_TOOLS},
            windows_shell=WindowsShell.POWERSHELL,
            project=FileLocation("{project}/.codex/hooks.json"),
            user=FileLocation("{config}/hooks.json"),
        ),
    ),
    steps=(
        Step(
            "Start Codex here and trust the project: until then it ignores .codex/.",
            FileLocation("{config}/config.toml", ("projects", "{repository}", "trust_level")),
            "trusted",
            project_only=True,
        ),
        Step("In Codex, approve memorykit's hooks with /hooks: it silently skips unapproved ones."),
        Step(
            'To let `codex exec` save memories, add default_tools_approval_mode = "approve" under '
            "[mcp_servers.memorykit].",
            optional=True,
        ),
    ),
    obstacles=(_switch("{config}/config.toml", "features", "hooks", stops_at=False),),
)

_CURSOR = Host(
    "cursor",
    "Cursor",
    config=("{home}/.cursor",),
    needs_vault_named=True,
    components=(
        Guidance(
            project=FileLocation(
                "{project}/.cursor/rules/memorykit.mdc", seed="---\nalwaysApply: true\n---\n"
            )
        ),
        Skills(project=_COMMON_SKILLS.project, user=FileLocation("{config}/skills")),
        Server(
            _SERVER,
            project=FileLocation("{project}/.cursor/mcp.json", _SERVERS),
            user=FileLocation("{config}/mcp.json", _SERVERS),
        ),
        Hooks(
            ("sessionStart", "beforeSubmitPrompt", "preCompact"),
            {"command": Placeholder.HOOK_LINE},
            grouped=False,
            tool_events={"postToolUse": "Shell|Read|Write"},
            windows_shell=WindowsShell.POWERSHELL,
            project=FileLocation("{project}/.cursor/hooks.json", seed=_VERSIONED),
            user=FileLocation("{config}/hooks.json", seed=_VERSIONED),
        ),
    ),
    steps=(Step("Restart Cursor, and switch the memorykit server on in its MCP settings."),),
)

_GEMINI = Host(
    "gemini",
    "Gemini CLI",
    config=("{GEMINI_CLI_HOME}/.gemini", "{home}/.gemini"),
    components=(
        Guidance(
            project=FileLocation("{project}/GEMINI.md"), user=FileLocation("{config}/GEMINI.md")
        ),
        _COMMON_SKILLS,
        Server(
            {**_SERVER, "env": Placeholder.ENVIRONMENT_WITH_KEYS},
            project=FileLocation("{project}/.gemini/settings.json", _SERVERS),
            user=FileLocation("{config}/settings.json", _SERVERS),
        ),
        Hooks(
            ("SessionStart", "BeforeAgent"),
            {**_HANDLER, "timeout": TIMEOUT_SECONDS * 1000},
            tool_events={"AfterTool": "read_file|write_file|replace|run_shell_command"},
            windows_shell=WindowsShell.POWERSHELL,
            project=FileLocation("{project}/.gemini/settings.json"),
            user=FileLocation("{config}/settings.json"),
        ),
    ),
    steps=(Step("Trust the folder when Gemini CLI asks: in others it starts no MCP server."),),
)

_COPILOT = Host(
    "copilot",
    "Copilot CLI",
    config=("{COPILOT_HOME}", "{home}/.copilot"),
    components=(
        Guidance(
            project=FileLocation("{project}/.github/copilot-instructions.md"),
            user=FileLocation("{config}/copilot-instructions.md"),
        ),
        _COMMON_SKILLS,
        Server(
            _TYPED_SERVER,
            project=_MCP_JSON,
            user=FileLocation("{config}/mcp-config.json", _SERVERS),
        ),
        Hooks(
            ("sessionStart", "userPromptSubmitted", "subagentStart", "preCompact"),
            {
                "type": "command",
                "bash": Placeholder.HOOK_LINE,
                "powershell": Placeholder.HOOK_POWERSHELL_LINE,
                "timeoutSec": TIMEOUT_SECONDS,
            },
            grouped=False,
            names_event=True,
            tool_events={"postToolUse": "view|create|edit|apply_patch|bash|powershell"},
            project=FileLocation("{project}/.github/hooks/memorykit.json", seed=_VERSIONED),
            user=FileLocation("{config}/hooks/memorykit.json", seed=_VERSIONED),
        ),
    ),
    steps=(Step("Start Copilot here and trust the folder.", project_only=True),),
)

_OPENCODE = Host(
    "opencode",
    "OpenCode",
    config=("{XDG_CONFIG_HOME}/opencode", "{home}/.config/opencode"),
    components=(
        Guidance(
            project=_instructions("{project}", "AGENTS.md", "CLAUDE.md"),
            user=FileLocation(
                "{config}/AGENTS.md", among=("{config}/AGENTS.md", "{home}/.claude/CLAUDE.md")
            ),
        ),
        _COMMON_SKILLS,
        Server(
            {
                "type": "local",
                "command": Placeholder.SERVER_WORDS,
                "environment": Placeholder.ENVIRONMENT,
            },
            project=_opencode_json("{project}"),
            user=_opencode_json("{config}"),
        ),
        Plugin(
            project=FileLocation("{project}/.opencode/plugins"),
            user=FileLocation("{config}/plugins"),
        ),
    ),
    steps=(Step("Start OpenCode once while online: it fetches a package before any plugin runs."),),
)

_DEEPSEEK = Host(
    "deepseek",
    "DeepSeek Harness",
    config=("{DSH_HOME}", "{home}/.dsh"),
    components=(
        Guidance(project=_instructions("{project}"), user=_instructions("{config}")),
        _COMMON_SKILLS,
        ServerRows(
            [
                {
                    "insert": [
                        {
                            "id": "memorykit",
                            "name": "@deepseek-ai/dsh-mcp-client",
                            "config": {"serverName": "memorykit", "transport": "stdio", **_SERVER},
                        }
                    ]
                }
            ],
            user=FileLocation("{config}/cordis.patch.yml"),
        ),
        Hooks(_START_AND_PROMPT, _HANDLER, user=FileLocation("{config}/memorykit-hooks.json")),
    ),
    steps=(
        Step(
            # dsh does not come with that plugin, so the row that needs it is not ours to add.
            "For the hooks, run `dsh plugin --profile NAME add @deepseek-ai/dsh-hooks-claude-code`"
            " and insert it in that profile's cordis.patch.yml, with configPath: "
            "{config}/memorykit-hooks.json"
        ),
    ),
)

_OPENCLAW = Host(
    "openclaw",
    "OpenClaw",
    config=("{OPENCLAW_STATE_DIR}", "{OPENCLAW_HOME}/.openclaw", "{home}/.openclaw"),
    names={
        "settings": ("{OPENCLAW_CONFIG_PATH}", "{config}/openclaw.json"),
        "workspace": ("{OPENCLAW_WORKSPACE_DIR}", "{config}/workspace"),
    },
    needs_vault_named=True,
    workspace_setting=_openclaw_json("agents", "defaults", "workspace"),
    components=(
        Guidance(user=_instructions("{workspace}")),
        Skills(user=FileLocation("{workspace}/skills")),
        Server(_SERVER, user=_openclaw_json("mcp", "servers")),
        Plugin(user=FileLocation("{ours}/openclaw")),
        PluginEntry("{ours}/openclaw", user=_openclaw_json()),
    ),
    steps=(
        Step(
            "Let the plugin see prompts, then restart the gateway: openclaw config set "
            "plugins.entries.memorykit.hooks.allowConversationAccess true",
            _openclaw_json("plugins", "entries", "memorykit", "hooks", "allowConversationAccess"),
        ),
        Step(
            "On a messaging channel the hook speaks only to senders in commands.ownerAllowFrom. "
            "The tools cannot tell who asks: deny memorykit__* in chats that others can use.",
            optional=True,
        ),
    ),
    obstacles=(_switch("{settings}", "plugins", "enabled", stops_at=False),),
)

HOSTS = {
    host.name: host
    for host in (_CLAUDE, _CODEX, _CURSOR, _GEMINI, _COPILOT, _OPENCODE, _DEEPSEEK, _OPENCLAW)
}


def host_named(name: str) -> Host:
    if name.lower() not in HOSTS:
        hint = did_you_mean(name.lower(), HOSTS)
        raise BadInput(f"There is no host {name!r}.{hint} The hosts are {', '.join(HOSTS)}.")
    return HOSTS[name.lower()]
