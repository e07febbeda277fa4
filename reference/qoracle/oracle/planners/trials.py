"""Calling a planner, and reading V or Q out of whatever it returns."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from qoracle.oracle.guard import Crash, Guard
from qoracle.oracle.planners.probe import Probe, Table
from qoracle.oracle.results import (
    DOUBLE_PRECISION,
    SINGLE_PRECISION,
    Floats,
    as_floats,
    described,
)
from qoracle_spec.bounds import residual_bound

Cell = tuple[int, int]

# With no promise, any planner is in time whose last sweep changed a value by less than this.
_LOOSEST_THRESHOLD = 0.1
_LOOSEST_RELATIVE_THRESHOLD = 1e-4
_ROUNDINGS_IN_A_BACKUP = 4


@dataclass(frozen=True)
class Trial:
    """A planner's answer on a probe.

    Attributes:
        within: The call, and this probe's first state in it, where it was part of a larger model.
    """

    probe: Probe
    observed: Table
    within: "tuple[Trial, int] | None" = None

    @property
    def is_q(self) -> bool:
        """Whether the planner returned Q rather than V."""
        return len(self.observed[0]) > 1

    @cached_property
    def required(self) -> Table:
        """Q* or V*, laid out as the answer is."""
        return [row if self.is_q else [max(row)] for row in self.probe.optimal_q]

    @cached_property
    def peak(self) -> float:
        """The largest value that the call returned."""
        return self.within[0].peak if self.within else max(map(max, self.observed))

    def gaps(self, table: Table) -> Floats:
        """How far each value is from the table's. A NaN is infinitely far."""
        with np.errstate(invalid="ignore"):
            return np.nan_to_num(np.abs(np.subtract(self.observed, table)), nan=np.inf)

    @cached_property
    def error(self) -> float:
        """The largest distance from the optimal values."""
        return float(self.gaps(self.required).max())

    def worst_cell(self) -> Cell:
        """Where the error is largest."""
        return divmod(int(self.gaps(self.required).argmax()), len(self.observed[0]))


class Planner:
    """The subject, with its promise and every answer that it has given."""

    def __init__(self, function: Callable[..., Any], guard: Guard, tolerance: float | None) -> None:
        self.tolerance = tolerance
        self.trials: list[Trial] = []
        self.crashes: list[Crash] = []
        self.precision = SINGLE_PRECISION
        self._function, self._guard = function, guard
        self._part: int | None = None

    def run(self, probe: Probe) -> Trial | None:
        """One call. A crash is kept for later, since another probe may still witness a fault."""
        try:
            with self._guard.running():
                values = self._read(self._function(probe.gymnasium(), probe.gamma), probe)
        except Crash as crash:
            if crash.traceback is None and not self.trials:
                raise
            summary = f"{crash.summary}, on a model with {probe.text(0)}"
            self.crashes.append(Crash(summary, crash.traceback))
            return None
        with np.errstate(over="ignore"):
            if not np.array_equal(values, values.astype(np.float32), equal_nan=True):
                self.precision = DOUBLE_PRECISION
        self.trials.append(Trial(probe, values.tolist()))
        return self.trials[-1]

    def allowance(self, probe: Probe) -> float:
        """The promise, plus what rounding in each backup can add up to."""
        residual = _ROUNDINGS_IN_A_BACKUP * self.precision * probe.size
        if self.tolerance is None:
            residual += _LOOSEST_THRESHOLD + _LOOSEST_RELATIVE_THRESHOLD * probe.size
        return (self.tolerance or 0) + residual_bound(residual, probe.gamma)

    def misses(self, trial: Trial) -> bool:
        """Whether some value is further from the optimum than is allowed."""
        return trial.error > self.allowance(trial.probe)

    def _read(self, result: Any, probe: Probe) -> Floats:
        """The first answer settles which part of a result such as `(policy, V)` is the values."""
        tables = [_table(part, probe) for part in _parts(result)]
        readable = {index: table for index, table in enumerate(tables) if table is not None}
        if self._part is None:
            by_likelihood = sorted(readable, key=lambda i: _is_policy(readable[i], probe))
            self._part = next(iter(by_likelihood), None)
            if self._part is not None and _is_optimal_policy(readable[self._part], probe):
                raise Crash("it returned a policy, not V or Q")
        if self._part in readable:
            return readable[self._part]
        states, actions = len(probe.states), len(probe.states[0])
        raise Crash(
            f"it returned {described(result)}, "
            f"not V of shape ({states},) or Q of shape ({states}, {actions})"
        )


def _parts(result: Any) -> Iterator[Any]:
    yield result
    if isinstance(result, Mapping):
        yield from result.values()
    elif isinstance(result, tuple | list):
        yield from result
    else:
        yield from getattr(result, "__dict__", {}).values()


def _table(part: Any, probe: Probe) -> Floats | None:
    states, actions = range(len(probe.states)), range(len(probe.states[0]))
    if isinstance(part, Mapping):
        if any((state, action) in part for state in states for action in actions):
            part = [[part.get((s, a), 0.0) for a in actions] for s in states]
        elif any(state in part for state in states):
            has_rows = any(isinstance(row, Mapping) or np.ndim(row) for row in part.values())
            part = [part.get(s, [0.0] * len(actions) if has_rows else 0.0) for s in states]
    if isinstance(part, list | tuple):
        part = [
            [row.get(a, 0.0) for a in actions] if isinstance(row, Mapping) else row for row in part
        ]
    values = as_floats(part)
    shapes = [(len(states),), (len(states), 1), (len(states), len(actions))]
    return None if values is None or values.shape not in shapes else values.reshape(len(states), -1)


def _is_optimal_policy(table: Floats, probe: Probe) -> bool:
    if not _is_policy(table, probe) or not table.any():
        return False
    actions = table.argmax(axis=1) if table.shape[1] > 1 else table[:, 0].astype(int)
    return all(row[a] == max(row) for row, a in zip(probe.optimal_q, actions, strict=True))


def _is_policy(table: Floats, probe: Probe) -> bool:
    if table.shape[1] == 1:
        return bool(np.isin(table, range(-1, len(probe.states[0]))).all())
    return bool(((table >= 0) & (table <= 1)).all())
