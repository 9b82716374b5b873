import json
import os
import shutil
import sys
import tomllib
from pathlib import Path

import pytest

from memorykit.features.hosts import guidance, launch
from memorykit.features.hosts.table import HOSTS

JSONC = '// mine\r\n{\r\n\t"mcpServers": { }, /* 注释 */\r\n\t"hooks": {},\r\n}'
THEIRS = {
    "{project}/AGENTS.md": "# 规则\r\n\r\nBe brief.",
    "{project}/GEMINI.md": "",
    "{project}/.claude/settings.local.json": '{"hooks":{"SessionStart":[{"hooks":[]}]}}',
    "{project}/.codex/config.toml": 'model = "x"  # mine',
    "{project}/.cursor/mcp.json": JSONC,
    "{project}/.gemini/settings.json": JSONC,
    "{project}/.mcp.json": "{}\n",
    "{project}/opencode.jsonc": JSONC,
    "{home}/.claude.json": '\ufeff{\n  "projects": {}\n}',
    "{home}/.codex/config.toml": "# mine\n",
    "{home}/.cursor/mcp.json": JSONC,
    "{home}/.gemini/settings.json": JSONC,
    "{home}/.dsh/cordis.patch.yml": "# mine\n- id: a\n  on: !!js x.y\n",
    "{home}/.openclaw/openclaw.json": "{\n  // mine\n  plugins: {load: {paths: ['/p',]}},\n}\n",
    "{home}/.openclaw/workspace/AGENTS.md": "# Claw\n",
}


@pytest.fixture
def lived_in(home, project, save):
    for path, content in THEIRS.items():
        save(Path(path.format(home=home, project=project)), content)


def read_json(path):
    return json.loads(Path(path).read_bytes())


@pytest.mark.parametrize("flags", [(), ("--user",)])
@pytest.mark.parametrize("host", HOSTS)
def test_install_is_idempotent_and_uninstall_gives_back_every_byte(
    host, flags, lived_in, run, snapshot
):
    before = snapshot()
    installed = run("install", host, *flags)
    roles = {role for change in installed["changes"] for role in change["roles"]}
    assert roles >= {"skills", "MCP server", "hooks"}
    assert "guidance" in roles or "Skipped the guidance" in installed["notes"][0]
    for change in installed["changes"]:
        if change["action"] == "changed":
            assert Path(change["backup"]).read_bytes() == before[Path(change["path"])]
    assert run("install", host, *flags)["changes"] == []
    run("uninstall", host, *flags)
    assert snapshot() == before


def test_all_hosts_together_leave_git_clean_and_nothing_behind(home, run, snapshot, git):
    (home / ".openclaw/workspace").mkdir(parents=True)
    before = snapshot()
    for host in HOSTS:
        run("install", host)
    assert git("status", "--porcelain") == ""
    assert [outcome["changes"] for outcome in run("update")] == [[]] * len(HOSTS)
    run("uninstall", "--all")
    assert snapshot() == before


def test_tracked_files_are_never_changed_and_the_users_take_their_place(
    home, lived_in, commit, git, run
):
    commit()
    notes = {host: run("install", host)["notes"] for host in HOSTS}
    assert git("status", "--porcelain") == ""
    assert any("git tracks" in note and "config.toml" in note for note in notes["codex"])
    assert "[mcp_servers.memorykit]" in (home / ".codex/config.toml").read_text()
    assert guidance.START in (home / ".codex/AGENTS.md").read_text()
    assert "--vault" not in (home / ".cursor/mcp.json").read_text(encoding="utf-8")


def test_a_user_file_in_a_dotfiles_repository_is_skipped(home, project, save, git, run):
    settings = save(home / ".claude/settings.json", "{}")
    git("-C", home / ".claude", "init", "-q")
    git("-C", home / ".claude", "add", "-A")
    assert "Skipped the hooks: git tracks" in run("install", "claude", "--user")["notes"][0]
    assert settings.read_text() == "{}"
    run("install", "claude", "--user", "--shared")
    assert '"memorykit hook --host claude"' in settings.read_text()


def test_a_dry_run_shows_the_diff_masked_and_writes_nothing(home, project, save, cli):
    key = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    save(home / ".claude.json", json.dumps({"token": key}))
    before = sorted([*home.rglob("*"), *project.rglob("*")])
    done = cli("install", "claude", "--dry-run", vault=None)
    assert "hook --host claude" in done.out
    assert key not in done.out
    assert sorted([*home.rglob("*"), *project.rglob("*")]) == before


@pytest.mark.parametrize(
    ("host", "path", "content"),
    [
        ("claude", ".claude/settings.local.json", '{"hooks": '),
        ("claude", ".claude/settings.local.json", '{"hooks": {"SessionStart": "x"}}'),
        ("codex", ".codex/config.toml", "model = "),
        ("codex", ".codex/config.toml", "mcp_servers = 3"),
        ("codex", "AGENTS.md", f"{guidance.START}\nMine\n"),
        ("gemini", ".gemini/settings.json", b'{"a": "\xff"}'),
    ],
)
def test_an_unreadable_config_stops_everything(
    host, path, content, home, project, save, cli, snapshot
):
    broken = save(project / path, content)
    before = snapshot()
    done = cli("install", host, vault=None)
    assert (done.code, done.err.count("\n")) == (1, 1)
    assert str(broken) in done.err
    assert snapshot() == before
    assert not (home / "memorykit/data/projects").exists()


def test_a_write_that_fails_takes_back_the_others(project, save, cli, snapshot):
    save(project / ".codex", "a file where a folder is needed")
    before = snapshot()
    assert cli("install", "codex", vault=None).code == 1
    assert snapshot() == before


def test_what_the_user_adds_after_install_survives_update_and_uninstall(project, run):
    run("install", "claude")
    run("install", "codex")
    path, toml = project / ".claude/settings.local.json", project / ".codex/config.toml"
    settings = read_json(path)
    theirs = {"type": "command", "command": "say hi"}
    settings["hooks"]["SessionStart"][0]["hooks"].append(theirs)
    path.write_text("// mine\n" + json.dumps(settings))
    toml.write_text(toml.read_text() + "tool_timeout_sec = 5\n\n# mine\n[tui]\nx = 1\n")
    assert [outcome["changes"] for outcome in run("update")] == [[], []]
    run("uninstall", "--all")
    assert path.read_text() == "// mine\n" + json.dumps(
        {"hooks": {"SessionStart": [{"hooks": [theirs]}]}}
    )
    assert toml.read_text().strip() == "# mine\n[tui]\nx = 1"


def test_an_edited_skill_is_the_users(project, run):
    run("install", "claude")
    skill = project / ".claude/skills/memorykit/SKILL.md"
    edited = skill.read_bytes().replace(b"# Memory", b"# My memory")
    skill.write_bytes(edited)
    assert str(skill) in run("update", "claude")[0]["notes"][-1]
    run("uninstall", "claude")
    assert skill.read_bytes() == edited


def test_hosts_that_share_files_survive_each_others_uninstall(project, run, git):
    run("install", "codex")
    run("install", "opencode")
    assert "guidance, skills" in run("uninstall", "codex")["notes"][0]
    assert run("update", "opencode")[0]["changes"] == []
    assert git("status", "--porcelain") == ""
    run("uninstall", "opencode")
    assert [path.name for path in project.iterdir()] == [".git"]


def test_no_new_file_hides_the_users_instructions(project, save, run):
    save(project / "CLAUDE.md", "Mine\n")
    override = save(project / "AGENTS.override.md", "Mine\n")
    for host in ("opencode", "codex", "claude"):
        run("install", host)
    assert guidance.START in (project / "CLAUDE.md").read_text()
    assert guidance.START in override.read_text()
    assert not (project / "AGENTS.md").exists()
    assert not (project / "CLAUDE.local.md").exists()


def test_update_follows_a_moved_program_without_doubling_hooks(project, run, monkeypatch, tmp_path):
    run("install", "codex")
    monkeypatch.setattr(launch.sysconfig, "get_path", lambda _: str(tmp_path))
    run("update")
    server = tomllib.loads((project / ".codex/config.toml").read_text())["mcp_servers"]["memorykit"]
    assert server["command"] == sys.executable
    [group] = read_json(project / ".codex/hooks.json")["hooks"]["SessionStart"]
    assert "-m memorykit hook" in group["hooks"][0]["command"]


def test_user_wide_hooks_are_not_doubled_in_a_project(project, run):
    run("install", "codex", "--user")
    run("install", "codex")
    assert not (project / ".codex/hooks.json").exists()


def test_no_trust_is_granted(lived_in, run, snapshot):
    steps = {host: " ".join(run("install", host)["steps"]) for host in HOSTS}
    written = b"".join(filter(None, snapshot().values()))
    for grant in (b"trust_level", b"TrustDialog", b"permissions", b"approval", b"allowConv"):
        assert grant not in written
    assert "/hooks" in steps["codex"]
    assert "allowConversationAccess" in steps["openclaw"]


def test_a_moved_config_folder_is_remembered(project, run, monkeypatch, tmp_path):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "work"))
    run("install", "claude", "--user")
    assert "memorykit" in read_json(tmp_path / "work/.claude.json")["mcpServers"]
    monkeypatch.delenv("CLAUDE_CONFIG_DIR")
    run("uninstall", "claude", "--user")
    assert not (tmp_path / "work").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="needs links and file modes")
def test_links_and_modes_stay_and_no_link_leads_out_of_a_project(home, project, save, run):
    real = save(home / "dotfiles/gemini.json", "{}")
    real.chmod(0o600)
    (home / ".gemini").mkdir()
    (home / ".gemini/settings.json").symlink_to(real)
    profile = save(home / ".profile", "# mine\n")
    (project / "GEMINI.md").symlink_to(profile)
    run("install", "gemini", "--shared")
    run("install", "gemini", "--user")
    assert profile.read_text() == "# mine\n"
    assert (home / ".gemini/settings.json").is_symlink()
    assert ("mcpServers" in read_json(real), real.stat().st_mode & 0o777) == (True, 0o600)


def test_a_deleted_project_can_be_uninstalled(home, project, run):
    run("install", "claude")
    os.chdir(home)
    shutil.rmtree(project, ignore_errors=True)
    run("uninstall", "claude", "--project", project)
    assert not (home / ".claude.json").exists()
    assert not project.exists()


def test_with_no_record_a_projects_files_are_cleared_and_the_users_are_not(home, project, run):
    run("install", "deepseek")
    shutil.rmtree(home / "memorykit/data/hosts")
    run("uninstall", "deepseek")
    assert not (project / "AGENTS.md").exists()
    assert "memorykit" in (home / ".dsh/cordis.patch.yml").read_text()


def test_one_broken_host_does_not_hold_up_the_update_of_another(project, run, cli):
    run("install", "codex")
    run("install", "cursor")
    (project / ".codex/hooks.json").write_text("{")
    (project / ".cursor/hooks.json").unlink()
    done = cli("update", vault=None)
    assert (done.code, "hooks.json cannot be read" in done.err) == (1, True)
    assert read_json(project / ".cursor/hooks.json")["version"] == 1


@pytest.mark.parametrize(
    ("arguments", "code", "words"),
    [
        (["install", "cluade"], 2, "Did you mean claude"),
        (["install", "claude"], 1, "--user"),
        (["install", "claude", "--project", "nowhere"], 2, "no folder"),
        (["update", "claude", "--user"], 1, "not installed"),
        (["uninstall"], 2, "--all"),
    ],
)
def test_mistakes_get_one_line(arguments, code, words, cli):
    done = cli(*arguments, vault=None)
    assert (done.code, words in done.err, done.err.count("\n")) == (code, True, 1), done
