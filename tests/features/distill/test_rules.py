"""Run the cases in cases/, whose README says how to read them."""

import re
from pathlib import Path

import pytest

from memorykit import Vault

CASES = Path(__file__).parent / "cases"
STEP = re.compile(r"^````markdown (\w+) ?(\S*)\n(.*?)^````$", re.MULTILINE | re.DOTALL)


def cases():
    for file in sorted(CASES.glob("[0-9]*.md")):
        steps = file.read_text(encoding="utf-8").split("\n## Case: ")[1:]
        for case in steps:
            title = case.partition("\n")[0]
            yield pytest.param(STEP.findall(case), id=f"{file.stem}: {title}")


def distill(root, clock):
    with Vault.open(root, clock=clock) as vault:
        return vault.distill()


@pytest.mark.parametrize("steps", list(cases()))
def test_rule(steps, root, clock, write, read):
    assert steps[-1][0] in ("after", "skipped")
    report = None
    for kind, path, text in steps:
        if kind in ("after", "skipped"):
            report = report or distill(root, clock)
            skipped = "".join(f"{problem}\n" for problem in report.skipped)
            assert (read(path) if kind == "after" else skipped) == text
            continue
        report = None
        if kind == "edit":
            old, new = text.rstrip("\n").split("\n⇒\n")
            assert old in read(path)
            text = read(path).replace(old, new)
        write(path, read(path) + text if kind == "append" else text)
    assert distill(root, clock).changed == []
