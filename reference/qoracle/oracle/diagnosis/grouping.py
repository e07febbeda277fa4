"""Grouping the elements of columns by key."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from qoracle.oracle.inference.evidence.trace import Floats, Indices


def group_numbers(*columns: NDArray[Any]) -> Indices:
    """0, 1, 2, … such that two elements share a number when they agree in every column."""
    numbers = np.zeros(len(columns[0]), np.intp)
    for column in columns:
        values, inverse = np.unique(column, return_inverse=True)
        numbers = np.unique(numbers * len(values) + inverse, return_inverse=True)[1]
    return numbers


def running_count(keys: Indices, counted: NDArray[Any]) -> Indices:
    """For each element, how many counted ones with its key come before it."""
    order = np.argsort(keys, kind="stable")
    before = np.cumsum(counted[order]) - counted[order]
    counts = np.empty(len(keys), np.intp)
    counts[order] = before - before[np.searchsorted(keys[order], keys[order])]
    return counts


def group_median(groups: Indices, values: Floats, size: int) -> Floats:
    """Each group's median, or NaN for an empty one."""
    ordered = np.append(values[np.lexsort((values, groups))], np.nan)
    counts = np.bincount(groups, minlength=size)
    return ordered[np.where(counts > 0, np.cumsum(counts) - (counts + 1) // 2, -1)]


def commonest(values: NDArray[Any]) -> tuple[Any, int]:
    """The value that occurs most often, and how often."""
    distinct, counts = np.unique(values, return_counts=True)
    return distinct[counts.argmax()], int(counts.max())


def densest(values: Floats, share: float) -> int:
    """The position of the middle value of the tightest cluster that holds this share of them."""
    order = np.argsort(values)
    span = min(max(2, int(share * len(values))), len(values) - 1)
    ordered = values[order]
    return int(order[np.argmin(ordered[span:] - ordered[: len(values) - span]) + span // 2])
