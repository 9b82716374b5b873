"""Speed and memory, each beside the least that the job could cost on the same machine."""

import argparse
import json
import os
import sqlite3
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from statistics import median

import numpy as np
import psutil

from benchmarks import common
from indexer import analysis
from indexer.models.local import onnxruntime  # imported with its telemetry off
from memorykit import Vault
from memorykit.home import folders
from memorykit.workspace.workspace import Workspace

Rows = Iterator[list[object]]
_WORDS_ONLY = "[index]\nvectors = false\n"
_EDITS = 10_000
_IDLE_SECONDS = 20
_MEMORY_OF_A_SEARCH = """
import sys, psutil
from memorykit import Vault
with Vault.open(sys.argv[1]) as vault:
    vault.index()
    for query in sys.argv[2:]:
        vault.search(query)
    print(psutil.Process().memory_info().rss)
"""


def tldr_pages(scratch: Path) -> Rows:
    root = common.unpack_tldr(scratch / "tldr")
    runs: list[tuple[float, float]] = []
    words_done = []
    run = onnxruntime.InferenceSession.run

    def timed_run(*arguments: object) -> object:
        started = time.perf_counter()
        result = run(*arguments)
        runs.append((started, time.perf_counter()))
        return result

    def progress(stage: str, done: int, total: int) -> None:
        if stage == "index" and done == total:
            words_done.append(time.perf_counter())

    with Vault.open(root) as vault:
        onnxruntime.InferenceSession.run = timed_run
        started = time.perf_counter()
        report = vault.index(rebuild=True, progress=progress)
        total, words = time.perf_counter() - started, words_done[0] - started
        onnxruntime.InferenceSession.run = run
        unchanged = {"index": lambda _: vault.index(), "walk": lambda _: _walk_and_stat(root)}
        times = common.interleaved(unchanged, 21)
    whole = f"{common.duration(total)} for {report.passages:,} passages"
    yield [
        "First index of tldr: words",
        common.duration(words),
        whole,
        f"{words / total:.1%}",
        "10%",
    ]
    inside = _covered(runs)
    share = f"{inside / total:.1%}"
    yield [
        "First index of tldr: in onnxruntime",
        common.duration(inside),
        whole,
        share,
        "85% or more",
    ]
    name = f"`index()`, nothing changed, {report.files:,} files"
    yield _against(name, times["index"], times["walk"], "walk and stat", "5 times")


def warm_query(root: Path, questions: list[str], size: str) -> Rows:
    with closing(Workspace(root)) as workspace:
        index = workspace.index
        index.update()
        index.warm()
        matrix = index.vectors()[1]
        database = sqlite3.connect(folders.index_dir(workspace.root) / "index.sqlite")

        def bare(turn: int) -> None:
            np.vecdot(matrix, index.embed([questions[turn]])[0]).argpartition(-10)
            terms = " OR ".join(f'"{term}"' for term in analysis.query_terms(questions[turn]))
            ranked = "SELECT rowid FROM bare WHERE bare MATCH ? ORDER BY rank LIMIT 10"
            database.execute(ranked, (terms,)).fetchall()

        def search(turn: int, watched: bool) -> None:
            index.watched = watched
            index.search(questions[turn])

        database.execute("PRAGMA temp_store = MEMORY")
        database.execute("CREATE VIRTUAL TABLE temp.bare USING fts5(terms, tokenize = ascii)")
        database.execute("INSERT INTO bare SELECT terms FROM words")
        database.commit()
        actions = {"bare": bare, "watched": lambda turn: search(turn, True)}
        actions["scanning"] = lambda turn: search(turn, False)
        times = common.interleaved(actions, len(questions))
        database.close()
    floor = (times["bare"], "embedding, scan and FTS5")
    yield _against(f"Warm query, {size}, in the listener", times["watched"], *floor, "2 times")
    yield _against(f"Warm query, {size}, checking every file", times["scanning"], *floor, "")


def memory(root: Path, questions: list[str], size: str) -> Rows:
    for name, config, target in (("words alone", _WORDS_ONLY, 120), ("with the model", "", 900)):
        common.configure(config)
        command = [sys.executable, "-c", _MEMORY_OF_A_SEARCH, root, *questions]
        used = int(subprocess.run(command, check=True, capture_output=True).stdout)
        yield [f"Memory, {name}, {size}", f"{used / 1e6:.0f} MB", "", "", f"{target} MB"]


def listener(root: Path, size: str) -> Rows:
    def save_and_find(turn: int) -> None:
        word = f"marker{turn}x{time.time_ns()}"
        with (root / "memory/2026-03-01.md").open("a", encoding="utf-8") as log:
            log.write(f"- Noted the {word} today\n")
        while word not in json.dumps(common.ask_listener(root, "search", word)):
            time.sleep(0.01)

    with common.listening(root) as pid:
        process, saves = psutil.Process(pid), []
        for turn in range(15):
            time.sleep(0.5)
            saves.append(common.seconds(save_and_find, turn))
        yield [f"Save to searchable, {size}", common.duration(median(saves)), "", "", "300 ms"]
        yield [
            f"Memory, listener, {size}",
            f"{process.memory_info().rss / 1e6:.0f} MB",
            "",
            "",
            "900 MB",
        ]
        time.sleep(2)
        before = sum(process.cpu_times()[:2])
        time.sleep(_IDLE_SECONDS)
        busy = (sum(process.cpu_times()[:2]) - before) / _IDLE_SECONDS
        yield ["Idle listener", f"{busy:.2%} of a core", "", "", "none to speak of"]


def many_edits(root: Path, questions: list[str]) -> Rows:
    """Each edit is indexed and embedded, and every tenth is followed by a search."""
    used = {}
    with closing(Workspace(root)) as workspace:
        index = workspace.index
        index.update()
        index.watched = True
        for edit in range(1, _EDITS + 1):
            path = f"edited-{edit % 20}.md"
            (root / path).write_text(f"- {questions[edit % 97]} {edit}\n", encoding="utf-8")
            index.update(paths=[path])
            if edit % 10 == 0:
                index.search(questions[edit % 97])
                used[edit] = psutil.Process().memory_info().rss / 1e6
    early = f"{used[1000]:.0f} MB after 1,000"
    growth = f"{used[_EDITS] / used[1000]:.2f} times"
    yield [f"Memory after {_EDITS:,} edits", f"{used[_EDITS]:.0f} MB", early, growth, "flat"]


def _against(name: str, ours: float, floor: float, what: str, target: str) -> list[object]:
    least = f"{common.duration(floor)}: {what}"
    return [name, common.duration(ours), least, f"{ours / floor:.1f} times", target]


def _walk_and_stat(root: Path) -> None:
    for folder, _, names in os.walk(root):
        for name in names:
            os.stat(os.path.join(folder, name))


def _covered(spans: list[tuple[float, float]]) -> float:
    """The time during which at least one span was running."""
    covered, reached = 0.0, 0.0
    for start, end in sorted(spans):
        covered += max(end - max(start, reached), 0)
        reached = max(reached, end)
    return covered


def main() -> None:
    parts = ("edits", "query", "memory", "listener", "tldr")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", action="store_true", help="100,000 passages, not 10,000")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--keep", type=Path, help="keep the indexes in this folder, for reruns")
    arguments = parser.parse_args()
    passages = 100_000 if arguments.large else 10_000
    size = f"{passages:,} passages"
    with common.scratch_home(arguments.keep) as scratch:
        root, small = scratch / f"generated-{passages}", scratch / "edited"
        questions = common.generate_vault(root, passages)
        measures = {
            "edits": lambda: many_edits(small, common.generate_vault(small, 1000)),
            "query": lambda: warm_query(root, questions, size),
            "memory": lambda: memory(root, questions, size),
            "listener": lambda: listener(root, size),
            "tldr": lambda: tldr_pages(scratch),
        }
        rows = [row for part in arguments.only for row in measures[part]()]
    common.print_table(["Measure", "Result", "Beside", "Ratio", "Target"], rows)


if __name__ == "__main__":
    main()
