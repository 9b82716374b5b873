"""Talking with a person at a terminal."""

import sys

import click

from memorykit.errors import MemorykitError
from memorykit.surfaces.cli.command import printable


def is_attended() -> bool:
    """Someone sees the output and can answer."""
    return sys.stdin.isatty() and sys.stdout.isatty()


def say(text: str) -> None:
    if text:
        click.echo(printable(text))


def edited(text: str) -> str:
    """`text` after the user's editor has had it."""
    try:
        return click.edit(text, extension=".md", require_save=False) or ""
    except click.ClickException as error:
        raise MemorykitError(f"{error.message}. Nothing was changed. Check $EDITOR.") from error
