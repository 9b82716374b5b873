"""Fit the weights by which the prompt hook decides to speak, and print them.

python -m benchmarks.recall_fit weather lock HISTORY.json…

The features come from the product's own search. Check the result with `benchmarks.recall` on a set
that was not named here.
"""

import argparse
import pprint
import random
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks import common
from benchmarks.recall import Memories
from benchmarks.recall_project import load_set, project_with
from memorykit.features.recall import usefulness
from memorykit.features.recall.for_prompt import candidates_for
from memorykit.features.recall.queries import queries_for
from memorykit.search import Hit
from memorykit.workspace.scopes import Scopes

#: The sizes of the vaults that are drawn from a fictional project, so that a new user's is covered.
SMALL_VAULTS = (2, 5, 12, 25)
#: A commit cites one of the earlier commits that bear on it, so each label stands for several.
CITATION_WEIGHT = 4
#: Commit messages are many and real, but read less like prompts than the fictional ones do.
HISTORY_WEIGHT, SMALL_VAULT_WEIGHT = 0.35, 0.2
RIDGE = 0.25


class Example(NamedTuple):
    """One query's candidates, whether each was wanted, and how much each counts."""

    hits: list[Hit]
    wanted: list[bool]
    weights: list[float]


def examples_of(name: str, keep: Path | None, vectors: bool) -> Iterator[Example]:
    cases = load_set(name)
    is_history = any("files" in memory for memory in cases["memories"])
    vaults = {"all": (cases["memories"], HISTORY_WEIGHT if is_history else 1.0)}
    for size in () if is_history else SMALL_VAULTS:
        drawn = random.Random(size).sample(cases["memories"], size)
        vaults[str(size)] = (sorted(drawn, key=lambda memory: memory["date"]), SMALL_VAULT_WEIGHT)
    for label, (memories, weight) in vaults.items():
        folder = keep and keep / f"{Path(name).stem}-{label}"
        with project_with(memories, keep=folder) as project:
            if not vectors:
                common.configure("[index]\nvectors = false\n")
            for hits, wanted in _labelled_hits(project, Memories(memories), cases["prompts"]):
                boost = CITATION_WEIGHT if is_history else 1
                yield Example(hits, wanted, [weight * (boost if hit else 1) for hit in wanted])


def _labelled_hits(
    project: Path, memories: Memories, prompts: list[dict]
) -> Iterator[tuple[list[Hit], list[bool]]]:
    """An outdated memory counts as wanted: it is on the subject, and brings its successor."""
    scopes = Scopes.find(None, project)
    for scope in scopes.all:
        scope.workspace.index.warm()
        scope.workspace.index.watched = True
    for case in prompts:
        wanted = {*case["want"], *case.get("outdated", ())}
        for query in queries_for(case["prompt"], lambda case=case: case.get("assistant", ""))[-1:]:
            hits = [candidate.hit for candidate in candidates_for(scopes, query)]
            yield hits, [bool(memories.within(hit.text) & wanted) for hit in hits]
    scopes.close()


def fit(rows: list[dict[str, float]], wanted: np.ndarray, weights: np.ndarray) -> dict[str, float]:
    """Logistic regression by Newton's method, with a small ridge on all but the bias."""
    names = list(rows[0])
    features = np.array([[row[name] for name in names] for row in rows])
    ridge = np.diag([RIDGE * (name != "bias") for name in names])
    fitted = np.zeros(len(names))
    for _ in range(20):
        chances = 1 / (1 + np.exp(-features @ fitted))
        gradient = features.T @ (weights * (chances - wanted)) + ridge @ fitted
        curvature = (features.T * weights * chances * (1 - chances)) @ features + ridge
        fitted -= np.linalg.solve(curvature, gradient)
    return dict(zip(names, fitted.round(2).tolist(), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="+", help="names, or paths of JSON files")
    parser.add_argument("--keep", type=Path, help="build each project once, under this folder")
    options = parser.parse_args()
    for title, vectors, features in (
        ("WEIGHTS_WITH_VECTORS", True, usefulness.features_with_vectors),
        ("WEIGHTS_BY_WORDS", False, usefulness.features_by_words),
    ):
        examples = [ex for name in options.sets for ex in examples_of(name, options.keep, vectors)]
        rows = [row for example in examples for row in features(example.hits)]
        wanted = np.concatenate([example.wanted for example in examples])
        weights = np.concatenate([example.weights for example in examples])
        print(title, "=", pprint.pformat(fit(rows, wanted, weights), sort_dicts=False))


if __name__ == "__main__":
    main()
