"""Fitting a learner's numbers so that it ends on the table that was seen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from qoracle.oracle.evidence import ROUNDING
from qoracle.oracle.faults.behaviour.choices import Variation, varied
from qoracle.oracle.inference.hypothesis import OneStep
from qoracle.oracle.inference.last_table.relearning import relearned
from qoracle.oracle.inference.printing import resolutions
from qoracle.oracle.inference.updates import Flags, Floats, Steps

# About a minute of replaying.
_STEP_BUDGET = 60_000_000
# Gauss-Newton that converges at all does so well within this.
_ROUNDS = 14
# For slopes: far above the rounding of doubles, and far below any number that is fitted.
_NUDGE = 1e-6
# A round that gains less than this has stalled.
_LEAST_GAIN = 0.03
# A rounding error fades by 1 − α(1 − γ) at each visit, so it is carried along about this often.
_ROUNDINGS_CARRIED = 16
# Stands for a miss that is not finite; its square is still a float.
_FAR = 1e30
_RANGES = {"alpha": (1e-4, 1), "gamma": (0, 1), "power": (0, 2), "floor": (0, 1)}


@dataclass(frozen=True)
class Candidate:
    """A whole learner.

    Attributes:
        numbers: α and γ; a schedule's `power` of visits, or its `rate` for each 1,000 episodes
            and its `floor`; and the table's `start`, where no untouched cell shows it.
        unsure_terminates: A last step that has no flag is taken to terminate.
    """

    chosen: tuple[Variation, ...]
    numbers: dict[str, float]
    unsure_terminates: bool = True

    def with_numbers(self, **numbers: float) -> "Candidate":
        """The same, with some numbers changed."""
        return replace(self, numbers=self.numbers | numbers)


@dataclass(frozen=True)
class Match:
    """A candidate, and how far it ends from each cell, in tolerances."""

    candidate: Candidate
    misses: Floats

    @property
    def distance(self) -> float:
        """The size of all the misses together."""
        return float(np.linalg.norm(self.misses))

    @property
    def is_exact(self) -> bool:
        """Whether rounding explains every miss."""
        return bool(abs(self.misses).max() <= 1)


class Matcher:
    """Runs candidates over one record, within a budget of steps."""

    def __init__(self, run: Sequence[Steps], final: Floats, legal: Flags | None) -> None:
        self.final, self._run, self._steps_left = final, run, _STEP_BUDGET
        touched, self.steps, self.is_unsure = np.zeros(final.shape, bool), 0, False
        for steps in run:
            touched[steps.state, steps.action] = True
            self.steps, self.episodes = self.steps + len(steps), int(steps.episode[-1]) + 1
            self.is_unsure |= bool(steps.unsure.any())
        self.compared = touched & np.isfinite(final)
        values, counts = np.unique(final[~touched & np.isfinite(final)], return_counts=True)
        self.start = float(values[counts.argmax()]) if len(values) else 0.0
        self.start_is_known = len(values) == 1
        self._known_start = np.where(
            True if legal is None else legal, np.where(touched, np.nan, final), -np.inf
        )
        amount, share = resolutions(final.ravel())
        size = float(abs(final[self.compared]).max(initial=0))
        self.tolerance = (_ROUNDINGS_CARRIED * ROUNDING + share) * size + 2 * amount or ROUNDING

    @property
    def is_spent(self) -> bool:
        """Whether the budget allows no more fitting."""
        return self._steps_left < 0

    def table(self, candidate: Candidate) -> Floats:
        """What the candidate would end on."""
        self._steps_left -= self.steps
        start = candidate.numbers.get("start", self.start)
        initial = np.where(np.isnan(self._known_start), start, self._known_start)
        learner = varied(OneStep(), candidate.chosen)
        return relearned(
            learner, candidate.numbers, self._run, initial, candidate.unsure_terminates
        )

    def tried(self, candidate: Candidate) -> Match:
        """The match at these very numbers."""
        misses = (self.table(candidate) - self.final)[self.compared] / self.tolerance
        return Match(candidate, np.nan_to_num(misses, nan=_FAR).clip(-_FAR, _FAR))

    def slopes(self, match: Match) -> Floats:
        """How each miss changes with each number."""
        candidate = match.candidate
        nudged = (candidate.with_numbers(**{n: x + _NUDGE}) for n, x in candidate.numbers.items())
        return np.stack([self.tried(each).misses - match.misses for each in nudged], 1) / _NUDGE

    def fitted(self, candidate: Candidate) -> Match:
        """Gauss-Newton, which stops once it has arrived or no longer gains."""
        best = self.tried(candidate)
        for _ in range(_ROUNDS):
            if best.is_exact or self.is_spent:
                break
            step = np.linalg.lstsq(self.slopes(best), -best.misses, rcond=None)[0]
            trials = (self.tried(_moved(best.candidate, step * size)) for size in (1, 0.4, 0.1))
            last, best = (
                best,
                next((each for each in trials if each.distance < best.distance), best),
            )
            if best.distance > (1 - _LEAST_GAIN) * last.distance:
                break
        return self._shortened(best) if best.is_exact else best

    def _shortened(self, match: Match) -> Match:
        """People type short numbers."""
        for decimals in (2, 3, 4):
            short = {
                n: round(x, decimals) for n, x in match.candidate.numbers.items() if n != "rate"
            }
            if (rounded := self.tried(match.candidate.with_numbers(**short))).is_exact:
                return rounded
        return match


def _moved(candidate: Candidate, step: Floats) -> Candidate:
    moved = {}
    for (name, value), change in zip(candidate.numbers.items(), step.tolist(), strict=True):
        low, high = _RANGES.get(name, (-np.inf, np.inf))
        # A step to α = 0 would leave nothing to measure the other numbers by.
        moved[name] = min(
            max(value + change, max(low, value / 4) if name == "alpha" else low), high
        )
    return replace(candidate, numbers=moved)
