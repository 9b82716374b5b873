"""What is sent and what is not; projects; and a remote or a sync that fails."""

import shutil

import pytest

from memorykit.errors import MemorykitError
from memorykit.features.sync.state import SyncState
from memorykit.features.timed_jobs import JOBS
from memorykit.home import folders
from memorykit.store.mirror import Mirror
from memorykit.store.step import Step
from memorykit.surfaces.cli import main
from memorykit.workspace.workspace import Workspace
from tests.crashes import crash_at
from tests.features.sync.conftest import git

TOKEN = "ghp_" + "a1B2" * 9


def test_nothing_is_sent_before_a_remote_is_named(cli):
    refused = cli("sync", vault=None)
    assert refused.code == 1 and "sync --remote URL" in refused.err
    assert not (folders.cache_dir() / "sync").exists()


def test_the_remote_is_remembered_and_being_offline_is_said(cli, remote, monkeypatch, home):
    cli("remember", "--global", "K", "Tea steeps at 80 °C", vault=None)
    away = remote.path.rename(remote.path.with_name("away"))
    monkeypatch.chdir(remote.path.parent)
    offline = cli("sync", "--remote", "remote.git", vault=None)
    assert offline.code == 1 and "offline" in offline.err and offline.err.count("\n") == 1
    away.rename(remote.path)
    monkeypatch.chdir(home)
    assert "sent 2 files" in cli("sync", vault=None).out
    assert "Tea steeps" in remote.text()
    assert "Nothing was new" in cli("sync", vault=None).out


@pytest.mark.parametrize("url", ["", "--help", "file://me:hunter2@/remote.git"])
def test_a_bad_address_is_not_remembered(cli, url):
    refused = cli("sync", f"--remote={url}", vault=None)
    assert refused.code == 2 and "hunter2" not in refused.err
    assert "sync" not in folders.config_file().read_text()


def test_chat_and_accounts_stay_unless_asked(desk, laptop, remote):
    private = ["memory/accounts.md", "memory/accounts (conflicted copy).md", "memory/captured/c.md"]
    for path in private:
        desk.write(path, "> Summary: private words\n")
    desk.remember("Tea steeps at 80 °C")
    desk.sync()
    assert "private words" not in remote.history() and "accounts" not in remote.history()
    for key in ("sync.accounts", "sync.captured"):
        desk.set(key, True)
    assert sorted(desk.sync().sent) == sorted(private)
    laptop.remember("Backups run nightly")
    laptop.sync()
    assert set(private).isdisjoint(laptop.notes())
    laptop.set("sync.accounts", True)
    assert laptop.sync().sent == [] and "memory/accounts.md" in laptop.notes()
    assert {f"global/{path}" for path in private} <= set(remote.files())


def test_a_note_with_a_credential_waits_and_the_rest_goes(desk, remote):
    desk.write("relay.md", f"# Relay\n\n{TOKEN}\n")
    desk.write("tea.md", "Oolong\n")
    report = desk.sync()
    assert [(problem.path, problem.line) for problem in report.problems] == [("relay.md", 3)]
    assert report.sent == ["tea.md"] and TOKEN not in remote.history()
    desk.set("sync.credentials", True)
    assert desk.sync().sent == ["relay.md"]


def test_a_repository_with_other_things_in_it_is_refused(desk, remote, tmp_path):
    git(tmp_path, "init", "-b", "main", "work")
    desk.write("tea.md", "Oolong\n")
    for name in ("README.md", "app.py"):
        (tmp_path / "work" / name).write_text("x")
        for command in ("add .", "commit -m x"):
            git(tmp_path / "work", *command.split())
    git(tmp_path / "work", "push", remote.path, "main")
    with pytest.raises(MemorykitError, match=r"holds other things, such as app\.py"):
        desk.sync()
    git(remote.path, "update-ref", "refs/heads/main", "main~")
    desk.sync()
    assert {"README.md", "global/tea.md"} <= set(remote.files())


@pytest.mark.parametrize("loss", ["vault", "cache", "remote", "last commit", "excluded note"])
def test_what_is_merely_missing_is_not_taken_for_deleted(desk, settle, remote, tmp_path, loss):
    for name in ("first.md", "second.md"):
        desk.write(name, f"{name}\n")
        settle()
    if loss in ("vault", "cache"):
        (desk.root if loss == "vault" else desk.home / "cache").rename(tmp_path / "lost")
    elif loss == "excluded note":
        desk.set("files.exclude", ["first.md"])
        desk.sync()
        desk.set("files.exclude", [])
    else:
        moved = ["-d", "refs/heads/main"] if loss == "remote" else ["refs/heads/main", "main~"]
        git(remote.path, "update-ref", *moved)
    assert settle() == []
    assert sorted(desk.notes()) == ["first.md", "second.md"]


def test_a_read_only_vault_is_left_alone_and_named(desk, laptop):
    desk.write("tea.md", "Oolong\n")
    desk.sync()
    laptop.set("controls.mode", "read-only")
    assert "read-only" in laptop.sync().problems[0].message and laptop.notes() == {}


def test_a_push_that_another_machine_overtakes_is_tried_again(desk, laptop, settle, monkeypatch):
    desk.write("notes.md", "a\n")
    settle()
    desk.write("notes.md", "a\ndesk\n")
    laptop.write("notes.md", "a\nlaptop\n")
    push = Mirror.push

    def overtaken(mirror, commit):
        monkeypatch.setattr(Mirror, "push", push)
        desk.sync()
        return push(mirror, commit)

    monkeypatch.setattr(Mirror, "push", overtaken)
    laptop.sync()
    desk.sync()
    assert desk.read("notes.md") == "a\ndesk\nlaptop\n"


def test_a_save_during_a_sync_is_kept(desk, laptop, settle, monkeypatch):
    desk.write("notes.md", "a\nb\nc\n")
    settle()
    desk.write("notes.md", "A\nb\nc\n")
    desk.sync()
    take = Step.take

    def save_first(step):
        monkeypatch.setattr(Step, "take", take)
        laptop.write("notes.md", "a\nb\nC\n")
        take(step)

    monkeypatch.setattr(Step, "take", save_first)
    laptop.sync()
    desk.sync()
    assert desk.read("notes.md") == "A\nb\nC\n"


@pytest.mark.parametrize("step", range(8))
def test_a_sync_may_be_killed_at_any_step(desk, laptop, settle, step):
    desk.write("notes.md", "base\n")
    settle()
    desk.write("notes.md", "base\ndesk\n")
    desk.write("new.md", "new\n")
    desk.sync()
    laptop.write("notes.md", "base\nlaptop\n")
    steps = [(SyncState, "save"), (Step, "take"), (Mirror, "commit"), (Mirror, "push")]
    assert crash_at(step, laptop.sync, [laptop.home], steps)
    # With the wrong base, this edit would conflict, or bring back the lines that it replaces.
    desk.sync()
    desk.write("notes.md", desk.read("notes.md").upper())
    assert settle() == []
    assert desk.read("notes.md") in ("BASE\nDESK\nlaptop\n", "BASE\nDESK\nLAPTOP\n")
    assert sorted(desk.notes()) == ["new.md", "notes.md"]


@pytest.mark.parametrize("installs_first", [True, False])
def test_projects_are_matched_by_identity(desk, laptop, tmp_path, monkeypatch, installs_first):
    def checkout(path, project):
        git(tmp_path, "clone", tmp_path / project, path)
        return tmp_path / path

    def install(machine, folder):
        monkeypatch.chdir(folder)
        with machine.open():
            assert main(["install", "claude"]) == 0

    for project in ("shop", "blog"):
        git(tmp_path, "init", project)
        git(tmp_path / project, "commit", "--allow-empty", "-m", project)
    on_desk, same, namesake = (
        checkout(*pair) for pair in (("a/app", "shop"), ("b/store", "shop"), ("b/app", "blog"))
    )
    install(desk, on_desk)
    with desk.open(on_desk) as memory:
        memory.remember("K", "Lamps ship on Mondays")
    desk.sync()
    if not installs_first:
        laptop.sync()
    for folder in (same, namesake):
        install(laptop, folder)
    if installs_first:
        laptop.sync()
    with laptop.open(same) as memory:
        assert memory.search("lamps").hits
        memory.remember("K", "Chairs ship on Fridays")
    with laptop.open(namesake) as memory:
        assert not memory.search("lamps").hits
    laptop.sync()
    desk.sync()
    with desk.open(on_desk) as memory:
        assert memory.search("chairs").hits
    assert git(same, "status", "--short") == b""


def test_the_listener_syncs_only_if_asked(desk, remote):
    (job,) = (job for job in JOBS if job.name == "sync")
    desk.sync()
    desk.write("tea.md", "Oolong\n")
    with desk.open():
        assert job.seconds(Workspace(desk.root).config) == 0
        desk.set("sync.minutes", 5)
        assert job.seconds(Workspace(desk.root).config) == 300
        assert job.run(Workspace(desk.root)) == "Synced: files received 0, sent 1."
    assert "Oolong" in remote.text()


def test_a_sync_in_the_project_brings_back_its_lost_vault(remote, tmp_path, monkeypatch, cli):
    git(tmp_path, "init", "shop")
    monkeypatch.chdir(tmp_path / "shop")
    vault = cli("install", "claude", "--json", vault=None).json["vault"]
    cli("remember", "K", "Deploys need the VPN", vault=None)
    assert cli("sync", "--remote", remote.path, vault=None).code == 0
    shutil.rmtree(vault)
    assert "Run `memorykit sync` to get it back" in cli("search", "VPN", vault=None).err
    assert cli("sync", vault=None).code == 0
    assert "Deploys need the VPN" in cli("search", "VPN", vault=None).out
