"""Judging one learner's updates, a stretch at a time, keeping only what they showed."""

from dataclasses import replace

import numpy as np

from qoracle.oracle.claim import Claim
from qoracle.oracle.inference.coverage import advice, exercised, outcomes_vary, read_exploration
from qoracle.oracle.inference.fit import NEARLY_ALL, Fit
from qoracle.oracle.inference.notes import Notes
from qoracle.oracle.inference.reading import read_fit
from qoracle.oracle.inference.residuals import is_accounted_for, read_residuals
from qoracle.oracle.inference.search import refined, search
from qoracle.oracle.inference.updates import Updates
from qoracle.oracle.inference.variations import variations_for
from qoracle.oracle.inference.visits import Visits
from qoracle.oracle.report import Report

# Two or three numbers are fitted, so some hypothesis explains a handful of updates by chance.
_FEWEST_UPDATES = 8
_NO_RULE = (
    "No one-step rule explains these updates, with or without a known fault. Late updates, n-step "
    "returns, traces, replay and bonuses cannot be judged from a table's values: check the Python "
    "source if there is one."
)
_GAMMA_CHANGES = "The updates do not all have one γ. That is right only if it is meant to change."
_HIDDEN_WRITES = (
    "Cells changed {:,} times other than by their own step's update, as under replay, traces, a "
    "delay, a second table or other keys. Those cannot be judged from a table's values: check "
    "the Python source if there is one."
)


class Examination:
    """Takes the stretches of one or more runs of a learner."""

    def __init__(self, claim: Claim) -> None:
        self.notes = Notes(claim)
        self._visits = Visits()
        self._latest: Fit | None = None
        self._outcomes_vary = self._designed = False

    def add(self, updates: Updates, hidden_writes: int = 0, *, both_learn: bool = False) -> None:
        """Examine the next stretch. A designed one is a run of its own.

        Args:
            hidden_writes: How often a cell changed other than by its own step's update.
            both_learn: The updates go now to one of two tables, and now to the other.
        """
        notes, self._designed = self.notes, updates.source.designed
        if self._designed:
            self._visits = Visits()
        self._outcomes_vary |= not notes.steps and outcomes_vary(updates)
        notes.steps += len(updates)
        # Values that have diverged or are not known are infinities and NaNs.
        with np.errstate(all="ignore"):
            updates = _learning(self._visits.counted(updates))
            if len(updates):
                self._examine(updates, hidden_writes, both_learn)
        if hidden_writes:
            notes.doubts.insert(0, _HIDDEN_WRITES.format(hidden_writes))

    def _examine(self, updates: Updates, hidden_writes: int, both_learn: bool) -> None:
        notes, fit = self.notes, self._fit(updates, both_learn)
        if fit is None:
            bootstraps = updates.moved & ~updates.ends & (updates.next_row.max(axis=1) != 0)
            notes.doubts += [_NO_RULE] if bootstraps.sum() >= _FEWEST_UPDATES else []
            return
        if hidden_writes > fit.support:
            return
        is_given = updates.source.basis == "observed"
        if is_given or is_accounted_for(fit, notes.claim.rule):
            if notes.gamma not in (None, 0, fit.numbers["gamma"]):
                (notes.doubts if self._designed else notes.conditions).append(_GAMMA_CHANGES)
            read_fit(fit, notes)
            notes.exercised |= exercised(fit)
            notes.judged += int(fit.fits.sum())
            self._latest = fit
            if updates.source.designed and not is_given and not both_learn:
                read_exploration(updates, notes)
        read_residuals(fit, notes, hidden_writes)

    def _fit(self, updates: Updates, both_learn: bool) -> Fit | None:
        """The fit so far if it still holds, since a search costs far more than a comparison."""
        claim, fit = self.notes.claim, None
        if self._latest and self._latest.updates.has_columns_of(updates):
            fit = replace(self._latest, updates=updates)
            if not fit.departs.any():
                return fit
        variations = list(variations_for(updates, both_learn))
        fit = fit and refined(fit, variations)
        # A search that has failed once, or that could only add to a conviction, is not repeated.
        is_open = not (self.notes.doubts or self.notes.findings) or self.notes.gamma == 0
        if is_open and (fit is None or fit.share < NEARLY_ALL):
            found = search(updates, variations, claim)
            if found and _is_telling(found) and (not fit or found.share > fit.share):
                fit = found
        if fit is None and claim.alpha is not None and claim.gamma is not None:
            claimed = refined(Fit(updates, (), {"gamma": claim.gamma}, claim.alpha), variations)
            return claimed if updates.source.basis == "observed" or claimed.share == 1 else None
        return fit

    def report(self) -> Report:
        """The verdict on everything so far."""
        notes = self.notes
        if self._latest and not self._designed:
            alpha = None if notes.schedule else notes.alpha
            notes.advice = list(advice(self._visits.counts, alpha, self._outcomes_vary))
        return notes.report()


def _is_telling(fit: Fit) -> bool:
    """A clip explains any number of updates that end on its bound, so those count as one."""
    written = fit.updates.after[fit.fits & fit.updates.moved]
    return len(np.unique(written) if fit.hypothesis.stored else written) >= _FEWEST_UPDATES


def _learning(updates: Updates) -> Updates:
    """Without the episodes in which no value changed, which may be for evaluation."""
    episode = updates.episode - updates.episode.min()
    learns = np.bincount(episode, updates.after != updates.before)[episode] > 0
    return updates if learns.all() or updates.source.basis == "observed" else updates[learns]
