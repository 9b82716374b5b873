"""Offer the tools over MCP. Nothing is opened or loaded before a tool is called."""

import socket
from collections.abc import Callable
from pathlib import Path
from secrets import compare_digest
from typing import Any

import anyio
from mcp import MCPError, types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from memorykit import __version__
from memorykit.errors import MemorykitError, NotFound
from memorykit.memory import Memory
from memorykit.surfaces import listener_client, tools
from memorykit.surfaces.tools.definition import Tool
from memorykit.text.secrets import mask
from memorykit.workspace.scopes import GLOBAL

LOOPBACK = "127.0.0.1"
#: Claude Code shows the model only the names of other tools, until it asks for them.
_ALWAYS_OFFERED = ("context", "remember")
#: They need the model, which the listener holds once for all chats. Not `reflect`: it may call an
#: LLM, with a key from this process's environment.
_ASKED_OF_LISTENER = ("context", "search")
#: Time to load the model on a busy machine. Hosts wait a minute.
_LISTENER_SECONDS = 40.0
INSTRUCTIONS = (
    "Long-term memory, kept as the user's own Markdown. Call context before non-trivial work. "
    "Follow the standing rules; other memories are dated notes to weigh. Save lasting rules, "
    "decisions and verified fixes with remember, and correct a wrong memory with revise. For work "
    "that outlasts a chat, use thread and checkpoint."
)


def build_server(open_memory: Callable[[], Memory]) -> Server[Any]:
    """The MCP server. `open_memory` runs for each call, so a new setting counts at once."""

    def answer(name: str, arguments: object) -> types.CallToolResult:
        try:
            with open_memory() as memory:
                text, failed = _call(memory, name, arguments), False
        except (MemorykitError, OSError) as error:
            text, failed = mask(str(error)), True
        # Text alone: a host that is given structured content shows the model that instead.
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=failed)

    async def list_tools(_context: Any, _params: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_describe(tool) for tool in tools.TOOLS.values()])

    async def call_tool(_context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            tools.named(params.name)
        except NotFound as error:
            raise MCPError(types.INVALID_PARAMS, str(error)) from None
        return await anyio.to_thread.run_sync(answer, params.name, params.arguments or {})

    return Server(
        "memorykit",
        version=__version__,
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def serve_stdio(server: Server[Any]) -> None:
    async def serve() -> None:
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    anyio.run(serve)


def serve_http(
    server: Server[Any], port: int, announce: Callable[[str], None], token: str | None = None
) -> None:
    """Serve on loopback only, where the SDK refuses a foreign Host or Origin."""
    import uvicorn

    try:
        listening = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise MemorykitError(f"Port {port} cannot be used. Choose another with --port.") from error
    announce(f"http://{LOOPBACK}:{listening.getsockname()[1]}/mcp")
    app: ASGIApp = server.streamable_http_app(host=LOOPBACK)
    if token:
        app = _requiring_token(app, token)
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listening])


def _requiring_token(app: ASGIApp, token: str) -> ASGIApp:
    refusal = JSONResponse(
        {"error": "Send the server's token in the header `Authorization: Bearer TOKEN`."},
        status_code=401,
        headers={"WWW-Authenticate": "Bearer"},
    )

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        header = dict(scope.get("headers", ())).get(b"authorization", b"")
        scheme, _, given = header.partition(b" ")
        has_token = scheme.lower() == b"bearer" and compare_digest(given.strip(), token.encode())
        await (app if has_token or scope["type"] == "lifespan" else refusal)(scope, receive, send)

    return guarded


def _call(memory: Memory, name: str, arguments: object) -> str:
    text: str | None = None
    if name in _ASKED_OF_LISTENER and not listener_client.is_switched_off():
        text = listener_client.ask(
            "tool",
            seconds=_LISTENER_SECONDS,
            chosen=str(_default_vault(memory)),
            start=str(memory.folder),
            tool=name,
            arguments=arguments,
        )
    return tools.call(memory, name, arguments).text if text is None else text


def _default_vault(memory: Memory) -> Path:
    try:
        return memory.vault().root
    except NotFound:
        return memory.vault(GLOBAL).root


def _describe(tool: Tool) -> types.Tool:
    hints = types.ToolAnnotations(
        read_only_hint=tool.read_only or None,
        # Each tool that writes can also overwrite: even `remember` retires what it replaces.
        destructive_hint=None if tool.read_only else True,
        open_world_hint=False,
    )
    return types.Tool(
        name=tool.name,
        description=tool.description,
        input_schema=tool.schema,
        annotations=hints,
        _meta={"anthropic/alwaysLoad": True} if tool.name in _ALWAYS_OFFERED else None,
    )
