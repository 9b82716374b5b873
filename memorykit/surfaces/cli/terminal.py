"""Talking with a person at a terminal."""

import sys
from collections.abc import Collection

import click

from memorykit.errors import MemorykitError
from memorykit.surfaces.cli.command import printable


def is_attended() -> bool:
    """Whether someone sees the output and can answer."""
    return can_answer() and sys.stdout.isatty()


def can_answer() -> bool:
    """Whether input comes from a keyboard."""
    if sys.platform == "win32" and sys.stdin.isatty():  # which Windows also says of NUL
        import ctypes
        import msvcrt

        handle = ctypes.c_void_p(msvcrt.get_osfhandle(sys.stdin.fileno()))
        return bool(ctypes.windll.kernel32.GetConsoleMode(handle, ctypes.byref(ctypes.c_ulong())))
    return sys.stdin.isatty()


def say(text: str) -> None:
    if text:
        click.echo(printable(text))


def choose(prompt: str, answers: Collection[str], default: str | None = None) -> str:
    """Ask until one of `answers` is given, in either case."""

    def checked(answer: str) -> str:
        if answer.strip().lower() not in answers:
            letters = ", ".join(letter for letter in answers if len(letter) == 1)
            raise click.BadParameter(f"Answer with one of {letters}.")
        return answer.strip().lower()

    return str(click.prompt(prompt, default, prompt_suffix="> ", value_proc=checked))


def edited(text: str) -> str:
    """`text` after the user's editor has had it."""
    try:
        return click.edit(text, extension=".md", require_save=False) or ""
    except click.ClickException as error:
        raise MemorykitError(f"{error.message}. Nothing was changed. Check $EDITOR.") from error
