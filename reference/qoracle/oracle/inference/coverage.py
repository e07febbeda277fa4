"""What the updates exercised, how actions were drawn, and settings that stand in the way."""

import math
from collections.abc import Iterator

import numpy as np

from qoracle.oracle.faults.loops import never_drawn
from qoracle.oracle.inference.fit import Fit, tolerance
from qoracle.oracle.inference.notes import Notes
from qoracle.oracle.inference.updates import Indices, Steps, Updates
from qoracle.oracle.judging.verify import verified_value
from qoracle.oracle.report import Witness

# The chance of calling even exploration faulty.
_FALSE_ALARM = 1e-9
# From here a value keeps a third of its target's variance.
_LARGE_ALPHA = 0.5
_PURELY_GREEDY = (
    "Every action was greedy. That is right only while optimistic values make it explore."
)


def exercised(fit: Fit) -> set[str]:
    """The keys of `EXERCISES` for which some explained update would have shown a fault."""
    updates = fit.updates
    rows, alpha = np.ascontiguousarray(updates.next_row.T), fit.range[0]
    best, visible = rows.max(axis=0), tolerance(updates, alpha) / alpha
    matters = fit.fits & (abs(best) > visible)
    played = rows[updates.next_action, np.arange(len(updates))]
    masked = updates.next_legal is not None and ~updates.next_legal.all(axis=1)
    shown = {
        "bootstrap": matters & ~updates.terminated,
        "termination": fit.fits & updates.terminated & updates.moved,
        "mask": matters & updates.terminated,
        "truncation": matters & updates.truncated & ~updates.terminated,
        "negative": matters & ~updates.terminated & (best < 0),
        "off-policy": fit.fits & (updates.next_action >= 0) & (best - played > visible),
        "legal": matters & masked,
    }
    return {name for name, where in shown.items() if where.any()}


def read_exploration(updates: Updates, notes: Notes) -> None:
    """Look for an action that is never drawn. On a probe no action is worse than another."""
    legal = np.ones(updates.row.shape, bool) if updates.legal is None else updates.legal
    worse = legal & (updates.row < np.where(legal, updates.row, -np.inf).max(axis=1)[:, None])
    explored = worse[np.arange(len(updates)), updates.action]
    if not explored.any() and notes.steps == len(updates):
        notes.conditions.append(_PURELY_GREEDY)
    options = worse[explored].sum(axis=1)
    for index, action in enumerate(updates.source.actions):
        chances = 1 / options[worse[explored, index]]
        if (
            index not in updates.action[explored]
            and np.prod(1 - chances.clip(max=0.5)) < _FALSE_ALARM
        ):
            summary = f"{len(chances):,} exploring steps could have drawn action {action}"
            witness = Witness("draws", summary, {"action": str(action)}, math.nan, 0, "at least 1")
            notes.accuse(verified_value(never_drawn(action), witness))


def outcomes_vary(steps: Steps) -> bool:
    """Whether some pair was seen to have two outcomes."""
    order = np.lexsort((steps.action, steps.state))
    state, action, after, reward = (
        column[order][1:] != column[order][:-1]
        for column in (steps.state, steps.action, steps.next_state, steps.reward)
    )
    return bool(np.any(~state & ~action & (after | reward)))


def advice(visits: Indices, alpha: float | None, is_random: bool) -> Iterator[str]:
    """Why a right rule may not have reached Q*. `alpha` is None under a schedule."""
    reached = visits[visits.any(axis=1)]
    if untried := int(np.sum(reached == 0)):
        yield (
            f"Of the {reached.size:,} pairs in the states reached, {untried:,} went untried. If "
            "they are legal, explore more or run longer."
        )
    if alpha is not None and alpha >= _LARGE_ALPHA and is_random:
        yield (
            f"A constant α = {alpha:g} is large where outcomes are random: each value keeps "
            f"{alpha / (2 - alpha):.0%} of its target's variance. Lower α, or let it decay."
        )
