"""Stand-ins for Claude Code and Codex. They run the hooks and the server that `install` wrote."""

import json
import re
import subprocess
import tomllib
import uuid
from contextlib import ExitStack

from scripts.month import Chat

_HOOK_FILES = {"claude": ".claude/settings.local.json", "codex": ".codex/hooks.json"}


class ImitatedHosts(ExitStack):
    def __init__(self):
        super().__init__()
        #: A server takes long to start, so one serves all chats that would start the same.
        self._servers = {}

    def __call__(self, host, folder, prompt, calls):
        hooks = _Hooks(host, folder)
        first = hooks.fire("SessionStart", source="startup")
        first += hooks.fire("UserPromptSubmit", prompt=prompt)
        server = _server_entry(host, folder)
        results = [self._call(hooks, server, *call) for call in calls]
        return Chat(first, results, hooks.screen, server is not None)

    def _call(self, hooks, server, name, value):
        folder = hooks.folder
        if name == "read":
            text = (folder.path / value).read_text("utf-8")
            if hooks.host == "claude":
                arguments = {"file_path": str(folder.path / value)}
                return text + hooks.fire("PreToolUse", tool_name="Read", tool_input=arguments)
            return hooks.around_command(f"cat {value}", text, has_failed=False)
        if name == "shell":
            options = {"cwd": folder.path, "env": folder.machine.environment, "text": True}
            done = subprocess.run(value.split(), capture_output=True, **options)
            return hooks.around_command(value, done.stdout + done.stderr, bool(done.returncode))
        assert server, f"{hooks.host} has no server for {folder.path}"
        added = hooks.fire("PreToolUse", tool_name=f"mcp__memorykit__{name}", tool_input=value)
        answer = self._server(server, folder)("tools/call", name=name, arguments=value)
        return answer["content"][0]["text"] + added

    def _server(self, entry, folder):
        command = (entry["command"], *entry["args"])
        if (command, folder.path) not in self._servers:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
            environment = _without_our_folders(folder) | entry["env"]
            process = subprocess.Popen(command, cwd=folder.path, env=environment, **pipes)
            self.enter_context(process)

            def send(**message):
                print(json.dumps({"jsonrpc": "2.0", **message}), file=process.stdin, flush=True)

            def ask(method, **params):
                send(id=uuid.uuid4().hex, method=method, params=params)
                return json.loads(process.stdout.readline())["result"]

            client = {"name": "imitation", "version": "1"}
            ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
            send(method="notifications/initialized")
            self._servers[command, folder.path] = ask
        return self._servers[command, folder.path]

    def close(self):
        super().close()
        self._servers.clear()


class _Hooks:
    """One chat's calls of the hooks."""

    def __init__(self, host, folder):
        self.host, self.folder, self.screen = host, folder, ""
        self._chat = {"session_id": str(uuid.uuid4()), "cwd": str(folder.path)}
        self._installed = _read(folder.path / _HOOK_FILES[host]).get("hooks", {})

    def fire(self, event, **fields):
        """What the event's hooks add for the model."""
        given, added = json.dumps(self._chat | fields | {"hook_event_name": event}), ""
        for group in self._installed.get(event, ()):
            if re.fullmatch(group.get("matcher", ".*"), fields.get("tool_name", "")):
                for hook in group["hooks"]:
                    command = (hook["command"], *hook.get("args", ()))
                    output = self.folder.run(*command, shell="args" not in hook, input=given)
                    answer = json.loads(output or "{}")
                    self.screen += answer.get("systemMessage", "")
                    added += answer.get("hookSpecificOutput", {}).get("additionalContext", "")
        return added

    def around_command(self, command, output, has_failed):
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        added = self.fire("PreToolUse", **call)
        if self.host == "claude" and has_failed:
            return output + added + self.fire("PostToolUseFailure", error=output, **call)
        return output + added + self.fire("PostToolUse", tool_response=output, **call)


def _server_entry(host, folder):
    if host == "codex":
        return _read(folder.path / ".codex/config.toml").get("mcp_servers", {}).get("memorykit")
    projects = _read(folder.machine.home / ".claude.json").get("projects", {})
    return projects.get(folder.path.as_posix(), {}).get("mcpServers", {}).get("memorykit")


def _without_our_folders(folder):
    """Hosts scrub a server's environment, so its entry has to name them."""
    return {
        name: text for name, text in folder.machine.environment.items() if "MEMORYKIT" not in name
    }


def _read(path):
    if not path.exists():
        return {}
    return (tomllib if path.suffix == ".toml" else json).loads(path.read_text("utf-8"))
