"""The SDK's own client, against the real server."""

import json
import os
import subprocess
from contextlib import contextmanager

import anyio
import httpx2
import pytest
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.streamable_http import create_mcp_http_client, streamable_http_client

from memorykit import Memory
from memorykit.home import folders
from memorykit.surfaces.mcp_server import build_server


def talk(server, conversation):
    async def run():
        async with Client(server) as client:
            return await conversation(client)

    return anyio.run(run)


def over_stdio(python, root):
    program, *arguments = [*python, "-m", "memorykit", "--vault", str(root), "mcp"]
    return StdioServerParameters(command=program, args=arguments, env=dict(os.environ))


def in_this_process(root):
    """The same server, for tests of what a tool says. A new process takes seconds to start."""
    return build_server(lambda: Memory.open(root))


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    return ("error: " if result.is_error else "") + result.content[0].text


def test_the_tool_list_is_small_hinted_and_opens_nothing(root, python):
    listed = talk(over_stdio(python, root), lambda client: client.list_tools())
    assert len(listed.model_dump_json(by_alias=True, exclude_none=True).encode()) < 12_000
    hints = {tool.name: tool.annotations for tool in listed.tools}
    assert all(hints[name].read_only_hint for name in ("context", "search", "show", "reflect"))
    assert all(hint.read_only_hint or hint.destructive_hint for hint in hints.values())
    assert not any(hints[name].read_only_hint for name in ("remember", "forget", "revise"))
    assert not folders.global_vault().exists()


def test_an_agent_remembers_recalls_and_corrects(root, write, python):
    write("memory/notes.md", "The gateway password is hunter2hunter2\n")
    write("../outside.md", "Not in the vault\n")

    async def conversation(client):
        text = "The gateway times out after 30 seconds"
        receipt = json.loads(await call(client, "remember", type="K", text=text))
        assert text in await call(client, "context", task="when does the gateway time out?")
        change = {"ref": receipt["ref"], "text": text.replace("30", "60")}
        assert "Read it again" in await call(client, "revise", **change, version="stale")
        revised = json.loads(await call(client, "revise", **change, version=receipt["version"]))
        assert text in await call(client, "show", refs=[revised["ref"]])
        found = await call(client, "search", query="gateway")
        assert "60 seconds" in found
        assert "[masked password]" in found
        assert "hunter2" not in found
        for ref in ("../outside.md", str(root.parent / "outside.md")):
            assert (await call(client, "show", refs=[ref])).startswith("error: ")
        assert "context takes task" in await call(client, "context", query="x")
        with pytest.raises(MCPError, match="The tools are context") as unknown:
            await call(client, "nothing")
        assert unknown.value.code == -32602

    talk(over_stdio(python, root), conversation)


@contextmanager
def over_http(python, root, *options):
    """The server's address, and its process."""
    command = [*python, "-m", "memorykit", "--vault", root, "mcp", "--http", "--port", "0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, *options], **pipes) as server:
        try:
            yield server.stdout.readline().strip(), server
        finally:
            server.terminate()


def test_streamable_http_on_loopback_warns_without_a_token(root, write, python):
    write("memory/notes.md", "Lamps ship on Mondays\n")
    with over_http(python, root) as (url, server):
        assert url.startswith("http://127.0.0.1:")
        assert "Mondays" in talk(url, lambda client: call(client, "search", query="lamps"))
        for header in ({"Host": "other.example"}, {"Origin": "http://other.example"}):
            assert httpx2.post(url, json={}, headers=header, timeout=120).status_code in (403, 421)
        assert "No token is required" in server.stderr.readline()


@pytest.mark.parametrize("source", ["file", "variable"])
def test_streamable_http_can_require_a_token(root, write, home, monkeypatch, python, source):
    write("memory/notes.md", "Lamps ship on Mondays\n")
    monkeypatch.setenv("MEMORYKIT_MCP_TOKEN", "from-the-variable")
    options = ["--token-file", home / "token"] if source == "file" else []
    with over_http(python, root, *options) as (url, server):
        token = (home / "token").read_text().strip() if options else "from-the-variable"
        for headers in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": token}):
            assert httpx2.post(url, json={}, headers=headers, timeout=120).status_code == 401
        http = create_mcp_http_client(headers={"Authorization": f"Bearer {token}"})
        transport = streamable_http_client(url, http_client=http)
        assert "Mondays" in talk(transport, lambda client: call(client, "search", query="lamps"))
        server.terminate()
        assert "token" not in server.stderr.read()


def test_an_empty_token_does_not_open_the_server(cli, monkeypatch):
    monkeypatch.setenv("MEMORYKIT_MCP_TOKEN", " ")
    refused = cli("mcp", "--http", "--port", "0")
    assert refused.code == 2 and "holds no token" in refused.err


def test_an_error_holds_no_credential(root, write):
    token = "ghp_" + "a1B2" * 9
    write("memory/knowledge.md", f"### [K] Relay {token}\n")
    refs = [f"knowledge.md#Relax-{token[:20]}"]
    said = talk(in_this_process(root), lambda client: call(client, "show", refs=refs))
    assert said.startswith("error: ") and token not in said


@pytest.mark.parametrize("task", ["lamps", ""])
def test_a_chat_that_opted_out_is_not_told_that_nothing_is_remembered(
    root, write, monkeypatch, task
):
    write("memory/behaviors.md", "### [B] Always ship lamps on Mondays\n")
    monkeypatch.setenv("MEMORYKIT_OFF", "1")
    said = talk(in_this_process(root), lambda client: call(client, "context", task=task))
    assert said.startswith("Nothing from project. This chat has opted out")


def test_a_chat_is_told_that_it_has_the_memories_already(root, write):
    write("memory/notes.md", "Lamps ship on Mondays\n")

    async def twice(client):
        return [await call(client, "context", task="lamps ship", session="a") for _ in range(2)]

    first, second = talk(in_this_process(root), twice)
    assert "Mondays" in first and "already" in second
