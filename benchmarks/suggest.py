"""Precision and recall of `suggest` on a made-up, model-labelled set: python -m benchmarks.suggest

With `--sample VAULT` it prints 40 random suggestions for a real vault instead, to be judged.
Each file of suggest_set/ is a log in which a type stands in place of the bullet of every item
that is worth keeping. The held-out part is for reporting only, so its mistakes are never shown.
"""

import argparse
import random
from pathlib import Path

from benchmarks.common import configure, print_table, scratch_home
from memorykit import Vault

SET = Path(__file__).with_name("suggest_set")
PARTS, LANGUAGES = ("tuning", "held-out"), ("en", "zh")
FITTED_ON = ("examples", "developer", "tuning-en", "tuning-zh")
LOG = "memory/2026-03-04.md"


def read_set(name: str) -> list[str]:
    return (SET / f"{name}.txt").read_text(encoding="utf-8").splitlines()[1:]


def write_log(root: Path, part: str, language: str) -> dict[int, str]:
    """Write the items untagged. Gives each line's label: a type, or - for noise."""
    lines = read_set(f"{part}-{language}")
    log = [line if line.startswith("#") else f"- {line[2:]}" for line in lines]
    (root / "memory").mkdir(parents=True, exist_ok=True)
    (root / LOG).write_text("\n".join(log) + "\n", encoding="utf-8")
    return {number: line[0] for number, line in enumerate(lines, 1) if line[0] != "#"}


def measure(labels: dict[int, str], suggested: dict[int, str]) -> list[float]:
    """Precision and recall of "worth keeping", then of "worth keeping, and as this type"."""
    worth = sum(label != "-" for label in labels.values())
    kept = sum(labels[line] != "-" for line in suggested)
    typed = sum(labels[line] == type for line, type in suggested.items())
    return [hits / (whole or 1) for hits in (kept, typed) for whole in (len(suggested), worth)]


def run(root: Path, part: str, language: str, options: argparse.Namespace) -> list[object]:
    labels = write_log(root, part, language)
    with Vault.open(root) as vault:
        found = vault.suggestions.list(above=options.above)
        if found.degraded and "index.vectors" not in found.degraded:
            raise SystemExit(found.degraded)
        suggested = {item.line: item.type for item in found.suggestions}
        if options.mistakes and part == "tuning":
            for item in vault.suggestions.list(above=0).suggestions:
                if suggested.get(item.line, "-") != labels[item.line]:
                    print(f"{labels[item.line]} as {item.type} {item.confidence:.2f}  {item.text}")
    return [part, language, len(labels), len(suggested), *measure(labels, suggested)]


def print_sample(root: Path) -> None:
    with Vault.open(root) as vault:
        found = vault.suggestions.list()
    print(f"{found.total} suggestions. {found.degraded or ''}")
    for item in random.Random(0).sample(found.suggestions, min(40, found.total)):
        heading = " › ".join(item.context[-1:])
        print(
            f"[{item.type}] {item.confidence:.2f} ({heading}) {' '.join(item.text.split())[:260]}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=PARTS)
    parser.add_argument("--above", type=float, help="the least confidence")
    parser.add_argument("--mistakes", action="store_true", help="list those of the tuning part")
    parser.add_argument("--sample", type=Path, metavar="VAULT")
    options = parser.parse_args()
    rows = []
    with scratch_home() as folder:
        for mode, config in (("with the model", ""), ("words alone", "[index]\nvectors = false\n")):
            configure(config)
            if options.sample:
                print_sample(options.sample)
                continue
            for part in [options.part] if options.part else PARTS:
                for language in LANGUAGES:
                    rows.append([mode, *run(folder / part / language, part, language, options)])
    header = ["Mode", "Part", "Language", "Items", "Suggested", "Precision", "Recall"]
    if rows:
        print_table([*header, "Precision, typed", "Recall, typed"], rows)


if __name__ == "__main__":
    main()
