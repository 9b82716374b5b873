"""Installs that the real version 0.1, taken from this repository's history, has made."""

import io
import json
import os
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

from memorykit.home import checkouts, locate, registry

RELEASE = "3e79748"
#: Runs each [folder, *arguments] in one process, and prints what each printed.
DRIVER = """
import json, os, sys
from memorykit.surfaces.cli import main
for folder, *arguments in json.loads(sys.argv[1]):
    os.chdir(folder)
    assert main([*arguments, "--json"]) == 0
"""


@pytest.fixture(scope="module")
def release_source(tmp_path_factory):
    command = ["git", "archive", "--format=zip", RELEASE, "memorykit", "indexer", "listener"]
    archive = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True)
    if archive.returncode:
        pytest.skip("needs the repository's history")
    folder = tmp_path_factory.mktemp("release")
    zipfile.ZipFile(io.BytesIO(archive.stdout)).extractall(folder)
    return folder


@pytest.fixture
def release(release_source):
    """release((folder, *arguments), ...): the vault that each of those commands reports."""

    def run(*commands):
        given = json.dumps([list(map(str, command)) for command in commands])
        environment = {**os.environ, "PYTHONPATH": str(release_source)}
        output = subprocess.check_output(
            [sys.executable, "-c", DRIVER, given],
            cwd=release_source,
            env=environment,
            encoding="utf-8",
        )
        vaults = []
        while output := output.strip():
            result, end = json.JSONDecoder().raw_decode(output)
            vaults.append(Path(result["vault"]))
            output = output[end:]
        return vaults

    return run


def test_every_kind_of_install_keeps_its_vault(
    code, release, repository, clone, git, run, where, monkeypatch
):
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    private, shared = repository("private"), repository("shared")
    second = clone(private, "second clone")
    inner, named, named_too = map(repository, ("work/inner", "named", "named too"))
    git("-C", private, "-c", "protocol.file.allow=always", "submodule", "add", shared, "sub")
    git("clone", "-q", "--bare", shared, code / "bare/.bare")
    git("-C", code / "bare/.bare", "worktree", "add", "-q", "--detach", "../main")
    (code / "plain").mkdir()
    usual = [private, second, inner, private / "sub", code / "bare/main", code / "plain"]
    _, *vaults = release(
        (code, "init", "work"),
        *((folder, "install", "claude") for folder in usual),
        (shared, "install", "codex", "--shared"),
        *((folder, "--vault", code / "notes", "install", "codex") for folder in (named, named_too)),
    )
    folders = [*usual, shared, named, named_too]
    assert not (private / ".git/memorykit-id").exists() and len(set(vaults)) == 8
    assert list(map(where, folders)) == vaults
    assert run("doctor")["healthy"]
    assert all(locate.locate(None, folder).is_trusted for folder in folders)
    assert [Path(outcome["vault"]) for outcome in run("update")] == vaults
    assert list(map(where, folders)) == vaults
    assert all(len(identities) == 1 for identities in checkouts.private_vaults().values())


def test_an_old_install_is_followed_when_it_moves_before_or_after_the_upgrade(
    release, repository, clone, move, where, install
):
    early, late = repository("early"), repository("late")
    vaults = release((early, "install", "claude"), (late, "install", "claude"))
    assert where(move(early, "moved early")) == vaults[0]
    moved = move(late, "moved late")
    assert where(clone(repository("stranger"), "early")) is None
    assert where(moved) == vaults[1] and registry.registration(vaults[1]).project == moved
    clone(moved, "second clone")
    assert install() == vaults[1]


def test_a_moved_old_install_does_not_get_a_deleted_neighbours_vault(
    release, repository, move, where
):
    gone, far = repository("gone"), repository("far/shop")
    release((gone, "install", "claude"), (far, "install", "claude"))
    move(gone, "far/elsewhere")
    assert where(move(far, "store")) is None


def test_hooks_that_a_teammate_committed_with_the_old_version_are_not_doubled(
    release, repository, clone, commit, install, monkeypatch
):
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    shop = repository("shop")
    release((shop, "install", "claude", "--shared"))
    commit()
    mine = clone(shop, "mine")
    assert install() == mine and not (mine / ".claude/settings.local.json").exists()


def test_an_old_private_install_that_a_pull_made_shared_is_private_again(
    release, repository, save, where
):
    shop = repository("shop")
    [vault] = release((shop, "install", "claude"))
    save(shop / ".memorykit/config.toml", "")
    assert release((shop, "install", "claude")) == [shop]
    assert where() == vault and locate.locate().team_vault == shop
