"""What every command has: `--json`, an example in its help, and the vault that it means."""

import functools
import re
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from memorykit.errors import Refused
from memorykit.home import folders, locate
from memorykit.surfaces.plain import to_json

if TYPE_CHECKING:
    from memorykit.memory import Memory
    from memorykit.vault import Vault

T = TypeVar("T")

# Colours pass. Any other control character is from a note, and must not steer the terminal.
_CONTROL = re.compile(r"\x1b(?!\[[0-9;]*m)|[\x00-\x08\x0b-\x1a\x1c-\x1f\x7f-\x9f]")


class Invocation(ExitStack):
    """One run of the command line. Vaults open on first use and close with it."""

    chosen_vault: str | None = None
    as_json = False

    @functools.cached_property
    def root(self) -> Path:
        return locate.find_vault(self.chosen_vault)

    @functools.cached_property
    def vault(self) -> "Vault":
        from memorykit.vault import Vault

        return self.enter_context(Vault.open(self.root))

    @property
    def vault_to_write(self) -> "Vault":
        """Like `vault`, but a project's memory never falls through to the global one."""
        if not locate.find_project_vault(self.chosen_vault) and locate.find_repository(Path.cwd()):
            raise Refused(
                "This project has no vault. Run `memorykit install HOST` or `memorykit init` "
                "here, or put --global before the command for what holds in any project."
            )
        return self.vault

    @functools.cached_property
    def memory(self) -> "Memory":
        from memorykit.memory import Memory

        return self.enter_context(Memory.open(self.chosen_vault))

    def use_global_vault(self) -> None:
        self.chosen_vault = str(folders.global_vault())

    def emit(self, result: T, render: Callable[[T], str]) -> None:
        """Print `result`: as JSON if asked, else as `render` words it."""
        if self.as_json:
            click.echo(to_json(result))
        elif text := render(result):
            click.echo(printable(text.rstrip("\n")))

    def warn(self, message: str) -> None:
        click.echo(printable(click.style(message, fg="yellow")), err=True)


def printable(text: str) -> str:
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))


def command(
    name: str, *examples: str, parent: click.Group | None = None
) -> Callable[[Callable[..., None]], click.Command]:
    """Declare a command whose function takes the `Invocation` first.

    Each example is written without the leading `memorykit`.
    """

    def declare(function: Callable[..., None]) -> click.Command:
        @functools.wraps(function)
        def run(**options: Any) -> None:
            function(click.get_current_context().find_object(Invocation), **options)

        declared = click.command(name, epilog=_epilog(examples))(run)
        declared.params.append(_json_option())
        if parent:
            parent.add_command(declared)
        return declared

    return declare


def group(name: str, help: str, *examples: str) -> click.Group:
    """A command with subcommands, which name it as their `parent`."""
    return click.Group(name, help=help, epilog=_epilog(examples), params=[_json_option()])


def _json_option() -> click.Option:
    def note_choice(context: click.Context, _: click.Parameter, wanted: bool) -> None:
        if wanted:
            context.ensure_object(Invocation).as_json = True

    return click.Option(
        ["--json"],
        is_flag=True,
        is_eager=True,
        expose_value=False,
        callback=note_choice,
        help="Print the result as JSON.",
    )


def _epilog(examples: tuple[str, ...]) -> str:
    return "\b\nExample:\n" + "\n".join(f"  memorykit {example}" for example in examples)
