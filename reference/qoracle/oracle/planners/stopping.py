"""Does the planner stop in time? On a state that loops, its value tells how many sweeps it made."""

import math
from dataclasses import dataclass

import numpy as np

from qoracle.oracle.faults import Fault
from qoracle.oracle.faults.stopping import (
    AVERAGED,
    CANCELLING,
    CAPPED,
    EARLY,
    LOOSE,
    ONE_STATE,
    SIGNED,
    SPAN,
)
from qoracle.oracle.planners.backup import Backup, Estimates
from qoracle.oracle.planners.models import loops
from qoracle.oracle.planners.probe import Probe, Table
from qoracle.oracle.planners.trials import Cell, Planner, Trial
from qoracle.oracle.planners.witness import finding
from qoracle.oracle.report import Finding

_GAMMA = 0.9
_PLAIN = (8, -3, 4)
# Each differs from _PLAIN in the one way that blinds a faulty test.
_BLIND_SPOTS = (
    (SIGNED, (-8, 0, -4)),
    (SIGNED, (8, 0, 4)),
    (ONE_STATE, (8, -3, 0)),
    (ONE_STATE, (0, -3, 8)),
    (SPAN, (8, 8, 8)),
    (CANCELLING, (8, -4, -4)),
    (AVERAGED, (1 / 8, 8, -1 / 8, *[0] * 20, 1 / 8)),
)
_CLEARLY_WORSE = 4


@dataclass(frozen=True)
class _Shortfall:
    """How far a planner stopped from where its own backup leads."""

    trial: Trial
    cell: Cell
    limit: float
    ratio: float

    @property
    def gap(self) -> float:
        return abs(self.limit - self.trial.observed[self.cell[0]][self.cell[1]])

    @property
    def sweeps(self) -> int | None:
        """The number of sweeps from zero that ends at the observed value, if one does."""
        left = self.gap / abs(self.limit) if self.limit else 0
        if not (0 < left < 1 and 0 < self.ratio < 1):
            return None
        count = math.log(left) / math.log(self.ratio)
        return round(count) if abs(count - round(count)) < 0.05 else None

    def finding(self, fault: Fault) -> Finding | None:
        text = f"{self.limit:.10g} × (1 - {self.ratio:.10g}^{self.sweeps})" if self.sweeps else ""
        return finding(fault, self.trial, self.cell, text)


def blind_spot(planner: Planner, backup: Backup) -> Finding | None:
    """A model on which the stopping test fails though it does far better on a similar one."""
    plain = _shortfall(planner, backup, loops(_PLAIN, _GAMMA))
    for fault, rewards in _BLIND_SPOTS:
        short = _shortfall(planner, backup, loops(rewards, _GAMMA))
        if short and _breaks_promise(planner, short):
            if plain and short.gap > _CLEARLY_WORSE * plain.gap:
                return short.finding(fault)
            return short.finding(_cap_or_threshold(planner, backup, short))
    if plain and _breaks_promise(planner, plain):
        return plain.finding(_cap_or_threshold(planner, backup, plain))
    return None


def short_horizon(planner: Planner, backup: Backup, gamma: float) -> Finding | None:
    """A stop that comes too soon at a high discount."""
    short = _shortfall(planner, backup, loops(_PLAIN[:2], gamma))
    if short and _breaks_promise(planner, short):
        return short.finding(_cap_or_threshold(planner, backup, short))
    return None


def _breaks_promise(planner: Planner, short: _Shortfall) -> bool:
    state, column = short.cell
    error = short.trial.gaps(short.trial.required)[state, column]
    return bool(min(short.gap, error) > planner.allowance(short.trial.probe))


def _cap_or_threshold(planner: Planner, backup: Backup, short: _Shortfall) -> Fault:
    """A threshold is met later by larger values at another discount. A cap is not."""
    probe = short.trial.probe
    larger = [16 * actions[0][0][2] for actions in probe.states]
    again = _shortfall(planner, backup, loops(larger, probe.gamma - (1 - probe.gamma) / 8))
    if short.sweeps is None:
        return EARLY
    return CAPPED if again and again.sweeps == short.sweeps else LOOSE


def _shortfall(planner: Planner, backup: Backup, probe: Probe) -> _Shortfall | None:
    """None where the backup has no limit to stop short of, or the planner crashed."""
    if backup.stored is not Backup().stored or backup.whole_table:
        return None
    if _series(backup, Trial(probe, probe.optimal_q)) is None:
        return None
    if (trial := planner.run(probe)) is None or (series := _series(backup, trial)) is None:
        return None
    limits, ratios = series
    state, column = divmod(int(trial.gaps(limits).argmax()), len(limits[0]))
    return _Shortfall(trial, (state, column), limits[state][column], ratios[state][column])


def _series(backup: Backup, trial: Trial) -> tuple[Table, Table] | None:
    """On loops each value is a geometric series, so two sweeps give its sum and its ratio."""
    sweeps = backup.sweeps(trial)
    first, second = next(sweeps).answer(trial), next(sweeps).answer(trial)
    ratios = [
        [b / a - 1 if a else 0.0 for a, b in zip(*rows, strict=True)]
        for rows in zip(first, second, strict=True)
    ]
    if any(abs(ratio) >= 1 for row in ratios for ratio in row):
        return None
    limits = [
        [a / (1 - ratio) for a, ratio in zip(*rows, strict=True)]
        for rows in zip(first, ratios, strict=True)
    ]
    # A floor or a clip can cut the series short, and then its sum is no fixed point.
    probe = trial.probe
    rows = [row * (len(probe.states[0]) // len(row)) for row in limits]
    values = [backup.operator(row, row) if trial.is_q else row[0] for row in limits]
    again = backup.sweep(probe.states, probe.gamma, Estimates(rows, values), trial.peak)
    return (limits, ratios) if np.allclose(again.answer(trial), limits) else None
