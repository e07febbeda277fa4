"""Witnesses on a probe against code that no hypothesis explains.

Terminal steps have no bootstrap, so they give away α and show that rewards are taken as given.
Every other update then gives away the discounted value that it used for the next state.
"""

from dataclasses import replace

import numpy as np

from qoracle.oracle.claim import Claim
from qoracle.oracle.diagnosis.excuses import bootstraps_from_the_past, is_shaped
from qoracle.oracle.diagnosis.fitting.fit import Fit
from qoracle.oracle.diagnosis.fitting.reading import Reading
from qoracle.oracle.diagnosis.forms.arithmetic import UNCHANGED
from qoracle.oracle.diagnosis.forms.hypothesis import Hypothesis
from qoracle.oracle.diagnosis.forms.successors import epsilon_greedy_mean
from qoracle.oracle.diagnosis.leftovers import SKIPS, UNEXPLAINED
from qoracle.oracle.diagnosis.notes import Notes
from qoracle.oracle.diagnosis.structure.layout import Layout
from qoracle.oracle.diagnosis.structure.ledger import Ledger
from qoracle.oracle.diagnosis.structure.timing import PROMPT
from qoracle.oracle.diagnosis.witnesses import step_witness, update_witness
from qoracle.oracle.inference.evidence.trace import Flags

NO_RULE_BOOTSTRAPS_SO = replace(
    UNEXPLAINED,
    message="the next state is given a value that no rule gives it, at any γ",
    clause="target.maximum",
    mend="Terminal steps are right, so look at the bootstrap: it must be γ × `max(q[next_state])`.",
)
_FEWEST = 20
_GAMMAS = np.linspace(0.005, 1, 200)


def examine_skips(ledger: Ledger, notes: Notes) -> None:
    """A probe's rewards are random, so any step size above 0 moves nearly every value."""
    rewarded = ledger.judged & (ledger.steps.reward != 0) & (ledger.steps.reward != ledger.old)
    still = rewarded & ~ledger.moved & np.isfinite(ledger.old)
    is_coarse = ledger.precision.looks_rounded or ledger.precision.relative > 1e-5
    plain = ledger.trace.designed and ledger.layout == Layout() and not is_coarse
    if plain and still.sum() >= max(_FEWEST, rewarded.sum() / 4):
        step = int(still.argmax())
        witness = step_witness(
            ledger.trace,
            step,
            np.nan,
            float(ledger.old[step]),
            required_arithmetic="a step towards the target",
            observed_arithmetic=UNCHANGED.text,
        )
        notes.accuse(SKIPS, witness)


def examine_unnamed(reading: Reading, claim: Claim, notes: Notes) -> None:
    """Accuse if, whatever γ is, many bootstraps are no value that a policy could expect."""
    ledger = reading.plain.ledger
    if not ledger.trace.designed or reading.plain.horizon > 1 or not reading.terminal_fits:
        return
    if ledger.double or ledger.layout.timing != PROMPT:
        return
    fit = Fit(Hypothesis(), {"gamma": 0.0}, reading.terminal_fits[0].step_sizes, reading.sample)
    gammas = _GAMMAS if claim.gamma is None else np.array([claim.gamma])
    outside = [_beyond_any_policy(fit, gamma) for gamma in gammas]
    best = int(np.argmin(np.sum(outside, axis=1)))
    fit = replace(fit, given={"gamma": round(float(gammas[best]), 6)})
    shown = outside[best] & fit.departs
    if shown.sum() >= max(_FEWEST / 2, len(shown) / 50) and not (
        bootstraps_from_the_past(fit) or is_shaped(fit, shown)
    ):
        notes.accuse(NO_RULE_BOOTSTRAPS_SO, update_witness(fit, fit, shown, explained=False))


def _beyond_any_policy(fit: Fit, gamma: float) -> Flags:
    """Neither one action's value, nor between the row's mean and its maximum."""
    u = fit.updates
    low, high = (end / gamma for end in fit.extra_reward())
    slack = abs(low) * (_GAMMAS[1] - _GAMMAS[0]) / gamma
    low, high = low - slack, high + slack
    between = (high >= epsilon_greedy_mean(u, 1.0)) & (low <= epsilon_greedy_mean(u, 0.0))
    one_cell = ((low[:, None] <= u.next_row) & (u.next_row <= high[:, None])).any(axis=1)
    beyond: Flags = ~between & ~one_cell & fit.tight & np.isfinite(low + u.next_row.sum(axis=1))
    return beyond
