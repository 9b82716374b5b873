"""The real listener, in a process of its own."""

import os
import re
import shutil
import signal
import sqlite3
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import anyio
import click
import pytest
from mcp import Client

import memorykit
from benchmarks.common import ask_listener
from listener import client as wire
from memorykit import Memory
from memorykit.home import folders, registry
from memorykit.surfaces import listener_client, mcp_server, tools
from memorykit.surfaces.service.served import ServedVault, is_watched
from memorykit.surfaces.service.vaults import Vaults

LOG = "# 2026-03-01\n\n- [K] The gateway times out after 30 seconds\n"


def paths_found(root, query):
    found = ask_listener(root, "search", query, "--mode", "words")
    return [hit["path"] for hit in found["hits"]]


def indexed_paths(root):
    """Read from the index's file, so that nothing but the listener's watching can bring it."""
    database = next(folders.index_dir(root).glob("*.sqlite*")).with_suffix(".sqlite")
    with closing(sqlite3.connect(database)) as connection:
        return {path for (path,) in connection.execute("SELECT path FROM files")}


def status_of(root):
    return next(
        vault for vault in listener_client.ask("status")["vaults"] if vault["vault"] == str(root)
    )


def quiet_log(write):
    log = write("memory/2026-03-01.md", LOG)
    os.utime(log, (0, 0))
    return log


@pytest.mark.parametrize("poll", ["false", "true"])
def test_search_follows_saves_renames_and_deletes(listen, root, write, eventually, configure, poll):
    configure(f"[listener]\npoll = {poll}\npoll_seconds = 0.1\nheartbeat_minutes = 0\n")
    listen()

    def follows(*paths):
        eventually(lambda: indexed_paths(root) == set(paths))
        assert paths_found(root, "乌龙茶") == list(paths)

    write("drinks/tea.tmp", "周末去买乌龙茶\n").rename(root / "drinks/tea.md")
    follows("drinks/tea.md")
    (root / "drinks/tea.md").rename(root / "drinks/oolong.md")
    follows("drinks/oolong.md")
    (root / "drinks").rename(root / "teas")
    follows("teas/oolong.md")
    (root / "teas/oolong.md").unlink()
    follows()


def test_a_large_vault_sees_our_own_write_and_an_unsettled_save(
    listen, root, write, vault, configure, eventually
):
    configure("[listener]\ndebounce_ms = 60000\nheartbeat_minutes = 0\n")
    for number in range(310):
        write(f"notes/{number}.md", f"Note {number}\n")
    listen()
    vault.add("K", "Zebras sleep standing")
    assert paths_found(root, "zebras") == ["memory/2026-03-04.md"]
    write("notes/7.md", "Okapis hum\n")
    eventually(lambda: paths_found(root, "okapis") == ["notes/7.md"])


@pytest.mark.parametrize(
    ("rule", "folder", "watched"),
    [
        ("", "notes/old", True),
        ("", ".git/objects", False),
        ("", "node_modules/left-pad", False),
        ('exclude = ["build"]', "build/tmp", False),
        ('include = [".claude/notes"]', ".claude/notes/old", True),
        ('include = ["docs/*/README.md"]', "docs/api", True),
    ],
)
def test_the_folders_that_count_are_watched(workspace, write, rule, folder, watched):
    write(".memorykit/config.toml", f"[files]\n{rule}\n")
    workspace.refresh_config()
    assert is_watched(workspace.store, folder, is_folder=True) == watched


def test_commands_print_the_same_with_it_and_without(listen, root, write, cli, cli_process):
    write("a.md", "- The webhook relay is in Tokyo\n- 网关超时 webhook\n")
    cli("thread", "create", "Move billing")
    answered = [
        ("search", "webhook", "--json"),
        ("search", "-n", "1", "--explain", "网关"),
        ("search", "zebra"),
        ("context", "webhook relay", "--readonly", "--json"),
        ("context", "--opening", "--json"),
        ("thread", "status"),
    ]
    refused = [("search", "webhook", "--type", "Q", "--json"), ("search",), ("search", "--help")]
    alone = {command: vars(cli(*command)) for command in (*answered, *refused)}
    listen()
    for command in refused:
        assert vars(cli_process(*command)) == alone[command]
    for command in answered:
        traced = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
        done = cli_process(*command, vault=root.name, cwd=root.parent, env=traced)
        imports = "".join(re.findall("import time:.*\n", done.err))
        assert "json" in imports
        assert "click" not in imports
        assert vars(done) | {"err": done.err.replace(imports, "")} == alone[command]


def test_it_finds_the_vault_of_the_caller_and_runs_no_command_that_writes(
    listen, root, write, cli, cli_process, tmp_path
):
    write("a.md", "- The relay is in Tokyo\n")
    (other := tmp_path / "other").mkdir()
    (other / "MEMORY.md").write_text("- The relay is in Osaka\n")
    listen()
    named = os.environ | {"MEMORYKIT_VAULT": str(root)}
    assert "Osaka" in cli_process("search", "relay", vault=None, cwd=other).out
    assert "Tokyo" in cli_process("search", "relay", vault=None, cwd=other, env=named).out
    assert "Osaka" in cli_process("search", "relay", vault=".", cwd=other, env=named).out
    assert status_of(other)["files"] == 1
    assert ask_listener(root, "remember", "K", "Lamps ship on Mondays") is None
    assert not (root / "memory").exists()


def test_only_a_terminal_gets_colours_from_it(listen, root, write):
    write("a.md", "- The relay is in Tokyo\n")
    listen()
    asked = {"arguments": ["search", "relay"], **listener_client.vault_location(str(root))}
    piped, shown = (
        listener_client.ask("command", terminals=[is_terminal, False], **asked)[-1][0]
        for is_terminal in (False, True)
    )
    assert click.style("relay", fg="yellow", bold=True) in shown
    assert click.unstyle(shown) == piped


def test_an_mcp_server_leaves_searching_to_it_but_no_write_or_opted_out_chat(
    listen, root, write, monkeypatch
):
    write("a.md", "- The webhook relay is in Tokyo\n")
    server, call, run_here = mcp_server.build_server(lambda: Memory.open(root)), tools.call, []
    monkeypatch.setattr(tools, "call", lambda *given: run_here.append(given[1]) or call(*given))

    def ask(tool, **arguments):
        async def talk():
            async with Client(server) as agent:
                return (await agent.call_tool(tool, arguments)).content[0].text

        run_here.clear()
        return anyio.run(talk), "alone" if run_here else "listener"

    questions = {"search": {"query": "relay"}, "context": {"task": "webhook relay"}}
    alone = {tool: ask(tool, **arguments) for tool, arguments in questions.items()}
    assert all("Tokyo" in text and who == "alone" for text, who in alone.values())
    listen()
    for tool, arguments in questions.items():
        assert ask(tool, **arguments) == (alone[tool][0], "listener")
    assert "search takes query" in ask("search", words="relay")[0]
    writing = {"tool": "remember", "arguments": {"type": "K", "text": "Lamps ship on Mondays"}}
    assert (
        listener_client.ask("tool", **writing, **listener_client.vault_location(str(root))) is None
    )
    assert not (root / "memory").exists()
    monkeypatch.setenv("MEMORYKIT_OFF", "1")
    assert "Tokyo" not in ask("context", task="webhook relay")[0]


def test_the_heartbeat_files_a_quiet_log_and_leaves_a_searched_vault_alone(
    listen, root, write, eventually, configure, tmp_path
):
    configure("[listener]\nheartbeat_minutes = 0.002\n[distill]\nquiet_minutes = 0\n")
    guest = tmp_path / "guest"
    unasked = (guest, folders.global_vault())
    for vault in unasked:
        (vault / "memory").mkdir(parents=True)
        (vault / "memory/2026-03-01.md").write_text(LOG)
    listen()
    for vault in unasked:
        assert paths_found(vault, "gateway") == ["memory/2026-03-01.md"]
    listener_client.ask("refresh")
    quiet_log(write)
    eventually(lambda: "memory/knowledge.md" in paths_found(root, "gateway"))
    eventually((root / "MEMORY.md").exists)
    for vault in unasked:
        assert not status_of(vault)["looked_after"]
        assert [path.name for path in vault.rglob("*.*")] == ["2026-03-01.md"]
        assert (vault / "memory/2026-03-01.md").read_text() == LOG
    assert [known.vault for known in registry.registrations()] == [root]


def test_config_is_live_and_a_bad_one_changes_nothing(listen, root, write, eventually, cli_process):
    write("drafts/a.md", "oolong\n")
    listen()
    write(".memorykit/config.toml", '[files]\nexclude = ["drafts"]\n')
    assert paths_found(root, "oolong") == []
    write(".memorykit/config.toml", "[files]\nexclude = 5\n")
    write("b.md", "oolong\n")
    eventually(lambda: indexed_paths(root) == {"b.md"})
    assert "files.exclude must be" in eventually(lambda: status_of(root)["faults"].get("config"))
    assert indexed_paths(root) == {"b.md"}
    assert "files.exclude must be" in cli_process("search", "oolong").err


def test_a_note_that_someone_wipes_can_be_restored(listen, root, write, read, vault, eventually):
    text = "".join(f"- Fact number {number} about the gateway\n" for number in range(40))
    write("facts.md", text)
    write("other.md", text.replace("gateway", "relay"))
    listen()
    write("last.md", "seen\n")
    eventually(lambda: "last.md" in indexed_paths(root))
    (root / "other.md").rename(root / "renamed.md")
    write("facts.md", "- Only this\n")
    eventually(lambda: vault.history.list("facts.md"))
    assert not vault.history.list("other.md")
    vault.history.undo(vault.history.list("facts.md")[0].id)
    assert text in read("facts.md")


def test_one_listener_serves_every_vault_until_it_is_stopped(listen, cli, root, tmp_path):
    assert cli("listen", "--status", "--json").json == {"running": False}
    background = cli("listen", "--background", "--json").json
    process = listen()
    (tmp_path / "second").mkdir()
    second = cli("listen", "--background", "--json", vault=tmp_path / "second").json
    assert second["pid"] != background["pid"]
    assert {Path(vault["vault"]).name for vault in second["vaults"]} == {root.name, "second"}
    assert cli("listen", "--stop", "--json").json == {"stopped": True}
    assert process.wait(30) == 0
    assert cli("listen", "--stop", "--json").json == {"stopped": False}


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGSTOP")
def test_a_frozen_listener_hangs_no_command(listen, write, cli_process):
    write("a.md", "oolong tea\n")
    listen([sys.executable]).send_signal(signal.SIGSTOP)
    assert cli_process("context", "oolong tea", "--json").json["memories"][0]["ref"] == "a.md:1"


@pytest.mark.skipif(sys.platform == "win32", reason="the new process would outlive the test")
def test_it_restarts_after_an_upgrade(listen, root, write, tmp_path, eventually):
    installed = tmp_path / "site" / "memorykit"
    shutil.copytree(Path(memorykit.__file__).parent, installed)
    write("a.md", "oolong\n")
    listen([sys.executable], env=os.environ | {"PYTHONPATH": str(installed.parent)})
    package = installed / "__init__.py"
    package.write_text(package.read_text().replace(f'"{memorykit.__version__}"', '"99.0"'))
    assert ask_listener(root, "search", "oolong") is None
    eventually(lambda: (listener_client.ask("status") or {}).get("version") == "99.0")


def test_a_background_listener_gives_way_to_a_newer_installation(cli, eventually):
    cli("listen", "--background")
    message = {"name": "command", "version": "99.0", "arguments": {}}
    assert "error" in wire.request(
        listener_client.folder(), message, greeting_seconds=30, seconds=30
    )
    eventually(
        lambda: not os.path.exists(os.path.join(listener_client.folder(), wire.ADDRESS_FILE))
    )


def test_a_save_is_found_by_meaning_and_the_idle_model_is_dropped(
    vectors, listen, root, write, configure, eventually
):
    listen()
    write("a.md", "- 支付回调在海外会超时\n- 我喜欢喝绿茶\n")
    eventually(lambda: listener_client.ask("status")["models"])
    found = eventually(lambda: ask_listener(root, "search", "drink"))
    assert (found["hits"][0]["line"], found["degraded"]) == (2, None)
    configure("[listener]\nidle_model_minutes = 0.001\n")
    eventually(lambda: (listener_client.ask("refresh") or {}).get("models") == [])


@pytest.mark.parametrize("profile", [True, False])
def test_the_clients_folder_is_in_the_users_data_folder(monkeypatch, profile):
    if not profile:
        monkeypatch.delenv("MEMORYKIT_HOME")
    assert Path(listener_client.folder()) == folders.data_dir() / "listener"


def test_a_vault_that_is_slow_to_open_holds_up_no_other(root, tmp_path, monkeypatch):
    entered, release = threading.Event(), threading.Event()

    def open_slowly(path, wake):
        if path == root:
            entered.set()
            release.wait(60)
        return ServedVault(path, wake)

    monkeypatch.setattr("memorykit.surfaces.service.vaults.ServedVault", open_slowly)
    (tmp_path / "other").mkdir()
    with closing(Vaults()) as vaults, ThreadPoolExecutor(1) as pool:
        slow = pool.submit(vaults.get, root)
        entered.wait(60)
        vaults.get(tmp_path / "other")
        assert not slow.done()
        release.set()
