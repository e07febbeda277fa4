"""Step sizes. A schedule is any steady function of one clock, so no formula is assumed."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from qoracle.oracle.diagnosis.grouping import densest, running_count
from qoracle.oracle.diagnosis.structure.ledger import Ledger
from qoracle.oracle.diagnosis.structure.timing import WHOLE_EPISODE
from qoracle.oracle.inference.evidence.trace import Floats, Indices

CONSTANT, BY_EPISODE, BY_STEP = "constant", "episode", "step"
BY_VISIT, BY_UPDATE, BY_STATE = "visit to the pair", "update of the cell", "visit to the state"

BY_POSITION = "step of the episode"
BY_ANY_VISIT, BY_ANY_STATE = "try of the pair", "step from the state"

_SMOOTHING = 5
_MOST_DIGITS = 6


def clocks_of(ledger: Ledger) -> dict[str, Indices]:
    """What each clock reads at each step."""
    state = ledger.pair // ledger.width
    earlier = ledger.visits_before[ledger.pair]
    earlier_in_state = ledger.visits_before.reshape(-1, ledger.width).sum(axis=1)[state]
    # First-visit Monte Carlo counts episodes, even those whose return changes nothing.
    by_episode = ledger.layout.timing.lag == WHOLE_EPISODE
    updated = ledger.learning & ledger.is_last if by_episode else ledger.moved
    everywhere = np.ones(len(state), bool)
    return {
        BY_EPISODE: ledger.episodes.number,
        BY_VISIT: earlier + running_count(ledger.pair, ledger.learning),
        # An episode that changed nothing need not have been an evaluation.
        BY_ANY_VISIT: earlier + running_count(ledger.pair, everywhere),
        BY_ANY_STATE: earlier_in_state + running_count(state, everywhere),
        BY_UPDATE: earlier + running_count(ledger.cell, updated),
        BY_STATE: earlier_in_state + running_count(state, ledger.learning),
        BY_POSITION: ledger.episodes.position,
        BY_STEP: np.arange(len(state)),
    }


def shortest_within(value: float, error: float) -> float:
    """The decimal with the fewest digits that lies this close."""
    tried = (float(f"{value:.{digits}g}") for digits in range(1, _MOST_DIGITS))
    return next((short for short in tried if abs(short - value) <= error), value)


@dataclass(frozen=True)
class StepSizes:
    """Bounds on α at the readings of one clock where it was measured, in order.

    Attributes:
        readings: What the clock read at each step of the trace; None for a constant.
    """

    clock: str
    low: Floats
    high: Floats
    measured_at: Indices | None = None
    readings: Indices | None = None

    @classmethod
    def fixed(cls, alpha: float, error: float = 0.0) -> "StepSizes":
        """One α for every update."""
        return cls(CONSTANT, np.array([alpha - error]), np.array([alpha + error]))

    @classmethod
    def constant(cls, implied: Floats, error: Floats) -> "StepSizes":
        """The α that most measurements agree on."""
        middle = densest(implied, 0.15)
        agree = abs(implied - implied[middle]) <= error + error[middle]
        weights = np.minimum(error[agree].min() / error[agree], 1) ** 2
        alpha, bound = np.average(implied[agree], weights=weights), error[agree].min()
        short = shortest_within(float(alpha), bound)
        return cls.fixed(short, 0 if short != alpha and bound < 1e-4 * abs(alpha) else bound)

    @classmethod
    def along(
        cls, clock: str, readings: Indices, index: Indices, implied: Floats, error: Floats
    ) -> "StepSizes":
        """A running median of the measurements, which leaves a monotone schedule as it is."""
        order = np.argsort(readings[index], kind="stable")
        low, high = (_smoothed(bound[order]) for bound in (implied - error, implied + error))
        return cls(clock, low, high, readings[index][order], readings)

    @property
    def values(self) -> Floats:
        """The measured step sizes."""
        return (self.low + self.high) / 2

    def bounds(self, index: Indices, *, loosely: bool = False) -> tuple[Floats, Floats]:
        """What α can be at these steps. Loosely, the clock may be one tick off."""
        if self.readings is None or self.measured_at is None:
            return np.full(len(index), self.low[0]), np.full(len(index), self.high[0])
        reading = self.readings[index]
        start = np.searchsorted(self.measured_at, reading, "left")
        stop = np.searchsorted(self.measured_at, reading, "right")
        low, high = (np.concatenate([[1.0], b, [0.0]]) for b in (self.low, self.high))
        lows, highs = np.minimum(low[start], low[stop + 1]), np.maximum(high[start], high[stop + 1])
        middle = (start + stop) // 2 + 1
        own = stop - start > _SMOOTHING // 2
        if loosely:
            lows = np.where(own, np.minimum(lows, low[middle]), lows)
            return lows, np.where(own, np.maximum(highs, high[middle]), highs)
        return np.where(own, low[middle], lows), np.where(own, high[middle], highs)

    def first(self) -> float:
        """The first step size, as a short decimal where the measurement allows one."""
        return shortest_within(float(self.values[0]), float(self.high[0] - self.low[0]))

    def words(self) -> str | None:
        """The schedule as a formula where a usual one fits, and by its range where none does."""
        least, most = np.quantile(self.values, [0.02, 0.98])
        if self.measured_at is None or most - least <= 1e-4 * abs(most):
            return None
        ticks, once = np.unique(self.measured_at, return_index=True)
        values = self.values[(once + np.append(once[1:], len(self.low))) // 2]
        counts = self.clock not in (BY_EPISODE, BY_STEP)
        falling = values > 1.001 * values.min()
        ticks, early = ticks[falling] + float(counts), values[falling]
        name = "n" if counts else "k"
        meaning = f"at the {name}-th {self.clock}"
        floor = "" if falling[:-2].all() else f", down to {values.min():.3g}"
        if len(ticks) >= _SMOOTHING and np.all(early > 0):
            shapes: list[tuple[Callable[[float, float], str], Floats, Floats]] = [
                (lambda m, c: f"{np.exp(c):.4g} × {np.exp(m):.6g}^{name}", ticks, np.log(early)),
                (lambda m, c: f"1 / ({c:.4g} + {m:.4g} {name})", ticks, 1 / early),
                (lambda m, c: f"{c:.4g} - {-m:.4g} {name}", ticks, early),
            ]
            if counts:
                power = np.log(ticks), np.log(early)
                shapes.insert(0, (lambda m, c: f"{np.exp(c):.3g} / n^{-m:.3g}", *power))
            for formula, x, y in shapes:
                slope, level = np.polyfit(x, y, 1)
                if np.quantile(abs(slope * x + level - y), 0.9) < 1e-4 * np.ptp(y):
                    return f"{formula(slope, level).removesuffix('^1')} {meaning}{floor}"
        return f"{values[0]:.4g} at first and {values[-1]:.4g} at last, changing by {self.clock}"


def _smoothed(values: Floats) -> Floats:
    padded = np.pad(values, _SMOOTHING // 2, mode="edge")
    windows = np.lib.stride_tricks.sliding_window_view(padded, _SMOOTHING)
    return np.sort(windows, axis=1)[:, _SMOOTHING // 2]
