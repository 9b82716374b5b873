"""Machines are scratch homes, and the remote is a bare repository beside them."""

import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest

from memorykit import Memory
from memorykit.home import folders


def git(folder, *arguments):
    return subprocess.run(["git", "-C", folder, *arguments], check=True, capture_output=True).stdout


class Remote:
    def __init__(self, path):
        self.path = path
        git(path.parent, "init", "--bare", "--template=", path)

    def files(self):
        return git(self.path, "ls-tree", "-rz", "--name-only", "main").decode().split("\0")[:-1]

    def text(self):
        return git(self.path, "grep", "", "main").decode()

    def history(self):
        return git(self.path, "log", "-p", "main").decode()


class Machine:
    def __init__(self, home, remote, clock):
        self.home, self.root = home, (home / "data/global").resolve()
        self._remote, self._clock = remote, clock
        home.mkdir()
        (home / "config.toml").write_text("[index]\nvectors = false\n")

    @contextmanager
    def open(self, folder=None):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("MEMORYKIT_HOME", str(self.home))
            vault = None if folder else folders.global_vault()
            with Memory.open(vault, folder=folder, clock=self._clock) as memory:
                yield memory

    @contextmanager
    def vault(self):
        with self.open() as memory:
            yield memory.vault("global")

    def sync(self):
        """The report on the global vault."""
        with self.open() as memory:
            return memory.sync(str(self._remote.path)).vaults[0]

    def remember(self, text, type="K", **options):
        with self.open() as memory:
            return memory.remember(type, text, scope="global", **options).ref

    def revise(self, ref, text):
        with self.open() as memory:
            return memory.revise(ref, text).ref

    def forget(self, ref):
        with self.vault() as vault:
            return vault.forget(ref, confirm=vault.forget(ref).token)

    def set(self, key, value):
        with self.vault() as vault:
            vault.config.set(key, value)

    def write(self, path, content):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_bytes(content.encode() if isinstance(content, str) else content)

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def notes(self):
        files = sorted(self.root.rglob("*.md"))
        return {file.relative_to(self.root).as_posix(): file.read_bytes() for file in files}


@pytest.fixture
def remote(tmp_path, home, monkeypatch):
    if not shutil.which("git"):
        pytest.skip("needs git")
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)  # no test cuts the power
    # After each fetch and push, git would start one more process to see if it should tidy up.
    (home / ".gitconfig").write_text("[maintenance]\nauto = false\n[receive]\nautogc = false\n")
    return Remote(tmp_path / "remote.git")


@pytest.fixture
def desk(tmp_path, remote, clock):
    return Machine(tmp_path / "desk", remote, clock)


@pytest.fixture
def laptop(tmp_path, remote, clock):
    return Machine(tmp_path / "laptop", remote, clock)


@pytest.fixture
def settle(desk, laptop):
    """Sync both machines until they agree, and return the conflicts that were reported."""

    def run():
        conflicts = [copy for machine in (desk, laptop, desk) for copy in machine.sync().conflicts]
        assert desk.notes() == laptop.notes()
        return conflicts

    return run
