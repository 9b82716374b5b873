"""Does writing cost what changed, or what is stored?

python -m benchmarks.writes [saves] [distill] [lines] [--rounds 5]
"""

import argparse
import json
import random
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

from benchmarks import common
from benchmarks.common import duration, interleaved, print_table
from memorykit import Vault, notes
from memorykit.__main__ import collect_rarely
from memorykit.entries.duplicates import keys_of
from memorykit.notes.note import Note
from memorykit.notes.parsed_item import parse_item
from memorykit.notes.passages import passages
from memorykit.notes.titles import title_for

FEW, MANY = 100, 10_000
#: Repeated, each makes one long line.
LINE_UNITS = {
    "prose": "The gateway times out, so we retry. ",
    "Chinese": "网关超时，所以我们重试。",
    "no pause": "word ",
    "links": "[guide](guide.md#setup) and [[Setup]], ",
    "arrows": "→ knowledge.md#gateway ",
    "code spans": "`a` or `b.md` ",
    "table cells": "| cell      ",
    "padding": " ",
    "dashes": "-",
    "JSON": '{"key": [1, 2.5], "at": "2026-03-04 09:15"}, ',
    "base64": "QUJDREVGR0hJSktM",
    "bold": "**a**: b ",
}


def facts(count: int) -> list[str]:
    write_line = common.line_writer(random.Random(0))
    return [f"{write_line()} in case {number}" for number in range(count)]


def write_logs(root: Path, items: list[str], per_log: int) -> None:
    (root / "memory").mkdir(parents=True)
    for number, start in enumerate(range(0, len(items), per_log)):
        log = root / f"memory/{date(2015, 1, 1) + timedelta(number)}.md"
        log.write_text(
            "".join(f"- [K] {item}\n" for item in items[start : start + per_log]), "utf-8"
        )


def vault_of(root: Path, entries: int) -> Path:
    """A vault whose knowledge.md holds so many entries, and nothing else."""
    items = facts(entries - 1)
    items.insert(entries // 2, "The limit is 0 → knowledge.md#The-quota")  # half the file will move
    write_logs(root, items, 100)
    with Vault.init(root) as vault:
        vault.distill()
        for log in root.glob("memory/20*.md"):
            log.unlink()
        vault.index()
    return root


@contextmanager
def mcp_client(root: Path) -> Iterator[Callable[..., None]]:
    command = [sys.executable, "-m", "memorykit", "--vault", str(root), "mcp"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:

        def send(**message: object) -> None:
            server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            server.stdin.flush()
            if "id" in message and json.loads(line := server.stdout.readline())["result"].get(
                "isError"
            ):
                raise SystemExit(line.decode())

        client = {"name": "benchmark", "version": "0"}
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
        send(id=0, method="initialize", params=hello)
        send(method="notifications/initialized")
        yield lambda name, **given: send(
            id=1, method="tools/call", params={"name": name, "arguments": given}
        )


def saves(folder: Path, rounds: int) -> None:
    small, large = (vault_of(folder / f"saves-{count}", count) for count in (FEW, MANY))
    numbers = iter(range(1, 10**6))
    commands = {
        "remember": lambda: ("remember", "K", f"The gateway of zone {next(numbers)} is in Tokyo"),
        "revise": lambda: ("revise", "knowledge.md#The-quota", f"The limit is {next(numbers)}"),
    }
    rows = []

    def as_processes(listener: str) -> None:
        for name, words in commands.items():
            actions = {
                root: lambda _, root=root, words=words: common.memorykit(root, *words())
                for root in (small, large)
            }
            few, many = interleaved(actions, rounds).values()
            rows.append([f"{name}, listener {listener}", duration(few), duration(many), many / few])

    def search(turn: int) -> None:
        call("search", query=f"where is the gateway of zone {turn}?")

    as_processes("down")
    with common.listening(large), mcp_client(large) as call:
        common.memorykit(small, "search", "ready?")
        as_processes("up")
        tools = {
            "remember": lambda _: call("remember", type="K", text=commands["remember"]()[2]),
            "revise": lambda _: call("revise", ref="The quota", text=commands["revise"]()[2]),
            "search, right after a save": search,
        }
        interleaved(tools, 1)
        taken = interleaved(tools, rounds)
        time.sleep(10)  # a search beside the listener's work on the saves would flatter them
        taken |= interleaved({"search": search}, rounds)
    print_table(["As a process", f"{FEW} entries", f"{MANY:,} entries", "Ratio"], rows)
    rows = [[name, duration(took), took / taken["search"]] for name, took in taken.items()]
    print_table([f"Over MCP, warm, {MANY:,} entries", "Time", "Against a search"], rows)


def distill(folder: Path, rounds: int) -> None:
    into_one = [f"{fact} → knowledge.md#Deploy-notes" for fact in facts(2000)]
    cases = {"an entry each": (facts(5000), 20), "all into one entry": (into_one, 1)}
    rows = []
    for name, (items, per_log) in cases.items():
        roots = [
            [folder / f"{size}-{turn}" for turn in range(rounds)] for size in ("small", "large")
        ]
        for copies, count in zip(roots, (len(items) // 10, len(items)), strict=True):
            for root in copies:
                write_logs(root, items[:count], per_log)
        actions = {
            size: lambda turn, copies=copies: common.memorykit(copies[turn], "distill")
            for size, copies in enumerate(roots)
        }
        small, large = interleaved(actions, rounds).values()
        rows.append([f"{len(items):,}, {name}", duration(small), duration(large), large / small])
        for root in (*roots[0], *roots[1]):
            shutil.rmtree(root)
    print_table(["Items distilled, as a process", "A tenth", "All", "Ratio"], rows)


def read_everything(line: str) -> None:
    log = Note("memory/2026-03-04.md", f"## {line}\n- [S] {line}\n\n{line}\n".encode())
    category = f"> **Summary**: {line}\n### [K] {line}\n"
    category += f"- **Note**: {line}\n- **Source**: {line}\n- {line}\n"
    for note in (log, Note("memory/knowledge.md", category.encode())):
        _ = note.problems, note.anchored, [passage.plain for passage in passages(note)]
        _ = [(item.filed, parse_item(item, note.path).title) for item in note.items]
        _ = [(entry.text, entry.ref, entry.sources, keys_of(entry)) for entry in note.entries]
    title_for(line)


def lines(_: Path, rounds: int) -> None:
    """Every reader of a note, and every pattern of the package, over 20 and 200 KB in one line."""
    modules = (
        import_module(f"{notes.__name__}.{found.name}") for found in iter_modules(notes.__path__)
    )
    patterns = {
        f"{module.__name__.rpartition('.')[2]}.{name}": pattern.match
        for module in modules
        for name, pattern in vars(module).items()
        if isinstance(pattern, re.Pattern) and isinstance(pattern.pattern, str)
    }

    def cost(read: Callable[[str], object], unit: str) -> tuple[float, float]:
        actions = {
            size: lambda turn, size=size: read(f"a{turn} {unit * (size // len(unit))} z")
            for size in (20_000, 200_000)
        }
        short, long = interleaved(actions, rounds).values()
        return long, long / short

    rows = []
    for name, unit in LINE_UNITS.items():
        took, ratio = cost(read_everything, unit)
        slowest = max((cost(match, unit), pattern) for pattern, match in patterns.items())
        (pattern_time, pattern_ratio), pattern = slowest
        rows.append([name, duration(took), ratio, pattern, duration(pattern_time), pattern_ratio])
    print_table(["Line of", "All readers", "Ratio", "Slowest pattern", "Time", "Ratio"], rows)


def main() -> None:
    parts = {part.__name__: part for part in (saves, distill, lines)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--config", default="", help="such as 'index.vectors = false'")
    options = parser.parse_args()
    collect_rarely()
    with common.scratch_home() as folder:
        common.configure(options.config)
        for name in options.parts:
            parts[name](folder, options.rounds)
            print(flush=True)


if __name__ == "__main__":
    main()
