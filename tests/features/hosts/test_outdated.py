"""What the user is told when an upgrade or a move has left a setup behind."""

import os

from memorykit.features.hosts.outdated import take_setup_news
from memorykit.features.hosts.table import HOSTS


def test_nothing_is_said_of_a_current_setup_or_of_none(project, run):
    run("install", "gemini", "--user")
    for host in HOSTS.keys() - {"codex"}:
        run("install", host)
    assert [host for host in HOSTS if take_setup_news(host, project)] == []


def test_a_move_is_told_once_to_the_host_that_lost_its_server(project, run, snapshot):
    run("install", "claude")
    run("install", "codex")
    assert take_setup_news("claude", project) is None
    os.chdir(project.parent)
    os.chdir(moved := project.rename(project.with_name("moved")))
    run("where")
    before = snapshot()
    assert take_setup_news("claude", moved, deadline=0) is None
    assert "(MCP server)" in take_setup_news("claude", moved)
    assert take_setup_news("claude", moved) is None
    assert take_setup_news("codex", moved) is None
    assert snapshot() == before


def test_a_broken_file_is_left_to_doctor(project, run):
    run("install", "claude")
    (project / ".claude/settings.local.json").write_text("{")
    assert take_setup_news("claude", project) is None


def test_update_does_not_repeat_what_install_merely_offered(project, run):
    assert len(run("install", "codex")["steps"]) == 4
    (trust, approve) = run("update")[0]["steps"]
    assert "trust the project" in trust and "/hooks" in approve
