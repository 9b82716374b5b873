"""Names for the arrays that pass between modules."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]
_Item = TypeVar("_Item", bound=np.generic)


def unit_rows(matrix: Floats) -> Floats:
    lengths = np.linalg.norm(matrix, axis=1, keepdims=True)
    scaled: Floats = (matrix / np.maximum(lengths, 1e-12)).astype(np.float32)
    return scaled


def best(scores: Floats, among: Flags, count: int) -> Integers:
    """The positions of the highest scores, best first."""
    positions = np.flatnonzero(among)
    if len(positions) > count:
        positions = positions[np.argpartition(-scores[positions], count)[:count]]
    return positions[np.argsort(-scores[positions], kind="stable")]


def grown(array: NDArray[_Item], size: int) -> NDArray[_Item]:
    """The array with at least `size` rows, the new ones zero."""
    if len(array) >= size:
        return array
    larger = np.zeros((size, *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger
