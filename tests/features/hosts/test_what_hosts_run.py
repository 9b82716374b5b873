"""What `install` writes is run here as a host would run it, with a scrubbed environment."""

import asyncio
import json
import os
import re
import shutil
import subprocess
import sys
import tomllib

import pytest
from mcp import Client, StdioServerParameters

from memorykit.features.hosts.guidance import DATA
from memorykit.surfaces import listener_control
from memorykit.surfaces.tools import TOOLS

FACT = "The staging database listens on port 6543"
PROMPT = "Which port does the staging database listen on?"
needs_node = pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
#: Without the last two, Python on Windows has no sockets and no home.
KEPT_VARIABLES = ("HOME", "PATH", "SYSTEMROOT", "USERPROFILE")


@pytest.fixture
def scrubbed(home, monkeypatch, save, cli, python):
    """With a listener, so that a busy machine does not make a hook give up."""
    profile = home / "it's a profile"
    monkeypatch.setenv("MEMORYKIT_HOME", str(profile))
    save(profile / "config.toml", "index.vectors = false\nlistener.autostart = false\n")
    command = [*python, "-m", "memorykit.surfaces.service", "background"]
    monkeypatch.setattr(listener_control, "listener_command", lambda _: command)
    assert cli("listen", "--background", vault=None).code == 0
    yield {key: os.environ[key] for key in KEPT_VARIABLES if key in os.environ}
    cli("listen", "--stop", vault=None)


@pytest.mark.skipif(sys.platform == "win32", reason="hooks inherit their environment there")
def test_what_codex_saves_reaches_claude(project, scrubbed, run):
    run("install", "codex")
    run("install", "claude")
    entry = tomllib.loads((project / ".codex/config.toml").read_text())["mcp_servers"]["memorykit"]
    server = StdioServerParameters(command=entry["command"], args=entry["args"], env=entry["env"])

    async def remember():
        async with Client(server) as client:
            return await client.call_tool("remember", {"type": "K", "text": FACT})

    assert not asyncio.run(remember()).is_error
    hooks = json.loads((project / ".claude/settings.local.json").read_text())["hooks"]
    event = {"hook_event_name": "UserPromptSubmit", "cwd": str(project), "prompt": PROMPT}
    line = hooks["UserPromptSubmit"][0]["hooks"][0]["command"]
    assert FACT in subprocess.check_output(
        line, shell=True, input=json.dumps(event), env=scrubbed, text=True
    )


def node(plugin, script, environment):
    module = shutil.copy(plugin, plugin.with_suffix(".mjs"))
    source = f"import * as plugin from {json.dumps(module.as_uri())};\n{script}"
    command = ["node", "--input-type=module", "-e", source]
    return json.loads(subprocess.check_output(command, env=environment))


@needs_node
def test_the_opencode_plugin_adds_memories_to_the_message(project, scrubbed, run):
    run("install", "opencode")
    run("remember", "K", FACT)
    script = f"""
        const hooks = await plugin.Memorykit({{ directory: process.cwd() }});
        const parts = [{{ id: "prt_1", messageID: "m", type: "text", text: "{PROMPT}" }}];
        await hooks["chat.message"]({{ sessionID: "s" }}, {{ parts }});
        console.log(JSON.stringify(parts));"""
    typed, added = node(project / ".opencode/plugins/memorykit.js", script, scrubbed)
    assert (typed["text"], FACT in added["text"], added["synthetic"]) == (PROMPT, True, True)


@needs_node
def test_the_openclaw_plugin_speaks_only_to_the_owner_and_keeps_what_it_gave(home, scrubbed, run):
    workspace = run("install", "openclaw")["vault"]
    run("--vault", workspace, "remember", "K", FACT)
    telegram = {"channel": "telegram", "senderId": "1"}
    chats = {
        "the owner's terminal": {},
        "the owner on Telegram": telegram,
        "a stranger": {**telegram, "senderId": "2"},
        "an unknown sender": {"channel": "telegram"},
        "a group": {**telegram, "sessionKey": "agent:main:telegram:group:7"},
        "a subagent": {"sessionKey": "agent:main:subagent:7"},
        "a heartbeat": {"trigger": "heartbeat"},
        "another session": {"inputProvenance": {"kind": "inter_session"}},
        "no trigger": {"trigger": None},
    }
    usual = {"trigger": "user", "sessionKey": "agent:main:main", "workspaceDir": workspace}
    script = f"""
        const handlers = {{}}, told = [];
        const config = {{ commands: {{ ownerAllowFrom: ["telegram:1"] }} }};
        plugin.default.register({{ config, on: (name, handler) => (handlers[name] = handler) }});
        for (const [sessionId, chat] of Object.entries({json.dumps(chats)})) {{
          const context = {{ ...{json.dumps(usual)}, sessionId, ...chat }};
          if (await handlers.before_prompt_build({{ prompt: "{PROMPT}" }}, context)) {{
            told.push(sessionId);
          }}
        }}
        const owner = {{ ...{json.dumps(usual)}, sessionId: told[0] }};
        const later = await handlers.before_prompt_build({{ prompt: "thanks" }}, owner);
        console.log(JSON.stringify([told, later.prependContext]));"""
    plugin = home / "it's a profile/data/hosts/openclaw/index.js"
    told, later = node(plugin, script, scrubbed)
    assert told == ["the owner's terminal", "the owner on Telegram"]
    assert FACT in later


def test_the_skill_names_only_tools_and_arguments_that_exist():
    skill = (DATA / "skills/memorykit/SKILL.md").read_text(encoding="utf-8")
    arguments = {name for tool in TOOLS.values() for name in tool.schema["properties"]}
    named = set(re.findall(r"`([a-z_]+)`", skill))
    assert {"context", "remember", "revise"} <= named <= arguments | TOOLS.keys()


@pytest.mark.parametrize(
    ("host", "path", "added"),
    [
        ("claude", ".claude/settings.local.json", {"PreToolUse", "PostToolUseFailure"}),
        ("codex", ".codex/hooks.json", {"PostToolUse", "PreToolUse"}),
    ],
)
def test_update_adds_the_tool_events_and_leaves_older_hooks_as_they_are(
    project, run, host, path, added
):
    run("install", host)
    hooks = json.loads((project / path).read_text())["hooks"]
    older = {event: hooks[event] for event in ("SessionStart", "UserPromptSubmit")}
    (project / path).write_text(json.dumps({"hooks": older}))
    run("update")
    updated = json.loads((project / path).read_text())["hooks"]
    assert updated.keys() - older.keys() == added | {"SubagentStart"}
    assert updated.items() >= older.items()
    assert any(re.fullmatch(updated[event][0]["matcher"], "Bash") for event in added)
    for tool in ("mcp__memorykit__remember", "mcp__plugin_memorykit_memorykit__remember"):
        assert re.fullmatch(updated["PreToolUse"][0]["matcher"], tool)
