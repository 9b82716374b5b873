"""The `remember` and `revise` commands."""

import shlex
import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from memorykit.home import folders
from memorykit.surfaces.cli import complete, render
from memorykit.surfaces.cli.command import Invocation, command
from memorykit.surfaces.cli.options import given_text, session_option, together, version_option

if TYPE_CHECKING:
    from memorykit.entries.receipts import Receipt

_entry_options = together(
    click.option("--title", help="The entry's heading. Default: the start of the text."),
    click.option("--source", help="Where this comes from, such as a chat, file or commit."),
    click.option("--domain", help="The topic that it belongs to."),
    click.option("--importance", type=click.FloatRange(0, 1), help="From 0 to 1; usually 0.5."),
    click.option("--expires", metavar="DATE", help="The last day on which it holds."),
    click.option(
        "--applies-to",
        metavar="PATH",
        multiple=True,
        callback=lambda _context, _option, given: given or None,
        help="A path, glob or command that it is about. Repeatable.",
    ),
    session_option,
    click.option("--request-id", metavar="ID", help="A retry with the same id does nothing twice."),
)
_ACTIONS = {
    "equivalent": "Already remembered as",
    "merged": "Merged into",
    "supported": "Evidence added to",
    **{mark: f"Marked {mark}:" for mark in ("important", "ordinary", "active", "stale")},
    **{mark: f"Marked as {mark}:" for mark in ("candidate", "hypothesis", "conflicted")},
}


@command(
    "remember",
    'remember K "The gateway times out after 30 seconds"',
    'remember B "Always answer in Chinese" --scope global',
    'remember K "We use pnpm" --replaces knowledge.md#we-use-npm --applies-to package.json',
)
@click.argument("type", shell_complete=complete.types)
@click.argument("text", nargs=-1, required=True)
@click.option(
    "--scope",
    type=click.Choice(["project", "global"]),
    help="global is for what holds in any project. Default: project.",
)
@click.option("--replaces", metavar="REF", help="The entry that this one makes outdated.")
@click.option("--inferred", is_flag=True, help="Not stated: a candidate, until two tasks agree.")
@click.option("--evidence", help="What the user did or said that shows it.")
@click.option("--task", metavar="ID", help="The task that gave the evidence. Default: --session.")
@click.option("--again", is_flag=True, help="File it even though it was forgotten.")
@_entry_options
def remember(
    run: Invocation, type: str, text: tuple[str, ...], scope: str | None, **options: Any
) -> None:
    """File an entry at once, unless one already says the same.

    TYPE is P (profile), E (event), K (knowledge), B (behavior) or S (skill).
    """
    chose_global = run.chosen_vault is not None and run.root == folders.global_vault()
    scope = scope or ("global" if chose_global else "project")
    receipt = run.memory.remember(type, given_text(text), scope=scope, nearest=False, **options)
    _emit_with_nearest(run, receipt)


@command("revise", 'revise knowledge.md#gateway "The gateway times out after 60 seconds"')
@click.argument("ref")
@click.argument("text", nargs=-1)
@click.option("--problem", help="A new Problem.")
@click.option("--solution", help="A new Solution.")
@version_option
@_entry_options
def revise(run: Invocation, ref: str, text: tuple[str, ...], **options: Any) -> None:
    """Change an entry. Its old wording goes to its History.

    Fields that you do not mention stay as they are.
    """
    new = given_text(text) if text else None
    receipt = run.memory.revise(ref, new, nearest=False, **options)
    _emit_with_nearest(run, receipt)


def _emit_with_nearest(run: Invocation, receipt: "Receipt") -> None:
    from memorykit.surfaces.nearest import with_nearest

    run.emit(with_nearest(run.memory, receipt), render_receipt)


def render_receipt(receipt: "Receipt") -> str:
    action = _ACTIONS.get(receipt.action, receipt.action.title())
    facts = [f"{receipt.scope} vault {receipt.vault}", receipt.status, f"version {receipt.version}"]
    return render.lines(
        [
            f"{action} {render.address(receipt.ref)}",
            receipt.text,
            render.dim(" · ".join([*facts, "done before"] if receipt.repeated else facts)),
            receipt.replaced and f"Superseded {render.address(receipt.replaced)}",
            *_nearest_lines(receipt),
            receipt.notice,
        ]
    )


def _nearest_lines(receipt: "Receipt") -> Iterator[str]:
    if not receipt.nearest:
        return
    yield "\nNearest entries:"
    for near in receipt.nearest:
        yield textwrap.indent(near.text, "  ")
        yield render.dim("    " + " · ".join(filter(None, (near.ref, near.date))))
    yield "If one of them no longer holds:"
    yield f"  memorykit set-status REF superseded --replacement {shlex.quote(receipt.ref)}"
