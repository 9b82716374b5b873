import json
import os
import sysconfig
import tomllib
from datetime import date
from pathlib import Path

from memorykit.home import folders, registry

FACT = "The gateway times out after 30 seconds"


def test_hosts_and_worktrees_share_one_private_vault_that_outlives_them(
    home, project, run, git, commit
):
    commit()
    vault = run("install", "claude")["vault"]
    assert Path(vault).is_relative_to(home.resolve() / "memorykit")
    run("remember", "K", FACT)
    git("worktree", "add", "-q", project.parent / "feature")
    (project.parent / "feature/src").mkdir()
    os.chdir(project.parent / "feature/src")
    assert run("install", "codex")["vault"] == run("where")["vault"] == vault
    assert (project.parent / "feature/.codex/hooks.json").is_file()
    assert git("status", "--porcelain") == ""
    run("uninstall", "--all")
    assert FACT in (Path(vault) / "memory/knowledge.md").read_text()


def test_an_install_is_consent_for_the_global_vault_too(project, run):
    run("install", "claude", "--dry-run")
    assert registry.registrations() == []
    vault = Path(run("install", "claude")["vault"])
    assert {registration.vault for registration in registry.registrations()} == {
        vault,
        folders.global_vault(),
    }


def test_a_repository_with_a_memory_folder_is_not_taken_for_a_vault(project, save, run):
    save(project / "memory/README.md", "# The allocator\n")
    installed = run("install", "claude")
    assert run("where")["vault"] == installed["vault"] != str(project)
    assert "--shared" in installed["notes"][0]


def test_a_named_vault_is_named_to_the_host(project, root, cli, run):
    assert cli("install", "gemini", vault=root).code == 0
    run("install", "gemini")
    server = json.loads((project / ".gemini/settings.json").read_text())["mcpServers"]["memorykit"]
    assert server["args"][-3:] == ["--vault", str(root), "mcp"]


def test_openclaws_workspace_is_its_vault_and_old_logs_are_spared(home, save, run):
    save(home / ".openclaw/openclaw.json", "{agents: {defaults: {workspace: '~/claw'}}}")
    save(home / "claw/memory/2026-01-02.md", "- [K] Old\n")
    assert run("install", "openclaw")["vault"] == str(home.resolve() / "claw")
    config = tomllib.loads((home / "claw/.memorykit/config.toml").read_text())
    assert config["distill"]["trim_from"] == date.today()
    assert (home / "claw/skills/memorykit/SKILL.md").is_file()


def test_a_shared_vault_holds_only_memory_and_nothing_of_this_machine(
    home, project, save, run, git, commit
):
    save(project / "docs/gateway.md", "The gateway is written in Go.\n")
    run("install", "copilot")
    for host in ("claude", "codex"):
        assert run("install", host, "--shared")["vault"] == str(project)
    run("update")
    run("remember", "K", FACT)
    run("checkpoint", "save", "relay", "--goal", "Relay webhooks", "Test it")
    assert {hit["path"] for hit in run("search", "gateway")["hits"]} == {"memory/knowledge.md"}
    commit()
    tracked = git("ls-files").splitlines()
    assert {".mcp.json", ".agents/skills/memorykit/SKILL.md", "memory/knowledge.md"} < set(tracked)
    assert not [path for path in tracked if "checkpoints" in path]
    for path in tracked:
        text = (project / path).read_text(encoding="utf-8")
        assert str(home) not in text, path
        assert sysconfig.get_path("scripts") not in text, path


def test_a_teammate_doubles_nothing_and_removes_the_teams_files_only_on_purpose(
    project, run, git, commit, monkeypatch, tmp_path
):
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    run("install", "claude", "--shared")
    commit()
    git("clone", "-q", project, tmp_path / "clone")
    os.chdir(tmp_path / "clone")
    monkeypatch.setenv("MEMORYKIT_HOME", str(tmp_path / "teammate"))
    installed = run("install", "claude")
    assert (installed["vault"], installed["changes"]) == (str(Path.cwd()), [])
    assert run("uninstall", "claude")["changes"] == []
    run("uninstall", "claude", "--shared")
    assert not [path for path in Path(".claude").rglob("*") if path.is_file()]
    assert not Path(".mcp.json").exists()


def test_going_from_private_to_shared_moves_the_setup_and_names_the_old_vault(home, project, run):
    private = run("install", "claude")["vault"]
    run("remember", "K", FACT)
    assert private in run("install", "claude", "--shared")["notes"][0]
    assert not (project / ".claude/settings.local.json").exists()
    assert not (home / ".claude.json").exists()
    assert "memorykit" not in (project / ".git/info/exclude").read_text()


def test_a_moved_plain_folder_is_told_where_its_memories_are(project, run, cli):
    (project / ".git").rename(project.parent / "no git")
    old = run("install", "claude")["vault"]
    run("remember", "K", FACT)
    os.chdir(project.parent)
    os.chdir(project.rename(project.with_name("renamed")))
    assert "memorykit doctor" in cli("update", vault=None).out
    assert old in run("install", "claude")["notes"][0]
    assert cli("install", "claude", vault=old).code == 0
    assert FACT in run("context", "gateway times out")["text"]
