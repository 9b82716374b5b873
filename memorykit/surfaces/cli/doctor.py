"""`doctor`."""

from typing import TYPE_CHECKING

import click

from memorykit.surfaces.cli import render
from memorykit.surfaces.cli.command import Invocation, command

if TYPE_CHECKING:
    from memorykit.features.doctor import Diagnosis

_COLOURS = {"ok": "green", "warning": "yellow", "fault": "red"}


@command("doctor", "doctor")
def doctor(run: Invocation) -> None:
    """Check vaults, index, model, listener and hosts.

    Each fault comes with its fix, and makes the exit code 1. No model is downloaded.
    """
    from memorykit.features.doctor import diagnose
    from memorykit.surfaces import listener_control

    diagnosis = diagnose(run.chosen_vault, listener_control.status)
    run.emit(diagnosis, _render)
    if not diagnosis.healthy:
        raise click.exceptions.Exit(1)


def _render(diagnosis: "Diagnosis") -> str:
    lines = []
    for finding in diagnosis.findings:
        status = finding.status.value
        label = click.style(f"{status:<8}", fg=_COLOURS[status])
        lines.append(f"{label}{finding.subject:<10}{finding.message}")
        if finding.fix:
            lines.append(f"{'':<8}{render.dim('fix'.ljust(10))}{finding.fix}")
    statuses = [finding.status.value for finding in diagnosis.findings]
    counts = (render.count(statuses.count(status), status) for status in ("fault", "warning"))
    return "\n".join([*lines, "", f"{', '.join(counts)}."])
