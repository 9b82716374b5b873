"""What a hook call costs against a bare interpreter, and whether it answers under load.

python -m benchmarks.hook_speed [calls] [neighbour] [cold]
"""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from benchmarks import common
from benchmarks.recall_project import Chat, load_set, project_with, real_hook
from memorykit import Memory
from memorykit.home import registry
from memorykit.surfaces import listener_client

ROUNDS = 60
BARE = "python -c pass"


def calls() -> None:
    """On the shop project, with the listener up. Each round is a new chat."""
    shop = load_set("shop")
    prompts = [case["prompt"] for case in shop["prompts"] if case["kind"] == "task"]
    with project_with(shop["memories"]) as project, real_hook(project) as hook:
        chats = [Chat(hook, project) for _ in range(ROUNDS)]
        Chat(hook, project).start()
        time.sleep(10)  # the first hook has the listener load the model's vocabulary

        def silent(output: str) -> None:
            assert not output, output

        actions = {
            BARE: lambda _: subprocess.run(
                [sys.executable, "-c", "pass"], input=b"", capture_output=True
            ),
            "a chat's start": lambda turn: chats[turn].start(),
            "a prompt": lambda turn: chats[turn].prompt(prompts[turn % len(prompts)]),
            "a file, nothing to say": lambda turn: silent(chats[turn].edit(f"docs/{turn}.md")),
            "a command, nothing to say": lambda turn: silent(chats[turn].command("git status -s")),
            "a failure, nothing to say": lambda turn: silent(
                chats[turn].failure("git switch x", f"fatal: invalid reference: topic{turn}")
            ),
        }
        taken = common.interleaved(actions, ROUNDS)
    rows = [
        (name, f"{seconds * 1000:.0f}", f"{seconds / taken[BARE]:.1f}")
        for name, seconds in taken.items()
    ]
    common.print_table(("Whole process", "Median ms", "Ratio"), rows)


def neighbour() -> None:
    """Chats start in one project while the listener takes in a large vault beside it."""
    with project_with(load_set("shop")["memories"]) as project, real_hook(project) as hook:
        large = project.parent / "large"
        common.generate_vault(large, 60_000)
        registry.register(large)
        listener_client.ask("refresh")
        times, answered = [], 0
        for _ in range(ROUNDS):
            started = time.perf_counter()
            answered += bool(Chat(hook, project).prompt("hydration mismatch on prices"))
            times.append(time.perf_counter() - started)
            time.sleep(0.3)
    _print_answers("Beside a vault that is being indexed", answered, times)


def cold() -> None:
    """A chat's start with no listener, while four busy processes per core take the machine."""
    command = [sys.executable, "-m", "memorykit", "hook"]
    with project_with(load_set("shop")["memories"]) as project, _busy(4 * (os.cpu_count() or 1)):
        with Memory.open(folder=project) as memory:
            rule = memory.opening().memories[0].text
        times, answered = [], 0
        for turn in range(10):
            event = {"hook_event_name": "SessionStart", "session_id": str(turn)}
            started = time.perf_counter()
            printed = subprocess.check_output(
                command,
                input=json.dumps(event).encode(),
                cwd=project,
                env=os.environ | {listener_client.NO_AUTOSTART: "1"},
            )
            times.append(time.perf_counter() - started)
            answered += json.dumps(rule).strip('"') in printed.decode()
    _print_answers("A start with no listener, on a busy machine", answered, times)


@contextmanager
def _busy(processes: int) -> Iterator[None]:
    with ExitStack() as stack:
        for _ in range(processes):
            spinning = subprocess.Popen([Path(sys.executable), "-c", "while True: pass"])
            stack.callback(spinning.wait)
            stack.callback(spinning.kill)
        yield


def _print_answers(case: str, answered: int, times: list[float]) -> None:
    median, worst = sorted(times)[len(times) // 2], max(times)
    row = (case, f"{answered} of {len(times)}", f"{median * 1000:.0f}", f"{worst * 1000:.0f}")
    common.print_table(("Case", "Answered", "Median ms", "Worst ms"), [row])


PARTS = {"calls": calls, "neighbour": neighbour, "cold": cold}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
        print()
