"""memorykit and memsearch on the same vaults, with the same model file, in one run."""

import argparse
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import mean, median

from benchmarks import common, retrieval
from benchmarks.measures import Span
from indexer.models import files, known
from memorykit import Vault
from memorykit.home import folders

_REQUIREMENTS = ("memsearch[onnx]==0.4.23", "tokenizers<1")
_MODEL = "local/granite"
_PASSAGES = 10_000
_PROCESS_ROUNDS = 7
_SCRIPTS = "Scripts" if os.name == "nt" else "bin"


class Memsearch:
    def __init__(self, environment: Path, scratch: Path) -> None:
        self._programs = environment / _SCRIPTS
        self._scratch = scratch
        if not environment.exists():
            subprocess.run([sys.executable, "-m", "venv", environment], check=True)
            install = [self._programs / "python", "-m", "pip", "install", "-q", *_REQUIREMENTS]
            subprocess.run(install, check=True)
        # It reads models from the hub's cache, so our graph is put in one of its own.
        model = scratch / "hub" / f"models--{_MODEL.replace('/', '--')}"
        built = files.prepare(known.GRANITE.name, folders.models_dir())
        shutil.copytree(built, model / "snapshots" / ("0" * 40), dirs_exist_ok=True)
        (model / "refs").mkdir(exist_ok=True)
        (model / "refs" / "main").write_text("0" * 40, encoding="ascii")
        self._variables = os.environ | {
            "HOME": str(scratch),
            "HF_HUB_CACHE": str(scratch / "hub"),
            "HF_HUB_OFFLINE": "1",
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "ORT_DISABLE_TELEMETRY": "1",
        }

    @contextmanager
    def serving(self, vault: Path) -> Iterator:
        """Gives ask(query, limit) -> (spans, seconds), on a process that has indexed the vault."""
        worker = Path(__file__).with_name("memsearch_worker.py")
        command = [self._programs / "python", worker, vault, _MODEL, self._database(vault)]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(command, env=self._variables, text=True, **pipes) as process:

            def ask(query: str, limit: int) -> tuple[list[Span], float]:
                print(json.dumps([query, limit]), file=process.stdin, flush=True)
                spans, seconds = json.loads(process.stdout.readline())
                return [Span(*span) for span in spans], seconds

            yield ask

    def run_command(self, vault: Path, query: str) -> None:
        options = ["-p", "onnx", "-m", _MODEL, "--milvus-uri", self._database(vault), "-k", "10"]
        command = [self._programs / "memsearch", "search", *options, "--", query]
        subprocess.run(command, env=self._variables, check=True, capture_output=True)

    def _database(self, vault: Path) -> str:
        return str(self._scratch / f"{vault.parent.name}-{vault.name}.db")


def quality(peer: Memsearch, every: int) -> Iterator[list[object]]:
    with ExitStack() as running:

        def theirs(vault: Path) -> retrieval.Finder:
            running.close()
            ask = running.enter_context(peer.serving(vault))
            return lambda question: ask(question, retrieval.HITS)[0]

        for measure in (retrieval.on_locomo, retrieval.on_mixed):
            both = [measure(retrieval.ours(), every), measure(theirs, every)]
            for name in sorted(name for name in both[0] if "line@" not in name):
                our, their = (mean(value for value, _ in results[name]) for results in both)
                yield [name, our, their, f"{our - their:+.3f}"]


def speed(peer: Memsearch, root: Path) -> Iterator[list[object]]:
    questions = common.generate_vault(root, _PASSAGES)
    with Vault.open(root) as vault, peer.serving(root) as ask:
        ask("ready?", 10)
        vault.index()
        turns = [(common.seconds(vault.search, query), ask(query, 10)[1]) for query in questions]
    yield _timed(f"Warm query, {_PASSAGES:,} passages", *map(median, zip(*turns, strict=True)))

    commands = {
        "ours": lambda turn: common.memorykit(root, "search", "--", questions[turn]),
        "theirs": lambda turn: peer.run_command(root, questions[turn]),
    }
    times = common.interleaved(commands, _PROCESS_ROUNDS)
    yield _timed("`search`, whole process, listener down", *times.values())
    with common.listening(root):
        times = common.interleaved(commands, _PROCESS_ROUNDS)
    yield _timed("`search`, whole process, listener up", *times.values())


def _timed(name: str, ours: float, theirs: float) -> list[object]:
    return [
        name,
        common.duration(ours),
        common.duration(theirs),
        f"{theirs / ours:.1f} times faster",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memsearch", type=Path, help="its virtual environment; made if missing")
    parser.add_argument("--every", type=int, default=1, help="ask only every Nth question")
    parser.add_argument("--only", choices=("quality", "speed"))
    parser.add_argument("--keep", type=Path, help="keep the indexes in this folder, for reruns")
    arguments = parser.parse_args()
    with common.scratch_home(arguments.keep) as scratch:
        peer = Memsearch(arguments.memsearch or scratch / "memsearch", scratch)
        rows = []
        if arguments.only != "speed":
            rows += quality(peer, arguments.every)
        if arguments.only != "quality":
            rows += speed(peer, scratch / f"generated-{_PASSAGES}")
    common.print_table(["Measure", "memorykit", "memsearch 0.4.23", "Difference"], rows)


if __name__ == "__main__":
    main()
