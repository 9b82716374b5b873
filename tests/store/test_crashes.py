"""A change is cut off before each call that changes the disk, in turn."""

import os
import shutil

import pytest

from memorykit.config import Config
from memorykit.errors import MemorykitError
from memorykit.store import journal
from memorykit.store.step import Step
from memorykit.workspace.workspace import Workspace
from tests.crashes import crash_at

OLD = {"log.md": "# Log\n- item\n", "skills.md": "# Skills\n", "old.md": "moved\n"}
PLAN = {"new.md": "moved\n", "skills.md": "# Skills\nitem\n", "log.md": "# Log\n- filed\n"}


@pytest.fixture
def dies(root, store):
    """dies(function, step): crash it at that step. False if it finishes first."""
    return lambda function, step: crash_at(step, function, [root, store.kept])


@pytest.fixture
def crash(either_way, root, store, write, change, dies):
    """Start afresh and die at a step of the plan. False once the plan outlives the step."""

    def at(step):
        for folder in (root, store.kept):
            shutil.rmtree(folder, ignore_errors=True)
        for path, text in OLD.items():
            write(path, text)
        return dies(lambda: change({**PLAN, "old.md": None}), step)

    return at


def test_the_next_command_completes_a_plan_or_takes_it_back(crash, store, tree):
    outcomes = []
    while crash(len(outcomes)):
        visible = "".join(text for path, text in tree().items() if path.endswith(".md"))
        assert "item" in visible and "moved" in visible
        store.recover()
        assert (tree(), len(store.changelog.sizes())) in [(OLD, 0), (PLAN, 1)]
        assert store.journal.entries() == []
        outcomes.append(tree())
    assert OLD in outcomes and PLAN in outcomes


def test_what_is_appended_after_a_crash_stays(crash, store, root, tree):
    step = 0
    while crash(step):
        for name in ("log.md", "skills.md"):
            with (root / name).open("ab") as file:
                file.write(b"later\n")
        store.recover()
        assert tree() in [
            {**was, "log.md": was["log.md"] + "later\n", "skills.md": was["skills.md"] + "later\n"}
            for was in (OLD, PLAN)
        ]
        step += 1


@pytest.mark.skipif(os.name == "nt", reason="an open file cannot be replaced there")
def test_a_late_append_is_carried_over_once(
    either_way, root, store, write, change, tree, dies, monkeypatch
):
    def rewrite_beside_an_appender():
        with write("log.md", "- one\n- ping\n").open("ab", buffering=0) as log:

            def append_late(steps):
                if not log.closed:
                    log.write(b"- ping\n")
                    log.close()

            monkeypatch.setattr(journal, "_wait_for_writers", append_late)
            change({"log.md": "- ONE\n- ping\n"})

    outcomes = []
    while dies(rewrite_beside_an_appender, len(outcomes)):
        store.recover()
        outcomes.append(tree())
    assert outcomes[-1] == tree() == {"log.md": "- ONE\n- ping\n- ping\n"}
    assert max(outcome["log.md"].count("ping") for outcome in outcomes) == 2


def crash_after_trimming(crash, read):
    assert any(crash(step) and read("log.md") == PLAN["log.md"] for step in range(50))


def test_recovery_can_be_killed_too(crash, store, tree, read, dies):
    first = next(step for step in range(50) if crash(step) and read("log.md") == PLAN["log.md"])
    step = 0
    while crash(first) and dies(store.recover, step):
        store.recover()
        assert tree() == OLD
        step += 1
    assert step > 5


def test_an_edit_after_a_crash_keeps_the_text_that_it_depends_on(crash, store, write, read, tree):
    crash_after_trimming(crash, read)
    write("log.md", "# Log\n- filed, and reworded\n")
    store.recover()
    assert tree() == {**PLAN, "log.md": "# Log\n- filed, and reworded\n", "old.md": "moved\n"}
    assert [change.action for change in store.changelog.changes()] == ["edit (interrupted)"]


@pytest.mark.parametrize(
    ("content", "message"), [(b"?", "is damaged"), (b'{"format": 2}\n', "newer memorykit")]
)
def test_an_unreadable_journal_stops_writing_but_not_reading(
    crash, store, read, change, content, message
):
    crash_after_trimming(crash, read)
    store.journal.entries()[0].write_bytes(content)
    store.recover()
    with pytest.raises(MemorykitError, match=message):
        change({"a.md": "a"})


def test_a_config_that_is_taken_back_is_not_used(root, store, change):
    contents = {".memorykit/config.toml": 'language = "zh"\n', "a.md": "a"}
    assert crash_at(1, lambda: change(contents), [root, store.kept], [(Step, "take")])
    assert "zh" in (root / ".memorykit/config.toml").read_text()
    assert Workspace(root).config.language == Config().language


@pytest.mark.parametrize("later", ["", "later\n"])
@pytest.mark.parametrize("step", [0, 1])
def test_a_move_whose_staged_files_were_cleaned_away_is_not_called_complete(
    either_way, root, store, write, change, tree, step, later
):
    old = {"to.md": "# To\n", "from.md": "# From\nentry\nother\n"}
    for path, text in old.items():
        write(path, text)
    move = {"to.md": "# To\nentry\n", "from.md": "# From\nother\n"}
    assert crash_at(step, lambda: change(move), [root, store.kept], [(Step, "take")])
    for staged in root.glob(".memorykit-*"):
        staged.unlink()
    for path in old:
        write(path, later + tree()[path])
    store.recover()
    assert tree() == {path: later + text for path, text in old.items()}
    assert list(store.changelog.changes()) == []
