"""`check`: every flaw with its file and line."""

from dataclasses import dataclass, field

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
    #: Those that remain.
    problems: list[Problem]
    #: Those that were mended, at the lines where they stood.
    fixed: list[Problem] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    change: int | None = None


def check(workspace: Workspace, *, fix: bool = False) -> CheckReport:
    def inspect(draft: Draft) -> CheckReport:
        problems = find_problems(draft, workspace.config)
        return CheckReport(str(workspace.root), len(draft.paths()), problems)

    def inspect_and_mend(draft: Draft) -> list[Problem]:
        found = find_problems(draft, workspace.config)
        fix_problems(draft, workspace)
        return found

    if not fix:
        return inspect(workspace.draft())
    found, plan, change = workspace.write("check --fix", inspect_and_mend, Purpose.UPKEEP)
    report = inspect(workspace.draft())
    remaining = {(problem.path, problem.message) for problem in report.problems}
    report.fixed = [one for one in found if (one.path, one.message) not in remaining]
    report.changed, report.change = plan.paths, change
    return report
