"""With no git on the PATH, as in a terminal that an IDE or a package manager opened."""

import pytest

from memorykit.home import git as git_files


@pytest.fixture
def lose_git(monkeypatch, tmp_path):
    return lambda: monkeypatch.setenv("PATH", str(tmp_path / "nothing"))


@pytest.mark.parametrize("index_version", [2, 4])
def test_doctor_and_update_leave_an_install_as_it_is(
    index_version, project, save, run, git, commit, snapshot, lose_git
):
    save(project / "AGENTS.md", "Tracked\n")
    commit()
    git("update-index", "--index-version", index_version)
    save(project / "GEMINI.md", "Not tracked\n")
    vaults = {run("install", host)["vault"] for host in ("claude", "codex", "gemini")}
    before = snapshot()
    lose_git()
    assert run("doctor")["healthy"]
    assert {outcome["vault"] for outcome in run("update")} == vaults
    assert snapshot() == before


def test_a_first_install_still_tells_tracked_files_from_others(
    project, save, run, commit, lose_git
):
    tracked = save(project / "AGENTS.md", "Tracked\n")
    save(project / "docs/GEMINI.md", "Tracked, with the same name\n")
    commit()
    untracked = save(project / "GEMINI.md", "Not tracked\n")
    lose_git()
    assert run("install", "codex")["vault"] == run("install", "gemini")["vault"]
    assert tracked.read_text() == "Tracked\n" and "memorykit" in untracked.read_text()


def test_the_index_is_read_as_git_reads_it(project, save, git, lose_git):
    tracked = [save(project / name, "") for name in ("a.md", "记忆/规则.md", "later/b.md")]
    others = [save(project / name, "") for name in ("b.md", "a.m", "规则.md")]
    git("add", *tracked[:2])
    git("add", "--intent-to-add", tracked[2])
    lose_git()
    assert [git_files.tracks(path) for path in (*tracked, *others)] == [True] * 3 + [False] * 3
