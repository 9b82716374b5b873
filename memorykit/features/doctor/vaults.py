"""Checks of the vaults in use here, and of their indexes."""

import os
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from memorykit.config import load_config
from memorykit.features.check.run import check
from memorykit.features.doctor.finding import Finding, Status, guarded, run
from memorykit.home import folders, locate, registry
from memorykit.workspace.workspace import Workspace


def check_vaults(chosen: str | Path | None) -> Iterator[Finding]:
    project = locate.find_project_vault(chosen)
    if project is None and locate.find_repository(Path.cwd()):
        message = "This project has no vault, so agents can save only global memories."
        yield Finding("vault", Status.WARNING, message, run("install", "HOST"))
    in_use = dict.fromkeys(filter(None, (project, folders.global_vault())))
    for root in in_use:
        yield from guarded("vault", _check_vault(root))
    for known in registry.registrations():
        if known.vault not in in_use:
            yield from guarded("vault", _check_other(known))


def _check_vault(root: Path) -> Iterator[Finding]:
    with closing(Workspace(root)) as workspace:
        report = check(workspace)
        yield Finding("vault", Status.OK, f"{root} (files: {report.files:,})")
        yield from _check_state(workspace, report.files)
        if report.problems:
            first = report.problems[0]
            message = (
                f"Problems in its notes: {len(report.problems):,}. "
                f"The first is at {first.path}:{first.line}: {first.message}"
            )
            yield Finding("vault", Status.WARNING, message, run("--vault", root, "check", "--fix"))
        yield from guarded("index", _check_index(workspace))


def _check_state(workspace: Workspace, files: int) -> Iterator[Finding]:
    root, mode = workspace.root, workspace.config.controls.mode
    if mode != "on":
        fix = run("--vault", root, "config", "set", "controls.mode", "on")
        yield Finding("vault", Status.WARNING, f"It is {mode}, and takes no new memories.", fix)
    elif not os.access(root, os.W_OK):
        fix = "Make it writable, or set controls.mode to read-only."
        yield Finding("vault", Status.FAULT, f"{root} cannot be written to.", fix)
    is_unused = workspace.is_global and not files
    if not is_unused and registry.registration(root) is None:
        message = "Its logs are not distilled on a timer, since you have not set it up."
        yield Finding("vault", Status.WARNING, message, run("init", root))


def _check_index(workspace: Workspace) -> Iterator[Finding]:
    """Using it is the test: an index that is missing, old or damaged is rebuilt on the way."""
    report = workspace.index.update(embed=False)
    status = workspace.index.status()
    yield Finding("index", Status.OK, f"Current ({status.engine}, passages: {report.passages:,})")
    if report.pending:
        message = (
            f"Passages that are found by words only, for want of a vector: {report.pending:,}."
        )
        yield Finding("index", Status.WARNING, message, run("--vault", workspace.root, "index"))


def _check_other(known: registry.Registration) -> Iterator[Finding]:
    if not known.vault.is_dir():
        fix = "If you moved it, run `memorykit init` in its new place."
        yield Finding("vault", Status.WARNING, f"{known.vault} is gone.", fix)
        return
    load_config(known.vault)
    if known.project and not known.project.exists() and any(known.vault.rglob("*.md")):
        message = f"The project {known.project} is gone, and its memories are not."
        fix = f"If you moved it: {run('--vault', known.vault, 'install', 'HOST')[:-1]} there."
        yield Finding("vault", Status.WARNING, message, fix)
