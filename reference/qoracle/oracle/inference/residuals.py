"""The updates that a fit leaves unexplained: a fault on some steps, a lone error, or a doubt."""

from collections.abc import Iterator

import numpy as np

from qoracle.oracle.evidence import Basis
from qoracle.oracle.faults import Fault, arithmetic, endings, successors, tables
from qoracle.oracle.inference.fit import NEARLY_ALL, Fit
from qoracle.oracle.inference.notes import FLAGS_MERGED, Notes
from qoracle.oracle.inference.updates import Flags, Floats
from qoracle.oracle.inference.witnesses import witnessed

# One or two updates can match some other value by chance.
_FEWEST = 3
# A schedule that steps or restarts breaks its neighbours' range by about this share of a step.
_SCHEDULE_SLACK = 0.1


def is_accounted_for(fit: Fit, rule: str) -> bool:
    """Whether the fit leaves only lone updates, or only those of one known fault."""
    return fit.share >= NEARLY_ALL or _occasional_fault(fit, fit.departs, rule) is not None


def read_residuals(fit: Fit, notes: Notes, hidden_writes: int = 0) -> None:
    """Convict on a named fault, or on an update whose operands are all known. Otherwise doubt.

    Args:
        hidden_writes: How often a cell is known to have changed between its updates.
    """
    updates, left = fit.updates, fit.departs & np.isfinite(fit.updates.after)
    notes.accuse(witnessed(tables.NOT_FINITE, fit, fit.departs & ~left))
    if isinstance(fit.alpha, str) and fit.share >= NEARLY_ALL:
        implied = fit.implied[0]
        left &= ~(abs(implied - fit.step_sizes) <= _SCHEDULE_SLACK * fit.step_sizes)
    if updates.source.hides_endings and left.any():
        ended = left & (fit.misses_with(np.zeros(len(updates))) <= 1)
        notes.conditions += [FLAGS_MERGED] * bool(ended.any())
        left &= ~ended
    if not left.any():
        return
    if (fault := _occasional_fault(fit, left, notes.claim.rule)) and notes.accuse(
        witnessed(fault, fit, left)
    ):
        return
    # In a log every operand but α and γ is given, and the other rows pin those two down.
    is_lone = (
        fit.share >= NEARLY_ALL and hidden_writes <= left.sum() and not updates.source.hides_endings
    )
    basis: Basis = updates.source.basis
    basis = "inferred" if basis == "reported" and not is_lone else basis
    if not notes.accuse(witnessed(arithmetic.UNEXPLAINED, fit, left, basis=basis)):
        notes.doubts.append(
            f"{left.sum():,} of {len(updates):,} updates follow neither the rule of the others nor "
            f"a known fault; the first is at {updates.source.unit} {updates.number[left][0]}. A "
            "bonus, shaped rewards or an α that adapts would do that too. Work that one through "
            "by hand, or check the Python source if there is one."
        )


def _occasional_fault(fit: Fit, left: Flags, rule: str) -> Fault | None:
    """A next value of one kind that explains every one of these updates."""
    if left.sum() < _FEWEST and fit.updates.source.basis != "observed":
        return None
    if not np.any(fit.fits & ~fit.updates.ends & (fit.hypothesis.next_value(fit.updates) != 0)):
        # No step bootstraps as the fit says, so the others are no exceptions.
        return None
    some = fit.on(np.flatnonzero(left))
    for fault, values in _other_values(some, rule):
        if np.any([some.misses_with(value) <= 1 for value in values], axis=0).all():
            return fault
    return None


def _other_values(fit: Fit, rule: str) -> Iterator[tuple[Fault, Floats]]:
    updates = fit.updates
    yield endings.BOOTSTRAP_DROPPED, np.zeros((1, len(updates)))
    if rule == "sarsa":
        yield successors.DRAWN_AGAIN, updates.next_row.T
    elif updates.source.designed and not any(each.rule for each in fit.chosen):
        yield successors.SKIPS_SOME, updates.next_row.T
    if updates.maxima is not None and updates.source.basis == "observed":
        yield successors.ANOTHER_ROW, updates.maxima.T
