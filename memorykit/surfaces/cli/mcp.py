"""`mcp`."""

import os
import re
import secrets
from contextlib import suppress
from pathlib import Path

import click

from memorykit.errors import BadInput
from memorykit.surfaces.cli.command import Invocation, command
from memorykit.text.decode import decode

_TOKEN_VARIABLE = "MEMORYKIT_MCP_TOKEN"


@command("mcp", "mcp", "mcp --http --port 8765 --token-file ~/.memorykit-token")
@click.option("--http", is_flag=True, help="Serve streamable HTTP on loopback, not stdio.")
@click.option("--port", type=click.IntRange(0, 65535), default=8765, help="0 picks a free one.")
@click.option(
    "--token-file",
    type=click.Path(dir_okay=False, path_type=Path),
    help=f"Require this file's bearer token; a missing file is made. Or set {_TOKEN_VARIABLE}.",
)
def mcp(run: Invocation, http: bool, port: int, token_file: Path | None) -> None:
    """Serve the memory tools to an agent over MCP."""
    from memorykit.memory import Memory
    from memorykit.surfaces import mcp_server

    if token_file and not http:
        raise BadInput("--token-file is for --http. Over stdio, only the host can call the tools.")
    server = mcp_server.build_server(lambda: Memory.open(run.chosen_vault))
    if not http:
        mcp_server.serve_stdio(server)
        return
    token = _read_token(token_file)
    if token is None:
        run.warn(
            "No token is required, so any user or program on this machine can read and change "
            f"your memories. Add --token-file FILE, or set {_TOKEN_VARIABLE}."
        )
    mcp_server.serve_http(server, port, lambda url: run.emit({"url": url}, lambda _: url), token)


def _read_token(file: Path | None) -> str | None:
    """The token to require, if any. It is no option's value, since others can see those."""
    if file is None:
        token = os.environ.get(_TOKEN_VARIABLE)
    else:
        file = file.expanduser()
        with suppress(FileExistsError):
            descriptor = os.open(file, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
            with open(descriptor, "w", encoding="ascii") as new:
                new.write(f"{secrets.token_urlsafe(32)}\n")
        token = decode(file.read_bytes()).text
    if token is not None and not re.fullmatch(r"[!-~]+", token := token.strip()):
        raise BadInput(
            f"{file or _TOKEN_VARIABLE} holds no token. Give one word of ASCII letters, digits or "
            "signs; --token-file with a new file makes one."
        )
    return token
