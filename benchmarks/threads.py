"""`thread status` over 1,000 threads against a search of the same vault, and the cost of a step.

python -m benchmarks.threads
"""

import random
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.common import configure, interleaved, print_table, scratch_home
from memorykit import Vault
from memorykit.features.tasks.threads.files import new_thread
from memorykit.notes.threads import step_text

THREADS, STEPS, ROUNDS = 1000, 10, 11
VERBS = ["Moved", "Checked", "Rebuilt", "Measured", "Rolled back", "Documented", "Split"]
THINGS = ["webhook relay", "invoice export", "login page", "nightly backup", "search cache"]


def write_threads(root: Path) -> None:
    chance = random.Random(0)

    def sentence() -> str:
        things = " and the ".join(chance.sample(THINGS, 2))
        return f"{chance.choice(VERBS)} the {things} for customer {chance.randrange(10_000)}"

    (root / "memory/threads").mkdir(parents=True)
    for number in range(THREADS):
        day = f"2026-02-{1 + number % 28:02}"
        steps = (
            f"- {step_text(sentence(), f'{day} 12:{n:02}', 'agent', done=n < STEPS - 1)}\n"
            for n in range(STEPS)
        )
        head = new_thread(f"Job {number}", sentence(), f"{day} 09:00", "en")
        (root / f"memory/threads/job-{number}.md").write_bytes(head + "".join(steps).encode())
    time.sleep(2.1)  # files this fresh are read again every time


def compare(root: Path) -> list[list[object]]:
    def run(*arguments: str) -> None:
        command = [sys.executable, "-m", "memorykit", "--vault", str(root), *arguments]
        subprocess.run(command, check=True, capture_output=True)

    def question(turn: int) -> str:
        return f"who rebuilt the invoice export for customer {turn}?"

    def row(way: str, status: Callable[[int], object], find: Callable[[int], object]) -> list:
        taken = interleaved({"status": status, "search": find}, ROUNDS)
        milliseconds = [round(1000 * seconds) for seconds in taken.values()]
        return [way, *milliseconds, f"{taken['status'] / taken['search']:.2f}"]

    with Vault.open(root) as vault:
        vault.index()
        commands = (lambda _: run("thread", "status"), lambda n: run("search", question(n)))
        calls = (lambda _: vault.threads.status(), lambda n: vault.search(question(n)))
        rows = [row("command", *commands), row("open vault", *calls)]
        run("listen", "--background")
        try:
            rows.append(row("command, with the listener", *commands))
        finally:
            run("listen", "--stop")
    return rows


def main() -> None:
    with scratch_home() as folder:
        write_threads(root := folder / "vault")
        configure("[index]\nvectors = false\n")
        print_table(["Asked by", "status, ms", "search, ms", "Ratio"], compare(root))
        with Vault.open(root) as vault:
            writes = {
                "add": lambda n: vault.add("K", f"Fact {n}"),
                "thread advance": lambda n: vault.threads.advance("job-0", f"Step {n}"),
                "thread create": lambda n: vault.threads.create(f"New {n}"),
            }
            taken = interleaved(writes, ROUNDS)
        print()
        print_table(["Write", "ms"], [[name, f"{1000 * s:.1f}"] for name, s in taken.items()])


if __name__ == "__main__":
    main()
