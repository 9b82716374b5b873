"""Small pieces of text that several commands print."""

from collections.abc import Iterable

import click

_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def coloured_diff(diff: str) -> str:
    return "\n".join(
        click.style(line, fg=_DIFF_COLOURS.get(line[:1]), bold=line.startswith(("+++ ", "--- ")))
        for line in diff.rstrip("\n").split("\n")
    )


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def size(number_of_bytes: float) -> str:
    from rich.filesize import decimal  # slow to import

    return decimal(round(number_of_bytes))


def lines(parts: Iterable[object]) -> str:
    """One line for each part that is not empty."""
    return "\n".join(str(part) for part in parts if part)


def dim(text: str) -> str:
    return click.style(text, dim=True)


def address(ref: str) -> str:
    return click.style(ref, fg="cyan")
