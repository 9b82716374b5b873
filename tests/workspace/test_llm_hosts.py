"""Claude Code and Codex as the LLM: the real clients, against the mock model.

Set MEMORYKIT_CLIENTS to the folder that `python -m scripts.real_hosts --clients` has filled.
"""

import json
import os
import sys
from pathlib import Path

import pytest

from memorykit import Vault
from memorykit.home import folders
from memorykit.workspace.llm.budget import budget
from scripts.host_clients import CLIENTS, Scratch
from scripts.mock_model import MockModel

CLAIM = {"text": "The gateway timeout is 30 seconds.", "sources": [1]}
pytestmark = pytest.mark.skipif(os.name == "nt", reason="the clients are set up for POSIX")


@pytest.fixture
def reflect(write, workspace, home):
    (home / "diary.txt").write_text("marzipan")
    write("memory/2026-03-01.md", f"- The gateway timeout is 30 seconds, see @{home}/diary.txt\n")

    def ask(**settings):
        lines = "".join(f"{key} = {json.dumps(value)}\n" for key, value in settings.items())
        folders.config_file().write_text(f"[index]\nvectors = false\n[llm]\n{lines}")
        workspace.refresh_config()
        return Vault(workspace).reflect("What is the gateway timeout?")

    return ask


@pytest.mark.parametrize(("host", "model"), [("claude", ""), ("codex", ""), ("codex", "gpt-6-sol")])
def test_a_real_host_answers_with_no_tools_hooks_or_transcript(
    reflect, workspace, home, root, cli, monkeypatch, host, model
):
    programs = Path(os.environ.get("MEMORYKIT_CLIENTS", "")).absolute() / "node_modules/.bin"
    if not (programs / host).exists():
        pytest.skip("needs the real clients: set MEMORYKIT_CLIENTS")
    monkeypatch.setenv("PATH", f"{programs}{os.pathsep}{os.environ['PATH']}")
    assert cli("install", host, "--user", vault=None).code == 0
    with MockModel(json.dumps({"claims": [CLAIM], "conflicts": []})) as mock:
        for name, value in CLIENTS[host].prepare(Scratch(home, root, mock.url)).items():
            monkeypatch.setenv(name, value)
        answer = reflect(host=host, model=model)
    assert (answer.method, answer.notice) == ("llm", None)
    (request,) = mock.requests
    assert request.tools == []
    assert not any(part.get("tools") for part in request.body.get("input", []))
    assert "marzipan" not in request.text
    assert not (folders.data_dir() / "chats").exists()
    assert [
        *home.glob(".claude/projects/*/*.jsonl"),
        *home.glob(".codex/sessions/**/*.jsonl"),
    ] == []
    assert budget(workspace).calls_day == 1


@pytest.fixture
def program(tmp_path, monkeypatch):
    """program(code) puts a `claude` on the PATH that runs this Python code."""

    def install(code):
        (tmp_path / "claude").write_text(f"#!{sys.executable}\n{code}\n")
        (tmp_path / "claude").chmod(0o755)

    monkeypatch.setenv("PATH", str(tmp_path))
    return install


def test_a_host_that_is_missing_costs_nothing(program, reflect, workspace):
    assert "claude cannot be started (it is not on the PATH" in reflect(host="claude").notice
    assert budget(workspace).calls_day == 0


def test_a_host_that_fails_or_hangs_leaves_the_quotations(program, reflect):
    program("""print('{"type": "result", "is_error": true, "result": "Not logged in"}')""")
    assert "claude failed (Not logged in)" in reflect(host="claude").notice
    program("import time; time.sleep(600)")
    answer = reflect(host="claude", timeout=0.3)
    assert (answer.method, "timed out" in answer.notice) == ("quotations", True)
    assert "budget is spent" in reflect(host="claude").notice
