import os
import shlex
import subprocess

import pytest


@pytest.fixture(autouse=True)
def no_moved_hosts(monkeypatch):
    for name in ("GEMINI_CLI_HOME", "COPILOT_HOME", "DSH_HOME"):
        monkeypatch.delenv(name, raising=False)
    for name in ("STATE_DIR", "HOME", "CONFIG_PATH", "WORKSPACE_DIR"):
        monkeypatch.delenv(f"OPENCLAW_{name}", raising=False)


@pytest.fixture
def git():
    def run(*arguments):
        command = ["git", *map(str, arguments)]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    return run


@pytest.fixture
def project(tmp_path, monkeypatch, git):
    """A repository to work in, with a space in its name."""
    folder = tmp_path.resolve() / "my project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    git("init", "-q")
    return folder


@pytest.fixture
def commit(git):
    def everything():
        git("add", "-A")
        git("commit", "-q", "--allow-empty", "-m", "Work")

    return everything


@pytest.fixture
def save():
    def write(path, content):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def run(cli):
    """A command that must succeed, given with no --vault. Returns its JSON."""

    def succeed(*arguments):
        done = cli(*arguments, "--json", vault=None)
        assert done.code == 0, done
        return done.json

    return succeed


@pytest.fixture
def snapshot(home, project):
    """The user's files and folders: all but memorykit's own, vaults and git's store."""

    def take():
        found = [*home.rglob("*"), *project.rglob("*")]
        ours = (home / "memorykit", home / ".openclaw/workspace/memory", project / ".git")
        return {
            path: path.read_bytes() if path.is_file() else None
            for path in [*found, project / ".git/info/exclude"]
            if path.name == "exclude"
            or not (".memorykit" in path.parts or any(map(path.is_relative_to, ours)))
        }

    return take


def as_typed(line):
    """The words that this system's shell makes of a command that we print."""
    return shlex.split(line.replace("\\", "\\\\") if os.name == "nt" else line)
