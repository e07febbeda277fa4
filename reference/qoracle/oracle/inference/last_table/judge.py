"""The verdict on a run, from its steps and its last table."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from qoracle.oracle.claim import Claim
from qoracle.oracle.faults import Fault, arithmetic, endings, tables
from qoracle.oracle.faults.behaviour import bootstrap
from qoracle.oracle.inference.claims import alpha_fault, both_readings, gamma_fault, gamma_readings
from qoracle.oracle.inference.last_table.matching import Candidate, Matcher
from qoracle.oracle.inference.last_table.search import search, usual
from qoracle.oracle.inference.notes import Notes
from qoracle.oracle.inference.updates import Flags, Floats, Source, Steps
from qoracle.oracle.inference.variations import SARSA
from qoracle.oracle.judging.verify import verified_value
from qoracle.oracle.report import NO_MASK, Finding, Report, Witness

_NO_MATCH = (
    "The table was seen only at the end, and no one-step learner with a usual step size ends on "
    "it. Random first values, another schedule or replay would do that too. Show each update: add "
    "`q_before` and `q_after` to a log, or keep the table in a Python variable while it learns."
)
# Up to three numbers are fitted, so fewer distinct values would always match.
_FEWEST_VALUES = 4
# A last table pins α and γ down to about this.
_CLOSE = 2e-3
# What a run has exercised, if this variation would have ended it on another table.
_RIVALS = {
    "termination": bootstrap.REWARDS[2],
    "mask": bootstrap.TERMINATION[0],
    "truncation": bootstrap.TRUNCATION[0],
    "negative": bootstrap.floored(0.0),
    "off-policy": SARSA,
}


def judge_last_table(
    run: Sequence[Steps], final: Floats, source: Source, claim: Claim, legal: Flags | None = None
) -> Report:
    """Learn the run again under each candidate, and see which ends on the same table.

    Args:
        legal: For each state and action, whether it counts in a maximum.
    """
    matcher = Matcher(run, final, legal)
    notes = Notes(claim, steps=matcher.steps)
    if not final[matcher.compared].any():
        return notes.report()
    rows, is_claimed = final[matcher.compared.any(axis=1)], None not in (claim.alpha, claim.gamma)
    with np.errstate(all="ignore"):
        if len(rows) > 2 and len(np.unique(rows[0])) > 1 and np.all(rows == rows[0]):
            notes.accuse(_finding(tables.SHARED_ROWS, matcher, usual(claim), source))
        elif match := search(matcher, claim):
            if is_claimed or len(np.unique(final[matcher.compared])) >= _FEWEST_VALUES:
                _read(match.candidate, matcher, source, notes)
        else:
            is_given = is_claimed and matcher.start_is_known and not matcher.is_unsure
            if is_given and source.basis == "reported" and claim.rule == "q-learning":
                notes.accuse(_finding(arithmetic.NOT_REPRODUCED, matcher, usual(claim), source))
            notes.doubts.append(_NO_MATCH)
    return notes.report()


def _read(found: Candidate, matcher: Matcher, source: Source, notes: Notes) -> None:
    claim, numbers = notes.claim, found.numbers
    alpha, gamma = notes.alpha, notes.gamma = numbers["alpha"], numbers["gamma"]
    notes.rules.append("sarsa" if SARSA in found.chosen else "q-learning")
    notes.judged = matcher.steps
    notes.remarks.append("Only the last table was seen, and it forgets what went wrong early.")
    if "power" in numbers:
        notes.schedule = f"{alpha:g} / n^{numbers['power']:g} at the n-th visit to the pair"
    elif "rate" in numbers:
        notes.schedule = f"{alpha:.4g} × {math.exp(-numbers['rate'] / 1000):.5g}^k at episode k"
    right = replace(found, chosen=tuple(each for each in found.chosen if not each.fault))
    for fault in filter(None, (each.fault for each in found.chosen)):
        is_unmasked = fault is endings.PAST_TERMINAL and source.live_endings
        if condition := NO_MASK if is_unmasked else both_readings(fault, claim):
            notes.conditions.append(condition)
        else:
            notes.accuse(_finding(fault, matcher, right, source))
    if claim.gamma is None:
        notes.conditions += gamma_readings(gamma)
    elif abs(gamma - claim.gamma) > _CLOSE:
        fault = gamma_fault(gamma, alpha, claim.gamma)
        notes.accuse(_finding(fault, matcher, right.with_numbers(gamma=claim.gamma), source))
    if claim.alpha and abs(alpha / claim.alpha - 1) > _CLOSE and not notes.schedule:
        fault = alpha_fault(alpha, claim.alpha)
        notes.accuse(_finding(fault, matcher, right.with_numbers(alpha=claim.alpha), source))
    rivals = {name: replace(found, chosen=(*found.chosen, each)) for name, each in _RIVALS.items()}
    rivals["bootstrap"] = found.with_numbers(gamma=gamma / 2 or 0.5)
    if SARSA in found.chosen:
        rivals["off-policy"] = replace(found, chosen=())
    notes.exercised = {name for name, rival in rivals.items() if not matcher.tried(rival).is_exact}


def _finding(fault: Fault, matcher: Matcher, right: Candidate, source: Source) -> Finding | None:
    """The witness is the cell that ends furthest from where the right learner leaves it."""
    table, alpha, gamma = matcher.table(right), right.numbers["alpha"], right.numbers["gamma"]
    gaps = np.where(matcher.compared, np.nan_to_num(abs(table - matcher.final), nan=np.inf), 0)
    cell = divmod(int(gaps.argmax()), gaps.shape[1])
    state, action = str(source.states[cell[0]]), str(source.actions[cell[1]])
    witness = Witness(
        "last table",
        f"state {state}, action {action}, after {matcher.steps:,} steps",
        {"state": state, "action": action},
        float(table[cell]),
        float(matcher.final[cell]),
        f"the same steps learned with α = {alpha:.4g} and γ = {gamma:.4g}",
    )
    return verified_value(fault, witness, matcher.tolerance)
