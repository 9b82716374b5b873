"""`check`."""

from typing import TYPE_CHECKING

import click

from memorykit.surfaces.cli import render
from memorykit.surfaces.cli.command import Invocation, command

if TYPE_CHECKING:
    from memorykit.features.check.run import CheckReport


@command("check", "check", "check --fix")
@click.option("--fix", is_flag=True, help="Mend what is certain. `undo` takes it back.")
def check(run: Invocation, fix: bool) -> None:
    """Find broken references, conflicts and other flaws.

    Each is printed as path:line: message. The exit code is 1 while any remains.
    """
    report = run.vault.check(fix=fix)
    run.emit(report, _render)
    if report.problems:
        raise click.exceptions.Exit(1)


def _render(report: "CheckReport") -> str:
    problems = [
        f"{render.address(f'{problem.path}:{problem.line}')}: {problem.message}"
        for problem in report.problems
    ]
    found = render.count(len(problems), "problem") if problems else "No problems"
    mended = f"Mended {', '.join(report.changed)} in {report.vault}."
    total = f"{found} in {render.count(report.files, 'file')}."
    return render.lines([*problems, report.changed and mended, total])
