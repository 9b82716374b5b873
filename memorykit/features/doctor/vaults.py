"""Checks of the vaults in use here, and of their indexes."""

import os
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from memorykit.config import load_config
from memorykit.features.check.run import check
from memorykit.features.doctor.finding import Finding, Status, catch_errors, run_advice
from memorykit.home import checkouts, folders, locate, registry
from memorykit.home.shell import pasteable
from memorykit.workspace.workspace import Workspace


def check_vaults(chosen: str | Path | None) -> Iterator[Finding]:
    location = locate.locate(chosen)
    yield _explain(location)
    in_use = dict.fromkeys(filter(None, (location.vault, folders.global_vault())))
    for root in in_use:
        yield from catch_errors("vault", _check_vault(root))
    if location.team_vault:
        yield from catch_errors("vault", _check_team_vault(location.team_vault))
    for known in registry.registrations():
        if known.vault not in in_use:
            yield from catch_errors("vault", _check_other(known.vault))


def _explain(location: locate.Location) -> Finding:
    if location.vault is None and locate.find_repository(Path.cwd()):
        message = "This project has no vault, so agents can save only global memories."
        return Finding("vault", Status.WARNING, message, run_advice("install", "HOST"))
    message = f"Using {location.vault or folders.global_vault()}. {location.explanation()}"
    if not location.is_trusted:
        return Finding(
            "vault", Status.WARNING, message, f"If you trust it: {run_advice('install', 'HOST')}"
        )
    return Finding("vault", Status.OK, message)


def _check_team_vault(root: Path) -> Iterator[Finding]:
    if load_config(root).controls.mode == "disabled":
        message = f"The team's vault in {root} is disabled, so it is not read."
        yield Finding("vault", Status.WARNING, message, "See controls.mode in its config.")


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
            yield Finding(
                "vault", Status.WARNING, message, run_advice("--vault", root, "check", "--fix")
            )
        yield from catch_errors("index", _check_index(workspace))


def _check_state(workspace: Workspace, files: int) -> Iterator[Finding]:
    root, mode = workspace.root, workspace.config.controls.mode
    if mode != "on":
        fix = run_advice("--vault", root, "config", "set", "controls.mode", "on")
        yield Finding("vault", Status.WARNING, f"It is {mode}, and takes no new memories.", fix)
    elif not os.access(root, os.W_OK):
        fix = "Make it writable, or set controls.mode to read-only."
        yield Finding("vault", Status.FAULT, f"{root} cannot be written to.", fix)
    is_unused = workspace.is_global and not files
    if not is_unused and registry.registration(root) is None:
        message = "Its logs are not distilled on a timer, since you have not set it up."
        yield Finding("vault", Status.WARNING, message, run_advice("init", root))


def _check_index(workspace: Workspace) -> Iterator[Finding]:
    """Check the index by updating it, which rebuilds one that is missing, old or damaged."""
    report = workspace.index.update(embed=False)
    status = workspace.index.status()
    yield Finding("index", Status.OK, f"Current ({status.engine}, passages: {report.passages:,})")
    if report.pending:
        message = (
            f"Passages that are found by words only, until they are embedded: {report.pending:,}."
        )
        yield Finding(
            "index", Status.WARNING, message, run_advice("--vault", workspace.root, "index")
        )


def _check_other(vault: Path) -> Iterator[Finding]:
    """Check a registered vault that is not in use here."""
    if not vault.is_dir():
        fix = "If you moved it, run `memorykit init` in its new place."
        if folders.is_private_vault(vault):
            fix = "If you sync, `memorykit sync` brings it back."
        yield Finding("vault", Status.WARNING, f"{vault} is gone.", fix)
        return
    load_config(vault)
    projects = [
        checkout
        for checkout in checkouts.known()
        if checkout.vault == vault and checkout.last_folder
    ]
    if (
        projects
        and not any(checkout.is_present for checkout in projects)
        and any(vault.rglob("*.md"))
    ):
        message = f"The project {projects[-1].last_folder} is gone; its memories are in {vault}."
        command = pasteable("memorykit", "--vault", vault, "install", "HOST")
        fix = f"If you moved it, run `memorykit update` there; for a plain folder, `{command}`."
        yield Finding("vault", Status.WARNING, message, fix)
