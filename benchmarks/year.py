"""A simulated year of logs: does MEMORY.md stay small, do corrections win, does upkeep stay cheap?

python -m benchmarks.year [--days 365] [--beat-every 1] [--seed 1] [--keep DIR]
"""

import argparse
import random
import subprocess
import sys
import time
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

from benchmarks.common import interleaved, print_table, scratch_home
from memorykit import Memory, Vault
from memorykit.__main__ import collect_rarely
from memorykit.entries.digest import BLOCK_LIMIT
from memorykit.notes.references import anchor_for
from memorykit.notes.titles import title_for

ITEMS_A_DAY, EARLY_DAY, TIMED_DAYS = 20, 30, 5
FIRST_DAY = datetime(2025, 1, 1, 18).astimezone()

TEAMS = """amber birch cedar delta ember fjord garnet harbor indigo juniper kestrel lantern maple
nimbus onyx pebble quartz raven saffron tundra umber violet willow yarrow zephyr""".split()  # noqa: SIM905
PARTS = """gateway scheduler importer billing search mailer ledger uploader renderer crawler
exporter notifier resolver archiver planner proxy""".split()  # noqa: SIM905
#: A statement, the same fact in other words, and a question. {} are the subject and the value.
FACTS = (
    ("The {} listens on port {}", "Port {1} is where the {0} listens", "Which port is the {} on?"),
    (
        "The {} times out after {} ms",
        "The timeout of the {} is {} ms",
        "How long until the {} times out?",
    ),
    (
        "The {} keeps its logs for {} hours",
        "Logs of the {} are kept {} hours",
        "How long are the logs of the {} kept?",
    ),
    (
        "The {} may use {} MB of memory",
        "The memory limit for the {} is {} MB",
        "How much memory can the {} use?",
    ),
    (
        "The {} accepts {} requests a minute",
        "The {} is limited to {} requests a minute",
        "How many requests a minute does the {} accept?",
    ),
    ("{} 的队列上限是 {} 条", "{} 的队列最多放 {} 条", "{} 的队列上限是多少？"),
    ("{} 每月的预算是 {} 元", "{} 一个月可以花 {} 元", "{} 每月的预算是多少？"),
)
OTHERS = (
    "[E] Released build {n} of the {s} to production, after a review with the on-call team",
    "[E] The {s} was down for a while; incident {n} has the timeline",
    "[E] 和产品开会讨论了 {s} 的第 {n} 号需求，下周继续",
    "[S] The {s} fails with error E{n} on start; fix: clear its cache and run the migration again",
    "[S] {s} 报错 E{n}，解决方案是先回滚配置再重启",
    "[B] Before changing the {s}, run checklist {n} and tell its owner",
    "[P] Prefers dashboard {n} for watching the {s}",
    "Looked through ticket {n} about the {s}, nothing to do yet",
)
CORRECTIONS = (
    "marked, naming the entry",
    "marked, not naming it",
    "unmarked",
    "unmarked, reworded",
)
ALL, NEVER = "all corrected", "never corrected (a sample)"


@dataclass
class Fact:
    subject: str
    forms: tuple[str, str, str]
    values: list[int]
    last_said: int
    line: str
    anchor: str
    corrected: str | None = None

    @property
    def question(self) -> str:
        return self.forms[2].format(self.subject)


@dataclass
class Diary:
    """Writes one developer's logs, and knows what is true."""

    root: Path
    chance: random.Random
    day: int = 0
    facts: list[Fact] = field(default_factory=list)

    def __post_init__(self) -> None:
        (self.root / "memory").mkdir(parents=True)
        self.subjects = [f"{team} {part}" for team in TEAMS for part in PARTS]
        self.unsaid = [(subject, forms) for subject in self.subjects for forms in FACTS]
        self.chance.shuffle(self.unsaid)

    def now(self) -> datetime:
        return FIRST_DAY + timedelta(self.day - 1)

    def write_next_day(self) -> None:
        self.day += 1
        items = "".join(f"- {self._item()}\n" for _ in range(ITEMS_A_DAY))
        date = self.now().date()
        (self.root / f"memory/{date}.md").write_text(f"# {date}\n\n{items}", encoding="utf-8")

    def _item(self) -> str:
        roll = self.chance.random()
        fact = self.chance.choice(self.facts) if self.facts else None
        if roll < 0.25 and fact and fact.last_said < self.day:
            fact.last_said = self.day
            return self._correction(fact) if roll < 0.1 else f"[K] {fact.line}."
        if roll < 0.55 and self.unsaid:
            subject, forms = self.unsaid.pop()
            line = forms[0].format(subject, value := self._number())
            anchor = anchor_for(title_for(line))
            self.facts.append(Fact(subject, forms, [value], self.day, line, anchor))
            return f"[K] {line}"
        subject = self.chance.choice(self.subjects)
        return self.chance.choice(OTHERS).format(s=subject, n=self._number())

    def _correction(self, fact: Fact) -> str:
        fact.corrected = how = self.chance.choice(CORRECTIONS)
        fact.values.append(self._number())
        fact.line = fact.forms[how == CORRECTIONS[3]].format(fact.subject, fact.values[-1])
        named, fact.anchor = fact.anchor, anchor_for(title_for(fact.line))
        if how in CORRECTIONS[:2]:
            fact.line = ("Correction: " if fact.line.isascii() else "更正：") + fact.line
        return f"[K] {fact.line}" + (f" → knowledge.md#{named}" if how == CORRECTIONS[0] else "")

    def _number(self) -> int:
        return self.chance.randrange(1000, 10_000)


def live(diary: Diary, vault: Vault, until: int, every: int) -> list[tuple[int, int]]:
    """Write, beat and recall each day. Gives the lines and bytes of each MEMORY.md block."""
    sizes, readers = [], random.Random(0)
    with Memory.open(diary.root, clock=diary.now) as memory:
        while diary.day < until:
            diary.write_next_day()
            if diary.day % every and diary.day < until - 3:
                continue
            started = time.process_time()
            beat(vault)
            taken = time.process_time() - started
            for _ in range(every):  # so that some old facts are hot when they are corrected
                memory.context(readers.choice(diary.facts[:100]).question)
            text = (diary.root / "MEMORY.md").read_bytes()
            block = text[text.index(b"<!-- memorykit:start") :]
            sizes.append((block.count(b"\n"), len(block)))
            if diary.day % 30 < every:
                print(f"day {diary.day}: heartbeat {taken:.2f} s of CPU", file=sys.stderr)
    return sizes


def beat(vault: Vault) -> None:
    if errors := vault.heartbeat().errors:
        raise SystemExit(errors[0])


def beat_in_a_new_process(diary: Diary) -> None:
    code = (
        "import sys, datetime, memorykit; now = datetime.datetime.fromisoformat(sys.argv[2]); "
        "sys.exit(bool(memorykit.Vault.open(sys.argv[1], clock=lambda: now).heartbeat().errors))"
    )
    subprocess.run([sys.executable, "-c", code, diary.root, diary.now().isoformat()], check=True)


def heartbeat_costs(lives: dict[str, tuple[Diary, Vault]]) -> list[list[object]]:
    """The young and the old vault take turns over their last days, so that load hits both."""

    def next_day(diary: Diary, vault: Vault | None) -> None:
        diary.write_next_day()
        beat(vault) if vault else beat_in_a_new_process(diary)

    rows = []
    for way, stays_open in (("in the listener", True), ("as a new process", False)):
        actions = {
            name: lambda _, diary=diary, vault=stays_open and vault: next_day(diary, vault)
            for name, (diary, vault) in lives.items()
        }
        taken = interleaved(actions, TIMED_DAYS)
        rows.append([way, taken["young"], taken["old"], taken["old"] / taken["young"]])
    return rows


def corrections_found(diary: Diary, vault: Vault) -> list[list[object]]:
    """How often the first hit gives the current value; and how many misses a review would show."""
    paired = {(pair.first, pair.second) for pair in vault.review.list().pairs}
    results: dict[str, list[str]] = {how: [] for how in (*CORRECTIONS, ALL, NEVER)}
    corrected = [fact for fact in diary.facts if fact.corrected]
    for fact in corrected + [fact for fact in diary.facts if not fact.corrected][::8]:
        hit = vault.search(fact.question, limit=1).hits[0]
        said = [value for value in fact.values if str(value) in hit.text]
        first = min(said, key=lambda value: hit.text.index(str(value)), default=None)
        result = "right" if fact.subject in hit.text and first == fact.values[-1] else "wrong"
        if result == "wrong" and (hit.ref, f"memory/knowledge.md#{fact.anchor}") in paired:
            result = "queued"
        for how in (fact.corrected, ALL) if fact.corrected else (NEVER,):
            results[how].append(result)
    return [
        [how, len(found), found.count("right") / (len(found) or 1), found.count("queued")]
        for how, found in results.items()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=365)
    parser.add_argument("--beat-every", type=int, default=1, help="days, until the timed ones")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the vaults")
    options = parser.parse_args()
    collect_rarely()  # as in the listener's own process
    with scratch_home(options.keep) as folder:
        lives, sizes = {}, []
        for name, days in (("old", options.days - TIMED_DAYS), ("young", EARLY_DAY - TIMED_DAYS)):
            diary = Diary(folder / name, random.Random(options.seed))
            lives[name] = diary, Vault.init(diary.root, clock=diary.now)
            sizes += live(*lives[name], until=days, every=options.beat_every)
        costs = heartbeat_costs(lives)
        diary, vault = lives["old"]
        print(f"{diary.day} days, {vault.stats().entries:,} entries\n")
        largest = [max(lines for lines, _ in sizes), max(size for _, size in sizes)]
        limits = ["limit", BLOCK_LIMIT.lines, BLOCK_LIMIT.bytes]
        print_table(["MEMORY.md block", "Lines", "Bytes"], [["largest", *largest], limits])
        print()
        header = ["Last correction", "Facts", "Current first", "Misses paired in review"]
        print_table(header, corrections_found(diary, vault))
        print()
        print_table(["Heartbeat", f"Day {EARLY_DAY}, s", f"Day {options.days}, s", "Ratio"], costs)
        for _, vault in lives.values():
            vault.close()


if __name__ == "__main__":
    main()
