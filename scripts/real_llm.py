"""Run every use of the LLM against a real llama.cpp server.

    python -m scripts.real_llm MODEL.gguf [--server PATH]

conda-forge's `llama.cpp` package has the server. Any instruct model will do: the checks are of what
memorykit lets through, and a weak model's answers are printed for what they are.
"""

import argparse
import json
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2

from benchmarks.common import configure, scratch_home
from memorykit import Vault
from memorykit.errors import MemorykitError
from memorykit.features.synthesis.condense import condense
from memorykit.workspace.llm.budget import budget
from memorykit.workspace.workspace import Workspace

# Fiction.
LOG = """\
- The gateway timeout is 30 seconds
- Webhooks are relayed through the Tokyo proxy
- The billing database is Postgres
- [B] Run the linter before a commit
- [B] Run the linter before each push
"""
QUESTIONS = ("What is the gateway timeout?", "How are webhooks relayed?")
CHAT = ("Never force-push to main.", "Our office closes at six.", "I don't see the file.")
CALLS = len(QUESTIONS) + 3
_START_SECONDS = 120


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("model", type=Path)
    parser.add_argument("--server", default=shutil.which("llama-server"))
    options = parser.parse_args()
    if not options.server:
        parser.error("llama-server is not on the PATH; name it with --server")
    with scratch_home() as folder, serving(options.server, options.model) as endpoint:
        limits = f"timeout = 600\ncalls_per_hour = {CALLS}"
        configure(f'[index]\nvectors = false\n[llm]\nendpoint = "{endpoint}"\n{limits}\n')
        checks = try_each_use(folder / "vault")
    for claim, holds in checks.items():
        print(f"{'ok    ' if holds else 'FAILED'} {claim}")
    return 0 if all(checks.values()) else 1


@contextmanager
def serving(server: str, model: Path) -> Iterator[str]:
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    command = [server, "-m", str(model), "--port", str(port), "-c", "4096", "-t", "1"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            deadline = time.monotonic() + _START_SECONDS
            while not is_ready(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    sys.exit(f"The server did not start: {' '.join(command)}")
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.terminate()


def is_ready(port: int) -> bool:
    with suppress(httpx2.HTTPError):
        return httpx2.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
    return False


def try_each_use(root: Path) -> dict[str, bool]:
    with Vault.init(root) as vault:
        workspace = Workspace(root)
        (root / "memory/2026-03-01.md").write_text(LOG, encoding="utf-8")
        vault.distill()
        messages = ({"type": "user", "message": {"content": text}} for text in CHAT)
        (root / "chat.jsonl").write_text("\n".join(map(json.dumps, messages)), encoding="utf-8")
        captured = vault.backfill("claude", root / "chat.jsonl")
        print("Captured:", captured.candidates, *captured.notices, end="\n\n")
        answers = [vault.reflect(question) for question in QUESTIONS]
        for answer in answers:
            print(answer.question, answer.text, answer.notice or "", sep="\n")
        page = vault.pages.create("Which database does billing use?")
        print(page.text, page.notice or "", sep="\n")
        try:
            ref = condense(workspace, ["linter before a commit", "linter before each push"])
            print("Condensed:", vault.show(ref).text, sep="\n", end="\n\n")
        except MemorykitError as error:
            print(error, end="\n\n")
        spent, beyond = budget(workspace), vault.reflect(QUESTIONS[0])
    print(f"{spent.calls_day} calls, {spent.tokens_day:,} tokens")
    return {
        "capture got the model's verdicts": not captured.notices,
        "an answer has the model's claims": any(answer.claims for answer in answers),
        "every claim cites quotations that were given": all(
            claim.citations and max(claim.citations) <= len(answer.quotations)
            for answer in answers
            for claim in answer.claims
        ),
        "the page has sources": bool(page.sources),
        "every call was settled at the server's count": spent.calls_day == CALLS
        and 0 < spent.tokens_day < spent.reserved_per_call,
        "past the budget it falls back and says so": beyond.answered
        and "budget is spent" in (beyond.notice or ""),
    }


if __name__ == "__main__":
    sys.exit(main())
