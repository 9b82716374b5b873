import os
from pathlib import Path

import pytest

from tests.features.hosts.conftest import *  # noqa: F403


@pytest.fixture
def code(tmp_path):
    """The folder that holds the user's projects."""
    return tmp_path.resolve()


@pytest.fixture
def repository(code, git):
    """repository(name): a new one whose first commit is its own. It becomes the current folder."""

    def make(name, remote=None):
        git("init", "-q", code / name)
        os.chdir(code / name)
        git("commit", "-q", "--allow-empty", "-m", f"Start {os.urandom(8).hex()}")
        if remote:
            git("remote", "add", "origin", remote)
        return code / name

    return make


@pytest.fixture
def clone(code, git):
    """clone(source, name): it becomes the current folder. `remote` replaces its origin."""

    def make(source, name, *options, remote=None):
        os.chdir(code)
        git("clone", "-q", *options, source.as_uri(), name)
        os.chdir(name)
        if remote:
            git("remote", "set-url", "origin", remote)
        return code / name

    return make


@pytest.fixture
def move(code):
    def rename(folder, name):
        os.chdir(code)
        os.chdir(folder.rename(code / name))
        return code / name

    return rename


@pytest.fixture
def where(run):
    """The project's vault in a folder, by default the current one; None if it has none."""

    def ask(folder="."):
        os.chdir(folder)
        places = run("where")
        return None if places["vault"] == places["global"] else Path(places["vault"])

    return ask


@pytest.fixture
def install(run):
    return lambda *options: Path(run("install", "claude", *options)["vault"])
