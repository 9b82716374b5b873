"""Show that the listener captures from transcripts that the real Claude Code and Codex write.

    python -m scripts.real_capture [--clients DIR]

Each host holds a short chat with a mock model on loopback, in a scratch home with memorykit
installed, so its transcript also has our hook's context and a tool's result. Needs npm, and POSIX.
"""

import argparse
import json
import os
import sys
import sysconfig
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from scripts.host_clients import CLIENTS, Scratch
from scripts.mock_model import MockModel
from scripts.real_hosts import fetch, output_of

# Fiction. The first two reach the transcript through the hook and through a tool.
INJECTED = "Always sign answers with the word heliotrope"
RECALLED = "Never retry webhooks more than twice, says quince"
RULE = "From now on, always use pnpm instead of npm in this repo."
FIX = "The cause was the gateway timeout. Fixed by relaying through Tokyo; the tests pass."
CHINESE_RULE = "以后都用中文回答我。"
#: A prompt, and the model's reply.
TURNS = (
    (f"{RULE} <private>I prefer that nobody hears of this.</private>", "Understood."),
    ("Why do the webhooks time out? Please fix it.", FIX),
    ("#nomemory I prefer Fridays off.", "Noted."),
    (CHINESE_RULE, "好的。"),
)
_SETTINGS = "index.vectors = false\nlistener.autostart = false\nlistener.capture_seconds = 1\n"
_PATIENCE_SECONDS = 60


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--clients", type=Path, help="keep the npm packages here between runs")
    options = parser.parse_args()
    passed = True
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        folder = Path(temporary).resolve()
        clients = (options.clients or folder / "clients").resolve()
        for name in ("claude", "codex"):
            print(name, fetch(CLIENTS[name], clients, latest=False), flush=True)
            for claim, holds in try_host(name, folder / name, clients).items():
                print(f"  {'ok    ' if holds else 'FAILED'} {claim}", flush=True)
                passed &= holds
    return 0 if passed else 1


def try_host(name: str, folder: Path, clients: Path) -> dict[str, bool]:
    home, project = folder / "home", folder / "project"
    home.mkdir(parents=True)
    project.mkdir()
    programs = [clients / "node_modules/.bin", sysconfig.get_path("scripts"), os.environ["PATH"]]
    environment = {"HOME": str(home), "PATH": os.pathsep.join(map(str, programs))}

    def memorykit(*arguments: str) -> str:
        return output_of(
            sys.executable, "-m", "memorykit", *arguments, cwd=project, env=environment
        )

    def candidates() -> list[str]:
        entries = json.loads(memorykit("export", "--json"))
        return [entry["text"] for entry in entries if entry["status"] == "candidate"]

    output_of("git", "init", cwd=project, env=environment)
    config = Path(json.loads(memorykit("where", "--json"))["config"])
    config.parent.mkdir(parents=True, exist_ok=True)
    config.write_text(_SETTINGS, encoding="utf-8")
    memorykit("install", name)
    memorykit("remember", "B", INJECTED, "--scope", "global")
    memorykit("remember", "K", RECALLED)
    memorykit("capture", "on")
    with MockModel() as model, ExitStack() as cleanup:
        memorykit("listen", "--background")
        cleanup.callback(memorykit, "listen", "--stop")
        client = CLIENTS[name]
        settings = {**environment, **client.prepare(Scratch(home, project, model.url))}
        model.call_tool("context", task="retry webhooks")
        for number, (prompt, model.reply) in enumerate(TURNS):
            output_of(*client.command(prompt, resume=number > 0), cwd=project, env=settings)
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while CHINESE_RULE not in (followed := candidates()) and time.monotonic() < deadline:
            time.sleep(1)
    transcripts = b"".join(path.read_bytes() for path in home.glob(f".{name}/**/*.jsonl"))
    for _ in range(2):
        memorykit("backfill", "--kind", name)
    return {
        "the transcript holds our context and a tool's result": all(
            word in transcripts for word in (b"heliotrope", b"quince")
        ),
        "the listener kept two rules and a fix, and no more": followed == [RULE, FIX, CHINESE_RULE],
        "reading it twice more adds nothing": candidates() == followed,
    }


if __name__ == "__main__":
    sys.exit(main())
