"""Fitting a candidate's parameters so that it ends on the table that was seen."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from qoracle.oracle.claim import Claim
from qoracle.oracle.diagnosis.forms.form import Parameters
from qoracle.oracle.diagnosis.grouping import commonest
from qoracle.oracle.diagnosis.replay.candidates import Candidate
from qoracle.oracle.diagnosis.replay.relearning import relearned
from qoracle.oracle.diagnosis.structure.precision import rounding_bound
from qoracle.oracle.inference.evidence.trace import Floats, Steps, Trace

_STEP_BUDGET = 60_000_000
_ROUNDS = 14
_NUDGE = 1e-6
_RANGES = {"alpha": (1e-4, 1), "gamma": (0, 1), "power": (0, 2), "floor": (0, 1)}
SCHEDULES: dict[str, Parameters] = {
    "constant": {},
    "visits": {"alpha": 1.0, "power": 0.8},
    "episodes": {"rate": 1.0},
    "episodes to a floor": {"alpha": 0.6, "rate": 4.0, "floor": 0.15},
}
# A rounding error fades by 1 − α(1 − γ) at each visit, so it is carried along about this often.
_ROUNDINGS_CARRIED = 32


@dataclass(frozen=True)
class Match:
    """A candidate, its parameters, and how far it ends from each cell, in tolerances."""

    candidate: Candidate
    given: Parameters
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

    def __init__(self, trace: Trace, run: Sequence[Steps], claim: Claim) -> None:
        assert trace.final is not None
        self.final, self.run, self.claim = trace.final, run, claim
        self._masked = bool(trace.consults_mask)
        touched, self.steps = np.zeros(self.final.shape, bool), 0
        for steps in run:
            touched[steps.state, steps.action] = True
            self.steps, self.episodes = self.steps + len(steps), int(steps.episode[-1]) + 1
        self.compared = touched & np.isfinite(self.final)
        untouched = self.final[~touched & np.isfinite(self.final)]
        self._known_start = np.where(touched, np.nan, self.final)
        self.start = float(commonest(untouched)[0]) if len(untouched) else 0.0
        self.start_is_known = bool(len(untouched)) and bool(np.all(untouched == self.start))
        size = float(abs(self.final[self.compared]).max(initial=0))
        relative = _ROUNDINGS_CARRIED * rounding_bound(np.float32) + trace.relative_resolution
        self.tolerance = relative * size + 2 * trace.resolution + np.finfo(float).tiny
        self._steps_left = _STEP_BUDGET

    @property
    def is_spent(self) -> bool:
        """Whether the budget allows no more fitting."""
        return self._steps_left < 0

    def table(self, candidate: Candidate, given: Parameters) -> Floats:
        """What the candidate would end on."""
        self._steps_left -= self.steps
        start = given.get("start", self.start)
        initial = np.where(np.isnan(self._known_start), start, self._known_start)
        return relearned(candidate, given, self.run, initial, masked=self._masked)

    def tried(self, candidate: Candidate, given: Parameters) -> Match:
        """The match at these very parameters."""
        misses = (self.table(candidate, given) - self.final)[self.compared] / self.tolerance
        return Match(candidate, given, np.nan_to_num(misses, nan=1e30).clip(-1e30, 1e30))

    def first_guess(self, schedule: str, *, free_start: bool = False) -> Parameters:
        """The claimed parameters, or else usual ones."""
        guess = {"alpha": self.claim.alpha or 0.2, "gamma": 0.9, **SCHEDULES[schedule]}
        guess |= {"rate": guess["rate"] * 1000 / self.episodes} if "rate" in guess else {}
        guess |= {"gamma": self.claim.gamma} if self.claim.gamma is not None else {}
        return guess | {"start": self.start} if free_start else guess

    def slopes(self, match: Match) -> Floats:
        """How each miss changes with each parameter."""
        nudged = ({**match.given, name: value + _NUDGE} for name, value in match.given.items())
        changes = [self.tried(match.candidate, given).misses - match.misses for given in nudged]
        return np.stack(changes, axis=1) / _NUDGE

    def fitted(self, candidate: Candidate, guess: Parameters) -> Match:
        """Gauss-Newton, which stops once it has arrived or no longer gains."""
        best = self.tried(candidate, guess)
        for _ in range(_ROUNDS):
            if best.is_exact or self.is_spent:
                break
            step = np.linalg.lstsq(self.slopes(best), -best.misses, rcond=None)[0]
            trials = (self.tried(candidate, _moved(best.given, step * s)) for s in (1, 0.4, 0.1))
            better = next((trial for trial in trials if trial.distance < best.distance), best)
            best, stalled = better, better.distance > 0.97 * best.distance
            if stalled:
                break
        return self._shortened(best) if best.is_exact else best

    def _shortened(self, match: Match) -> Match:
        for decimals in (1, 2, 3, 4):
            short = {n: v if n == "rate" else round(v, decimals) for n, v in match.given.items()}
            near = np.allclose(list(short.values()), list(match.given.values()), atol=2e-3)
            if short == match.given:
                break
            if near and (rounded := self.tried(match.candidate, short)).is_exact:
                return rounded
        return match


def _moved(given: Parameters, step: Floats) -> Parameters:
    moved = {}
    for (name, value), change in zip(given.items(), step.tolist(), strict=True):
        low, high = _RANGES.get(name, (-np.inf, np.inf))
        floor = max(low, value / 4) if name == "alpha" else low
        moved[name] = min(max(value + change, floor), high)
    return moved
