"""What the parts of the stress run share."""

import multiprocessing
import os
import random
import re
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

from memorykit import Vault

FIRST_DAY = datetime(2020, 1, 1, 12).astimezone()
TOKEN = re.compile(r"item[a-z]\d+x")
WORDS = [
    "cache",
    "proxy",
    "token",
    "queue",
    "index",
    "网关",
    "超时",
    "deploy",
    "schema",
    "备份",
    "worker",
    "region",
    "cursor",
    "日志",
    "retry",
]

processes = multiprocessing.get_context("spawn")


def day(number: int) -> datetime:
    return FIRST_DAY + timedelta(days=number)


def files_of(root: Path) -> dict[str, bytes]:
    found = (path for path in root.rglob("*") if path.is_file())
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in found}


def is_rewriting(journal: Path) -> bool:
    with suppress(FileNotFoundError):
        return any(name[0].isdigit() for name in os.listdir(journal))
    return False


def make_vault(root: Path, days: int) -> None:
    """Logs of about 2 KB, a fifth of whose items are tagged, and prose files to migrate."""
    chance = random.Random(0)

    def words(number: int) -> str:
        return " ".join(chance.choices(WORDS, k=number))

    (root / "memory").mkdir(parents=True)
    notes = {"MEMORY.md": "# Memory\n\nitemm0x is written by hand.\n"}
    for name in ("skills", "knowledge", "preferences"):
        sections = (f"## Topic {n}\n\nitem{name[0]}{n}x {words(12)}.\n" for n in range(days // 4))
        notes[f"memory/{name}.md"] = "\n".join([f"# {name.title()}\n", *sections])
    for number in range(days):
        lines = [f"# {day(number):%Y-%m-%d}", ""]
        for n in range(number * 5, number * 5 + 5):
            lines.append(f"- [{'PEKBS'[n % 5]}] itemt{n}x {words(3)}; itemd{n}x {words(12)}")
            lines += [f"- {words(10)}" for _ in range(4)]
        notes[f"memory/{day(number):%Y-%m-%d}.md"] = "\n".join(lines) + "\n"
    for path, text in notes.items():
        (root / path).write_bytes(text.encode())


def open_later(root: Path) -> Vault:
    return Vault.open(root, clock=lambda: day(2000))
