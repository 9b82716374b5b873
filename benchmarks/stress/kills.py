"""A command is killed at a random moment: is all text still there, and does a rerun finish?"""

import random
import shutil
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.stress.vaults import (
    TOKEN,
    files_of,
    is_rewriting,
    make_vault,
    open_later,
    processes,
)
from memorykit.home import folders


def work(root: Path, command: str, started: Any) -> None:
    with open_later(root) as vault:
        started.set()
        getattr(vault, command)()


@dataclass
class Kills:
    command: str
    kills: int = 0
    #: Those that left a plan in the journal.
    while_writing: int = 0
    #: Those after which some text was in no note, even before any recovery.
    lost: int = 0
    #: Those after which running it again ended otherwise than an undisturbed run.
    differing: int = 0


def kills(folder: Path, command: str, number: int, days: int = 40) -> Kills:
    root, chance = folder.resolve() / f"killed-{command}", random.Random(command)
    journal = folders.kept_dir(root) / "journal"

    def start() -> Any:
        for stale in (root, folders.kept_dir(root), folders.index_dir(root)):
            shutil.rmtree(stale, ignore_errors=True)
        make_vault(root, days)
        started = processes.Event()
        process = processes.Process(target=work, args=(root, command, started))
        process.start()
        started.wait(120)
        return process

    def tokens() -> set[str]:
        notes = (text for path, text in files_of(root).items() if path.endswith(".md"))
        return set(TOKEN.findall(b"\n".join(notes).decode()))

    def finish() -> object:
        with open_later(root) as vault:
            getattr(vault, command)()
            hits = vault.search("网关 proxy", limit=2000, mode="words").hits
        return files_of(root), sorted((hit.path, hit.line, hit.text) for hit in hits)

    process, began, writing = start(), time.monotonic(), list[float]()
    while process.is_alive():
        writing += [time.monotonic()] if is_rewriting(journal) else []
        time.sleep(0.001)
    duration, all_tokens, expected = time.monotonic() - began, tokens(), finish()
    result = Kills(command)
    while result.kills < number:
        process = start()
        # Most of a run only reads, so every other kill is aimed at the part that writes.
        aimed = bool(writing) and result.kills % 2 == 0
        while aimed and process.is_alive() and not is_rewriting(journal):
            time.sleep(0.0005)
        time.sleep(chance.uniform(0, writing[-1] - writing[0] if aimed else duration))
        process.kill()
        process.join()
        if process.exitcode == 1:
            raise RuntimeError(f"{command} failed")
        if process.exitcode != 0:
            result.kills += 1
            result.while_writing += is_rewriting(journal)
            result.lost += bool(all_tokens - tokens())
            result.differing += finish() != expected
    return result
