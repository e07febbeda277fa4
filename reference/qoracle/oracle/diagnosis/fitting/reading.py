"""One way to read a trace, and the sample of it on which hypotheses are first tried."""

from functools import cached_property

import numpy as np

from qoracle.oracle.diagnosis.fitting.estimation import Relations, relations_of
from qoracle.oracle.diagnosis.fitting.fit import Fit, measured
from qoracle.oracle.diagnosis.fitting.schedules import BY_EPISODE, CONSTANT, clocks_of
from qoracle.oracle.diagnosis.forms.hypothesis import Hypothesis
from qoracle.oracle.diagnosis.forms.successors import largest
from qoracle.oracle.diagnosis.grouping import commonest
from qoracle.oracle.diagnosis.structure.timing import WHOLE_EPISODE
from qoracle.oracle.diagnosis.structure.updates import Updates
from qoracle.oracle.inference.evidence.trace import Indices

_EARLY_SAMPLE, _LATER_RUNS, _RUN = 200, 5, 40
_FEW = 10


class Reading:
    """One way to read a trace: a timing and a horizon, with the updates that they give."""

    def __init__(self, everything: Updates) -> None:
        self.everything = everything
        self.plain = everything.where(everything.plain)

    @property
    def is_usual(self) -> bool:
        """Whether the timing suggests this horizon, and does not merely allow it."""
        return self.plain.horizon in (1, WHOLE_EPISODE, self.plain.ledger.layout.timing.lag + 1)

    def is_likely(self, departures: int) -> bool:
        """Whether it is worth trying this many departures under this reading."""
        timing = self.plain.ledger.layout.timing
        if timing.reads_early:
            return not departures and self.plain.horizon == 1
        if timing.backward:
            return self.is_usual and (not departures or timing.lag == WHOLE_EPISODE)
        return self.is_usual or departures < 2

    @cached_property
    def clocks(self) -> dict[str, Indices]:
        """What each clock reads at each step."""
        return clocks_of(self.everything.ledger)

    @cached_property
    def sample(self) -> Updates:
        """Early updates, which precede any divergence or convergence, and runs of later ones."""
        u = self.everything
        moved = abs(u.new - u.old) > 4 * u.ledger.precision.absolute
        moved &= ~np.isclose(u.new, u.old, rtol=100 * u.ledger.precision.relative, atol=0)
        moved &= np.isfinite(u.new)
        chosen = moved & u.plain
        # Updates from 0 with no reward show only αγ; a terminal one shows α itself.
        if np.sum(chosen & (u.old != 0)) < _FEW:
            chosen |= moved & u.terminal
        index = chosen.nonzero()[0]
        starts = np.linspace(_EARLY_SAMPLE, len(index) - _RUN, _LATER_RUNS).astype(np.intp)
        places = np.union1d(np.arange(_EARLY_SAMPLE), starts[:, None] + np.arange(_RUN))
        return u.where(index[places[(places >= 0) & (places < len(index))]])

    @cached_property
    def relations(self) -> list[Relations]:
        """The sample's equations."""
        shown = [fit.step_sizes for fit in self.terminal_fits]
        # An α of 1 at the end may be a fault of its own, and says nothing of the other steps.
        if not shown or np.all(shown[0].values > 0.999):
            return relations_of(self.sample, self.clocks)
        clocks = {BY_EPISODE if sizes.clock == CONSTANT else sizes.clock for sizes in shown}
        return relations_of(self.sample, {n: c for n, c in self.clocks.items() if n in clocks})

    @cached_property
    def resting_gamma(self) -> float | None:
        """The γ at which the values that have stopped moving equal their targets."""
        u = self.plain
        u = u.where((u.new == u.old) & (u.old != 0) & (u.length == 1))
        gammas = ((u.old - u.steps.reward[u.index]) / largest(u.next_row, u.next_legal)).round(6)
        gamma, times = commonest(gammas) if len(gammas) else (0, 0)
        return float(gamma) if times > max(_FEW, len(gammas) / 2) else None

    @cached_property
    def terminal_fits(self) -> list[Fit]:
        """The ways in which the textbook explains the terminal steps, which need no γ."""
        u = self.everything
        u = u.where(u.terminal & (u.length == 1))
        fits = []
        for clock in (CONSTANT, *self.clocks):
            fit = measured(Hypothesis(future="zero"), {"gamma": 1.0}, u, clock, self.clocks)
            if fit is not None and fit.is_perfect and fit.telling.sum() >= 2 * _FEW:
                if clock == CONSTANT:
                    return [fit]
                fits.append(fit)
        return fits

    def whole(self, fit: Fit) -> Fit | None:
        """The fit on every plain update. A schedule is measured again, on all of them."""
        if fit.updates is self.plain:
            return fit
        if (clock := fit.step_sizes.clock) == CONSTANT:
            return fit.on(self.plain)
        return measured(fit.hypothesis, fit.given, self.plain, clock, self.clocks)
