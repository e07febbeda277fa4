"""Updates that the best hypothesis misses: a witness only if nothing legitimate explains them."""

from dataclasses import replace

import numpy as np

from qoracle.oracle.diagnosis.excuses import (
    bootstraps_from_the_past,
    has_other_gammas,
    has_other_step_sizes,
    has_typed_bonuses,
    is_shaped,
    is_warming_up,
)
from qoracle.oracle.diagnosis.fitting.fit import Fit
from qoracle.oracle.diagnosis.fitting.proposals import SHAPED, transition_classes
from qoracle.oracle.diagnosis.fitting.schedules import CONSTANT
from qoracle.oracle.diagnosis.fitting.search import NEARLY_ALL
from qoracle.oracle.diagnosis.forms.arithmetic import miscombined
from qoracle.oracle.diagnosis.forms.successors import largest
from qoracle.oracle.diagnosis.notes import Notes
from qoracle.oracle.diagnosis.witnesses import update_witness
from qoracle.oracle.inference.evidence.trace import Flags
from qoracle.oracle.faults import Fault

UNEXPLAINED = Fault(
    "unexplained",
    "an update departs from the rule that the others follow",
    "update.blend",
    "Work this step through by hand, and look for a branch, a cast or a clip that only some "
    "steps reach.",
)
_READS_TOO_LATE = replace(
    miscombined("the cell is changed before the next row is read, which shows on a self-loop"),
    mend="Work out the whole target first, and only then write to the table.",
)
SKIPS = replace(
    UNEXPLAINED,
    message="some steps are not learned from",
    clause="loop.every-step",
    mend="Look for a condition around the update, and let every step pass it.",
)
_MANY = 10
# The share of updates at which a measured schedule or reward may be a little off.
_STRAGGLERS = 0.005


def examine_leftovers(fit: Fit, rule: Fit, notes: Notes) -> None:
    """Accuse, or else say what stands in the way. `rule` is the fit on the plain updates."""
    departs, u, trace = fit.departs, fit.updates, fit.updates.ledger.trace
    if not departs.any() or _are_stragglers(fit, rule):
        return
    # Shaping is measured on the plain steps, and need not be the same at the end.
    if is_shaped(fit, departs) or (fit is not rule and rule.hypothesis.reward.is_local):
        notes.conditions.append(SHAPED)
        return
    contradicted = _contradicted(fit)
    proof = contradicted if contradicted.any() and not trace.is_log else departs
    witness = update_witness(fit, fit, proof, explained=False)
    if _reads_too_late(fit):
        notes.accuse(_READS_TOO_LATE, witness)
        return
    # On ground that we did not choose, a rule that is only half seen may be another rule.
    is_plain = u.horizon == 1 and not any(form.condition for form in rule.hypothesis.forms)
    nearly_all = rule.share >= NEARLY_ALL or not rule.telling.any()
    established = (
        nearly_all or rule.step_sizes.clock == CONSTANT
        if trace.designed
        else is_plain and nearly_all
    )
    # A bonus at the end of an episode can be any function of the run, so only a log convicts there.
    witnessed = trace.is_log or contradicted.any() or (trace.designed and departs.sum() >= _MANY)
    skips = bool(np.all((u.new == u.old)[departs]))
    doubts = notes.doubts
    if not skips and bootstraps_from_the_past(fit):
        excuse = "a target table that is not in sight"
    elif has_other_step_sizes(fit):
        excuse = "a step size that follows no steady schedule"
    elif not skips and (is_warming_up(fit) or has_other_gammas(fit)):
        excuse = "a γ or an ε that changes"
    elif (
        has_typed_bonuses(fit)
        or not (established and witnessed)
        or not (fit is rule or skips or trace.is_log)
    ):
        excuse, doubts = "a reward that is changed on purpose", notes.reward_doubts
    elif notes.doubts and not trace.is_log:
        return
    else:
        notes.accuse(SKIPS if skips and departs.sum() >= _MANY else UNEXPLAINED, witness)
        return
    doubts.append(
        f"Of the updates, {departs.sum():,} missed the rule (at {witness.place} the value becomes "
        f"{witness.observed:.6g}, not {witness.required:.6g}), but {excuse} could explain that. "
        "If the code has one, check a run without it; if not, that step shows a fault."
    )


def _are_stragglers(fit: Fit, rule: Fit) -> bool:
    if fit.updates.ledger.trace.is_log:
        return False
    few = fit.departs.sum() <= max(1, _STRAGGLERS * rule.telling.sum())
    if any(form.is_local for form in rule.hypothesis.forms):
        return bool(few)
    return bool(few) and rule.step_sizes.clock != CONSTANT and has_other_step_sizes(fit)


def _contradicted(fit: Fit) -> Flags:
    """The same transition fits elsewhere, so no reshaping of its reward explains the miss."""
    *_, classes = transition_classes(fit.updates.steps)
    own = classes[fit.updates.index]
    return fit.departs & np.isin(own, own[fit.fits & fit.telling & fit.tight])


def _reads_too_late(fit: Fit) -> bool:
    """Whether each miss is a self-loop that saw its own cell already shrunk by 1 − α."""
    fit = fit.on(fit.updates.where(fit.departs))
    u = fit.updates
    row = u.next_row.copy()
    row[np.arange(len(u)), u.action] *= 1 - fit.alpha
    gained = fit.given["gamma"] * (largest(row, u.next_legal) - fit.prediction.next_value[:, 0])
    low, high = fit.extra_reward()
    stays = u.next_state == u.steps.state[u.index]
    return bool(np.all(stays & (low <= gained) & (gained <= high) & fit.tight))
