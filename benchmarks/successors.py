"""How often an outdated entry is given with the one that replaced it, and what that costs.

    python -m benchmarks.successors [SET...] [--fit] [--keep FOLDER]

Each set is filed with nothing marked. `--fit` prints the weights for `entries/successors.py`. They
are fitted on FITTED_ON, and on small vaults drawn from the sets of this benchmark's own file.
"""

import argparse
import random
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path

import numpy as np

from benchmarks import common
from benchmarks.recall_project import load_set, project_with
from memorykit.entries import successors
from memorykit.home import locate
from memorykit.text.words import fold
from memorykit.workspace.workspace import Workspace

OWN_SETS = Path(__file__).with_name("changed_facts.txt")
FITTED_ON = ("clinic", "game", "shop", "curl")
HELD_OUT = ("lock", "weather")
#: Of a set with no changed fact, so many entries are enough.
MOST_UNCHANGED = 200


def own_sets() -> dict[str, list[dict]]:
    """The memories of each project in OWN_SETS, on seeded days, in the form of a prompt set's."""
    sets, chance = {}, random.Random(1)
    for block in OWN_SETS.read_text(encoding="utf-8").split("\n## ")[1:]:
        name, *lines = block.strip().split("\n")
        memories = []
        for number, line in enumerate(lines):
            relation, types, *texts = line.split(" | ")
            days = sorted(chance.sample(range(150), 2))
            for later, text in enumerate(texts):
                day = date(2026, 1, 1) + timedelta(days[later])
                memory = {"id": f"{number}.{later}", "type": types[-later], "text": text}
                memories.append(
                    memory | {"date": str(day)} | ({relation: f"{number}.0"} if later else {})
                )
        sets[name] = sorted(memories, key=lambda memory: memory["date"])
    return sets


class FiledSet:
    """A set's project vault, and which of its entries replaced which."""

    def __init__(self, name: str, memories: list[dict], workspace: Workspace) -> None:
        self.name, self.workspace = name, workspace
        workspace.index.update()
        self.entries, self.vectors = workspace.index.entry_vectors()
        ref_of_text = {fold(entry.text): entry.ref for entry in self.entries}
        refs = {memory["id"]: ref_of_text.get(fold(memory["text"])) for memory in memories}
        self.replaced_by, self.beside = (
            {
                refs[memory[relation]]: refs[memory["id"]]
                for memory in memories
                if relation in memory and refs[memory["id"]] and refs[memory[relation]]
            }
            for relation in ("replaces", "beside")
        )
        self.current = [entry.ref for entry in self.entries if entry.ref not in self.replaced_by]
        self.current = random.Random(1).sample(self.current, min(MOST_UNCHANGED, len(self.current)))

    def row(self) -> list[object]:
        cells: list[object] = [self.name, len(self.entries), len(self.replaced_by)]
        for least in (successors.POSSIBLE, successors.LIKELY):
            refs = [*self.replaced_by, *self.current]
            found = successors.find_successors(self.workspace, refs, least)
            shown = {old: [hit.ref for hit in hits] for old, hits in found.items()}
            hits = [new in shown.get(old, ()) for old, new in self.replaced_by.items()]
            cells += [
                np.mean(hits) if hits else "",
                np.mean([old in shown for old in self.current]),
            ]
        return cells

    def examples(self, also_small: bool) -> Iterator[tuple[successors.Signs, bool]]:
        """The signs of each candidate pair, and whether it is a replacement."""
        scale, chance = self.workspace.index.cosine_scale(), random.Random(1)
        rows = {entry.ref: row for row, entry in enumerate(self.entries)}
        whole = successors.VectorComparison(self.entries, self.vectors, scale)
        for old in (*self.replaced_by, *self.current):
            comparisons = [(whole, rows[old])]
            if also_small:
                partner = self.replaced_by.get(old) or self.beside.get(old) or old
                kept = sorted({rows[old], rows[partner], *chance.sample(range(len(rows)), 3)})
                small = [self.entries[row] for row in kept]
                comparison = successors.VectorComparison(small, self.vectors[kept], scale)
                comparisons.append((comparison, kept.index(rows[old])))
            for comparison, row in comparisons:
                for new, signs in comparison.candidates(row):
                    yield signs, new.ref == self.replaced_by.get(old)


def fit(examples: list[tuple[successors.Signs, bool]]) -> np.ndarray:
    """Logistic regression by Newton's method, with a ridge on all but the bias, which is last."""
    signs = np.array([[*signs, 1] for signs, _ in examples], float)
    truth = np.array([is_replacement for _, is_replacement in examples], float)
    weights, ridge = np.zeros(signs.shape[1]), np.diag([0.5] * (signs.shape[1] - 1) + [0])
    for _ in range(30):
        chances = 1 / (1 + np.exp(-signs @ weights))
        curvature = (signs.T * chances * (1 - chances)) @ signs + ridge
        weights -= np.linalg.solve(curvature, signs.T @ (chances - truth) + ridge @ weights)
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("sets", nargs="*", default=[*FITTED_ON, *HELD_OUT])
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("--keep", type=Path, help="build the vaults here, once")
    options = parser.parse_args()
    own, rows, examples = own_sets(), [], []
    for name in options.sets:
        memories = own.get(name) or load_set(name)["memories"]
        with project_with(memories, keep=options.keep and options.keep / name) as project:
            filed = FiledSet(name, memories, Workspace(locate.find_vault(start=project)))
            rows.append(filed.row())
            examples += filed.examples(name in own) if options.fit and name in FITTED_ON else []
            filed.workspace.close()
    shares = [f"{what}, {bar}" for bar in ("possible", "likely") for what in ("Found", "False")]
    common.print_table(["Set", "Entries", "Changed", *shares], rows)
    if options.fit:
        *weights, bias = fit(examples).round(2).tolist()
        print(f"_WEIGHTS, _BIAS = Signs{tuple(weights)}, {bias}")


if __name__ == "__main__":
    main()
