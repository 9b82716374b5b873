"""What a shell offers for an argument. None of this opens a vault."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem


def folders(_context: click.Context, _: click.Parameter, start: str) -> "list[CompletionItem]":
    from click.shell_completion import CompletionItem

    return [CompletionItem(start, type="dir")]


def types(_context: click.Context, _: click.Parameter, start: str) -> list[str]:
    from memorykit.notes.tags import TYPES

    return _starting(start.upper(), TYPES)


def hosts(_context: click.Context, _: click.Parameter, start: str) -> list[str]:
    from memorykit.features.hosts.table import HOSTS

    return _starting(start, HOSTS)


def keys(_context: click.Context, _: click.Parameter, start: str) -> list[str]:
    from memorykit.config.schema import SETTINGS

    return _starting(start, SETTINGS)


def _starting(start: str, words: Iterable[str]) -> list[str]:
    return [word for word in words if word.startswith(start)]
