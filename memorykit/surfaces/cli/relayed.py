"""Run another process's command line, on the vaults that the listener has open."""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from pathlib import Path

import click

from memorykit.errors import BadInput, Refused
from memorykit.home import locate
from memorykit.memory import Memory
from memorykit.surfaces import cli
from memorykit.surfaces.cli.command import Invocation
from memorykit.surfaces.relay import may_relay
from memorykit.vault import Vault
from memorykit.workspace.scopes import Scopes
from memorykit.workspace.workspace import Workspace


class RelayedInvocation(Invocation):
    folder: Path

    def __init__(
        self,
        open: Callable[[Path], Workspace],
        chosen: str | None,
        start: str,
        terminals: list[bool],
    ) -> None:
        """`chosen` is the caller's MEMORYKIT_VAULT; `terminals` is for stdout and stderr."""
        super().__init__()
        self._open, self._from_variable, self._terminals = open, chosen, terminals
        self.folder = Path(start)
        self._printed: list[tuple[str, bool]] = []

    def run(self, arguments: list[str]) -> list[tuple[str, bool]]:
        """What the command prints, each with whether it goes to stderr."""
        if not may_relay(arguments):
            raise Refused("The listener runs only the commands that read.")
        try:
            cli.invoke(self, arguments)
        except click.ClickException as error:
            raise BadInput(error.format_message()) from error
        return self._printed

    @cached_property
    def root(self) -> Path:
        return locate.find_vault(self._named, self.folder)

    @cached_property
    def vault(self) -> Vault:
        return Vault(self._open(self.root))

    @cached_property
    def memory(self) -> Memory:
        return Memory(Scopes.find(self._named, self.folder, self._open))

    @property
    def is_on_a_terminal(self) -> bool:
        return self._terminals[0]

    def progress(self) -> AbstractContextManager[None]:
        return nullcontext()

    def echo(self, text: str, err: bool = False) -> None:
        self._printed.append((text if self._terminals[err] else click.unstyle(text), err))

    def warn_of_team_vault(self) -> None:
        if not self._from_variable:
            super().warn_of_team_vault()

    @property
    def _named(self) -> str | None:
        if not self.chosen_vault:
            return self._from_variable
        return os.path.join(self.folder, os.path.expanduser(self.chosen_vault))
