"""`check`: every flaw with its file and line."""

from dataclasses import dataclass, field

from memorykit.entries.drift import Drift
from memorykit.features.check.fixes import fix_problems
from memorykit.features.check.rules import find_problems
from memorykit.notes.problem import Problem
from memorykit.store.draft import Draft
from memorykit.store.plan import Purpose
from memorykit.workspace.workspace import Workspace


@dataclass
class CheckReport:
    vault: str
    files: int
    #: The problems that remain.
    problems: list[Problem]
    #: The problems that were fixed, at the lines where they stood.
    fixed: list[Problem] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    change: int | None = None
    #: The pages that wiki links name and nobody has written yet, which is no problem.
    unwritten: list[str] = field(default_factory=list)
    #: With `code`: the entries that name something which the project no longer has.
    drift: list[Drift] = field(default_factory=list)
    #: With `code`: why it could not be checked.
    code_skipped: str | None = None


def check(workspace: Workspace, *, fix: bool = False, code: bool = False) -> CheckReport:
    report = _fix(workspace) if fix else _inspect(workspace)
    if code:
        from memorykit.entries.drift.check import check_code

        found = check_code(workspace)
        report.drift, report.code_skipped = found.drift, found.skipped
    return report


def _inspect(workspace: Workspace) -> CheckReport:
    draft = workspace.draft()
    problems, unwritten = find_problems(draft, workspace)
    return CheckReport(str(workspace.root), len(draft.paths()), problems, unwritten=unwritten)


def _fix(workspace: Workspace) -> CheckReport:
    def find_and_fix(draft: Draft) -> list[Problem]:
        found = find_problems(draft, workspace).problems
        fix_problems(draft, workspace)
        return found

    before, plan, change = workspace.write("check --fix", find_and_fix, Purpose.UPKEEP)
    report = _inspect(workspace)
    remaining = {(problem.path, problem.message) for problem in report.problems}
    report.fixed = [old for old in before if (old.path, old.message) not in remaining]
    report.changed, report.change = plan.paths, change
    return report
