"""`suggest`."""

from typing import TYPE_CHECKING

import click

from memorykit.surfaces.cli import render
from memorykit.surfaces.cli.command import Invocation, command
from memorykit.surfaces.cli.terminal import choose, say

if TYPE_CHECKING:
    from memorykit.features.suggest.suggestions import Suggestion, SuggestionList, SuggestionResult

_LISTED = 20
_SHOWN_CHARACTERS = 200
_ANSWERS = ("y", "n", "d", "q", "p", "e", "k", "b", "s")
_LEGEND = "y accept · n not now · d dismiss · p e k b s accept as that type · q stop"


@command(
    "suggest",
    "suggest",
    "suggest --interactive",
    "suggest --accept 3f9a1c20 77b0e4d1",
    "suggest --accept --section Lessons",
    "suggest --accept --above 0.9",
)
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--accept", is_flag=True, help="Write the tags into the logs.")
@click.option("--dismiss", is_flag=True, help="Never suggest these again.")
@click.option("--interactive", "-i", is_flag=True, help="Decide one by one.")
@click.option("--section", help="Only under this heading, in this log, or in log.md#heading.")
@click.option("--above", type=float, metavar="0..1", help="Only from this confidence on.")
@click.option("--type", help="Accept as this type, whatever was suggested.")
@click.option(
    "--limit", type=click.IntRange(1), metavar="N", help=f"List this many. Default: {_LISTED}."
)
def suggest(
    run: Invocation,
    ids: tuple[str, ...],
    accept: bool,
    dismiss: bool,
    interactive: bool,
    section: str | None,
    above: float | None,
    type: str | None,
    limit: int | None,
) -> None:
    """Propose types for untagged log items worth keeping.

    Accepting writes the tag into the log, and the next `distill` files the item.
    """
    if accept + dismiss + interactive > 1 or (interactive and run.as_json):
        raise click.UsageError("Choose one of --accept, --dismiss and --interactive (no --json).")
    if (ids and not (accept or dismiss)) or (type and not accept):
        raise click.UsageError("An ID goes with --accept or --dismiss, and --type with --accept.")
    if limit and (accept or dismiss):
        raise click.UsageError("--limit only shortens the list. Choose with --above or IDs.")
    suggestions = run.vault.suggestions
    if accept:
        run.emit(suggestions.accept(ids, above=above, section=section, type=type), _accepted)
    elif dismiss:
        run.emit(suggestions.dismiss(ids, above=above, section=section), _dismissed)
    else:
        limit = limit or (None if interactive or run.as_json else _LISTED)
        with run.progress() as progress:
            found = suggestions.list(limit=limit, above=above, section=section, progress=progress)
        run.warn_degraded(found.degraded)
        if interactive and found.suggestions:
            _one_by_one(run, found.suggestions)
        else:
            run.emit(found, _render)


def _one_by_one(run: Invocation, suggestions: list["Suggestion"]) -> None:
    """Each answer takes effect at once, so stopping loses none."""
    click.echo(render.dim(_LEGEND))
    accepted = 0
    for number, suggestion in enumerate(suggestions, 1):
        say(f"\n{_row(suggestion)}")
        answer = choose(f"{number}/{len(suggestions)}", _ANSWERS, "n")
        if answer == "q":
            break
        if answer == "d":
            run.vault.suggestions.dismiss([suggestion.id])
        elif answer != "n":
            run.vault.suggestions.accept(
                [suggestion.id], type=suggestion.type if answer == "y" else answer
            )
            accepted += 1
    click.echo(_tagged(accepted, str(run.root)))


def _row(suggestion: "Suggestion") -> str:
    text = " ".join(suggestion.text.split())
    shown = text if len(text) <= _SHOWN_CHARACTERS else f"{text[:_SHOWN_CHARACTERS]}…"
    place = render.dim(f"{suggestion.path}:{suggestion.line} · {suggestion.reason}")
    heading = f"{render.address(suggestion.id)}  {suggestion.confidence:.2f}  [{suggestion.type}]"
    return f"{heading} {shown}\n{'':16}{place}"


def _render(found: "SuggestionList") -> str:
    if not found.suggestions:
        return "Nothing to suggest."
    shown = f"{len(found.suggestions)} of {render.count(found.total, 'suggestion')}"
    hint = f"{shown}. Take them with --accept ID, --accept --above 0.9 or --interactive."
    return render.lines([*map(_row, found.suggestions), hint])


def _accepted(done: "SuggestionResult") -> str:
    return _tagged(len(done.suggestions), done.vault)


def _tagged(number: int, vault: str) -> str:
    tagged = f"Tagged {render.count(number, 'item')} in {vault}."
    return f"{tagged} `memorykit distill` files what is tagged." if number else tagged


def _dismissed(done: "SuggestionResult") -> str:
    return f"Dismissed {render.count(len(done.suggestions), 'suggestion')} in {done.vault}."
