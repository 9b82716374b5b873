"""`mcp`."""

import click

from memorykit.surfaces.cli.command import Invocation, command


@command("mcp", "mcp", "mcp --http --port 8765")
@click.option("--http", is_flag=True, help="Serve streamable HTTP on loopback, not stdio.")
@click.option("--port", type=click.IntRange(0, 65535), default=8765, help="0 picks a free one.")
def mcp(run: Invocation, http: bool, port: int) -> None:
    """Serve the memory tools to an agent over MCP."""
    from memorykit.memory import Memory
    from memorykit.surfaces import mcp_server

    server = mcp_server.build_server(lambda: Memory.open(run.chosen_vault))
    if http:
        mcp_server.serve_http(server, port, lambda url: run.emit({"url": url}, lambda _: url))
    else:
        mcp_server.serve_stdio(server)
