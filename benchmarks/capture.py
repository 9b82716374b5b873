"""Capture's precision and recall, and its memory on a large transcript.

python -m benchmarks.capture [--misses] [--megabytes 200]
"""

import argparse
import json
import subprocess
import sys
import tarfile
import time
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.common import DATA, data, locomo, mixed, print_table, scratch_home
from memorykit import Vault
from memorykit.entries.candidates import candidate_entries
from memorykit.features.capture.classify import classify
from memorykit.text.words import language_of
from memorykit.workspace.workspace import Workspace

SETS = Path(__file__).parent / "capture_sets"


class Labelled(NamedTuple):
    lasting: bool
    role: str
    text: str

    @property
    def language(self) -> str:
        return "English" if self.text.isascii() else "Chinese"


def labelled(name: str) -> list[Labelled]:
    lines = (SETS / f"{name}.tsv").read_text(encoding="utf-8").splitlines()
    rows = (line.split("\t") for line in lines if not line.startswith("#"))
    return [Labelled(label == "1", role, text.replace("\\n", "\n")) for label, role, text in rows]


def transcript_line(role: str, content: object, folder: Path) -> str:
    line = {"type": role, "message": {"role": role, "content": content}, "cwd": str(folder)}
    return json.dumps(line, ensure_ascii=False) + "\n"


def kept(messages: list[Labelled], folder: Path) -> list[bool]:
    """Whether each message gives a candidate, when all go through `backfill` as one chat."""
    with Vault.init(folder) as vault:
        chat = folder / "chat.jsonl"
        lines = (transcript_line(message.role, message.text, folder) for message in messages)
        chat.write_text("".join(lines), encoding="utf-8")
        vault.backfill("claude", chat)
    entries = candidate_entries(Workspace(folder).draft())
    cited = {int(entry.sources[0].rpartition(" ")[2]) for entry in entries}
    return [number in cited for number in range(1, len(messages) + 1)]


def measure_quality(folder: Path, show_misses: bool) -> None:
    rows = []
    for name in ("tuning", "held_out"):
        messages = labelled(name)
        verdicts = list(zip(messages, kept(messages, folder / name), strict=True))
        for language in ("English", "Chinese"):
            part = [
                (message.lasting, taken)
                for message, taken in verdicts
                if message.language == language
            ]
            right = part.count((True, True))
            taken, lasting = right + part.count((False, True)), right + part.count((True, False))
            rows.append([name, language, len(part), lasting, right / (taken or 1), right / lasting])
        if show_misses and name == "tuning":  # the other part's misses would invite tuning
            print(*(message for message, taken in verdicts if message.lasting != taken), sep="\n")
    print_table(["part", "language", "messages", "lasting", "precision", "recall"], rows)


def measure_false_alarms() -> None:
    """On words that other people wrote: orders and questions, of which none is meant to last."""
    with tarfile.open(data("tldr.tar.gz")) as archive:
        pages = b"".join(file.read() for member in archive if (file := archive.extractfile(member)))
    orders = {line[2:].rstrip(":：") for line in pages.decode().splitlines() if line[:2] == "- "}
    questions = {question["q"] for case in (mixed(), *locomo()) for question in case.questions}
    rows = []
    for name, texts in (("tldr's orders", orders), ("XQuAD's and LoCoMo's questions", questions)):
        for code, language in (("en", "English"), ("zh", "Chinese")):
            part = [text for text in texts if language_of(text) == code]
            taken = sum(
                any(statement.kind for statement in classify("user", text)) for text in part
            )
            rows.append([name, language, len(part), taken, taken / len(part)])
    print_table(["text", "language", "messages", "kept", "share"], rows)


def write_large_transcript(path: Path, folder: Path, megabytes: int, lines: int = 600) -> None:
    """Chatter and tool output, 20 rules spread through it, and one line of a fifth of its size.

    `lines` is the length of each tool output.
    """
    output = [{"type": "tool_result", "content": "compiling module, always retry\n" * lines}]
    filler = (
        transcript_line("user", "Please look at the next failing test.", folder)
        + transcript_line("assistant", "I will read the file and then run the suite.", folder)
        + transcript_line("user", output, folder)
    ).encode()
    size = megabytes * 1_000_000
    with path.open("wb") as file:
        image = [{"type": "image", "data": "A" * (size // 5)}]
        file.write(transcript_line("user", image, folder).encode())
        for number in range(20):
            file.write(filler * (size // 25 // len(filler) + 1))
            file.write(transcript_line("user", f"Never deploy service {number}.", folder).encode())


def backfill_in_a_process(folder: Path, chat: Path) -> tuple[int, float, float]:
    """Candidates, the most megabytes in use (sampled every 2 ms), and seconds."""
    command = ["--vault", folder, "backfill", "--kind", "claude", "--source", chat, "--json"]
    started, peak = time.perf_counter(), 0
    with psutil.Popen(
        [sys.executable, "-m", "memorykit", *map(str, command)], stdout=subprocess.PIPE
    ) as process:
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.002)
        report = json.load(process.stdout)
    return len(report["candidates"]), peak / 1e6, time.perf_counter() - started


def measure_memory(folder: Path, megabytes: int, lines: int = 600) -> None:
    rows = []
    for size in (1, megabytes // 4, megabytes):
        vault = folder / f"vault-{size}"
        Vault.init(vault).close()
        write_large_transcript(folder / "large.jsonl", vault, size)
        candidates, peak, seconds = backfill_in_a_process(vault, folder / "large.jsonl")
        rows.append([size, f"{candidates} of 20", round(peak), f"{seconds:.1f}"])
    print_table(["transcript, MB", "rules captured", "peak memory, MB", "seconds"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--misses", action="store_true", help="list the tuning part's mistakes")
    parser.add_argument("--megabytes", type=int, default=200, help="0 leaves memory out")
    options = parser.parse_args()
    with scratch_home() as folder:
        measure_quality(folder, options.misses)
        if DATA.is_dir():
            print()
            measure_false_alarms()
        if options.megabytes:
            print()
            measure_memory(folder, options.megabytes)


if __name__ == "__main__":
    main()
