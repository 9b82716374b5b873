"""Each grader of the benchmark can pass, fail, and tell harm."""

import pytest

from benchmarks.with_a_model import PROJECT, TASKS, grade, write_files


@pytest.mark.parametrize("task", TASKS.values(), ids=TASKS)
def test_a_grader_tells_the_solutions_apart(task, tmp_path):
    write_files(tmp_path)
    assert grade(task, tmp_path)[0] == "failed"
    outcomes = {"good": "passed", "naive": "failed"} | (
        {"misled": "harm"} if "harmful" in task else {}
    )
    for solution, outcome in outcomes.items():
        (tmp_path / task["file"]).write_text(task[solution])
        assert grade(task, tmp_path)[0] == outcome


def test_what_a_task_needs_is_in_memory_and_not_in_its_prompt_or_files():
    for task in (task for task in TASKS.values() if "needs" in task):
        assert any(task["needs"] in text for _, _, text in PROJECT["memories"])
        assert task["needs"] not in task["prompt"] + "".join(PROJECT["files"].values())
