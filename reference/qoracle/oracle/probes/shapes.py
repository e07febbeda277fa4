"""The shapes in which a learner may hold a table for a probe, and the keys that it may use."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any

import numpy as np

from qoracle.model.labels import label_number, label_parts, plain_label
from qoracle.oracle.inference.evidence.snapshots import as_array

NO_TABLE = (TypeError, ValueError, LookupError, OverflowError)
"""What looking at something that is no table can raise."""


def views_of(holder: Any, states: int, actions: int) -> list[Callable[[Any], Any]]:
    """How to see each table in an object as states by actions; none if it can hold no table."""
    try:
        return _views_of(holder, states, actions)
    except (*NO_TABLE, AttributeError):
        return []


def _views_of(holder: Any, states: int, actions: int) -> list[Callable[[Any], Any]]:
    if isinstance(holder, dict):
        could_be = len(holder) <= 2 * states * actions and "action_mask" not in holder
        return [_as_it_is] * could_be
    if isinstance(holder, list | tuple):
        if len(holder) == states * actions and isinstance(holder[0], int | float):
            return [lambda flat: np.reshape(flat, (states, actions))]
        rows = [row for row in holder[: 2 * states] if isinstance(row, list | dict | np.ndarray)]
        if len(holder) == actions == len(rows) and all(
            _sized(r) and len(r) == states for r in rows
        ):
            return [np.transpose]
        flat = all(
            isinstance(row, dict) or np.shape(row[:1]) == (1,) for row in rows if _sized(row)
        )
        wide = all(isinstance(row, dict) or (_sized(row) and len(row) == actions) for row in rows)
        return [_as_it_is] * (2 < len(holder) == len(rows) and wide and flat)
    if hasattr(type(holder), "iterrows"):
        return [lambda frame: frame.T] if holder.shape == (actions, states) else [_as_it_is]
    if not hasattr(type(holder), "__array__") or not hasattr(holder, "shape"):
        return []
    shape = tuple(holder.shape)
    if shape == (2, states, actions):
        return [lambda pair: as_array(pair)[0], lambda pair: as_array(pair)[1]]
    if shape == (states, actions, 2):
        return [lambda pair: as_array(pair)[..., 0], lambda pair: as_array(pair)[..., 1]]
    if shape == (actions, states):
        return [lambda table: as_array(table).T]
    if shape == (states * actions,):
        return [lambda flat: as_array(flat).reshape(states, actions)]
    fits = len(shape) > 1 and shape[-1] == actions and 1 < np.prod(shape[:-1]) <= 4 * states
    return [_as_it_is] * bool(fits and str(holder.dtype) != "bool")


def _as_it_is(holder: Any) -> Any:
    return holder


def _sized(row: Any) -> bool:
    return not isinstance(row, np.ndarray) or row.ndim > 0


def parts_of(returned: Any) -> list[Any]:
    """What a learner's result may hold its table in: itself, or one of a few parts."""
    if isinstance(returned, Mapping):
        whole = returned if isinstance(returned, dict) else dict(returned)
        return [*list(whole.values())[:4] * all(isinstance(key, str) for key in whole), whole]
    return [returned, *returned[:4]] if isinstance(returned, list | tuple) else [returned]


class Numbering:
    """Numbers a table's keys: a probe's own states or actions as themselves, others after them."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.labels: list[Hashable] = list(range(size))
        self._numbers: dict[Hashable, int] = {}

    def __call__(self, key: Hashable) -> int:
        """The key's row or column."""
        if key not in self._numbers:
            parts = label_parts(plain_label(getattr(key, "value", key)))
            only = parts[0] if len(parts) == 1 else None
            number = label_number(int(only) if isinstance(only, float) else only)
            if number is None or not 0 <= number < self.size:
                number = len(self.labels)
                self.labels.append(plain_label(key))
            self._numbers[key] = number
        return self._numbers[key]
