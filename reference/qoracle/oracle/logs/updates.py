"""The history of a table, from the `q_before` and `q_after` of a log."""

import numpy as np

from qoracle.oracle.inference.evidence.trace import Floats, History, Indices, Steps


class LoggedTable:
    """The table as the rows so far have shown it.

    Attributes:
        visits: How often each pair has been tried.
    """

    def __init__(self) -> None:
        self._values: Floats = np.zeros((0, 0))
        self.visits: Indices = np.zeros((0, 0), np.intp)
        self._first_values: set[float] = set()

    def history(
        self, steps: Steps, before: Floats | None, after: Floats, shape: tuple[int, int]
    ) -> tuple[History, Indices]:
        """The changes in the next stretch, and the visits before it."""
        grown = [(0, new - old) for new, old in zip(shape, self._values.shape, strict=True)]
        values = np.pad(self._values, grown, constant_values=np.nan).ravel()
        earlier_visits = np.pad(self.visits, grown)
        cell, step = steps.state * shape[1] + steps.action, np.arange(len(steps))
        order = np.argsort(cell, kind="stable")
        again = cell[order[1:]] == cell[order[:-1]]
        previous = np.full(len(steps), -1)
        previous[order[1:][again]] = order[:-1][again]
        left = np.where(previous < 0, values[cell], after[previous])
        before = left if before is None else before
        is_new = (previous < 0) & (earlier_visits.ravel()[cell] == 0)
        initial = values.copy()
        initial[cell[is_new]] = before[is_new]
        self._note_first_values(before[is_new])
        if len(self._first_values) == 1 and not np.isnan(before[is_new]).any():
            initial[np.isnan(initial)] = next(iter(self._first_values))
        # Something that is not logged wrote to the cell. It is placed at the last moment possible.
        jumps = ~is_new & (before != left) & np.isfinite(before + left)
        known_from = step[jumps] - 1
        changed = (after != before) & ~np.isnan(after)
        at_once = known_from < 0
        initial[cell[jumps][at_once]] = before[jumps][at_once]
        parts = (
            (2 * step[changed], cell[changed], after[changed]),
            (2 * known_from + 1, cell[jumps], before[jumps]),
        )
        moment, cells, value = (np.concatenate(column) for column in zip(*parts, strict=True))
        seen = np.argsort(moment, kind="stable")
        seen = seen[moment[seen] >= 0]
        values[cell] = after
        self._values = values.reshape(shape)
        self.visits = earlier_visits + np.bincount(cell, minlength=len(values)).reshape(shape)
        state, action = np.divmod(cells[seen], shape[1])
        history = History("q", initial.reshape(shape), moment[seen], state, action, value[seen])
        return history, earlier_visits

    def _note_first_values(self, values: Floats) -> None:
        """Two are enough to show that the table did not start from one constant."""
        for value in np.unique(values[~np.isnan(values)])[:2].tolist():
            if len(self._first_values) < 2:
                self._first_values.add(value)
