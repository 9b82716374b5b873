"""Checks of each install: are its files as an install would leave them today?"""

import shutil
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from memorykit.features.doctor.finding import Finding, Status, catch_errors, run_advice
from memorykit.features.hosts import install, own_memory, record
from memorykit.features.hosts.components import Hooks, Server
from memorykit.features.hosts.editor import FileEdit
from memorykit.features.hosts.launch import PROGRAM, Launch
from memorykit.features.hosts.placement import is_present
from memorykit.features.hosts.record import InstallSpec, Placement
from memorykit.features.hosts.target import InstallTarget
from memorykit.features.migrate.other_tools import count_new_notes
from memorykit.home import git, locate
from memorykit.text.decode import decode
from memorykit.workspace.workspace import Workspace


def check_hosts() -> Iterator[Finding]:
    specs = install.installed()
    if not specs:
        yield Finding("hosts", Status.OK, "None is installed. `memorykit install HOST` adds one.")
    for spec in specs:
        yield from catch_errors(spec.host, _check_install(spec))
    yield from _check_hooks_reach_here()


def _check_hooks_reach_here() -> Iterator[Finding]:
    """Warn in a worktree or submodule that has the project's vault but not its ignored files."""
    tree = git.working_tree(Path.cwd().resolve())
    checkout = locate.locate_folder(tree).checkout if tree else None
    if tree is None or checkout is None:
        return
    has_hooks: dict[str, bool] = {}
    for installed in sorted(record.read().installs, key=lambda other: not other.spec.project):
        host, project = installed.spec.host, installed.spec.project
        hooks = [placement for placement in installed.placements if placement.role == Hooks.role]
        if project is None and host in has_hooks:
            has_hooks[host] |= bool(hooks)
        elif project and hooks and _git_dir(Path(project)) in (checkout.git_dir, _git_dir(tree)):
            reach = Path(project) == tree or is_present(_as_in(tree, Path(project), hooks[0]))
            has_hooks[host] = has_hooks.get(host, False) or reach
    for host in (host for host, has in has_hooks.items() if not has):
        message = f"{tree} lacks the hooks that the rest of this project has."
        yield Finding(host, Status.WARNING, message, run_advice("install", host, "--project", tree))


def _git_dir(tree: Path) -> Path:
    return git.shared_dir(tree) if (tree / ".git").exists() else tree


def _as_in(tree: Path, project: Path, placement: Placement) -> Placement:
    """A placement that was made for `project`, where `tree` would have it."""
    if not placement.path.is_relative_to(project):
        return placement
    return replace(placement, path=tree / placement.path.relative_to(project))


def _check_install(spec: InstallSpec) -> Iterator[Finding]:
    name, where = spec.host, spec.project or "this user"
    which = ("--project", spec.project) if spec.project else ("--user",)
    if install.is_gone(spec):
        message = f"It is installed for {where}, which is gone."
        uninstall = run_advice("uninstall", name, *which)
        fix = f"{uninstall} If you only moved it, run `memorykit update` there instead."
        yield Finding(name, Status.WARNING, message, fix)
        return
    result = install.install(spec, dry_run=True)
    for change in result.changes:
        status, flaw = _judge(spec, change)
        message = f"{change.path} {flaw} ({', '.join(change.roles)})."
        yield Finding(name, status, message, run_advice("update", name, *which))
    if not result.changes:
        yield Finding(name, Status.OK, f"{result.title} is set up for {where}.")
    if not Path(result.vault).is_dir():
        fix = f"Put it back, or for an empty one: {run_advice('update', name, *which)}"
        yield Finding(name, Status.FAULT, f"Its vault {result.vault} is gone.", fix)
    if spec.shared and not shutil.which(PROGRAM):
        message = "Its shared files call `memorykit`, which is not on the PATH."
        yield Finding(name, Status.FAULT, message, "Add the folder that holds it to your PATH.")
    target = InstallTarget.of(spec)
    yield from _check_settings(target)
    yield from _check_own_memory(target, Path(result.vault))


def _judge(spec: InstallSpec, change: FileEdit) -> tuple[Status, str]:
    """How bad it is that `update` would make `change`, and what is wrong with the file."""
    if change.only_removes:
        return Status.WARNING, "has parts that are no longer needed"
    if change.action == "created":
        return Status.FAULT, "is missing"
    if _is_intact(spec, Path(change.path)):
        return Status.WARNING, "is out of date"
    return Status.FAULT, "is not as it should be"


def _is_intact(spec: InstallSpec, path: Path) -> bool:
    """Whether `path` has all that was installed in it, and names a program that is there."""
    installs = (other for other in record.read().installs if other.spec == spec)
    placed = [part for other in installs for part in other.placements if part.path == path]
    if not placed or not all(map(is_present, placed)):
        return False
    if spec.shared or not any(part.role in (Hooks.role, Server.role) for part in placed):
        return True
    program = Path(Launch.on_this_machine(spec.environment, None).words[0])
    text = decode(path.read_bytes()).text
    return program.as_posix() in text.replace("\\\\", "/")


def _check_own_memory(target: InstallTarget, vault: Path) -> Iterator[Finding]:
    if (folder := own_memory.unread_folder(target)) and vault.is_dir():
        with closing(Workspace(vault)) as workspace:
            count = count_new_notes(workspace, folder)
        if count:
            message = (
                f"{target.host.title} keeps memories of its own for {target.project}. "
                f"Notes there that memorykit lacks: {count:,}."
            )
            fix = own_memory.offer(folder, vault)
            yield Finding(target.host.name, Status.WARNING, message, fix)


def _check_settings(target: InstallTarget) -> Iterator[Finding]:
    name, title = target.host.name, target.host.title
    for obstacle in target.obstacles():
        message = f"A setting of {title} switches the hooks off."
        yield Finding(name, Status.FAULT, message, target.step_text(obstacle))
    for step in target.steps_left():
        if step.proof:
            yield Finding(
                name, Status.WARNING, f"{title} needs a step from you.", target.step_text(step)
            )
        elif not step.optional:
            yield Finding(name, Status.OK, f"Not visible from here: {target.step_text(step)}")
