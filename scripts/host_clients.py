"""How to fetch each real agent host, and run it once against the mock model, without telemetry.

Trust is given here, in a scratch home, as a user would give it after `memorykit install`.
"""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Scratch:
    home: Path
    project: Path
    model_url: str


@dataclass(frozen=True)
class Client:
    package: str
    version: str
    #: Writes its settings, and gives its environment variables.
    prepare: Callable[[Scratch], dict[str, str]]
    #: The prompt follows it. To go on with the last chat, `resuming` takes the place of `{}`.
    line: str
    resuming: str = ""
    #: Its tools, each with a template for the arguments: `shell`, `read` and `subagent`.
    tools: dict[str, tuple[str, dict[str, Any]]] = field(default_factory=dict)

    def tool_call(self, kind: str, value: str) -> tuple[str, dict[str, Any]]:
        name, template = self.tools[kind]
        return name, {
            key: text.format(value) if isinstance(text, str) else text
            for key, text in template.items()
        }

    def command(self, prompt: str, *, resume: bool) -> list[str]:
        return [*self.line.format(self.resuming if resume else "").split(), prompt]


def _add_settings(path: Path, settings: dict[str, Any]) -> None:
    def merge(into: dict[str, Any], more: dict[str, Any]) -> dict[str, Any]:
        for key, value in more.items():
            into[key] = merge(into.get(key, {}), value) if isinstance(value, dict) else value
        return into

    path.parent.mkdir(parents=True, exist_ok=True)
    current = json.loads(path.read_bytes()) if path.exists() else {}
    path.write_text(json.dumps(merge(current, settings), indent=2), encoding="utf-8")


def _claude(scratch: Scratch) -> dict[str, str]:
    allowed = {"permissions": {"allow": ["mcp__memorykit", "Bash(sh:*)", "Bash(git:*)"]}}
    _add_settings(scratch.home / ".claude/settings.json", allowed)
    return {
        "ANTHROPIC_BASE_URL": scratch.model_url,
        "ANTHROPIC_API_KEY": "dummy",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_AUTOUPDATER": "1",
        # On a busy machine it would send its first request while our server still starts.
        "CLAUDE_CODE_MCP_STARTUP_WAIT_MS": "30000",
    }


def _codex(scratch: Scratch) -> dict[str, str]:
    config = scratch.home / ".codex/config.toml"
    config.parent.mkdir(exist_ok=True)
    installed = config.read_text(encoding="utf-8") if config.exists() else ""
    is_shared = (scratch.project / ".memorykit").is_dir()
    # A shared install does not make our server required, so Codex is told to wait for it.
    waiting = "mcp_optional_startup_grace_ms = 30000" if is_shared else ""
    settings = f"""
        {waiting}
        model = "mock"
        model_provider = "mock"
        check_for_update_on_startup = false
        analytics.enabled = false
        feedback.enabled = false
        features = {{ plugins = false, apps = false }}
        [model_providers.mock]
        name = "mock"
        base_url = "{scratch.model_url}/v1"
        wire_api = "responses"
        [projects.{json.dumps(str(scratch.project))}]
        trust_level = "trusted"
    """
    config.write_text(f"{settings}\n{installed}", encoding="utf-8")
    return {}


def _gemini(scratch: Scratch) -> dict[str, str]:
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
    }
    _add_settings(scratch.home / ".gemini/settings.json", settings)
    return {
        "GOOGLE_GEMINI_BASE_URL": scratch.model_url,
        "GEMINI_API_KEY": "dummy",
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
    }


def _copilot(scratch: Scratch) -> dict[str, str]:
    _add_settings(scratch.home / ".copilot/config.json", {"trustedFolders": [str(scratch.project)]})
    return {
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
        "COPILOT_PROVIDER_BASE_URL": f"{scratch.model_url}/v1",
        "COPILOT_MODEL": "mock",
    }


def _opencode(scratch: Scratch) -> dict[str, str]:
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{scratch.model_url}/v1", "apiKey": "dummy"},
        "models": {"mock": {}},
    }
    settings = {"provider": {"mock": provider}, "model": "mock/mock", "share": "disabled"}
    return {
        "OPENCODE_CONFIG_CONTENT": json.dumps({**settings, "enabled_providers": ["mock"]}),
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
        "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
    }


def _openclaw(scratch: Scratch) -> dict[str, str]:
    provider = {
        "baseUrl": f"{scratch.model_url}/v1",
        "apiKey": "dummy",
        "api": "openai-completions",
        "models": [{"id": "mock", "name": "mock"}],
    }
    settings = {
        "models": {"providers": {"mock": provider}},
        "agents": {"defaults": {"model": {"primary": "mock/mock"}}},
        "plugins": {"entries": {"memorykit": {"hooks": {"allowConversationAccess": True}}}},
        "update": {"checkOnStart": False},
        # By default the model has to search for any MCP tool, which the mock cannot.
        "tools": {"toolSearch": False},
    }
    _add_settings(scratch.home / ".openclaw/openclaw.json", settings)
    return {"OPENCLAW_NO_AUTO_UPDATE": "1", "OPENCLAW_DISABLE_BONJOUR": "1"}


_JOB = {"description": "A small job", "prompt": "{}"}

CLIENTS = {
    "claude": Client(
        "@anthropic-ai/claude-code",
        "2.1.358",
        _claude,
        "claude {} -p",
        "--continue",
        {
            "shell": ("Bash", {"command": "{}"}),
            "read": ("Read", {"file_path": "{}"}),
            "subagent": ("Agent", {**_JOB, "subagent_type": "general-purpose"}),
        },
    ),
    # Hooks are approved in its terminal interface alone; this option stands in for that.
    "codex": Client(
        "@openai/codex",
        "0.177.3",
        _codex,
        "codex exec --dangerously-bypass-hook-trust {}",
        "resume --last",
        {
            "shell": ("exec_command", {"cmd": "{}"}),
            "read": ("exec_command", {"cmd": "cat '{}'"}),
            "subagent": ("spawn_agent", {"message": "{}"}),
        },
    ),
    "gemini": Client(
        "@google/gemini-cli",
        "0.72.0",
        _gemini,
        "gemini -m mock --yolo {} -p",
        "--resume latest",
        {
            "shell": ("run_shell_command", {"command": "{}"}),
            "read": ("read_file", {"file_path": "{}"}),
        },
    ),
    "copilot": Client(
        "@github/copilot",
        "1.0.102",
        _copilot,
        "copilot --allow-tool memorykit --allow-tool shell {} -p",
        "--continue",
        {
            "shell": ("bash", {"command": "{}", "description": "Run it"}),
            "read": ("view", {"path": "{}"}),
            "subagent": ("task", {**_JOB, "agent_type": "general-purpose", "name": "helper"}),
        },
    ),
    "opencode": Client(
        "opencode-ai",
        "1.19.5",
        _opencode,
        "opencode run {}",
        "--continue",
        {
            "shell": ("bash", {"command": "{}", "description": "Run it"}),
            "read": ("read", {"filePath": "{}"}),
            "subagent": ("task", {**_JOB, "subagent_type": "general"}),
        },
    ),
    "openclaw": Client("openclaw", "2026.9.6", _openclaw, "openclaw agent --local --agent main -m"),
}
