"""Turning one of the updates into a `Backup`, for the gate."""

from dataclasses import replace

import numpy as np

from qoracle.oracle.evidence import Backup, Basis, Transition
from qoracle.oracle.faults import Fault
from qoracle.oracle.faults.behaviour.choices import Variation
from qoracle.oracle.faults.behaviour.worked import Worked, arithmetic
from qoracle.oracle.inference.fit import Fit
from qoracle.oracle.inference.updates import UNKNOWN, Flags, Updates
from qoracle.oracle.inference.variations import DOUBLE
from qoracle.oracle.judging.verify import verified
from qoracle.oracle.report import Finding

# Two faults can cancel in one update, so the gate is shown a few.
_MOST_TRIED = 20


def transition(updates: Updates, row: int) -> Transition:
    """One step, under its own labels."""
    source, after = updates.source, updates.next_state[row]
    return Transition(
        int(updates.number[row]),
        source.states[updates.state[row]],
        source.actions[updates.action[row]],
        float(updates.reward[row]),
        None if after == UNKNOWN else source.states[after],
        bool(updates.terminated[row]),
        bool(updates.truncated[row]),
        source.unit,
        source.setting,
    )


def mended(fit: Fit) -> Fit:
    """The same learner without its faults."""
    chosen: list[Variation] = [each for each in fit.chosen if not each.fault]
    chosen += [DOUBLE for each in fit.chosen if each.fault and each.choice == "tables"]
    return fit.under(*chosen)


def backup(right: Fit, row: int, alpha: float, basis: Basis | None = None) -> Backup:
    """An update with the operands that a right learner takes."""
    one, learner = right.settled[[row]], right.hypothesis
    step, values = transition(one, 0), learner.next_value(one)
    if all(each.choice not in ("pick", "epsilon", "tables", "own_moves") for each in right.chosen):
        values = one.next_row[0] if one.next_legal is None else one.next_row[0, one.next_legal[0]]
    return Backup(
        step.state,
        step.action,
        float(one.before[0]),
        float(one.after[0]),
        alpha,
        learner.gamma,
        learner.rewards(one).tolist(),
        [] if step.terminated else values.tolist(),
        step.terminated,
        step,
        rounding=one.source.rounding,
        resolution=one.source.resolution,
        basis=basis or one.source.basis,
    )


def witnessed(
    fault: Fault, fit: Fit, rows: Flags, right: Fit | None = None, basis: Basis | None = None
) -> Finding | None:
    """The finding at the earliest of these rows that shows it plainly.

    Args:
        right: The learner that is required, if it is not just this one without its faults.
    """
    right = right or mended(fit)
    shown = np.flatnonzero(rows & right.departs)
    if len(shown) > _MOST_TRIED:
        shown = shown[right.misses[shown] >= np.median(right.misses[shown])]
    for row in shown[:_MOST_TRIED].tolist():
        alpha = float((fit if right.alpha == fit.alpha else right).step_sizes[row])
        worked = _worked(fit, row) if fit.fits[row] else ""
        if finding := verified(fault, backup(right, row, alpha, basis), worked):
            return finding
    return None


def _worked(fit: Fit, row: int) -> str:
    """The sum that the faulty learner computes."""
    one, learner, alpha = fit.settled[[row]], fit.hypothesis, float(fit.step_sizes[row])
    ended, combine = int(np.ravel(learner.ended_at(one))[0]), learner.arithmetic
    if learner.branch and learner.branch[0](one)[0]:
        combine = learner.branch[1]
    value = 0.0 if ended else Worked(float(learner.next_value(one, alpha)[0]))
    target = learner.target(Worked(float(learner.rewards(one)[0])), ended, value)
    text = arithmetic(combine(Worked(float(one.before[0])), alpha, target, learner.gamma))
    unstored = replace(
        fit.on(np.array([row])), chosen=tuple(v for v in fit.chosen if v.choice != "stored")
    )
    return text if unstored.fits[0] or not text else f"stored({text})"
