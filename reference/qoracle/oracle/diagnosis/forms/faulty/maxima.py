"""Maxima that range over the wrong actions."""

import numpy as np

from qoracle.oracle.diagnosis.forms.successors import (
    Successor,
    has_masks,
    largest,
)
from qoracle.oracle.diagnosis.structure.updates import Updates
from qoracle.oracle.inference.evidence.trace import Flags
from qoracle.oracle.faults import Fault
from qoracle.oracle.faults.successors import (
    FLOORED_MAX,
    SKIPS_FIRST,
    SKIPS_LAST,
    incomplete_maximum,
)


def _illegal(message: str) -> Fault:
    mend = (
        "Take the maximum over the actions that the next state's own mask allows; replace "
        "the others by minus infinity."
    )
    return Fault("illegal-action", message, "target.legal-actions", mend)


def _without(u: Updates, action: int | slice) -> Flags:
    legal = u.next_legal.copy()
    legal[:, action] = False
    return legal


FLOORED = Successor(
    lambda u, _: np.maximum(largest(u.next_row, u.next_legal), 0),
    of_row=lambda row, _a, _next: max(0.0, *row),
    fault=FLOORED_MAX,
)

MAXIMA = (
    Successor(
        lambda u, _: u.next_row.max(axis=1),
        fault=_illegal("the maximum includes actions that are masked"),
        possible=has_masks,
    ),
    Successor(
        lambda u, _: largest(u.next_row, u.steps.legal[u.last]),
        fault=_illegal("the maximum uses the mask of the state just left"),
        possible=has_masks,
    ),
    Successor(
        lambda u, _: np.where(u.next_legal, u.next_row, 0).max(axis=1),
        fault=_illegal("masked actions count as 0 in the maximum"),
        possible=has_masks,
    ),
    FLOORED,
    Successor(
        lambda u, _: np.maximum(largest(u.next_row, u.next_legal), u.old),
        fault=incomplete_maximum("the maximum starts from the old value"),
    ),
    Successor(
        lambda u, _: largest(u.next_row, u.next_legal & u.next_flags(u.ledger.first_tried)),
        fault=incomplete_maximum("the maximum runs over tried actions only"),
        remembers=True,
    ),
    Successor(
        lambda u, _: largest(u.next_row, u.next_legal & u.next_flags(u.ledger.first_held)),
        fault=incomplete_maximum("the maximum runs only over cells that the table holds"),
        possible=lambda u: u.ledger.lacks_cells,
    ),
    Successor(
        lambda u, _: largest(u.next_row, u.next_legal & (u.next_row != 0)),
        fault=incomplete_maximum("the maximum leaves out values that are 0"),
    ),
    Successor(
        lambda u, _: largest(u.next_row, _without(u, -1)),
        of_row=lambda row, _a, _next: max(row[:-1], default=0.0),
        fault=SKIPS_LAST,
    ),
    Successor(
        lambda u, _: largest(u.next_row, _without(u, 0)),
        of_row=lambda row, _a, _next: max(row[1:], default=0.0),
        fault=SKIPS_FIRST,
    ),
    Successor(
        lambda u, _: largest(u.next_row, _without(u, np.s_[2:])),
        fault=incomplete_maximum("the maximum runs over the first two actions only"),
    ),
    Successor(
        lambda u, _: largest(u.next_row, _without(u, np.s_[1::2])),
        fault=incomplete_maximum("the maximum skips every other action"),
    ),
    Successor(
        lambda u, _: largest(
            u.next_row, u.next_legal & (np.arange(u.ledger.width) != u.action[:, None])
        ),
        fault=incomplete_maximum("the maximum skips the action that was just played"),
    ),
    Successor(
        lambda u, _: np.trunc(largest(u.next_row, u.next_legal)),
        fault=Fault(
            "storage",
            "the next state's value passes through an integer",
            "target.maximum",
            "Keep the maximum in a floating-point variable.",
        ),
    ),
)
