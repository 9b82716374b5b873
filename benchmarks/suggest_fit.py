"""Fit the weights of `suggest`: python -m benchmarks.suggest_fit WORKSPACES LABELS

WORKSPACES is a folder of vaults. LABELS has a line for each labelled bullet of their logs: the
vault's name, the log's path, the line and the label (a type, or - for noise), with tabs between.
The made-up examples of suggest_set/ are added. Real logs hold personal details, so neither is in
this repository, and a word gets a weight only if several unrelated vaults use it.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.common import print_table
from benchmarks.suggest import FITTED_ON, read_set
from memorykit.config.schema import IndexConfig
from memorykit.features.suggest import classify
from memorykit.features.suggest.features import READ_CHARACTERS, SHAPE, dimension, features_of
from memorykit.features.suggest.untagged import untagged_items
from memorykit.notes.note import Note
from memorykit.search.models import embedding_model

MODELS = ("granite", "granite-r2", "minilm")
MADE_UP = "made up"

_VAULTS_THAT_MAKE_A_WORD_COMMON = 3
_FOLDS = 4
#: The real logs are all agents'. The made-up lines stand for what people write themselves.
_MADE_UP_WEIGHT = 2
#: The labelled items were picked for looking good, so real logs hold far more noise than they do.
_NOISE_WEIGHT = 2
_WORDS_PENALTY, _EMBEDDING_PENALTY = 0.7, 1.0
#: The length of a centred vector beside features of 1, which sets how much it is trusted.
_VECTOR_LENGTH = 1.7
_STEPS, _RATE = 120, 0.15


class Example(NamedTuple):
    vault: str
    text: str
    above: Sequence[str]
    label: str

    @property
    def weight(self) -> int:
        if self.vault == MADE_UP:
            return _MADE_UP_WEIGHT
        return _NOISE_WEIGHT if self.label == classify.NOISE else 1


def real_examples(workspaces: Path, labels: Path) -> Iterator[Example]:
    @cache
    def items_of(vault: str, path: str) -> dict:
        log = Note(path, (workspaces / vault / path).read_bytes())
        return {item.line: item for item in untagged_items(log)}

    for row in labels.read_text(encoding="utf-8").splitlines():
        vault, path, line, label = row.split("\t")
        if item := items_of(vault, path).get(int(line)):
            yield Example(vault, item.text, item.above, label)


def made_up_examples() -> Iterator[Example]:
    for name in FITTED_ON:
        above: list[str] = []
        for line in read_set(name):
            if line.startswith("#"):
                above = [line.lstrip("# ")]
            else:
                yield Example(MADE_UP, line[2:], above, line[0])


def vocabulary(examples: Sequence[Example], features: Sequence[dict]) -> list[str]:
    vaults, uses = defaultdict(set), Counter()
    for example, own in zip(examples, features, strict=True):
        uses.update(own.keys())
        for name in own:
            vaults[name].add(example.vault)
    return sorted(
        name
        for name, users in vaults.items()
        if len(users) >= _VAULTS_THAT_MAKE_A_WORD_COMMON or (MADE_UP in users and uses[name] > 1)
    )


def fit(inputs: np.ndarray, wanted: np.ndarray, penalty: float) -> np.ndarray:
    """The weights of a softmax regression with an L2 penalty, found with Adam.

    A row of `wanted` holds an example's weight in the column of its label.
    """
    weights = np.zeros((inputs.shape[1], wanted.shape[1]), np.float32)
    momentum, spread = np.zeros_like(weights), np.zeros_like(weights)
    for step in range(1, _STEPS + 1):
        odds = np.exp(inputs @ weights)
        expected = odds / odds.sum(axis=1, keepdims=True) * wanted.sum(axis=1, keepdims=True)
        gradient = inputs.T @ (expected - wanted) + penalty * weights
        momentum = 0.9 * momentum + 0.1 * gradient
        spread = 0.99 * spread + 0.01 * gradient**2
        direction = momentum / (1 - 0.9**step) / (np.sqrt(spread / (1 - 0.99**step)) + 1e-6)
        weights -= _RATE * (1 - step / _STEPS) * direction
    return weights


def cross_validated(
    examples: Sequence[Example], inputs: np.ndarray, wanted: np.ndarray, penalty: float
) -> np.ndarray:
    """Each real example's scores, from a fit that saw nothing of its vault."""
    vaults = np.array([example.vault for example in examples])
    largest_first = [name for name, _ in Counter(vaults[vaults != MADE_UP]).most_common()]
    scores = np.zeros_like(wanted)
    for fold in range(_FOLDS):
        out = np.isin(vaults, largest_first[fold::_FOLDS])
        scores[out] = inputs[out] @ fit(inputs[~out], wanted[~out], penalty)
    return scores


def quality(examples: Sequence[Example], decisions: Sequence[tuple[str, float]]) -> list[object]:
    """How many are suggested, their precision and recall, and the share rightly typed."""
    real = [(e.label, *d) for e, d in zip(examples, decisions, strict=True) if e.vault != MADE_UP]
    suggested = [(label, type) for label, type, sure in real if sure >= classify.LIKELY]
    good = [label == type for label, type in suggested if label != classify.NOISE]
    worth = sum(label != classify.NOISE for label, _, _ in real)
    return [len(suggested), len(good) / len(suggested), len(good) / worth, sum(good) / len(good)]


def embed(model: str, texts: Sequence[str], cache_folder: Path) -> np.ndarray:
    file = cache_folder / f"{model}.npz"
    known = dict(zip(*np.load(file).values(), strict=True)) if file.exists() else {}
    if new := sorted(set(texts) - known.keys(), key=len):
        embedder = embedding_model(IndexConfig(model=model)).embedder()
        known |= zip(new, embedder.embed(new), strict=True)
        np.savez(file, texts=[*known], vectors=[*known.values()])
    return np.array([known[text] for text in texts])


def save(classifier: str, names: Sequence[str], weights: np.ndarray) -> None:
    rows = [["feature", *classify.LABELS]]
    rows += [[name, *(f"{w:.2f}" for w in row)] for name, row in zip(names, weights, strict=True)]
    text = "".join("\t".join(row) + "\n" for row in rows)
    classify.weights_file(classifier).write_text(text, encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workspaces", type=Path)
    parser.add_argument("labels", type=Path, help="embeddings are cached beside it")
    parser.add_argument("--models", nargs="*", default=MODELS)
    options = parser.parse_args()
    examples = [*real_examples(options.workspaces, options.labels), *made_up_examples()]
    features = [features_of(example.text, example.above) for example in examples]
    wanted = np.array([[e.label == label for label in classify.LABELS] for e in examples], "f")
    wanted *= np.array([[example.weight] for example in examples])

    def matrix(names: Sequence[str]) -> np.ndarray:
        return np.array([[own.get(name, 0) for name in names] for own in features], "f")

    names = vocabulary(examples, features)
    words = matrix(names)
    save(classify.WORDS, names, fit(words, wanted, _WORDS_PENALTY))
    word_scores = cross_validated(examples, words, wanted, _WORDS_PENALTY)
    rows = [["words alone", *quality(examples, [classify.decide(row) for row in word_scores])]]

    shapes = [name for name in names if name.startswith(SHAPE) and " " in name] + [f"{SHAPE}any"]
    for model in options.models:
        texts = [example.text[:READ_CHARACTERS] for example in examples]
        vectors = embed(model, texts, options.labels.parent)
        centre = vectors.mean(axis=0)
        scale = _VECTOR_LENGTH / (vectors.std(axis=0) * np.sqrt(len(centre)))
        inputs = np.hstack([matrix(shapes), (vectors - centre) * scale]).astype("f")
        weights = fit(inputs, wanted, _EMBEDDING_PENALTY)
        # Folded into the weights, so that the product can use a vector as it comes.
        weights[len(shapes) :] *= scale[:, None]
        weights[len(shapes) - 1] -= centre @ weights[len(shapes) :]
        dimensions = map(dimension, range(len(centre)))
        save(embedding_model(IndexConfig(model=model)).name, [*shapes, *dimensions], weights)
        scores = cross_validated(examples, inputs, wanted, _EMBEDDING_PENALTY)
        rows.append([model, *quality(examples, [*map(classify.decide, word_scores, scores)])])
    print(Counter(example.label for example in examples if example.vault != MADE_UP))
    print_table(["Cross-validated", "Suggested", "Precision", "Recall", "Rightly typed"], rows)


if __name__ == "__main__":
    main()
