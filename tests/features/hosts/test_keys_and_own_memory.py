import json
import os
import re
import time
import tomllib

from memorykit.features.hosts.editor import backup_folder
from tests.features.hosts.conftest import as_typed


def test_codex_and_gemini_are_asked_for_the_key_by_name(project, run, monkeypatch):
    monkeypatch.setenv("SHOP_LLM_KEY", "the-secret")
    run("install", "codex"), run("install", "gemini")
    codex, gemini = project / ".codex/config.toml", project / ".gemini/settings.json"
    codex.write_text(codex.read_text().replace('env_vars = ["', 'env_vars = ["MINE", "'))
    run("config", "set", "llm.key_env", "SHOP_LLM_KEY")
    run("update")
    passed_on = tomllib.loads(codex.read_text())["mcp_servers"]["memorykit"]["env_vars"]
    assert {"MINE", "SHOP_LLM_KEY", "HF_ENDPOINT", "all_proxy"} <= set(passed_on)
    environment = json.loads(gemini.read_text())["mcpServers"]["memorykit"]["env"]
    assert environment["SHOP_LLM_KEY"] == "${SHOP_LLM_KEY:-}"
    assert "the-secret" not in codex.read_text() + gemini.read_text()


def test_old_backups_go_but_for_the_newest_and_what_uninstall_needs(project, save, run):
    agents = save(project / "AGENTS.md", "First\n")
    run("install", "codex")
    for days_ago, text in (90, "Second\n"), (80, "Third\n"), (70, "Fourth\n"):
        for backup in backup_folder().iterdir():
            if backup.stat().st_mtime > time.time() - 3600:
                os.utime(backup, (time.time() - days_ago * 86_400,) * 2)
        agents.write_text(text)
        run("update")
    assert len(list(backup_folder().glob("*AGENTS.md"))) == 4
    run("config", "set", "backups.keep_days", "30")
    run("update")
    kept = {backup.read_text() for backup in backup_folder().glob("*AGENTS.md")}
    assert kept == {"First\n", "Fourth\n"}


def test_install_offers_claude_codes_own_memory_until_it_is_read(home, project, save, run):
    def offers():
        steps = run("install", "claude")["steps"]
        return [
            as_typed(line) for line in re.findall(r"`memorykit (.*?memory['\"]?)`", " ".join(steps))
        ]

    assert offers() == []
    name = re.sub(r"[^A-Za-z0-9]", "-", str(project))
    save(home / ".claude/projects" / name / "memory/kiln.md", "The kiln listens on port 7311.\n")
    run("config", "set", "recall.sources", save(home / "notes/a.md", "Tea\n").parent)
    bring_in, read = offers()
    assert "migrate" in bring_in
    assert len(run(*read)["value"]) == 2
    assert "7311" in run("context", "kiln port")["text"] and offers() == []
