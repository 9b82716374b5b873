"""What a process costs with the listener up, and how soon the listener finds a save.

python -m benchmarks.hook [speed] [saving]
"""

import json
import os
import sqlite3
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import psutil

from benchmarks import common
from memorykit import Vault
from memorykit.home import folders, registry
from memorykit.surfaces import listener_client, listener_control

ROUNDS = 60


def event(prompt: str, session: str | None = None) -> str:
    fields = {"hook_event_name": "UserPromptSubmit", "prompt": prompt, "session_id": session}
    return json.dumps(fields)


@contextmanager
def listening(passages: int, *, embed_first: bool = True) -> Iterator[tuple[Path, list[str]]]:
    """A generated vault that a real listener serves, and questions about it."""
    with common.scratch_home() as folder:
        root = folder / "vault"
        questions = common.generate_vault(root, passages)
        with Vault.open(root) as vault:
            vault.index() if embed_first else vault.search("any", mode="words")
        registry.register(root)
        listener_control.start()
        try:
            while not is_ready(listener_client.ask("status")):
                time.sleep(0.5)
            yield root, questions
        finally:
            listener_control.stop()


def is_ready(status: dict | None) -> bool:
    served = status["vaults"] if status else []
    return bool(served and status["models"]) and all(vault["last_runs"] for vault in served)


def speed() -> None:
    program = Path(sys.executable).with_name("memorykit")
    command = [program, "hook", "--host", "claude"]
    answered = []
    with listening(10_000) as (root, questions):

        def hook(turn: int) -> None:
            received = event(questions[turn], f"chat {turn // 10}").encode()
            done = subprocess.run([*command, "--vault", root], input=received, capture_output=True)
            answered.append(bool(done.stdout))

        def run(*words: str | Path) -> None:
            subprocess.run(words, input=b"", capture_output=True, check=True)

        actions = {
            "python -c pass": lambda _: run(sys.executable, "-c", "pass"),
            "--version": lambda _: run(program, "--version"),
            # Another question than the hook's, or one would get the other's vector for nothing.
            "search": lambda turn: run(program, "--vault", root, "search", questions[turn - 30]),
            "hook": hook,
        }
        taken = common.interleaved(actions, ROUNDS)
        rows = [
            (name, f"{seconds * 1000:.0f}", f"{seconds / taken['python -c pass']:.1f}")
            for name, seconds in taken.items()
        ]
        common.print_table(("Whole process", "Median ms", "Ratio"), rows)
        print(f"The hook injected memories on {sum(answered)} of {ROUNDS} prompts.\n")
        idle()


def idle(seconds: float = 30) -> None:
    listener = psutil.Process(listener_client.ask("status")["pid"])
    time.sleep(2)
    before = sum(listener.cpu_times()[:2])
    time.sleep(seconds)
    share = (sum(listener.cpu_times()[:2]) - before) / seconds
    with_model = listener.memory_info().rss
    common.configure("[listener]\nidle_model_minutes = 0.01\n")
    while listener_client.ask("refresh")["models"]:
        time.sleep(0.5)
    row = (f"{share:.2%}", with_model // 10**6, listener.memory_info().rss // 10**6)
    common.print_table(("Idle: share of one core", "MB with the model", "MB once dropped"), [row])


def saving() -> None:
    """From the end of an editor's save until a search, asked again and again, returns it."""
    with listening(100_000, embed_first=False) as (root, _):
        logs = sorted((root / "memory").iterdir())
        taken: dict[str, list[float]] = {"a search returns it": [], "indexed unasked": []}
        for turn in range(ROUNDS):
            word, log = f"zebra{turn}x", logs[turn]
            way = list(taken)[turn % 2]
            log.with_suffix(".tmp").write_bytes(log.read_bytes() + f"- A {word} came\n".encode())
            os.replace(log.with_suffix(".tmp"), log)
            started = time.perf_counter()
            while not (is_indexed(root, word) if turn % 2 else is_found(root, word)):
                time.sleep(0.005)
            taken[way].append(time.perf_counter() - started)
            time.sleep(0.3)
        rows = [
            (way, f"{statistics.median(times) * 1000:.0f}", f"{max(times) * 1000:.0f}")
            for way, times in taken.items()
        ]
        common.print_table(("After a save, until", "Median ms", "Worst ms"), rows)


def is_found(root: Path, word: str) -> bool:
    return bool(common.ask_listener(root, "search", word, "--mode", "words")["hits"])


def is_indexed(root: Path, word: str) -> bool:
    """By the index's file, since a request would not wait for the debounce."""
    with closing(sqlite3.connect(folders.index_dir(root) / "index.sqlite")) as database:
        newest = "SELECT searched FROM passages ORDER BY generation DESC LIMIT 200"
        return any(word in text for (text,) in database.execute(newest))


PARTS = {"speed": speed, "saving": saving}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
        print()
