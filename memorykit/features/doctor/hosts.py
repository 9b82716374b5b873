"""Checks of each install: are its files as an install would leave them today?"""

import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from memorykit.features.doctor.finding import Finding, Status, guarded, run
from memorykit.features.hosts import install, record
from memorykit.features.hosts.components import Hooks
from memorykit.features.hosts.launch import PROGRAM
from memorykit.features.hosts.placement import is_present
from memorykit.features.hosts.record import Choice, Placement
from memorykit.features.hosts.site import Site
from memorykit.home import git, locate


def check_hosts() -> Iterator[Finding]:
    choices = install.installed()
    if not choices:
        yield Finding("hosts", Status.OK, "None is installed. `memorykit install HOST` adds one.")
    for choice in choices:
        yield from guarded(choice.host, _check_install(choice))
    yield from _check_hooks_reach_here()


def _check_hooks_reach_here() -> Iterator[Finding]:
    """A new worktree or a submodule has its project's vault, but not the files that git ignores."""
    tree = git.working_tree(Path.cwd().resolve())
    checkout = locate.locate_folder(tree).checkout if tree else None
    if tree is None or checkout is None:
        return
    has_hooks: dict[str, bool] = {}
    for installed in sorted(record.read().installs, key=lambda each: not each.choice.project):
        host, project = installed.choice.host, installed.choice.project
        hooks = [each for each in installed.placements if each.role == Hooks.role]
        if project is None and host in has_hooks:
            has_hooks[host] |= bool(hooks)
        elif project and hooks and _git_dir(Path(project)) in (checkout.git_dir, _git_dir(tree)):
            reach = Path(project) == tree or is_present(_as_in(tree, Path(project), hooks[0]))
            has_hooks[host] = has_hooks.get(host, False) or reach
    for host in (host for host, has in has_hooks.items() if not has):
        message = f"{tree} lacks the hooks that the rest of this project has."
        yield Finding(host, Status.WARNING, message, run("install", host, "--project", tree))


def _git_dir(tree: Path) -> Path:
    return git.shared_dir(tree) if (tree / ".git").exists() else tree


def _as_in(tree: Path, project: Path, placement: Placement) -> Placement:
    """A placement that was made for `project`, where `tree` would have it."""
    if not placement.path.is_relative_to(project):
        return placement
    return replace(placement, path=tree / placement.path.relative_to(project))


def _check_install(choice: Choice) -> Iterator[Finding]:
    name, where = choice.host, choice.project or "this user"
    which = ("--project", choice.project) if choice.project else ("--user",)
    if install.is_gone(choice):
        message = f"It is installed for {where}, which is gone."
        yield Finding(name, Status.WARNING, message, run("uninstall", name, *which))
        return
    outcome = install.install(choice, dry_run=True)
    for change in outcome.changes:
        status, flaw = Status.FAULT, "is missing" if change.action == "created" else "is outdated"
        if change.only_removes:
            status, flaw = Status.WARNING, "has parts that are no longer needed"
        message = f"{change.path} {flaw} ({', '.join(change.roles)})."
        yield Finding(name, status, message, run("update", name, *which))
    if not outcome.changes:
        yield Finding(name, Status.OK, f"{outcome.title} is set up for {where}.")
    if not Path(outcome.vault).is_dir():
        fix = f"Put it back, or for an empty one: {run('update', name, *which)}"
        yield Finding(name, Status.FAULT, f"Its vault {outcome.vault} is gone.", fix)
    if choice.shared and not shutil.which(PROGRAM):
        message = "Its shared files call `memorykit`, which is not on the PATH."
        yield Finding(name, Status.FAULT, message, "Add the folder that holds it to your PATH.")
    site = Site.of(choice)
    yield from _check_settings(site)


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
