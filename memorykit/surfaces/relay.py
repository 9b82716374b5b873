"""Have the listener run a command that only reads, so that this process need import nothing."""

import io
import os
import sys

from memorykit.surfaces import listener_client


def may_relay(arguments: list[str]) -> bool:
    """Whether the command only reads, so that it can run again if the listener does not answer."""
    words, options = listener_client.split_arguments(arguments)
    is_a_question = words[:1] in (["search"], ["context"]) or words[:2] == ["thread", "status"]
    return is_a_question and not {"-h", "--help", "--version"} & options.keys()


def run_in_listener(arguments: list[str]) -> bool:
    """Print the listener's answer, if it has one. A command that fails there gives none."""
    streams = sys.stdout, sys.stderr
    # Only this process can see that it has opted out.
    if not (may_relay(arguments) and all(streams)) or listener_client.is_switched_off():
        return False
    try:
        where = listener_client.vault_location(None)
    except OSError:  # this folder has been deleted
        return False
    terminals = [stream.isatty() for stream in streams]
    printed = listener_client.ask("command", arguments=arguments, terminals=terminals, **where)
    try:
        for text, is_error in printed or ():
            if terminals[is_error]:
                import click  # it knows the ways of Windows' console

                click.echo(text, err=is_error)
            else:
                print(text, file=streams[is_error], flush=True)
    except BrokenPipeError:  # as click ends when `head` has read enough
        os._exit(1)
    return printed is not None


def write_unicode() -> None:
    """Pipes on Windows, and cron's locale, default to encodings that have no Chinese."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
