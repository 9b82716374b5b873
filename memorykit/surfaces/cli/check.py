"""`check`."""

from typing import TYPE_CHECKING

import click

from memorykit.surfaces.cli import render
from memorykit.surfaces.cli.command import Invocation, command

if TYPE_CHECKING:
    from memorykit.features.check.run import CheckReport


@command("check", "check", "check --fix", "check --code")
@click.option("--fix", is_flag=True, help="Fix what is certain. `undo` takes it back.")
@click.option(
    "--code",
    is_flag=True,
    help="Also check the paths and symbols that entries name against the project's code.",
)
def check(run: Invocation, fix: bool, code: bool) -> None:
    """Find broken references, conflicts and other flaws.

    Each is printed as path:line: message. The exit code is 1 while any remains.
    """
    report = run.vault.check(fix=fix, code=code)
    run.emit(report, _render)
    if report.problems or report.drift:
        raise click.exceptions.Exit(1)


def _render(report: "CheckReport") -> str:
    problems = [
        f"{render.address(f'{problem.path}:{problem.line}')}: {problem.message}"
        for problem in report.problems
    ]
    problems += [f"{render.address(drift.ref)}: {drift.message}" for drift in report.drift]
    found = render.count(len(problems), "problem") if problems else "No problems"
    unwritten = render.count(len(report.unwritten), "page")
    return render.lines(
        [
            *problems,
            report.changed and f"Fixed {', '.join(report.changed)} in {report.vault}.",
            report.unwritten
            and render.dim(f"Links name {unwritten} yet to be written; see --json."),
            report.code_skipped and f"The code was not checked: {report.code_skipped}.",
            f"{found} in {render.count(report.files, 'file')}.",
        ]
    )
