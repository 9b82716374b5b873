"""What is written for Windows. The lines are run in PowerShell, wherever there is one."""

import json
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest

from memorykit.features.hosts import launch
from memorykit.features.hosts.target import InstallTarget, spec_from_options
from memorykit.home import shell

POWERSHELL = shutil.which("pwsh") or shutil.which("powershell")
AWKWARD = "Ana O'Neil’s 李明 $HOME (x86) & co"
HOOK_FILES = {
    "claude": ".claude/settings.local.json",
    "codex": ".codex/hooks.json",
    "gemini": ".gemini/settings.json",
    "cursor": ".cursor/hooks.json",
    "copilot": ".github/hooks/memorykit.json",
}


@pytest.fixture
def program_in(tmp_path, monkeypatch, save):
    """As on Windows, with a memorykit.exe in that folder that prints what it was given."""
    monkeypatch.setattr(launch, "sys", SimpleNamespace(platform="win32"))

    def put(name):
        script = '#!/bin/sh\nprintf "%s\\n" "$@"; cat\n'
        program = save(tmp_path / name / "memorykit.exe", script)
        program.chmod(0o755)
        monkeypatch.setattr(launch.sysconfig, "get_path", lambda _: str(program.parent))
        return program

    return put


def handlers(project, host):
    events = json.loads((project / HOOK_FILES[host]).read_text(encoding="utf-8"))["hooks"]
    [entry] = next(iter(events.values()))
    return entry.get("hooks", [entry])


@pytest.mark.skipif(not POWERSHELL or sys.platform == "win32", reason="needs PowerShell and sh")
@pytest.mark.parametrize("host", ["codex", "gemini", "cursor", "copilot"])
def test_hook_lines_start_in_powershell(host, project, program_in, run):
    program_in(AWKWARD)
    run("install", host)
    [handler] = handlers(project, host)
    line = handler.get("powershell") or handler["command"]
    command = [POWERSHELL, "-NoProfile", "-NonInteractive", "-Command", line]
    printed = subprocess.check_output(command, input="记忆", encoding="utf-8").splitlines()
    assert printed[-1] == "记忆"
    assert printed[printed.index("hook") :][:3] == ["hook", "--host", host]


def test_claude_code_gets_a_program_and_arguments_where_a_line_would_need_quotes(
    project, program_in, run
):
    program = program_in(AWKWARD)
    run("install", "claude")
    [handler] = handlers(project, "claude")
    assert (handler["command"], handler["args"]) == (str(program), ["hook", "--host", "claude"])
    assert run("update")[0]["changes"] == []
    program = program_in("李明")
    run("update")
    [handler] = handlers(project, "claude")
    assert handler["command"] == f"{program.as_posix()} hook --host claude"
    assert "args" not in handler


def test_commands_to_paste_have_the_quotes_that_cmd_takes(monkeypatch):
    monkeypatch.setattr(shell, "sys", SimpleNamespace(platform="win32"))
    words = ("memorykit", r"C:\Users\李明", r"C:\R&D", "C:\\My notes\\", "a.md#Tea", "a,b")
    assert shell.pasteable(*words) == (
        r'memorykit C:\Users\李明 "C:\R&D" "C:\My notes\\" "a.md#Tea" "a,b"'
    )


@pytest.mark.parametrize("key", [r"c:\users\ana\shop", r"\\?\C:\Users\Ana\Shop"])
def test_codexs_trust_is_found_however_it_spells_the_folder(key, home, project, save):
    save(home / ".codex/config.toml", f"[projects.'{key}']\ntrust_level = 'trusted'\n")
    target = InstallTarget.of(spec_from_options("codex"))
    for folder, is_trusted in ("C:/Users/Ana/Shop", True), ("C:/Users/Ana/Shop2", False):
        target.names["repository"] = folder
        assert any(step.proof for step in target.steps_left()) != is_trusted
