"""The command line. A command's module is imported only when it runs or help is asked for."""

import sys
from collections.abc import Sequence
from importlib import import_module
from itertools import takewhile

import click

from memorykit import __version__
from memorykit.errors import BadInput, MemorykitError, did_you_mean
from memorykit.surfaces.cli.command import Group, Invocation, common_options, printable
from memorykit.surfaces.serialize import error_as_json, to_json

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
        "set-status": "curate",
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
        "sync": "sync",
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
#: Words that people try first, and that spelling alone would not lead from.
_MEANT = {
    "help": "--help",
    "recall": "context",
    "find": "search",
    "delete": "forget",
    "edit": "revise",
    "status": "stats, doctor or set-status",
}


class _Commands(Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULE_OF)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULE_OF:
            return None
        module = import_module(f"{__name__}.{_MODULE_OF[cmd_name]}")
        declared = (value for value in vars(module).values() if isinstance(value, click.Command))
        return next(command for command in declared if command.name == cmd_name)

    def advice(self, unknown: str) -> str:
        if unknown in _MEANT:
            return f" Did you mean {_MEANT[unknown]}?"
        return did_you_mean(unknown, _MODULE_OF)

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


@click.group(
    cls=_Commands,
    params=common_options(at_top=True),
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="memorykit")
def cli() -> None:
    """Long-term memory for people and their AI agents, kept as plain Markdown."""


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit code. Every expected failure becomes one line."""
    with Invocation() as run:
        try:
            return invoke(run, arguments)
        except click.exceptions.NoArgsIsHelpError as error:
            error.show()
            return 2
        except click.UsageError as error:
            # Parsing may have stopped before it came to --json.
            options = takewhile("--".__ne__, sys.argv[1:] if arguments is None else arguments)
            run.as_json = "--json" in options
            return _fail(run, BadInput(_explain(error)))
        except click.Abort:
            click.echo(err=True)  # the shell's prompt gets a line of its own
            return 130
        except (MemorykitError, OSError) as error:
            return _fail(run, error)


def invoke(run: Invocation, arguments: Sequence[str] | None) -> int:
    # On Windows click would expand *, ~ and $NAME, even in the text of a memory.
    code = cli.main(
        arguments, "memorykit", standalone_mode=False, windows_expand_args=False, obj=run
    )
    return code or 0


def _explain(error: click.UsageError) -> str:
    message = " ".join(error.format_message().split())
    context = error.ctx
    if isinstance(error, click.MissingParameter) and context and context.command.epilog:
        example = context.command.epilog.splitlines()[2].strip()
        return f"{message} For example: {example}"
    return f"{message} See `{context.command_path if context else 'memorykit'} --help`."


def _fail(run: Invocation, error: MemorykitError | OSError) -> int:
    failed = error_as_json(error)
    if run.as_json:
        click.echo(to_json(failed))
    click.echo(printable(f"memorykit: {failed['error']['message']}"), err=True)
    return 2 if isinstance(error, BadInput) else 1
