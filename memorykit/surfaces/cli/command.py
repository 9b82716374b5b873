"""What every command has: `--json`, an example in its help, and the vault that it means."""

import functools
import re
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from memorykit.errors import BadInput, MemorykitError, Refused
from memorykit.home import folders, locate
from memorykit.surfaces.cli import complete
from memorykit.surfaces.cli.progress import ProgressBars
from memorykit.surfaces.serialize import masked, to_json, to_plain
from memorykit.text.secrets import mask

if TYPE_CHECKING:
    from indexer.models import Progress
    from memorykit.memory import Memory
    from memorykit.vault import Vault

T = TypeVar("T")

# Colours pass. Any other control character is from a note, and must not steer the terminal.
_CONTROL = re.compile(r"\x1b(?!\[[0-9;]*m)|[\x00-\x08\x0b-\x1a\x1c-\x1f\x7f-\x9f]")


class Invocation(ExitStack):
    """One run of the command line. Vaults open on first use and close with it."""

    chosen_vault: str | None = None
    #: Where the command was given, if not in this process's own folder.
    folder: Path | None = None
    as_json = False
    _has_output = False

    @functools.cached_property
    def root(self) -> Path:
        return locate.find_vault(self.chosen_vault)

    @functools.cached_property
    def vault(self) -> "Vault":
        from memorykit.vault import Vault

        return self.enter_context(Vault.open(self.root))

    @property
    def vault_to_write(self) -> "Vault":
        """`vault`, but refused in a project that has none, where it would be the global one."""
        if not locate.find_project_vault(self.chosen_vault) and locate.find_repository(Path.cwd()):
            raise Refused(
                "This project has no vault. Run `memorykit install HOST` or `memorykit init` "
                "here, or add --global for what holds in any project."
            )
        return self.vault

    @functools.cached_property
    def memory(self) -> "Memory":
        from memorykit.memory import Memory

        return self.enter_context(Memory.open(self.chosen_vault))

    @property
    def is_on_a_terminal(self) -> bool:
        return sys.stdout.isatty()

    def progress(self) -> "AbstractContextManager[Progress | None]":
        return ProgressBars()

    def echo(self, text: str, err: bool = False) -> None:
        click.echo(text, err=err)

    def choose_vault(self, vault: str) -> None:
        if self.chosen_vault not in (None, vault):
            raise BadInput("Two vaults were named. Give --vault or --global, once.")
        self.chosen_vault = vault

    def emit(self, result: T, render: Callable[[T], str], *, unmasked: bool = False) -> None:
        """Print `result`: as JSON if asked, else as `render` words it.

        Credentials are masked, since agents run commands too.
        """
        self._has_output = True
        if self.as_json:
            self.echo(to_json(result if unmasked else masked(to_plain(result))))
        elif text := render(result).rstrip("\n"):
            self.echo(printable(text if unmasked else mask(text)))

    def warn(self, message: str) -> None:
        self.echo(printable(click.style(message, fg="yellow")), err=True)

    def warn_of_team_vault(self) -> None:
        """Tell the user, once, that a pull has brought a shared vault beside their own."""
        if self._has_output and not self.chosen_vault:
            with suppress(MemorykitError, OSError):  # the command itself has succeeded
                if news := locate.locate(None, self.folder).take_news():
                    self.warn(news)

    def warn_degraded(self, reason: str | None) -> None:
        if reason:
            self.warn(f"Semantic search was skipped or incomplete: {reason.rstrip('.')}.")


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
            invocation = click.get_current_context().ensure_object(Invocation)
            function(invocation, **options)
            invocation.warn_of_team_vault()

        declared = click.command(name, epilog=_epilog(examples))(run)
        declared.params += common_options()
        if parent:
            parent.add_command(declared)
        return declared

    return declare


class Group(click.Group):
    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in self.list_commands(ctx) and not ctx.resilient_parsing:
            ctx.fail(f"There is no command {args[0]!r}.{self.advice(args[0])}")
        return super().resolve_command(ctx, args)

    def advice(self, unknown: str) -> str:
        return f" {self.name} has {', '.join(self.commands)}."


def group(name: str, help: str, *examples: str) -> click.Group:
    """A command with subcommands, which name it as their `parent`."""
    return Group(name, help=help, epilog=_epilog(examples), params=common_options())


def common_options(*, at_top: bool = False) -> list[click.Parameter]:
    """--vault, --global and --json, which may stand before a command or after it."""

    def note(context: click.Context, option: click.Parameter, value: Any) -> None:
        if not value:
            return
        run = context.ensure_object(Invocation)
        if option.name == "json":
            run.as_json = True
        else:
            run.choose_vault(value if option.name == "vault" else str(folders.global_vault()))

    option = functools.partial(click.Option, expose_value=False, callback=note)
    return [
        option(
            ["--vault"],
            metavar="DIR",
            shell_complete=complete.folders,
            hidden=not at_top,
            help="The vault to use. Default: this project's.",
        ),
        option(["--global"], is_flag=True, hidden=not at_top, help="Use your global vault."),
        option(["--json"], is_flag=True, is_eager=True, help="Print the result as JSON."),
    ]


def _epilog(examples: tuple[str, ...]) -> str:
    return "\b\nExample:\n" + "\n".join(f"  memorykit {example}" for example in examples)
