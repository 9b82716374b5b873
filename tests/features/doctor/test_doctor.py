import re
import shutil
from pathlib import Path

import pytest

from memorykit.home import folders, registry
from tests.features.hosts.conftest import as_typed


@pytest.fixture
def doctor(cli):
    def examine(status):
        done = cli("doctor", "--json", vault=None)
        findings = done.json["findings"]
        assert done.code == any(finding["status"] == "fault" for finding in findings)
        assert all(finding["fix"] for finding in findings if finding["status"] != "ok")
        return [finding for finding in findings if finding["status"] == status]

    return examine


def fix_command(finding):
    return as_typed(re.search(r"`memorykit (.*?)`", finding["fix"])[1])


def test_a_sound_setup_has_no_fault_and_every_part_is_checked(project, run, doctor):
    run("install", "claude")
    run("remember", "K", "The gateway times out after 30 seconds")
    assert doctor("fault") == []
    checked = {finding["subject"] for finding in doctor("ok")}
    assert checked == {"config", "vault", "index", "model", "listener", "claude"}


@pytest.mark.parametrize(
    "damage",
    [
        lambda project, _: (project / ".codex/hooks.json").unlink(),
        lambda project, _: (project / "AGENTS.md").write_text("Rewritten\n"),
        lambda project, _: (project / ".codex/config.toml").write_text(
            '[mcp_servers.memorykit]\ncommand = "/gone/memorykit"\n'
        ),
        lambda _, vault: shutil.rmtree(vault),
    ],
)
def test_the_fix_that_it_gives_repairs_the_host(damage, project, run, doctor):
    damage(project, run("install", "codex")["vault"])
    run(*fix_command(next(finding for finding in doctor("fault") if finding["subject"] == "codex")))
    assert doctor("fault") == []


def test_trust_that_is_still_missing_is_a_warning(home, project, save, run, doctor):
    run("install", "codex")
    assert "trust the project" in doctor("warning")[0]["fix"]
    save(home / ".codex/config.toml", f"[projects.'{project.as_posix()}']\ntrust_level = 'trusted'")
    assert doctor("warning") == []


def test_a_setting_that_switches_hooks_off_is_a_fault(home, project, save, run, doctor):
    run("install", "claude")
    save(home / ".claude/settings.json", '{"disableAllHooks": true}')
    assert "disableAllHooks" in doctor("fault")[0]["fix"]


def test_a_broken_config_is_reported_once_and_the_hosts_are_still_checked(project, run, doctor):
    run("install", "claude")
    folders.config_file().write_text("index = [")
    assert [finding["subject"] for finding in doctor("fault")] == ["config"]
    assert "claude" in {finding["subject"] for finding in doctor("ok")}


def test_a_missing_model_is_named_and_not_fetched(vectors, doctor, monkeypatch, tmp_path):
    monkeypatch.setenv("MEMORYKIT_MODELS", str(tmp_path / "models"))
    (folders.global_vault() / "memory").mkdir(parents=True)
    (folders.global_vault() / "memory/tea.md").write_text("Tea steeps at 80 degrees.\n")
    assert "not distilled on a timer" in doctor("warning")[0]["message"]
    registry.register(folders.global_vault())
    assert [finding["subject"] for finding in doctor("warning")] == ["index", "model"]
    assert not (tmp_path / "models").exists()


def test_a_damaged_index_is_rebuilt_and_a_paused_vault_is_named(project, run, doctor):
    vault = Path(run("install", "cursor")["vault"])
    run("remember", "K", "The gateway times out after 30 seconds")
    run("config", "set", "controls.mode", "paused")
    doctor("ok")
    for file in filter(Path.is_file, folders.index_dir(vault).iterdir()):
        file.write_bytes(b"damage" * 1000)
    assert any("passages: 1)" in finding["message"] for finding in doctor("ok"))
    [paused] = doctor("warning")
    run(*fix_command(paused))
    assert doctor("warning") == []


def test_a_running_listener_is_seen(cli_process, doctor):
    started = cli_process("listen", "--background", "--json", vault=None).json
    try:
        assert any(f"process {started['pid']}" in finding["message"] for finding in doctor("ok"))
    finally:
        cli_process("listen", "--stop", vault=None)


def test_a_new_worktree_is_told_that_it_lacks_hooks(project, run, git, commit, doctor, monkeypatch):
    def lacking():
        return [finding for finding in doctor("warning") if "lacks the hooks" in finding["message"]]

    run("install", "claude")
    run("install", "gemini")
    run("install", "gemini", "--user")
    run("install", "codex", "--shared")
    commit()
    assert lacking() == []
    git("worktree", "add", "-q", project.parent / "feature")
    monkeypatch.chdir(project.parent / "feature")
    [finding] = lacking()
    run(*fix_command(finding))
    assert finding["subject"] == "claude" and lacking() == []


def test_update_does_not_install_in_another_project_at_the_same_path(project, run, git, doctor):
    run("install", "claude")
    (project / ".git").rename(project.parent / "gone")
    git("init", "-q")
    assert run("update") == [] == doctor("fault")
    assert any("which is gone" in finding["message"] for finding in doctor("warning"))


def test_claude_codes_own_notes_are_offered_until_they_have_come_in(
    home, project, save, run, doctor
):
    def offers():
        return [finding for finding in doctor("warning") if "of its own" in finding["message"]]

    run("install", "claude")
    own = home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project)) / "memory"
    save(own / "MEMORY.md", "- [Kiln](kiln.md): its port\n")
    save(own / "kiln.md", "---\nname: Kiln\ntype: project\n---\nThe kiln listens on port 7311.\n")
    [offer] = offers()
    run(*fix_command(offer))
    assert "7311" in run("context", "kiln port")["text"] and offers() == []
