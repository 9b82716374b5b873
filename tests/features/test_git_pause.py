"""The listener's timed writes leave a checkout as git expects to find it."""

import shutil
import subprocess

import pytest

from memorykit.features.timed_jobs import JOBS
from memorykit.home import registry

pytestmark = pytest.mark.skipif(not shutil.which("git"), reason="needs git")

STATES = {
    "a detached HEAD": (["switch --detach"], "switch -"),
    "a bisect": (["bisect start"], "bisect reset"),
    "a merge": (
        [
            "switch -c other",
            "commit --allow-empty -m x",
            "switch -",
            "merge --no-ff --no-commit other",
        ],
        "merge --abort",
    ),
}


@pytest.fixture
def git(root, write):
    def run(command):
        done = subprocess.run(["git", *command.split()], cwd=root, check=True, capture_output=True)
        return done.stdout.decode()

    registry.register(root)
    write("memory/2026-03-01.md", "- [K] The gateway times out after 60 seconds\n")
    for command in ("init", "add .", "commit -m log"):
        run(command)
    return run


@pytest.mark.parametrize("state", STATES)
def test_timed_jobs_wait_for_git(git, vault, workspace, state):
    commands, way_back = STATES[state]
    for command in commands:
        git(command)
    for job in JOBS:
        job.run(workspace)
    assert git("status --short") == ""
    beat = vault.heartbeat(timed=True)
    assert state in beat.notices[0] and beat.index.passages == 1
    git(way_back)
    assert len(vault.heartbeat(timed=True).distill.filed) == 1


def test_a_heartbeat_that_is_asked_for_does_not_wait(git, vault):
    git("switch --detach")
    assert len(vault.heartbeat().distill.filed) == 1


def test_notes_that_git_ignores_do_not_wait(git, vault, write):
    write(".gitignore", "memory/\nMEMORY.md\n")
    for command in ("rm -r --cached memory", "add .", "commit -m ignore", "switch --detach"):
        git(command)
    assert len(vault.heartbeat(timed=True).distill.filed) == 1
    assert git("status --short") == ""
