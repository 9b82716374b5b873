"""Show that the Claude Code plugin works in the real client, alone and beside an install.

    python -m scripts.real_plugin [--clients DIR]

Like `scripts.real_hosts`, it uses a scratch home and a mock model on loopback.
"""

import argparse
import os
import sys
import sysconfig
import tempfile
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from scripts.claude_plugin import FOLDER, ROOT
from scripts.host_clients import CLIENTS, Scratch
from scripts.mock_model import MockModel, Request
from scripts.real_hosts import FACT, PROMPT, RULE, fetch, output_of


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--clients", type=Path, help="keep the npm package here between runs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        folder = Path(temporary).resolve()
        clients = (options.clients or folder / "clients").resolve()
        print("claude", fetch(CLIENTS["claude"], clients, latest=False), flush=True)
        claims = try_plugin(folder, clients)
    for claim, holds in claims.items():
        print(f"  {'ok    ' if holds else 'FAILED'} {claim}")
    return 0 if all(claims.values()) else 1


def try_plugin(folder: Path, clients: Path) -> dict[str, bool]:
    home, project = folder / "a home", folder / "a project"
    home.mkdir()
    project.mkdir()
    programs = [clients / "node_modules/.bin", sysconfig.get_path("scripts"), os.environ["PATH"]]
    environment = {"HOME": str(home), "PATH": os.pathsep.join(map(str, programs))}
    with MockModel() as model, ExitStack() as cleanup:
        environment |= CLIENTS["claude"].prepare(Scratch(home, project, model.url))
        run = partial(output_of, cwd=project, env=environment)

        def first_request() -> Request:
            earlier = len(model.requests)
            run(*CLIENTS["claude"].command(PROMPT, resume=False))
            return next(request for request in model.requests[earlier:] if request.tools)

        for manifest in (ROOT, ROOT / FOLDER):
            run("claude", "plugin", "validate", str(manifest))
        run("claude", "plugin", "marketplace", "add", str(ROOT))
        run("claude", "plugin", "install", "memorykit@memorykit")
        run("git", "init")
        run("memorykit", "config", "set", "--user", "index.vectors", "false")
        run("memorykit", "remember", "B", RULE, "--title", "Signature", "--scope", "global")
        run("memorykit", "remember", "K", FACT, "--title", "Staging database", "--scope", "global")
        run("memorykit", "listen", "--background")
        cleanup.callback(run, "memorykit", "listen", "--stop")
        alone = first_request()
        run("memorykit", "install", "claude")
        both = first_request()
    return {
        "the skills are listed": "memorykit-coordinator" in alone.text,
        "our tools are offered": any(tool.is_ours("context") for tool in alone.tools),
        "the rule and the answer come once": _come_once(alone),
        "beside an install, they still come once": _come_once(both),
    }


def _come_once(request: Request) -> bool:
    return request.text.count("heliotrope") == request.text.count("marzipan") == 1


if __name__ == "__main__":
    sys.exit(main())
