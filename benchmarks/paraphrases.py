"""Plant paraphrases among 2,000 entries: how many reach the review queue, beside how many false?

python -m benchmarks.paraphrases [--half fit|test] [--words]

The thresholds were chosen on the `fit` half of each source. Report the `test` half.
"""

import argparse
import json
import random
import re
import tarfile
from collections import Counter
from itertools import zip_longest
from pathlib import Path
from typing import TypeVar

from benchmarks.common import configure, data, locomo, mixed, print_table, scratch_home
from memorykit import Vault
from memorykit.text.words import fold, language_of

T = TypeVar("T")

ENTRIES = 2000
PLANTED_FROM_DATA = 32


def written_pairs() -> list[list[str]]:
    lines = Path(__file__).with_suffix(".tsv").read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines if not line.startswith("#")]


def paws_pairs() -> list[list[str]]:
    files = (
        data(f"paws-{language}.jsonl").read_text(encoding="utf-8") for language in ("en", "zh")
    )
    english, chinese = (list(map(json.loads, text.splitlines())) for text in files)
    # The Chinese pairs translate English ones, so each language gives a different stretch.
    pairs = [pair for pair in english[:150] + chinese[-150:] if pair["label"] == 1]
    return [[pair["a"], pair["b"]] for pair in pairs if fold(pair["a"]) != fold(pair["b"])]


def tldr_descriptions() -> list[list[str]]:
    """What each command does: in English, and in Chinese where it has been translated."""
    said: dict[str, dict[str, str]] = {}
    with tarfile.open(data("tldr.tar.gz")) as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            page = archive.extractfile(member)
            line = re.search(r"^> (.+)", page.read().decode() if page else "", re.MULTILINE)
            if line and len(line[1]) > 12 and not re.search("alias|别名", line[1]):
                said.setdefault(Path(member.name).name, {})[language_of(line[1])] = line[1]
    return [sorted(forms.values(), key=language_of) for _, forms in sorted(said.items())]


def sentences(vault: Path) -> list[str]:
    texts = (file.read_text(encoding="utf-8") for file in sorted(vault.rglob("*.md")))
    found = (sentence for text in texts for sentence in re.split(r"(?<=[.!?]) |(?<=。)|\n", text))
    return [sentence.strip("- ") for sentence in found if 50 < len(sentence.encode()) < 250]


def compose(half: int) -> tuple[list[str], dict[frozenset[int], str]]:
    """The entries' texts; and the planted pairs, as positions, with their source."""
    chance = random.Random(half)

    def drawn(pool: list[T]) -> list[T]:
        return chance.sample(pool[half::2], len(pool[half::2]))

    commands = drawn(tldr_descriptions())
    translated = [forms for forms in commands if len(forms) == 2][:PLANTED_FROM_DATA]
    planted = [("tldr translations", pair) for pair in translated]
    planted += [("PAWS", pair) for pair in drawn(paws_pairs())[:PLANTED_FROM_DATA]]
    for pair in drawn(written_pairs()):
        languages = "one language" if len(set(map(language_of, pair))) == 1 else "two languages"
        planted.append((f"memories, {languages}", pair))
    others = (
        [forms[-1] for forms in commands if forms not in translated],
        drawn(sentences(mixed().vault)),
        drawn([sentence for case in locomo() for sentence in sentences(case.vault)]),
    )
    texts = [text for _, pair in planted for text in pair]
    background = {fold(text): text for row in zip_longest(*others) for text in row if text}
    texts += list(background.values())[: ENTRIES - len(texts)]
    return texts, {frozenset((2 * n, 2 * n + 1)): source for n, (source, _) in enumerate(planted)}


def write_vault(root: Path, texts: list[str]) -> dict[str, int]:
    """Through a log, as memories come. Gives each entry's position in `texts`, by ref."""
    (root / "memory").mkdir(parents=True, exist_ok=True)
    log = "".join(f"- [K] {text}\n" for text in texts)
    (root / "memory/2026-03-04.md").write_text(log, encoding="utf-8")
    with Vault.open(root) as vault:
        filed = vault.distill().filed
        vault.index()
    return {item.entry: int(item.item.rpartition(":")[2]) - 1 for item in filed}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=("fit", "test"), default="test")
    parser.add_argument("--words", action="store_true", help="without the embedding model")
    options = parser.parse_args()
    texts, planted = compose(options.half == "test")
    with scratch_home() as folder:
        configure(f"index.vectors = {str(not options.words).lower()}")
        position = write_vault(folder / "vault", texts)
        with Vault.open(folder / "vault") as vault:
            pairs = [pair for pair in vault.review.list().pairs if pair.kind != "replacement"]
    queued = {frozenset((position[pair.first], position[pair.second])) for pair in pairs}
    totals = Counter(planted.values())
    found = Counter(planted[pair] for pair in queued & planted.keys())
    rows = [[source, n, found[source], found[source] / n] for source, n in sorted(totals.items())]
    rows.append(["all", len(planted), found.total(), found.total() / len(planted)])
    print_table(["Planted", "Pairs", "Queued", "Share"], rows)
    false = len(queued - planted.keys())
    print(f"\n{len(position):,} entries; {false} other pairs queued, ", end="")
    print(f"{false / (found.total() or 1):.2f} per planted one found")


if __name__ == "__main__":
    main()
