"""Options that several commands have, declared once so that they read the same everywhere."""

import sys
from collections.abc import Callable
from typing import Any

import click

from memorykit.text.decode import decode

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

dry_run_option = click.option(
    "--dry-run", is_flag=True, help="Show the changes as a diff, and make none."
)
session_option = click.option(
    "--session", metavar="ID", help="The chat that this is for, which may have opted out."
)
version_option = click.option(
    "--version", metavar="VERSION", help="Refuse if the entry is no longer at this version."
)


def together(*options: Decorator) -> Decorator:
    """Several options as one decorator, in this order."""

    def declare(function: Callable[..., Any]) -> Callable[..., Any]:
        for option in reversed(options):
            function = option(function)
        return function

    return declare


def given_text(words: tuple[str, ...]) -> str:
    """A text needs no quotes, and `-` reads it from standard input."""
    if words == ("-",):
        return decode(sys.stdin.buffer.read()).text
    return " ".join(words)
