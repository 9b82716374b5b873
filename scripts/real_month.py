"""Live a developer's month with the real Claude Code and Codex, and print what the model is sent.

    python -m scripts.real_month [--repository URL] [--clients DIR] [--keep DIR]

It starts from the last release's wheel in a scratch home, and upgrades to this checkout's. The
model is a mock on loopback. It needs no account, but npm, POSIX and this repository's history.
"""

import argparse
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path
from textwrap import indent

from scripts.host_clients import CLIENTS, Scratch
from scripts.mock_model import MockModel, Request
from scripts.month import Call, Chat, Month
from scripts.month_machine import (
    CHECKOUT,
    Folder,
    Installation,
    Machine,
    has_release,
    run,
    unpack_release,
)
from scripts.real_hosts import fetch

_BLOCK = re.compile(r"<memorykit-context>.*?</memorykit-context>", re.DOTALL)
#: Claude Code offers our other tools only once the model has searched for them.
_ALWAYS_OFFERED = ("context", "remember")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--repository", default=CHECKOUT, help="to work in a clone of; default: us")
    parser.add_argument("--clients", type=Path, help="keep the npm packages here between runs")
    parser.add_argument("--keep", type=Path, help="a new folder for the homes")
    options = parser.parse_args()
    if not shutil.which("npm"):
        parser.error("npm is not on the PATH")
    if not has_release():
        parser.error("this clone lacks the release's commit. Run `git fetch --unshallow`.")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        folder = (options.keep or Path(temporary)).resolve()
        clients = (options.clients or folder / "clients").resolve()
        for host in ("claude", "codex"):
            print(host, fetch(CLIENTS[host], clients, latest=False), flush=True)
        run("git", "clone", "-q", "--bare", options.repository, folder / "project.git")
        installation = Installation(folder / "env")
        desk = Machine(installation, folder / "a desk")
        laptop = Machine(installation, folder / "a laptop", is_online=False)
        hosts, release = partial(real_chat, clients), unpack_release(folder / "release")
        try:
            Month(hosts, desk, laptop, folder / "project.git", release).live(
                lambda step: print(f"\n# {step.capitalize()}", flush=True)
            )
        except AssertionError as error:
            sys.exit(f"FAILED. {error}")
        finally:
            for machine in (desk, laptop):
                machine.folder(".")("listen", "--stop")
    print("\nThe month went as expected.")


def real_chat(clients: Path, host: str, folder: Folder, prompt: str, calls: list[Call]) -> Chat:
    client, home = CLIENTS[host], folder.machine.home
    (home / ".codex/config.toml").unlink(missing_ok=True)  # it names the last chat's model
    with MockModel() as model:
        is_the_months = []
        for name, value in calls:
            if name in client.tools:
                name, value = client.tool_call(name, value)
            elif host == "claude" and name not in _ALWAYS_OFFERED:
                model.call_tool("ToolSearch", query=f"select:mcp__memorykit__{name}")
                is_the_months.append(False)
            model.call_tool(name, **value)
            is_the_months.append(True)
        environment = {
            **folder.machine.environment,
            **client.prepare(Scratch(home, folder.path, model.url)),
            "PATH": f"{clients / 'node_modules/.bin'}{os.pathsep}{os.environ['PATH']}",
            "DO_NOT_TRACK": "1",
        }
        # Without its terminal interface, Claude Code shows a hook's message only in this form.
        events = ["--verbose", "--output-format", "stream-json"] * (host == "claude")
        command = [*client.command(prompt, resume=False), *events]
        screen = run(*command, cwd=folder.path, env=environment)
    requests = [request for request in model.requests if request.tools]
    if len(requests) <= len(is_the_months):
        raise AssertionError(f"{host} did not make all of the calls {calls}")
    added = (_added(*pair) for pair in pairwise(requests))
    chat = Chat(
        first="\n".join(_BLOCK.findall("\n".join(_texts(requests[0])))),
        results=[text for text, counts in zip(added, is_the_months, strict=False) if counts],
        screen=screen,
        has_tools=any(tool.is_ours("context") for tool in requests[0].tools),
    )
    print(f"\n{host}> {prompt}\n{indent(chat.first, '  ')}")
    for call, result in zip(calls, chat.results, strict=True):
        print(f"{host} calls {call}\n{indent(result, '  ')}", flush=True)
    return chat


def _added(earlier: Request, later: Request) -> str:
    texts = list(_texts(later))
    for text in _texts(earlier):
        if text in texts:
            texts.remove(text)
    return "\n".join(texts)


def _texts(request: Request) -> Iterator[str]:
    def within(value: object) -> Iterator[str]:
        if isinstance(value, str):
            yield value
        elif isinstance(value, dict):
            yield from within([value.get(key) for key in ("text", "content", "output")])
        elif isinstance(value, list):
            for part in value:
                yield from within(part)

    return within(request.body.get("messages") or request.body["input"])


if __name__ == "__main__":
    main()
