"""`checkpoint` and its subcommands."""

from pathlib import Path
from types import ModuleType
from typing import Any

import click

from memorykit.surfaces.cli.command import Invocation, command, group
from memorykit.surfaces.cli.options import given_text, session_option
from memorykit.surfaces.cli.terminal import edited

checkpoint = group(
    "checkpoint",
    "Save a task's state, hand it over, and retire old states.",
    'checkpoint save move-billing "Import the plans" --owner claude',
    "checkpoint resume move-billing-1-3f9a1c",
    "checkpoint plan",
)
_folder = click.option("--folder", metavar="DIR", help="The working folder. Default: this one.")


@command(
    "save",
    'checkpoint save move-billing "Import the plans" --done "Export :: 212 rows in plans.csv"',
    parent=checkpoint,
)
@click.argument("task")
@click.argument("next_step", nargs=-1, required=True)
@click.option("--goal", help="What is true once the task is finished.")
@click.option("--requirements", metavar="VERSION", help="The version of the requirements.")
@click.option("--constraint", "constraints", multiple=True, help="A limit that the work keeps to.")
@click.option("--done", multiple=True, metavar="'WHAT :: EVIDENCE'", help="What is done.")
@click.option("--failed", multiple=True, metavar="'WHAT :: WHY'", help="What was tried in vain.")
@click.option("--owner", metavar="NAME", help="Who works on it.")
@_folder
@click.option("--depends-on", multiple=True, metavar="CURSOR", help="A checkpoint that it needs.")
@session_option
def save(run: Invocation, task: str, next_step: tuple[str, ...], **parts: Any) -> None:
    """Save where a task stands, and print the cursor.

    TASK is a thread's id, or any name. The goal, the requirements version, the owner and each of
    the three lists carry over from the task's last checkpoint unless they are given. A list
    that is given replaces the old one, and '' empties it.
    """
    given = {name: value for name, value in parts.items() if value != ()}
    saved = run.vault_to_write.checkpoints.save(task, given_text(next_step), **given)
    run.emit(saved, _words().saved)


@command("resume", "checkpoint resume move-billing-1-3f9a1c", parent=checkpoint)
@click.argument("cursor", required=False)
@_folder
@session_option
def resume(run: Invocation, cursor: str | None, **options: Any) -> None:
    """Print a checkpoint, and what has changed since.

    A task's name as CURSOR means its newest checkpoint, and none means the current one.
    """
    run.emit(run.vault.checkpoints.resume(cursor, **options), _words().resumed)


@command("takeover", "checkpoint takeover move-billing-1-3f9a1c --owner codex", parent=checkpoint)
@click.argument("cursor")
@click.option("--owner", metavar="NAME", required=True, help="Who works on it from now on.")
@click.option("--previous", metavar="NAME", help="Who took it over before you.")
@session_option
def takeover(run: Invocation, cursor: str, owner: str, **options: Any) -> None:
    """Become a task's owner. Of two at once, one wins."""
    run.emit(run.vault.checkpoints.takeover(cursor, owner, **options), _words().resumed)


@command("list", "checkpoint list move-billing --all", parent=checkpoint)
@click.argument("task", required=False)
@click.option("--all", is_flag=True, help="Also those in quarantine and those purged.")
def list_(run: Invocation, task: str | None, all: bool) -> None:
    """List checkpoints, newest first."""
    run.emit(run.vault.checkpoints.list(task, all=all), _words().listed)


@command("plan", "checkpoint plan", "checkpoint plan --json > plan.json", parent=checkpoint)
@click.option("--fast", is_flag=True, help="The fast lane: any age, and a short quarantine.")
def plan(run: Invocation, fast: bool) -> None:
    """Propose which checkpoints to retire. Changes nothing."""
    run.emit(run.vault.checkpoints.plan(fast=fast), _words().planned)


@command(
    "apply", "checkpoint apply 9b1f04c2d7aa --edit", "checkpoint apply plan.json", parent=checkpoint
)
@click.argument("plan")
@click.option("--edit", is_flag=True, help="Open each summary in your editor first.")
def apply(run: Invocation, plan: str, edit: bool) -> None:
    """Approve a plan: summarize, then quarantine.

    PLAN is the id that `checkpoint plan` printed, or a file that holds its JSON. A checkpoint
    whose cursor you take out of a summary stays.
    """
    file = Path(plan)
    chosen = file if file.suffix or file.exists() else plan
    run.emit(run.vault.checkpoints.apply(chosen, edit=edited if edit else None), _words().applied)


@command("restore", "checkpoint restore move-billing-1-3f9a1c", parent=checkpoint)
@click.argument("cursor")
def restore(run: Invocation, cursor: str) -> None:
    """Bring a checkpoint back from quarantine, pinned."""
    run.emit(run.vault.checkpoints.restore(cursor), _words().pinned)


@command("purge", "checkpoint purge", parent=checkpoint)
def purge(run: Invocation) -> None:
    """Delete what was approved and is due, as the heartbeat does."""
    run.emit(run.vault.checkpoints.purge(), _words().purged)


@command("pin", "checkpoint pin move-billing-1-3f9a1c", parent=checkpoint)
@click.argument("cursor")
@click.option("--remove", is_flag=True, help="Take the pin away.")
def pin(run: Invocation, cursor: str, remove: bool) -> None:
    """Keep a checkpoint out of every plan."""
    run.emit(run.vault.checkpoints.pin(cursor, remove=remove), _words().pinned)


def _words() -> ModuleType:
    """Imported late, so that `memorykit --help` stays quick."""
    from memorykit.features.tasks.checkpoints import render

    return render
