"""What every source of evidence yields: transitions, and the backups that were made from them."""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Literal

from qoracle_spec.equations import blend, td_error, td_target
from qoracle_spec.operators import best_value, expectation
from qoracle_spec.traces import traced_update

Basis = Literal["observed", "reported", "inferred"]
"""How operands are known: seen in the running code, read from a log, or fitted to its numbers."""

# Eight roundings of single precision. Doubles get it too, as float32 arithmetic often feeds them.
ROUNDING = 8 * 2.0**-23


@dataclass(slots=True, eq=False)
class Transition:
    """One step of experience.

    Attributes:
        number: Its count in the run, or its line in a log.
        unit: What a report calls it: `step` or `line`.
        setting: What it was made on, such as a probe, for a witness to name.
    """

    number: int
    state: Hashable
    action: Hashable
    reward: float
    next_state: Hashable
    terminated: bool = False
    truncated: bool = False
    unit: str = "step"
    setting: str = ""


@dataclass(slots=True, eq=False)
class Backup:
    """One estimate, moved towards one target. Several backups may share a transition.

    Attributes:
        rewards: The reward, or the window of them in a return over several steps.
        next_values: The values that the rule sums up in the next state. Empty where it takes none.
        weights: Their probabilities. Without any, the rule takes the best of the values.
        better: The better of two values: `max`, or `min` for costs.
        trace: Where an error is passed back: this cell's trace, and the estimate that erred.
        rounding: The most that rounding can move `after`, as a share of the operands' size.
        resolution: The same as an absolute amount, where values were printed or rounded.
        source: The line of code that wrote it, where that is known.
    """

    state: Hashable
    action: Hashable
    before: float
    after: float
    step_size: float
    discount: float
    rewards: Sequence[float]
    next_values: Sequence[float]
    terminated: bool = False
    transition: Transition | None = None
    weights: Sequence[float] | None = None
    better: Callable[[float, float], float] = max
    trace: tuple[float, float] | None = None
    rounding: float = ROUNDING
    resolution: float = 0.0
    source: str = ""
    basis: Basis = "observed"

    def next_value(self) -> float:
        """v(s′), by the specification."""
        if not self.next_values:
            return 0.0
        if self.weights is None:
            return best_value(self.next_values, self.better)
        return expectation(zip(self.weights, self.next_values, strict=True))

    def required(self) -> float:
        """The value that the specification gives the cell, from these operands."""
        target, ended = self.next_value(), self.terminated
        if ended and not math.isfinite(target):
            target = 0.0
        for reward in reversed(self.rewards):
            target, ended = td_target(reward, self.discount, ended, target), False
        if self.trace is None:
            return blend(self.before, self.step_size, target)
        eligibility, estimate = self.trace
        return traced_update(self.before, self.step_size, eligibility, td_error(estimate, target))

    def departs(self) -> bool:
        """Whether `after` is further from the required value than rounding can account for."""
        miss = abs(self.after - self.required())
        if miss <= self.rounding * abs(self.after) < math.inf:
            return False
        moved = sum(map(abs, self.rewards)) + (0.0 if self.terminated else abs(self.next_value()))
        if self.trace is not None:
            moved = (moved + abs(self.trace[1])) * abs(self.trace[0])
        size = abs(self.before) + abs(self.step_size) * moved
        return not miss <= self.rounding * size + self.resolution
