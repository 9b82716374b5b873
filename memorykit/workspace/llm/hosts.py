"""The user's installed Claude Code or Codex as the LLM: one answer, with no tools and no hooks.

It runs in an empty folder, keeps no transcript for capture to find, and uses its own login.
"""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from indexer.models.servers import complaint_in
from memorykit.config.schema import LlmConfig
from memorykit.text.secrets import mask
from memorykit.workspace.llm.budget import LlmUnavailable, Reservation
from memorykit.workspace.opt_outs import OFF_VARIABLE

#: Claude Code sends the file that `@path` names along with a prompt, even when it has no tools.
_HARMLESS_AT = "＠"
#: Set by the chat that may have started us. The child is no part of that chat.
_OF_THE_PARENT_CHAT = ("CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT", "CLAUDE_PROJECT_DIR")
_CODEX_FEATURES_OFF = (
    *("hooks", "plugins", "apps", "memories", "shell_tool", "unified_exec", "shell_snapshot"),
    *("multi_agent", "multi_agent_v2", "code_mode", "code_mode_only", "goals", "sleep_tool"),
    *("view_image", "image_generation", "browser_use", "computer_use", "tool_suggest"),
)
_CODEX_SETTINGS: dict[str, object] = {
    **{f"features.{feature}": False for feature in _CODEX_FEATURES_OFF},
    "approval_policy": "never",
    "web_search": "disabled",
    "notify": [],
    "project_doc_max_bytes": 0,
    "include_permissions_instructions": False,
    "include_environment_context": False,
    "skills.include_instructions": False,
    "tools.update_plan.enabled": False,
    "tools.experimental_request_user_input.enabled": False,
}
#: Codex's catalogue gives each model tools of its own, which no setting takes away.
_MODEL_WITHOUT_TOOLS: dict[str, object] = {
    "tool_mode": None,
    "apply_patch_tool_type": None,
    "multi_agent_version": None,
    "experimental_supported_tools": [],
}
_UNKNOWN_SETTING = re.compile(r"unknown configuration field `([\w.]+)`")


class HostCall:
    """One question to a host. Settles its reservation with the tokens that the host reports."""

    def __init__(self, config: LlmConfig, reservation: Reservation) -> None:
        self._config, self._reservation = config, reservation
        self._deadline = time.monotonic() + config.timeout
        self._model = ["--model", config.model] if config.model else []

    def complete(self, instructions: str, request: str, schema: Mapping[str, Any]) -> str:
        """The text of the model's answer."""
        with tempfile.TemporaryDirectory(prefix="memorykit-", ignore_cleanup_errors=True) as name:
            folder = Path(name)
            (folder / "instructions.md").write_text(instructions, encoding="utf-8")
            (folder / "schema.json").write_text(json.dumps(schema), encoding="utf-8")
            if self._config.host == "claude":
                answer = self._ask_claude(folder, request.replace("@", _HARMLESS_AT))
                return answer.replace(_HARMLESS_AT, "@")
            return self._ask_codex(folder, request)

    def _ask_claude(self, folder: Path, request: str) -> str:
        """`--json-schema` is not used: it works through a tool, and takes a second turn."""
        isolated = ["--safe-mode", "--strict-mcp-config", "--no-session-persistence", "--tools", ""]
        prompt = ["--system-prompt-file", str(folder / "instructions.md")]
        arguments = ["-p", *isolated, *prompt, *self._model, "--output-format", "json"]
        done = self._run(folder, arguments, request)
        result = next((e for e in _events(done.stdout) if e.get("type") == "result"), {})
        self._settle(result, "input", "cache_creation_input", "cache_read_input", "output")
        if done.returncode or result.get("is_error") or "result" not in result:
            raise self._failure(str(result.get("result") or done.stderr))
        return str(result["result"])

    def _ask_codex(self, folder: Path, request: str) -> str:
        settings = _CODEX_SETTINGS | self._codex_tools_off(folder)
        settings["model_instructions_file"] = str(folder / "instructions.md")
        isolated = ["--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only"]
        output = ["--json", "--output-schema", str(folder / "schema.json")]
        while True:
            pairs = (
                f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in settings.items()
            )
            overrides = [word for pair in pairs for word in ("-c", pair)]
            done = self._run(
                folder, ["exec", *isolated, *output, *self._model, *overrides, "-"], request
            )
            # What another version does not know, it does not have: there is nothing to turn off.
            unknown = _UNKNOWN_SETTING.search(done.stderr) if done.returncode else None
            dropped = [
                key for key in _CODEX_SETTINGS if unknown and f"{key}.".startswith(f"{unknown[1]}.")
            ]
            if not settings.keys() & dropped:
                break
            settings = {key: value for key, value in settings.items() if key not in dropped}
        events = _events(done.stdout)
        last = events[-1] if events else {}
        self._settle(last, "input", "output")
        items = (event.get("item", {}) for event in events)
        answers = [item["text"] for item in items if item.get("type") == "agent_message"]
        if done.returncode or not answers:
            error = last.get("error", {}).get("message") or done.stderr.rpartition("Error:")[2]
            raise self._failure(str(error))
        return str(answers[-1])

    def _codex_tools_off(self, folder: Path) -> dict[str, object]:
        """The settings that turn off the user's MCP servers, and the tools of the model itself."""
        servers = self._codex_listing(folder, "mcp", "list", "--json", "--disable", "plugins")
        catalogue = self._codex_listing(folder, "debug", "models")
        models = [model | _MODEL_WITHOUT_TOOLS for model in catalogue["models"]]
        (folder / "models.json").write_text(json.dumps({"models": models}), encoding="utf-8")
        disabled = {f"mcp_servers.{server['name']}.enabled": False for server in servers}
        return {**disabled, "model_catalog_json": str(folder / "models.json")}

    def _codex_listing(self, folder: Path, *arguments: str) -> Any:
        done = self._run(folder, arguments, "")
        try:
            return json.loads(done.stdout)
        except ValueError:
            self._reservation.cancel()
            raise self._failure(done.stderr.rpartition("Error:")[2]) from None

    def _run(
        self, folder: Path, arguments: Sequence[str], stdin: str
    ) -> "subprocess.CompletedProcess[str]":
        environment = {k: v for k, v in os.environ.items() if k not in _OF_THE_PARENT_CHAT}
        try:
            process = subprocess.Popen(
                [_find_program(self._config.host), *arguments],
                cwd=folder,
                env={**environment, OFF_VARIABLE: "1"},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                encoding="utf-8",
                errors="replace",
                start_new_session=True,
            )
        except OSError as error:
            self._reservation.cancel()
            raise LlmUnavailable(f"{self._config.host} cannot be started ({error})") from error
        with process:
            try:
                printed = process.communicate(stdin, max(self._deadline - time.monotonic(), 0.01))
            except BaseException as error:
                _kill_with_children(process.pid)
                if not isinstance(error, subprocess.TimeoutExpired):
                    raise
                limit = f"llm.timeout is {self._config.timeout:g} s"
                raise LlmUnavailable(f"the call timed out ({limit})") from error
        return subprocess.CompletedProcess(arguments, process.returncode, *printed)

    def _settle(self, event: Mapping[str, Any], *kinds: str) -> None:
        usage = event.get("usage") or {}
        if tokens := sum(usage.get(f"{kind}_tokens") or 0 for kind in kinds):
            self._reservation.settle(tokens)

    def _failure(self, message: str) -> LlmUnavailable:
        host, complaint = self._config.host, complaint_in(message, "", mask) or "no answer"
        return LlmUnavailable(
            f"{host} failed ({complaint}); check that it is logged in and current"
        )


def _find_program(name: str) -> str:
    """Never from the working folder, which Windows would search first, and may be any clone."""
    for folder in filter(os.path.isabs, os.get_exec_path()):
        suffixes = (".exe", ".cmd") if sys.platform == "win32" else ("",)
        for suffix in suffixes:
            if program := shutil.which(os.path.join(folder, name + suffix)):
                return program
    raise FileNotFoundError("it is not on the PATH; install it, or unset llm.host")


def _kill_with_children(pid: int) -> None:
    """npm's launcher is only the parent of the real program."""
    with suppress(OSError):
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True)
        else:
            os.killpg(pid, signal.SIGKILL)


def _events(printed: str) -> list[dict[str, Any]]:
    """The JSON objects that a host printed: one a line, or all in one list."""
    events = []
    for line in printed.split("\n"):
        with suppress(ValueError):
            parsed = json.loads(line)
            events += parsed if isinstance(parsed, list) else [parsed]
    return [event for event in events if isinstance(event, dict)]
