"""What the embedding model says about an item: how much it is like the examples of each type.

A ridge regression is fitted to examples.txt on the spot, so it suits whichever model is in use.
"""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from indexer.arrays import Floats
from indexer.models import Progress
from memorykit.home.cache import Cache
from memorykit.notes.lines import version_of
from memorykit.notes.tags import TYPES
from memorykit.search.models import embedding_model
from memorykit.workspace.workspace import Workspace

EXAMPLES = Path(__file__).with_name("examples.txt")
#: The label of an example that is not worth keeping.
NOISE = "-"
LABELS = (*TYPES, NOISE)

_RIDGE = 3.0
_BATCH = 128
_READ_CHARACTERS = 400


def likeness(
    workspace: Workspace, texts: Sequence[str], progress: Progress | None = None
) -> list[dict[str, float]]:
    """For each text a score by label; they add up to 1. Raises if there is no model."""
    examples = EXAMPLES.read_text(encoding="utf-8")
    recipe = f"{embedding_model(workspace.config.index).recipe} {_RIDGE} {version_of(examples)}"
    keys = [version_of(f"{recipe} {text}") for text in texts]
    # Only hashes and scores: a year of logs takes minutes to embed, and no text is kept.
    cache = Cache(workspace.root, "suggest")
    known = cache.read()
    new = list(
        {key: text for key, text in zip(keys, texts, strict=True) if key not in known}.items()
    )
    if new:
        score = _fitted(workspace, examples)
        for start in range(0, len(new), _BATCH):
            batch = dict(new[start : start + _BATCH])
            vectors = workspace.index.embed([text[:_READ_CHARACTERS] for text in batch.values()])
            known |= zip(batch, score(vectors).round(3).tolist(), strict=True)
            if progress:
                progress("embed", start + len(batch), len(new))
        cache.replace({key: known[key] for key in keys})
    return [dict(zip(LABELS, known[key], strict=True)) for key in keys]


def _fitted(workspace: Workspace, examples: str) -> Callable[[Floats], Floats]:
    lines = [line for line in examples.splitlines() if line[:1] in LABELS]
    vectors = workspace.index.embed([line[2:] for line in lines]).astype(np.float64)
    wanted = np.array([[line[0] == label for label in LABELS] for line in lines], dtype=np.float64)
    centre, prior = vectors.mean(axis=0), wanted.mean(axis=0)
    centred = vectors - centre
    similar = centred @ centred.T
    # Models differ in how far apart their vectors lie, so the penalty follows the spread.
    penalty = _RIDGE * max(float(similar.diagonal().mean()), 1e-9) * np.eye(len(lines))
    weights = centred.T @ np.linalg.solve(similar + penalty, wanted - prior)
    return lambda new: (new - centre) @ weights + prior
