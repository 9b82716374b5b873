"""Checks of each install: are its files as an install would leave them today?"""

import shutil
from collections.abc import Iterator
from pathlib import Path

from memorykit.features.doctor.finding import Finding, Status, guarded, run
from memorykit.features.hosts import install
from memorykit.features.hosts.launch import PROGRAM
from memorykit.features.hosts.record import Choice
from memorykit.features.hosts.site import Site


def check_hosts() -> Iterator[Finding]:
    choices = install.installed()
    if not choices:
        yield Finding("hosts", Status.OK, "None is installed. `memorykit install HOST` adds one.")
    for choice in choices:
        yield from guarded(choice.host, _check_install(choice))


def _check_install(choice: Choice) -> Iterator[Finding]:
    name, where = choice.host, choice.project or "this user"
    which = ("--project", choice.project) if choice.project else ("--user",)
    if choice.project and not Path(choice.project).is_dir():
        message = f"It is installed for {where}, which is gone."
        yield Finding(name, Status.WARNING, message, run("uninstall", name, *which))
        return
    outcome = install.install(choice, dry_run=True)
    for change in outcome.changes:
        flaw = {"created": "is missing", "deleted": "is left over"}.get(change.action)
        message = f"{change.path} {flaw or 'is not as it should be'} ({', '.join(change.roles)})."
        yield Finding(name, Status.FAULT, message, run("update", name, *which))
    if not outcome.changes:
        yield Finding(name, Status.OK, f"{outcome.title} is set up for {where}.")
    if not Path(outcome.vault).is_dir():
        fix = f"Put it back, or for an empty one: {run('update', name, *which)}"
        yield Finding(name, Status.FAULT, f"Its vault {outcome.vault} is gone.", fix)
    if choice.shared and not shutil.which(PROGRAM):
        message = "Its shared files call `memorykit`, which is not on the PATH."
        yield Finding(name, Status.FAULT, message, "Add the folder that holds it to your PATH.")
    yield from _check_settings(Site.of(choice))


def _check_settings(site: Site) -> Iterator[Finding]:
    name, title = site.host.name, site.host.title
    for obstacle in site.obstacles():
        message = f"A setting of {title} switches the hooks off."
        yield Finding(name, Status.FAULT, message, site.worded(obstacle))
    for step in site.steps_left():
        if step.proof:
            yield Finding(name, Status.WARNING, f"{title} waits for you.", site.worded(step))
        elif not step.optional:
            yield Finding(name, Status.OK, f"Not visible from here: {site.worded(step)}")
