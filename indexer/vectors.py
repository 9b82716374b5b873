"""Vectors in memory, by document id, searched by an exact scan."""

from collections.abc import Sequence

import numpy as np

from indexer.arrays import Flags, Floats, Integers, grown

# Some texts lie near the centroid of a collection, and so near every query. Moving the query away
# from the centroid leaves what is particular to it.
_AWAY_FROM_CENTROID = 0.4
_STORED = np.dtype("<f2")


def pack(vector: Floats) -> bytes:
    return vector.astype(_STORED).tobytes()


def packed_size(width: int) -> int:
    return width * _STORED.itemsize


def unpack(packed: Sequence[bytes]) -> Floats:
    if not packed:
        return np.zeros((0, 0), np.float32)
    return np.frombuffer(b"".join(packed), _STORED).reshape(len(packed), -1).astype(np.float32)


class VectorTable:
    def __init__(self, width: int) -> None:
        self.width = width
        self.present: Flags = np.zeros(0, np.bool_)
        self.rows: Floats = np.zeros((0, width), np.float32)
        self._sum = np.zeros(width, np.float64)

    def reserve(self, size: int) -> None:
        self.present, self.rows = grown(self.present, size), grown(self.rows, size)

    def put(self, ids: Integers, vectors: Floats) -> None:
        self.remove(ids)
        self.rows[ids], self.present[ids] = vectors, True
        self._sum += vectors.sum(axis=0, dtype=np.float64)

    def remove(self, ids: Integers) -> None:
        ids = ids[self.present[ids]]
        self._sum -= self.rows[ids].sum(axis=0, dtype=np.float64)
        self.rows[ids], self.present[ids] = 0, False

    def similarity(self, query: Floats, size: int) -> Floats:
        """The first `size` rows' likeness to the query, for ranking. It is not quite the cosine."""
        centroid = self._sum / max(float(np.linalg.norm(self._sum)), 1e-9)
        return self.cosine((query - _AWAY_FROM_CENTROID * centroid).astype(np.float32), slice(size))

    def cosine(self, query: Floats, ids: Integers | slice) -> Floats:
        # The scan is bound by memory, so BLAS's threads would add only their spinning.
        products: Floats = np.vecdot(self.rows[ids], query)
        return products
