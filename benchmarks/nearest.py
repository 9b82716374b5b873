"""When a changed fact is saved, does the receipt show the fact that it replaces?

python -m benchmarks.nearest [SET ...] [--config TOML]
"""

import argparse
from datetime import datetime
from pathlib import Path

from benchmarks.common import configure, print_table, scratch_home
from benchmarks.recall_project import load_set
from memorykit import Memory

#: Saved last, one at a time. No project of the sets has anything to do with them.
UNRELATED = (
    "The dentist's appointment is on the second Tuesday of June",
    "Sourdough needs twelve hours in the fridge before baking",
    "Mum's favourite flowers are white tulips",
    "The piano was last tuned in autumn",
    "Swimming lessons start after the Easter holidays",
    "The cat will not eat fish",
    "奶奶的生日是农历八月初三",
    "红烧肉要先焯水再炒糖色",
    "阳台上的兰花两周浇一次水",
    "孩子的钢琴课在周六上午",
)


def measure(name: str, root: Path) -> list[object]:
    now = datetime.now().astimezone()
    refs: dict[str, str] = {}
    changed, others, unrelated = [], [], []
    root.mkdir()
    with Memory.open(root, folder=root, clock=lambda: now) as memory:
        for item in load_set(name)["memories"]:
            now = datetime.fromisoformat(f"{item['date']}T12:00").astimezone()
            receipt = memory.remember(
                item["type"], item["text"], scope=item.get("scope", "project")
            )
            refs[item["id"]] = receipt.ref
            shown = [near.ref for near in receipt.nearest]
            if item.get("replaces"):
                changed.append(refs[item["replaces"]] in shown)
            elif not item.get("beside"):
                others.append(len(shown))
        for text in UNRELATED:
            receipt = memory.remember("K", text)
            unrelated.append(not receipt.nearest)
            memory.vault().history.undo(receipt.change)
    return [
        name,
        f"{sum(changed)} of {len(changed)}",
        others.count(0) / len(others),
        sum(others) / len(others),
        f"{sum(unrelated)} of {len(unrelated)}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=["shop", "weather", "lock"])
    parser.add_argument("--config", default="", help="such as 'index.vectors = false'")
    options = parser.parse_args()
    rows = []
    for name in options.sets:
        with scratch_home() as folder:
            configure(options.config)
            rows.append(measure(name, folder / "vault"))
    header = [
        "Set",
        "Replaced fact shown",
        "Other saves: silent",
        "entries shown",
        "Unrelated: silent",
    ]
    print_table(header, rows)


if __name__ == "__main__":
    main()
