"""What a fit says of the learner: its rule, its faults, and how it meets the claim."""

import math
from dataclasses import replace

import numpy as np

from qoracle.oracle.faults import Fault, arithmetic, endings, successors, targets
from qoracle.oracle.inference.claims import alpha_fault, both_readings, gamma_fault, gamma_readings
from qoracle.oracle.inference.fit import Fit
from qoracle.oracle.inference.notes import FLAGS_MERGED, Notes
from qoracle.oracle.inference.step_sizes import CLOCKS
from qoracle.oracle.inference.updates import Flags
from qoracle.oracle.inference.witnesses import backup, mended, witnessed
from qoracle.oracle.judging.verify import verified_value, witness_of
from qoracle.oracle.report import NO_MASK

_COSTS = "It takes minima, in the target and in acting. That is right if the values are costs."
_LAST_REWARD_ASSIGNED = (
    "At termination the reward is assigned, with no α. That is right while each such pair always "
    "ends in the same way."
)
# A time limit that is only inferred convicts once this many, and all, are treated as the end.
_FEWEST_LIMITS = 3
_NAMES = {"epsilon": "epsilon", "scale": "reward_scale", "offset": "reward_offset"}


def read_fit(fit: Fit, notes: Notes) -> None:
    """Note the rule, each fault with its witness, and each condition."""
    rule = next((each.rule for each in mended(fit).chosen if each.rule), "q-learning")
    notes.rules.append(rule)
    for each in fit.chosen:
        notes.conditions += [each.condition] if each.condition else []
        if each.fault:
            without = fit.under(*(other for other in fit.chosen if other is not each))
            rows = fit.fits & without.departs
            if condition := rows.any() and _condition(each.fault, fit, rows, notes):
                notes.conditions.append(condition)
            else:
                notes.accuse(witnessed(each.fault, fit, rows))
    _read_numbers(fit, notes)
    _read_unsure_endings(fit, notes)
    if rule == "q-learning" and notes.claim.rule in ("double-q", "double-dqn", "dqn"):
        _read_missing_table(fit, notes)


def _condition(fault: Fault, fit: Fit, rows: Flags, notes: Notes) -> str | None:
    """What makes it right, for a fault that is none in some tasks."""
    updates = fit.updates
    if fault is endings.PAST_TERMINAL and updates.source.live_endings:
        return NO_MASK
    if fault in (successors.MIN_FOR_MAX, targets.NEGATED_REWARD) and _minimises(fit):
        return _COSTS
    if fault is arithmetic.ALPHA_SKIPPED and not updates.source.designed:
        pair = updates.state * len(updates.source.actions) + updates.action
        same = np.isin(pair, pair[rows])
        outcomes = np.unique(np.stack([pair[same], updates.reward[same]]), axis=1).shape[1]
        if fit.settled.terminated[same].all() and outcomes == len(np.unique(pair[same])):
            return _LAST_REWARD_ASSIGNED
    return both_readings(fault, notes.claim)


def _minimises(fit: Fit) -> bool:
    """Whether the minimum is taken in the target, and in acting too."""
    row, played = fit.updates.row, fit.updates.before
    lowest, highest = played == row.min(axis=1), played == row.max(axis=1)
    # Random play takes each as often as the other.
    prefers_lowest = np.sum(lowest & ~highest) > 2 * np.sum(highest & ~lowest)
    return bool(prefers_lowest) and any(each.fault is successors.MIN_FOR_MAX for each in fit.chosen)


def _read_numbers(fit: Fit, notes: Notes) -> None:
    claim, gamma, right = notes.claim, fit.numbers["gamma"], mended(fit)
    sizes = fit.step_sizes[fit.trusted] if len(fit.trusted) else fit.step_sizes
    first, last = (float(f"{size:.4g}") for size in sizes[[0, -1]])
    first = first if isinstance(fit.alpha, str) else fit.alpha
    if notes.alpha is None:
        notes.alpha, notes.gamma = first, gamma
        notes.parameters |= {_NAMES[k]: v for k, v in fit.numbers.items() if k in _NAMES}
        if isinstance(fit.alpha, str):
            last = float(sizes.min() if last < first else sizes.max())
            notes.schedule = f"{first:g} at first and {last:.4g} later, changing by {fit.alpha}"

    def accuse(fault: Fault, alpha: float | str = fit.alpha, gamma: float = gamma) -> None:
        other = replace(fit.under(*fit.chosen), alpha=alpha, numbers=fit.numbers | {"gamma": gamma})
        required = replace(other, chosen=right.chosen)
        notes.accuse(witnessed(fault, fit, fit.fits & other.departs, required))

    if claim.gamma is not None and gamma != claim.gamma:
        accuse(gamma_fault(gamma, first, claim.gamma), gamma=claim.gamma)
    elif not 0 <= gamma <= 1:
        accuse(arithmetic.GAMMA_IMPOSSIBLE, gamma=min(max(gamma, 0), 1))
    elif claim.gamma is None:
        notes.conditions += gamma_readings(gamma)
    if isinstance(fit.alpha, str):
        if claim.alpha and notes.alpha == first and not _schedule_meets(fit, claim.alpha):
            accuse(arithmetic.mismatch("α", first, claim.alpha), alpha=claim.alpha)
    elif claim.alpha is not None and first != claim.alpha and first == notes.alpha:
        accuse(alpha_fault(first, claim.alpha), alpha=claim.alpha)
    elif not 0 < first <= 1:
        accuse(arithmetic.ALPHA_IMPOSSIBLE, alpha=min(abs(first), 1))


def _schedule_meets(fit: Fit, claimed: float) -> bool:
    """It passes through the claim, or may have come down from it before it could be measured."""
    sizes, clock = fit.step_sizes[fit.trusted], CLOCKS[str(fit.alpha)](fit.updates)[fit.trusted]
    if not len(sizes):
        return True
    # A schedule often decays once before its first update, which halves it at most.
    may_start_there = clock.min() > 1 or claimed <= 2 * sizes.max()
    return bool(float(f"{sizes.min():.3g}") <= claimed and may_start_there)


def _read_unsure_endings(fit: Fit, notes: Notes) -> None:
    updates = fit.updates
    if not updates.unsure.any():
        return
    as_ended = replace(updates, terminated=updates.terminated | updates.unsure)
    as_cut = replace(
        fit.under(*fit.chosen), updates=replace(updates, unsure=updates.unsure & False)
    )
    zeroed = fit.fits & updates.unsure & as_cut.departs
    bootstrapped = fit.fits & replace(as_cut, updates=as_ended).departs & updates.unsure
    limits = zeroed & updates.truncated
    if limits.sum() >= _FEWEST_LIMITS and not np.any(bootstrapped & updates.truncated):
        notes.accuse(witnessed(endings.AS_TERMINAL, fit, limits, mended(as_cut)))
    if zeroed.any() or bootstrapped.any():
        notes.conditions.append(FLAGS_MERGED)


def _read_missing_table(fit: Fit, notes: Notes) -> None:
    """A rule that needs a second table is wrong without one, not merely different."""
    fault = successors.NO_TARGET_TABLE if notes.claim.rule == "dqn" else successors.EVALUATES_ITSELF
    bootstrapped = fit.fits & ~fit.updates.ends & (fit.hypothesis.next_value(fit.updates) != 0)
    for row in np.flatnonzero(bootstrapped)[:1].tolist():
        witness = witness_of(backup(mended(fit), row, float(fit.step_sizes[row])))
        text = "a bootstrap from the value in a second table"
        notes.accuse(
            verified_value(fault, replace(witness, required=math.nan, required_arithmetic=text))
        )
