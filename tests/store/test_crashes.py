"""A process is killed before each call that changes the disk, in turn."""

import os
import shutil
import signal
from itertools import count

import pytest

from memorykit.config import Config
from memorykit.errors import MemorykitError
from memorykit.store import disk, journal
from memorykit.store.step import Step
from memorykit.workspace.workspace import Workspace

OLD = {"log.md": "# Log\n- item\n", "skills.md": "# Skills\n", "old.md": "moved\n"}
PLAN = {"new.md": "moved\n", "skills.md": "# Skills\nitem\n", "log.md": "# Log\n- filed\n"}


def dying(function, step):
    def run():
        calls = count()

        def fatal(original):
            def call(*arguments, **options):
                if next(calls) == step:
                    os.kill(os.getpid(), signal.SIGKILL)
                return original(*arguments, **options)

            return call

        for name in ("rename", "replace", "link", "unlink", "utime"):
            setattr(os, name, fatal(getattr(os, name)))
        disk.exchange, disk.append = fatal(disk.exchange), fatal(disk.append)
        function()

    return run


@pytest.fixture
def crash(either_way, root, store, write, change, in_child):
    """Start afresh and die at a step of the plan. False once the plan outlives the step."""

    def at(step):
        for folder in (root, store.kept):
            shutil.rmtree(folder, ignore_errors=True)
        for path, text in OLD.items():
            write(path, text)
        code = in_child(dying(lambda: change({**PLAN, "old.md": None}), step))
        assert code in (0, -signal.SIGKILL)
        return code != 0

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
            with (root / name).open("a") as file:
                file.write("later\n")
        store.recover()
        assert tree() in [
            {**was, "log.md": was["log.md"] + "later\n", "skills.md": was["skills.md"] + "later\n"}
            for was in (OLD, PLAN)
        ]
        step += 1


def test_a_late_append_is_carried_over_once(either_way, root, store, write, change, tree, in_child):
    def rewrite_beside_an_appender():
        with write("log.md", "- one\n- ping\n").open("ab", buffering=0) as log:
            journal._wait_for_writers = lambda steps: (log.write(b"- ping\n"), log.close())
            change({"log.md": "- ONE\n- ping\n"})

    outcomes = []
    while in_child(dying(rewrite_beside_an_appender, len(outcomes))):
        store.recover()
        outcomes.append(tree())
    assert outcomes[-1] == tree() == {"log.md": "- ONE\n- ping\n- ping\n"}
    assert max(outcome["log.md"].count("ping") for outcome in outcomes) == 2


def crash_after_trimming(crash, read):
    assert any(crash(step) and read("log.md") == PLAN["log.md"] for step in range(50))


def test_recovery_can_be_killed_too(crash, store, tree, read, in_child):
    first = next(step for step in range(50) if crash(step) and read("log.md") == PLAN["log.md"])
    step = 0
    while crash(first) and in_child(dying(store.recover, step)):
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


def test_a_config_that_is_taken_back_is_not_used(root, change, in_child):
    def die_after_the_config():
        take = Step.take
        Step.take = lambda step: (take(step), os._exit(9))
        change({".memorykit/config.toml": 'language = "zh"\n', "a.md": "a"})

    assert in_child(die_after_the_config) == 9
    assert Workspace(root).config.language == Config().language
