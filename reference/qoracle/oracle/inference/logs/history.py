"""The rows that each update read, from the `q_before` and `q_after` of a log."""

from typing import Any

import numpy as np

from qoracle.oracle.inference.printing import with_precision
from qoracle.oracle.inference.updates import UNKNOWN, Flags, Floats, Indices, Source, Steps, Updates
from qoracle.oracle.inference.visits import stable_order


class LoggedTable:
    """The table as the rows so far have shown it.

    Attributes:
        values: Each cell's latest value; NaN if it has not appeared.
    """

    def __init__(self) -> None:
        self.values: Floats = np.zeros((0, 0))
        self._appeared: Flags = np.zeros((0, 0), bool)
        self._first_values: Floats = np.zeros(0)

    def updates(
        self, steps: Steps, before: Floats | None, after: Floats, source: Source
    ) -> tuple[Updates, int]:
        """The next stretch, and how often a cell in it had changed since its last row."""
        shape = len(source.states), len(source.actions)
        grown = [(0, new - old) for new, old in zip(shape, self.values.shape, strict=True)]
        self.values = np.pad(self.values, grown, constant_values=np.nan)
        self._appeared = np.pad(self._appeared, grown)
        cell = steps.state * shape[1] + steps.action
        previous = _previous_rows(cell)
        is_first, start = previous < 0, self.values.copy()
        left = np.where(is_first, start.ravel()[cell], after[previous])
        before = left if before is None else before
        is_new = is_first & ~self._appeared.ravel()[cell]
        self._appeared.ravel()[cell] = True
        start.ravel()[cell[is_new]] = before[is_new]
        # Two first values are enough to show that the table did not start from one constant.
        self._first_values = np.unique(np.append(self._first_values, before[is_new]))[:2]
        if len(self._first_values) == 1:
            start[~self._appeared] = self._first_values[0]
        # Between two rows that disagree, the cell's value is not known.
        jumps = ~is_new & (before != left) & np.isfinite(before + left)
        start.ravel()[cell[jumps & is_first]] = np.nan
        known = after.copy()
        known[previous[jumps & ~is_first]] = np.nan
        self.values.ravel()[cell] = after
        row, next_row = _rows(steps, known, start)
        each, loops = np.arange(len(steps)), steps.state == steps.next_state
        row[each, steps.action] = before
        next_row[loops] = row[loops]
        source = with_precision(source, after, printed=True)
        columns: dict[str, Any] = {
            "before": before,
            "after": after,
            "row": row,
            "next_row": next_row,
        }
        return Updates(**vars(steps), source=source, **columns), int(jumps.sum())


def _previous_rows(cell: Indices) -> Indices:
    """For each row, the last earlier one that has the same cell, or -1."""
    order = stable_order(cell)
    again = cell[order[1:]] == cell[order[:-1]]
    previous = np.full(len(cell), -1)
    previous[order[1:][again]] = order[:-1][again]
    return previous


def _rows(steps: Steps, after: Floats, start: Floats) -> tuple[Floats, Floats]:
    """The rows of each step's state and next state, just before its update.

    Writes are sorted by state, each state's first row is put before them, and every action's
    latest value is carried forward. That gives each row as it was after each of its writes.
    """
    count = len(steps)
    states, keys = np.unique(np.append(steps.state, steps.next_state), return_inverse=True)
    order = stable_order(np.concatenate([np.arange(len(states)), keys[:count]]))
    place = np.empty_like(order)
    place[order] = np.arange(len(order))
    firsts, writes = place[: len(states)], place[len(states) :]
    versions = np.empty((start.shape[1], len(order)))
    versions[:, firsts] = np.where(states == UNKNOWN, np.nan, start[states].T)
    versions[steps.action, writes] = after
    latest = np.zeros(versions.shape, np.intp)
    latest[:, firsts], latest[steps.action, writes] = firsts, writes
    versions = np.take_along_axis(versions, np.maximum.accumulate(latest, axis=1), axis=1)
    moments = np.empty_like(order)
    moments[firsts], moments[writes] = (
        np.arange(len(states)) * (count + 1),
        keys[:count] * (count + 1) + np.arange(1, count + 1),
    )
    entered = np.searchsorted(moments, keys[count:] * (count + 1) + np.arange(count), "right")
    return versions.take(writes - 1, axis=1).T, versions.take(entered - 1, axis=1).T
