"""`thread` and its subcommands."""

from typing import TYPE_CHECKING, Any

import click

from memorykit.surfaces.cli.command import Invocation, command, group
from memorykit.surfaces.cli.options import given_text, session_option, together

if TYPE_CHECKING:
    from memorykit.features.tasks.threads.api import ThreadReceipt

thread = group(
    "thread",
    "Follow a long task from chat to chat.",
    'thread create "Move billing" --goal "No card data on our servers"',
    'thread advance move-billing "Exported the plans" --by claude',
    "thread status",
)
_by = click.option("--by", metavar="NAME", help="Who does this.")
_link_options = together(
    click.option("--parent", metavar="ID", help="The thread that this is a part of."),
    click.option(
        "--depends-on", metavar="ID", multiple=True, help="A thread that must be finished first."
    ),
    click.option("--related", metavar="ID", multiple=True, help="A related thread."),
)


@command("create", 'thread create "Move billing" --goal "No card data here"', parent=thread)
@click.argument("title", nargs=-1, required=True)
@click.option("--goal", help="What is true once it is finished.")
@_link_options
@session_option
def create(run: Invocation, title: tuple[str, ...], **options: Any) -> None:
    """Start a thread. Its id is made from TITLE."""
    _emit(run, run.vault_to_write.threads.create(" ".join(title), **options))


@command(
    "advance",
    'thread advance move-billing "Exported the plans" --by claude',
    'thread advance move-billing "Webhooks time out" --fix "Relay them through Tokyo"',
    parent=thread,
)
@click.argument("id")
@click.argument("text", nargs=-1, required=True)
@_by
@click.option("--done/--todo", default=True, help="Whether the step is done. Default: it is.")
@click.option("--fix", help="TEXT is a pitfall and this its fix: remember both as a skill.")
@session_option
def advance(run: Invocation, id: str, text: tuple[str, ...], **step: Any) -> None:
    """Add a step to a thread.

    A step that is done ticks off an earlier one of the same wording. With - as TEXT, the text is
    read from standard input.
    """
    _emit(run, run.vault.threads.advance(id, given_text(text), **step))


@command("status", "thread status", "thread status move-billing", parent=thread)
@click.argument("id", required=False)
@click.option("--all", is_flag=True, help="List archived threads too.")
def status(run: Invocation, id: str | None, all: bool) -> None:
    """List the open threads, or show one in full."""
    from memorykit.features.tasks.threads import render

    if id is None:
        run.emit(run.vault.threads.status(all=all), render.overview)
    else:
        run.emit(run.vault.threads.status(id), render.in_full)


@command("interrupt", 'thread interrupt move-billing "Waiting for the bank"', parent=thread)
@click.argument("id")
@click.argument("text", nargs=-1, required=True)
@_by
@session_option
def interrupt(run: Invocation, id: str, text: tuple[str, ...], **options: Any) -> None:
    """Pause a thread. TEXT says why."""
    _emit(run, run.vault.threads.interrupt(id, given_text(text), **options))


@command("resume", "thread resume move-billing", parent=thread)
@click.argument("id")
@_by
def resume(run: Invocation, id: str, by: str | None) -> None:
    """Reopen an interrupted or archived thread."""
    _emit(run, run.vault.threads.resume(id, by=by))


@command("archive", 'thread archive move-billing "Live since Monday"', parent=thread)
@click.argument("id")
@click.argument("text", nargs=-1)
@_by
@session_option
def archive(run: Invocation, id: str, text: tuple[str, ...], **options: Any) -> None:
    """Close a thread. TEXT is the outcome.

    Its file stays, and is still searched.
    """
    _emit(run, run.vault.threads.archive(id, given_text(text), **options))


@command("link", "thread link send-invoices --depends-on export-plans", parent=thread)
@click.argument("id")
@_link_options
@click.option("--remove", is_flag=True, help="Take these links away instead.")
def link(run: Invocation, id: str, **links: Any) -> None:
    """Link a thread to others."""
    _emit(run, run.vault.threads.link(id, **links))


def _emit(run: Invocation, recorded: "ThreadReceipt") -> None:
    from memorykit.features.tasks.threads.render import receipt

    run.emit(recorded, receipt)
