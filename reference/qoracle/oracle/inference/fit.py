"""A hypothesis with its numbers, held against updates."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from qoracle.oracle.faults.behaviour.choices import Variation, varied
from qoracle.oracle.inference.hypothesis import OneStep
from qoracle.oracle.inference.step_sizes import CLOCKS, scheduled_range
from qoracle.oracle.inference.updates import Flags, Floats, Indices, Updates

NEARLY_ALL = 0.99
"""A fit that explains this share leaves only lone updates, which another rule would not mend."""

# α and γ are measured from the same rounded numbers, so a miss counts from this many roundings.
_MARGIN = 8
# An update speaks for a schedule if rounding leaves its α known to within this share.
_TRUSTED = 0.05


def tolerance(updates: Updates, alpha: Any = 1.0) -> Floats:
    """How far rounding alone can move each new value."""
    size = abs(updates.before) + abs(updates.after)
    finite: Floats = np.where(np.isfinite(size), size, 0)
    # A reward that cancels against the next value is no larger than the table's values.
    finite += np.fmin(2 * abs(alpha * updates.reward), finite.max(initial=0))
    return _MARGIN * updates.source.rounding * finite + updates.source.resolution


def line(hypothesis: OneStep, updates: Updates) -> tuple[Floats, Floats]:
    """The new value at α = 0, and what α = 1 adds to that."""
    value = hypothesis.next_value(updates)
    base = hypothesis.new_value(updates, updates.before, 0.0, value)
    return base, hypothesis.new_value(updates, updates.before, 1.0, value) - base


@dataclass(frozen=True)
class Fit:
    """One reading of some updates.

    Attributes:
        numbers: γ, and ε or the rewards' scale where a chosen variation has one.
        alpha: A constant α, or else the key of the clock that it follows.
        given_range: The least and the most α of each update, where those are not to be measured.
    """

    updates: Updates
    chosen: tuple[Variation, ...]
    numbers: dict[str, float]
    alpha: float | str
    given_range: tuple[Any, Any] | None = None

    @cached_property
    def hypothesis(self) -> OneStep:
        """The learner."""
        learner: OneStep = replace(varied(OneStep(), self.chosen), **self.numbers)
        return learner

    @cached_property
    def implied(self) -> tuple[Floats, Floats]:
        """The α that each update would need, and how far rounding leaves that open."""
        base, slope = line(self.hypothesis, self.updates)
        alpha = (self.updates.after - base) / slope
        return alpha, tolerance(self.updates, alpha.clip(0, 1)) / abs(slope)

    @cached_property
    def trusted(self) -> Indices:
        """The updates that measure α well. Endings are left out, since faults gather there."""
        alpha, uncertainty = self.implied
        return np.flatnonzero((uncertainty < _TRUSTED * abs(alpha)) & ~self.updates.ends)

    @cached_property
    def range(self) -> tuple[Any, Any]:
        """The least and the most α of each update."""
        if not isinstance(self.alpha, str):
            return self.alpha, self.alpha
        clock = CLOCKS[self.alpha](self.updates)
        return self.given_range or scheduled_range(clock, *self.implied, self.trusted)

    @cached_property
    def _compared(self) -> tuple[Floats, Updates]:
        misses, updates = self.misses_with(None), self.updates
        rows = np.flatnonzero(misses > 1)
        some = self.on(rows)
        for columns in self.hypothesis.free_choices(some.updates):
            other = replace(some, updates=replace(some.updates, **columns)).misses_with(None)
            better = (other <= 1) & (misses[rows] > 1)
            misses[rows[better]] = other[better]
            whole = {name: getattr(updates, name).copy() for name in columns}
            for name, column in columns.items():
                whole[name][rows[better]] = column[better]
            updates = replace(updates, **whole)
        return misses, updates

    def misses_with(self, value: Floats | None) -> Floats:
        """How far each update is from the hypothesis, in tolerances; NaN where it is not known.

        Args:
            value: A next value to take in place of the hypothesis's own.
        """
        updates, learner, (low, high) = self.updates, self.hypothesis, self.range
        value = learner.next_value(updates, low) if value is None else value
        one = learner.new_value(updates, updates.before, low, value)
        other = one if low is high else learner.new_value(updates, updates.before, high, value)
        least, most, allowed = (
            np.minimum(one, other),
            np.maximum(one, other),
            tolerance(updates, high),
        )
        if learner.stored:
            least, most = learner.stored(least - allowed), learner.stored(most + allowed)
        misses = np.maximum(least - updates.after, updates.after - most).clip(min=0) / allowed
        misses[~np.isfinite(updates.after)] = np.inf
        misses[~np.isfinite(one + updates.before)] = np.nan
        return np.asarray(misses)

    @property
    def misses(self) -> Floats:
        """The same, with each choice that is left open made in the learner's favour."""
        return self._compared[0]

    @property
    def settled(self) -> Updates:
        """The updates, with those choices made."""
        return self._compared[1]

    @cached_property
    def fits(self) -> Flags:
        """The updates that the hypothesis explains."""
        return self.misses <= 1

    @cached_property
    def departs(self) -> Flags:
        """Those that it does not. One that rests on an assumed value is neither."""
        assumed = self.updates.assumed
        return self.misses > 1 if assumed is None else (self.misses > 1) & ~assumed

    @cached_property
    def support(self) -> int:
        """How many updates moved a value just as the hypothesis says."""
        return int(np.sum(self.fits & self.updates.moved))

    @property
    def share(self) -> float:
        """The share that it explains of the updates that tell anything."""
        return self.support / max(self.support + int(self.departs.sum()), 1)

    @cached_property
    def step_sizes(self) -> Floats:
        """For each update, the α in its range that comes nearest."""
        if not isinstance(self.alpha, str):
            return np.full(len(self.updates), self.alpha)
        implied = replace(self, updates=self.settled).implied[0]
        return np.asarray(np.where(np.isfinite(implied), implied, self.range[1]).clip(*self.range))

    def on(self, rows: Indices) -> "Fit":
        """The same reading of some of the updates."""
        if not isinstance(self.alpha, str):
            return replace(self, updates=self.updates[rows])
        low, high = self.range
        return replace(self, updates=self.updates[rows], given_range=(low[rows], high[rows]))

    def under(self, *chosen: Variation) -> "Fit":
        """The same numbers and step sizes, with other choices."""
        return replace(self, chosen=chosen, given_range=self.range)
