"""The command line. A command's module is imported only when it runs or help is asked for."""

import io
import sys
from collections.abc import Sequence
from importlib import import_module

import click

from memorykit import __version__
from memorykit.errors import BadInput, MemorykitError, did_you_mean
from memorykit.surfaces.cli.command import Invocation, printable
from memorykit.surfaces.plain import to_json

#: Help section → command → the module of this package that declares it.
COMMANDS = {
    "Start here": {
        "init": "notes",
        "add": "notes",
        "search": "search",
        "install": "hosts",
        "dashboard": "dashboard",
    },
    "Keep it current": {
        "distill": "distill",
        "heartbeat": "distill",
        "index": "search",
        "listen": "listen",
    },
    "Look": {"show": "notes", "stats": "stats", "check": "check", "where": "notes"},
    "Recall and write, for agents": {
        "context": "recall",
        "remember": "remember",
        "revise": "remember",
        "thread": "threads",
        "checkpoint": "checkpoints",
        "reflect": "synthesis",
        "page": "synthesis",
    },
    "Correct": {
        "review": "review",
        "suggest": "suggest",
        "status": "curate",
        "important": "curate",
        "rename": "rename",
        "move": "rename",
        "forget": "forget",
        "history": "history",
        "undo": "history",
    },
    "Bring in and take out": {
        "migrate": "migrate",
        "capture": "capture",
        "backfill": "capture",
        "import-document": "imports",
        "import-git": "imports",
        "export": "imports",
        "backup": "backup",
    },
    "Set up": {
        "config": "config",
        "doctor": "doctor",
        "update": "hosts",
        "uninstall": "hosts",
        "completion": "completion",
        "mcp": "mcp",
        "hook": "hook",
    },
}
_MODULE_OF = {name: module for section in COMMANDS.values() for name, module in section.items()}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULE_OF)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULE_OF:
            return None
        module = import_module(f"{__name__}.{_MODULE_OF[cmd_name]}")
        declared = (value for value in vars(module).values() if isinstance(value, click.Command))
        return next(command for command in declared if command.name == cmd_name)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _MODULE_OF and not ctx.resilient_parsing:
            ctx.fail(f"There is no command {args[0]!r}.{did_you_mean(args[0], _MODULE_OF)}")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _MODULE_OF))
        for title, names in COMMANDS.items():
            rows = [
                (name.ljust(width), command.get_short_help_str(formatter.width - width - 4))
                for name in names
                if (command := self.get_command(ctx, name))
            ]
            with formatter.section(title):
                formatter.write_dl(rows)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--vault", metavar="DIR", help="The vault to use. Default: this project's.")
@click.option("--global", "use_global", is_flag=True, help="Use your global vault.")
@click.version_option(__version__, prog_name="memorykit")
@click.pass_obj
def cli(run: Invocation, vault: str | None, use_global: bool) -> None:
    """Long-term memory for people and their AI agents, kept as plain Markdown."""
    if vault and use_global:
        raise BadInput("--vault and --global each name a vault. Give one of them.")
    run.chosen_vault = vault
    if use_global:
        run.use_global_vault()


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit code. Every expected failure becomes one line."""
    _write_unicode()
    with Invocation() as run:
        try:
            return cli.main(arguments, "memorykit", standalone_mode=False, obj=run) or 0
        except click.exceptions.NoArgsIsHelpError as error:
            error.show()
            return 2
        except click.UsageError as error:
            usage = error.ctx.command_path if error.ctx else "memorykit"
            message = " ".join(error.format_message().split())
            return _fail(run, BadInput(f"{message} See `{usage} --help`."))
        except click.Abort:
            return 130
        except MemorykitError as error:
            return _fail(run, error)
        except OSError as error:
            where = f"{error.filename}: " if error.filename else ""
            return _fail(run, MemorykitError(f"{where}{error.strerror or error}."))


def _fail(run: Invocation, error: MemorykitError) -> int:
    if run.as_json:
        click.echo(to_json({"error": {"code": error.code, "message": str(error)}}))
    click.echo(printable(f"memorykit: {error}"), err=True)
    return 2 if isinstance(error, BadInput) else 1


def _write_unicode() -> None:
    """Pipes on Windows, and cron's locale, default to encodings that have no Chinese."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
