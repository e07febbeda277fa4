"""A table that can be read as it stood at any point."""

import numpy as np

from qoracle.oracle.inference.evidence.trace import Floats, Indices


class Versions:
    """The writes to a table, each at a rank: a number that orders them in time."""

    def __init__(self, initial: Floats, cell: Indices, rank: Indices, value: Floats) -> None:
        self.initial = initial
        self._span = int(rank.max(initial=0)) + 2
        keys = cell * self._span + rank
        order = np.argsort(keys)
        self._keys = np.concatenate([[-1], keys[order]])
        self._values = np.concatenate([[np.nan], value[order]])

    @classmethod
    def of(cls, initial: Floats, writes: list[tuple[Indices, Indices, Floats]]) -> "Versions":
        """From several batches of cells, ranks and values."""
        return cls(initial, *(np.concatenate(column) for column in zip(*writes, strict=True)))

    def read(self, cell: Indices, rank: Indices) -> Floats:
        """What each cell held just before each rank."""
        floor = cell * self._span
        last = np.searchsorted(self._keys, floor + np.minimum(rank, self._span - 1)) - 1
        return np.where(self._keys[last] >= floor, self._values[last], self.initial[cell])

    def ranks_of(self, cell: int, count: int) -> Indices:
        """The ranks of all writes to `count` cells from this one on."""
        low, high = np.searchsorted(self._keys, np.array([cell, cell + count]) * self._span)
        ranks: Indices = self._keys[low:high] % self._span
        return ranks
