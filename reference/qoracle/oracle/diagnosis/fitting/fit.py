"""A hypothesis with its numbers, held against updates one at a time."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from qoracle.oracle.diagnosis.fitting.schedules import CONSTANT, StepSizes
from qoracle.oracle.diagnosis.forms.form import Parameters
from qoracle.oracle.diagnosis.forms.hypothesis import Hypothesis, Prediction
from qoracle.oracle.diagnosis.structure.precision import rounding_bound
from qoracle.oracle.diagnosis.structure.updates import Updates
from qoracle.oracle.inference.evidence.trace import Flags, Floats, Indices

# The parameters are measured too, so only a miss well past the rounding bound is held against code.
CLEAR = 8
# Where a schedule restarts or jumps, its bounds can be off by a tick.
_SCHEDULE_SLACK = 0.1
_FEWEST_TO_SHARPEN = 1_000


@dataclass(frozen=True, eq=False)
class Fit:
    """How each of some updates compares with what a hypothesis predicts."""

    hypothesis: Hypothesis
    given: Parameters
    step_sizes: StepSizes
    updates: Updates

    def on(self, updates: Updates) -> "Fit":
        """The same explanation, for other updates."""
        return replace(self, updates=updates)

    def under(self, hypothesis: Hypothesis) -> "Fit":
        """Another hypothesis, with the same numbers."""
        own = {**hypothesis.successor.parameters, **hypothesis.reward.parameters}
        return replace(self, hypothesis=hypothesis, given={**own, **self.given})

    @cached_property
    def prediction(self) -> Prediction:
        """The updates, but for their step sizes."""
        return self.hypothesis.predict(self.updates, self.given)

    @cached_property
    def alpha_bounds(self) -> tuple[Floats, Floats]:
        """What α can be for each update. A schedule may tick just before an episode's last ones."""
        u = self.updates
        return self.step_sizes.bounds(u.index, loosely=not u.plain.all())

    @cached_property
    def alpha(self) -> Floats:
        """The middle of those bounds."""
        low, high = self.alpha_bounds
        return (low + high) / 2

    @cached_property
    def tight(self) -> Flags:
        """α is known well enough for a fit to mean something."""
        low, high = self.alpha_bounds
        tight: Flags = high - low <= abs(self.alpha) / 2
        return tight

    @cached_property
    def _distances(self) -> Floats:
        p, new = self.prediction, self.updates.new[:, None]
        one, other = (p.base + alpha[:, None] * p.drive for alpha in self.alpha_bounds)
        if bounds := self.hypothesis.arithmetic.bounds:
            one, other = one.clip(*bounds), other.clip(*bounds)
        gaps = np.maximum(np.minimum(one, other) - new, new - np.maximum(one, other))
        distances: Floats = np.maximum(gaps, 0)
        return distances

    @cached_property
    def nearest(self) -> Indices:
        """Which of the values that would do comes closest."""
        nearest: Indices = np.nan_to_num(self._distances, nan=np.inf).argmin(axis=1)
        return nearest

    @cached_property
    def miss(self) -> Floats:
        """The distance from the prediction in rounding bounds; NaN where it is not known."""
        misses = self._distances / self.prediction.noise
        if misses.shape[1] == 1:
            return misses[:, 0]
        least = np.fmin.reduce(misses, axis=1)
        return np.where((least > 1) & np.isnan(misses).any(axis=1), np.nan, least)

    @cached_property
    def fits(self) -> Flags:
        """The update is the one predicted."""
        return self.miss <= 1

    @cached_property
    def departs(self) -> Flags:
        """The update is clearly not the one predicted."""
        if self.step_sizes.clock == CONSTANT:
            return self.miss > CLEAR * self._sharpening()
        slack = _SCHEDULE_SLACK * abs(self.alpha)
        if self.updates.ledger.trace.is_log:
            slack = np.minimum(slack, CLEAR * np.ptp(self.alpha_bounds, axis=0))
        beyond: Flags = self._distances.min(axis=1) > slack * abs(self.prediction.drive[:, 0])
        return (self.miss > CLEAR) & beyond

    def _sharpening(self) -> float:
        """Code that is shown to work in double precision is held to it."""
        finer = rounding_bound(np.float64) / self.updates.ledger.precision.relative
        if self.updates.ledger.trace.is_log and len(self.miss) >= _FEWEST_TO_SHARPEN:
            shown = self.miss[self.updates.new != self.updates.old]
            if len(shown) >= _FEWEST_TO_SHARPEN and np.mean(shown <= finer) >= 0.999:
                return 100 * finer
        return 1

    @cached_property
    def telling(self) -> Flags:
        """A fit or a miss is more than rounding."""
        p, u = self.prediction, self.updates
        movement = np.fmax(abs(u.new - u.old), abs(self.alpha * p.drive[:, 0]))
        return (movement > CLEAR * p.noise[:, 0]) & ~np.isnan(self.miss)

    @cached_property
    def share(self) -> float:
        """The share of the telling updates that fit; 0 if α is too free for that to count."""
        fitting = self.telling & self.fits
        if 2 * np.sum(fitting & self.tight) < max(fitting.sum(), 1):
            return 0.0
        return float(fitting.sum() / self.telling.sum())

    @property
    def is_perfect(self) -> bool:
        """Whether it explains every update."""
        return self.share >= 0.97 and not self.departs.any()

    @property
    def names_one_value(self) -> bool:
        """Whether it commits itself, where some accept any of the next row's values."""
        drive = self.prediction.drive
        return bool(np.sum(np.ptp(drive, axis=1) > 0) < len(drive) / 2)

    def rests_on_printing(self) -> bool:
        """Whether some update fits only to the few digits that its values have."""
        size = abs(self.updates.new) + abs(self.prediction.terms.target[:, 0])
        bound = CLEAR * rounding_bound(np.float32) * size
        return bool(np.any(self.fits & (self._distances.min(axis=1) > bound)))

    def extra_reward(self) -> tuple[Floats, Floats]:
        """Bounds on what would have to be added to each reward for the update to fit."""
        p = self.prediction
        movement, noise = self.updates.new - p.base[:, 0], p.noise[:, 0]
        corners = [
            (movement + side * noise) / alpha - p.drive[:, 0]
            for alpha in self.alpha_bounds
            for side in (-2, 2)
        ]
        return np.min(corners, axis=0), np.max(corners, axis=0)


def measured(
    hypothesis: Hypothesis, given: Parameters, u: Updates, clock: str, clocks: dict[str, Indices]
) -> Fit | None:
    """The fit whose step sizes are read off these same updates; None if too few show one."""
    p = hypothesis.predict(u, given)
    movement = u.new - p.base[:, 0]
    implied = movement / p.drive[:, 0]
    error = p.noise[:, 0] / abs(p.drive[:, 0])
    usable = np.isfinite(implied) & (abs(movement) > CLEAR * p.noise[:, 0])
    if hypothesis.arithmetic.bounds:
        usable &= ~np.isin(u.new, hypothesis.arithmetic.bounds)
    if usable.sum() < (1 if clock == CONSTANT else 2 * CLEAR):
        return None
    if clock == CONSTANT:
        sizes = StepSizes.constant(implied[usable], error[usable])
    else:
        sizes = StepSizes.along(
            clock, clocks[clock], u.index[usable], implied[usable], error[usable]
        )
    return Fit(hypothesis, given, sizes, u)
