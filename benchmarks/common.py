"""What the benchmarks share: a scratch home, the public data, generated vaults, timing, tables."""

import json
import os
import random
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

from memorykit.home import folders
from memorykit.surfaces import listener_client

DATA = Path(os.environ.get("MEMORYKIT_DATA") or Path(__file__).resolve().parents[2] / "shared/data")


@dataclass(frozen=True)
class Case:
    """A vault, and questions that each name the lines which answer them."""

    folder: Path

    @property
    def vault(self) -> Path:
        return self.folder / "vault"

    @property
    def questions(self) -> list[dict]:
        lines = (self.folder / "questions.jsonl").read_text(encoding="utf-8").splitlines()
        return [json.loads(line) for line in lines]


def data(name: str) -> Path:
    if not (DATA / name).exists():
        raise SystemExit(f"{DATA / name} is missing. Set MEMORYKIT_DATA to the data's folder.")
    return DATA / name


def locomo() -> list[Case]:
    return [Case(folder) for folder in sorted(data("locomo").iterdir())]


def mixed() -> Case:
    return Case(data("xquad") / "mixed")


def unpack_tldr(target: Path) -> Path:
    with tarfile.open(data("tldr.tar.gz")) as archive:
        archive.extractall(target, filter="data")
    return target


@contextmanager
def scratch_home(keep: Path | None = None) -> Iterator[Path]:
    """A folder for vaults, with MEMORYKIT_HOME inside it. `keep` names a lasting one."""
    before = dict(os.environ)
    with tempfile.TemporaryDirectory(prefix="memorykit-benchmark-") as temporary:
        folder = (keep or Path(temporary)).resolve()
        (folder / "home").mkdir(parents=True, exist_ok=True)
        os.environ.pop("MEMORYKIT_VAULT", None)
        os.environ["MEMORYKIT_HOME"] = str(folder / "home")
        configure("")
        try:
            yield folder
        finally:
            os.environ.clear()
            os.environ.update(before)


def configure(toml: str) -> None:
    """Set the scratch home's config."""
    folders.config_file().write_text(toml, encoding="utf-8")


def generate_vault(root: Path, passages: int, per_log: int = 40) -> list[str]:
    """Daily logs of distinct bullets, and some questions about them.

    The bullets are drawn from a word chain over the tldr pages' English and Chinese descriptions,
    so that words are about as common, and lines as long, as in real technical notes.
    """
    chance = random.Random(0)
    write_line = line_writer(chance)
    bullets: dict[str, None] = {}
    while len(bullets) < passages:
        bullets[write_line()] = None
    listed = list(bullets)
    (root / "memory").mkdir(parents=True, exist_ok=True)
    for number, start in enumerate(range(0, passages, per_log)):
        day = date(2026, 3, 1) - timedelta(number)
        body = "".join(f"- {bullet}\n" for bullet in listed[start : start + per_log])
        (root / "memory" / f"{day}.md").write_text(f"# {day}\n\n{body}", encoding="utf-8")
    asked = (" ".join(bullet.split()[:7]) for bullet in chance.sample(listed, min(100, passages)))
    return [f"how do I {words}?" if words.isascii() else words for words in asked]


def line_writer(chance: random.Random) -> Callable[[], str]:
    following: dict[str, list[str]] = {}
    with tarfile.open(data("tldr.tar.gz")) as archive:
        pages = (archive.extractfile(member).read() for member in archive if member.isfile())
        for line in b"".join(pages).decode().splitlines():
            if line.startswith("- "):
                words = line[2:].rstrip(":：").replace("[", "").replace("]", "").split()
                for word, then in zip(["", *words], [*words, ""], strict=True):
                    following.setdefault(word, []).append(then)

    def write_line() -> str:
        words = [chance.choice(following[""])]
        while words[-1] and len(words) < 30:
            words.append(chance.choice(following[words[-1]]))
        return " ".join(words).strip()

    return write_line


def memorykit(root: Path, *arguments: str) -> str:
    """Run a command in a process of its own, and give what it printed."""
    command = [sys.executable, "-m", "memorykit", "--vault", str(root), *arguments]
    return subprocess.run(command, check=True, capture_output=True, encoding="utf-8").stdout


@contextmanager
def listening(root: Path) -> Iterator[int]:
    """A listener that has indexed the vault, loaded its model and run its first heartbeat.

    Gives its process id.
    """
    memorykit(root, "index")
    pid = json.loads(memorykit(root, "listen", "--background", "--json"))["pid"]
    try:
        for _ in range(5):
            memorykit(root, "search", "ready?")
        while not all("heartbeat" in vault["last_runs"] for vault in _served(root)):
            time.sleep(1)
        yield pid
    finally:
        memorykit(root, "listen", "--stop")


def ask_listener(root: Path, *arguments: str) -> dict | None:
    """A command's JSON from the listener, without the cost of a process."""
    printed = listener_client.ask(
        "command",
        arguments=[*arguments, "--json"],
        terminals=[False, False],
        **listener_client.vault_location(str(root)),
    )
    return printed and json.loads(next(text for text, is_error in printed if not is_error))


def _served(root: Path) -> list[dict]:
    return json.loads(memorykit(root, "listen", "--status", "--json"))["vaults"]


def seconds(action: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - started


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def interleaved(actions: Mapping[str, Callable[[int], object]], rounds: int) -> dict[str, float]:
    """Each action's median seconds. They take turns, so that a busy machine slows all alike."""
    taken: dict[str, list[float]] = {name: [] for name in actions}
    for turn in range(rounds):
        for name, action in actions.items():
            taken[name].append(seconds(action, turn))
    return {name: statistics.median(times) for name, times in taken.items()}


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """As Markdown. Floats get three places."""
    cells = [[f"{v:.3f}" if isinstance(v, float) else str(v) for v in row] for row in rows]
    for row in (header, ["---"] * len(header), *cells):
        print("| " + " | ".join(row) + " |")
