"""Noticing, cheaply and without touching it, which cells of a live table have changed."""

from collections.abc import Collection, Hashable, Iterable, Iterator
from itertools import islice
from typing import Any

import numpy as np

Change = tuple[Hashable, Hashable, float]
"""A state, an action and the value that their cell now has."""


class Snapshot:
    """The last look at one table. In an array, the last axis is the action."""

    def __init__(self) -> None:
        self.whole_numbers = False
        self._array: Any = None
        self._rows: dict[Hashable, Any] = {}
        # For a dict keyed by pairs: each state's keys, by action.
        self._pairs: dict[Hashable, dict[Hashable, Hashable]] = {}

    def changes(self, table: Any, near: Collection[Any] | None = None) -> list[Change]:
        """The cells that are new or different. Raises TypeError or ValueError for no table.

        With `near`, only those states and any new rows are looked at.
        """
        if type(table) is np.ndarray:
            return self._array_changes(table, near)
        if isinstance(table, dict):
            return self._row_changes(
                dict.items(table) if near is None else self._dict_rows(table, near)
            )
        if isinstance(table, list | tuple):
            if near is None or len(table) != len(self._rows):
                return self._row_changes(enumerate(table))
            rows = [int(s) for s in near if s in self._rows]
            return self._row_changes([(s, table[s]) for s in rows])
        if hasattr(table, "iterrows"):
            return self._row_changes(self._frame_rows(table, near))
        return self._array_changes(as_array(table), near)

    def begin(self, table: Any) -> None:
        """Take the first look, without listing every cell of an array."""
        if isinstance(table, dict | list | tuple) or hasattr(table, "iterrows"):
            self.changes(table)
        else:
            self._keep(as_array(table))

    def copy(self) -> "Snapshot":
        """A snapshot that later looks leave alone."""
        other = Snapshot()
        other.whole_numbers = self.whole_numbers
        other._array = None if self._array is None else self._array.copy()
        other._rows = dict(self._rows)
        other._pairs = {state: dict(keys) for state, keys in self._pairs.items()}
        return other

    @property
    def array(self) -> Any:
        """An array's values, states by actions; None for any other table."""
        return None if self._array is None else self._array.reshape(-1, self._array.shape[-1])

    @property
    def entries(self) -> int:
        """How many rows or pairs a table that is no array held."""
        return len(self._rows)

    @property
    def has_lists(self) -> bool:
        """Whether its rows are sequences, which hold all their cells from the start."""
        return isinstance(next(iter(self._rows.values()), None), list)

    def states(self) -> Collection[Any]:
        """The states that have a row."""
        return (self._pairs or self._rows).keys() if self._array is None else range(len(self.array))

    def cells(self, state: Any) -> dict[Hashable, float]:
        """A state's values by action; none if it has no row."""
        if self._array is not None:
            return dict(enumerate(self.array[state].tolist()))
        if state in self._pairs:
            return {action: self._rows[key] for action, key in self._pairs[state].items()}
        row = self._rows.get(state, ())
        return row if isinstance(row, dict) else dict(enumerate(row))

    def values(self) -> Any:
        """Every value, in one flat array."""
        if self._array is not None:
            return self._array.ravel()
        return np.array([v for state in self.states() for v in self.cells(state).values()], float)

    def _keep(self, array: Any) -> None:
        self._array = array.copy()
        self.whole_numbers = array.dtype.kind in "iu"

    def _array_changes(self, array: Any, near: Collection[Any] | None) -> list[Change]:
        before, width = self._array, array.shape[-1]
        if before is None or before.shape != array.shape:
            changed = np.arange(array.size)
            self._keep(array)
        elif near is None:
            changed = (array != before).ravel().nonzero()[0]
        else:
            nearby = (np.fromiter(near, np.intp)[:, None] * width + np.arange(width)).ravel()
            changed = nearby[array.flat[nearby] != before.flat[nearby]]
        if not len(changed):
            return []
        if self._array.dtype != array.dtype:
            self._keep(array)
        if len(changed) == 1:
            cell = changed.item()
            self._array.flat[cell] = value = array.item(cell)
            return [(cell // width, cell % width, float(value))] if value == value else []
        self._array.flat[changed] = values = array.flat[changed]
        cells = zip(changed.tolist(), values.tolist(), strict=True)
        return [(c // width, c % width, float(value)) for c, value in cells if value == value]

    def _dict_rows(self, table: dict[Any, Any], near: Collection[Any]) -> list[tuple[Any, Any]]:
        pairs = self._pairs
        keys = [key for s in near if s in pairs for key in pairs[s].values()] if pairs else near
        rows = [(key, row) for key in keys if (row := dict.get(table, key)) is not None]
        if (added := len(table) - len(self._rows)) > 0:
            rows += islice(reversed(dict.items(table)), added)
        return rows

    def _frame_rows(self, frame: Any, near: Collection[Any] | None) -> Iterator[tuple[Any, Any]]:
        values, index, columns = frame.to_numpy(), frame.index, frame.columns.tolist()
        if near is None or len(index) != len(self._rows):
            rows: Iterable[tuple[Any, Any]] = zip(index.tolist(), values.tolist(), strict=True)
        else:
            rows = [(s, values[index.get_loc(s)].tolist()) for s in near if s in self._rows]
        return ((state, dict(zip(columns, row, strict=True))) for state, row in rows)

    def _row_changes(self, rows: Iterable[tuple[Hashable, Any]]) -> list[Change]:
        changes: list[Change] = []
        for key, held in rows:
            row: Any = held.tolist() if hasattr(held, "tolist") else held
            if type(row) is tuple:
                row = [*row]
            before = self._rows.get(key)
            if before is not None and row == before:
                continue
            if isinstance(row, dict):
                self._rows[key] = dict(row)
                known = before or {}
                changes += [(key, a, float(v)) for a, v in row.items() if known.get(a) != v]
            elif isinstance(key, tuple) and not hasattr(row, "__len__"):
                self._rows[key] = row
                *parts, action = key
                state = parts[0] if len(parts) == 1 else tuple(parts)
                self._pairs.setdefault(state, {})[action] = key
                changes.append((state, action, float(row)))
            elif not isinstance(row, list | tuple):
                # Reading any other iterable could use it up, or never end.
                raise TypeError("a row is a list, an array or a dict")
            else:
                self._rows[key] = values = list(row)
                if before is None and isinstance(held, np.ndarray):
                    self.whole_numbers = held.dtype.kind in "iu"
                changes += [
                    (key, a, float(v))
                    for a, v in enumerate(values)
                    if before is None or a >= len(before) or before[a] != v
                ]
        return changes


def as_array(table: Any) -> Any:
    """An array or a tensor as a NumPy array, sharing its memory where it can."""
    return np.asarray(table.detach().cpu() if hasattr(table, "cpu") else table)


def is_array(node: Any) -> bool:
    """Whether it is an array or a tensor. Nothing of the object's own is run."""
    kind = type(node)
    marks = ("__torch_function__", "__array_namespace__")
    return issubclass(kind, np.ndarray) or any(hasattr(kind, mark) for mark in marks)
