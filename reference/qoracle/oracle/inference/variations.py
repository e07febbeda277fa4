"""The choices that a one-step learner may make otherwise: other rules, variants, and faults.

Where several explain the same updates, the earliest is named.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from qoracle.oracle.faults import arithmetic, endings, loops, successors, tables, targets
from qoracle.oracle.faults.behaviour import bootstrap
from qoracle.oracle.faults.behaviour.choices import Variation
from qoracle.oracle.faults.behaviour.worked import clipped, largest
from qoracle.oracle.inference.hypothesis import blended, played_next
from qoracle.oracle.inference.updates import Floats, Updates

_ON_PURPOSE = "The rewards are {} before the update. That is right if it is meant."

SARSA = Variation("pick", played_next, rule="sarsa")
EXPECTED_SARSA = Variation("epsilon", 0.1, rule="expected-sarsa")
DOUBLE = Variation("tables", (0, 1), rule="double-q")
TARGET_TABLE = Variation("tables", (1, 1), rule="dqn")
SCALED = Variation("scale", 1.0, condition=_ON_PURPOSE.format("scaled or shifted"))
OWN_MOVES = Variation(
    "own_moves",
    True,
    condition="The maximum leaves out actions that are never played in the next state. That is "
    "right if they are illegal there.",
)
CLIPPED = (
    Variation(
        "earned",
        lambda steps: steps.reward.clip(-1, 1),
        condition=_ON_PURPOSE.format("clipped to [-1, 1]"),
    ),
    Variation(
        "arithmetic",
        lambda q, a, y, g: q + a * clipped(y - q, -1, 1),
        condition="The TD error is clipped to [-1, 1], as under a Huber loss. With random rewards "
        "or transitions the values then settle near Q*, not on it.",
    ),
)

NEXT_VALUES = (
    *bootstrap.OPERATORS,
    Variation("pick", lambda steps: steps.action, successors.SAME_ACTION),
    Variation("operator", lambda scores, values: values[0], successors.FIRST_ACTION),
    Variation("operator", lambda scores, values: largest(values[::2]), successors.SKIPS_SOME),
    Variation("reads_own_row", True, successors.STATE_JUST_LEFT),
)
TARGETS = (
    *bootstrap.REWARDS,
    Variation("earned", lambda steps: steps.reward_before, targets.REWARD_BEFORE),
    Variation("earned", lambda steps: steps.reward_sum, targets.RUNNING_SUM),
    *(each for each in bootstrap.DISCOUNTS if each.fault is targets.NEGATED_FUTURE),
)
ARITHMETICS = tuple(
    Variation("arithmetic", behaviour, fault)
    for fault, behaviour in (
        (arithmetic.COUNTED_TWICE, lambda q, a, y, g: q + (1 - a) * q + a * y),
        (arithmetic.NOT_SUBTRACTED, lambda q, a, y, g: q + a * y),
        (arithmetic.STEP_REPLACES, lambda q, a, y, g: a * (y - q)),
        (arithmetic.OLD_DROPPED, lambda q, a, y, g: a * y),
        (arithmetic.SUBTRACTED_TWICE, lambda q, a, y, g: (1 - a) * q + a * (y - q)),
        (arithmetic.MOVES_AWAY, lambda q, a, y, g: q - a * (y - q)),
        (arithmetic.OLD_ADDED, lambda q, a, y, g: q + a * (y + q)),
        (arithmetic.TARGET_SUBTRACTED, lambda q, a, y, g: (1 - a) * q - a * y),
        (arithmetic.BRACKET_DISCOUNTS_OLD, lambda q, a, y, g: q + a * (y - g * q)),
    )
)
MASKS = (
    Variation("actions", lambda u: None, successors.MASK_IGNORED),
    Variation("actions", lambda u: u.legal, successors.STALE_MASK),
    Variation("row", lambda u: _masked_as_zero(u), successors.MASKED_AS_ZERO),
)
INTEGERS = Variation("stored", np.trunc, tables.INTEGERS)
CLIPPED_TARGET = Variation(
    "arithmetic",
    lambda q, a, y, g: blended(q, a, clipped(y, -1, 1), g),
    targets.clipped_to("target", -1, 1),
)
WHOLE_TABLE = Variation(
    "row", lambda u: _throughout(u, np.max(u.maxima, axis=1)), successors.WHOLE_TABLE
)
FROM_OLD_VALUE = Variation(
    "row", lambda u: np.maximum(u.next_row, u.before[:, None]), successors.FROM_OLD_VALUE
)
INVERTED = bootstrap.TERMINATION[1]


def _unchanged(old: Any, alpha: Any, target: Any, gamma: float) -> Any:
    return old


def _overwritten(old: Any, alpha: Any, target: Any, gamma: float) -> Any:
    return target


ENDINGS = (
    *(
        each
        for each in bootstrap.TERMINATION + bootstrap.TRUNCATION
        if each.fault is not INVERTED.fault
    ),
    *(
        Variation("branch", (applies, behaviour), fault)
        for fault, behaviour in (
            (endings.LAST_STEP_DROPPED, _unchanged),
            (arithmetic.ALPHA_SKIPPED, _overwritten),
            # An ending often has a line of its own, which need not share the other one's fault.
            (None, blended),
        )
        for applies in (lambda s: s.ends, lambda s: s.terminated, lambda s: s.truncated)
    ),
)
RARE = (
    Variation("shrinks_first", True, arithmetic.READS_TOO_LATE),
    *(
        Variation("branch", (applies, _unchanged), loops.skipped(kind))
        for kind, applies in (
            ("steps of any kind", lambda s: s.number > 0),
            ("steps with the first action", lambda s: s.action == 0),
            ("steps with a reward of 0", lambda s: s.reward == 0),
            ("steps that stay in their state", lambda s: s.state == s.next_state),
        )
    ),
    Variation(
        "arithmetic",
        lambda q, a, y, g: np.maximum(q, blended(q, a, y, g)),
        loops.skipped("steps that would lower a value"),
    ),
)


def variations_for(updates: Updates, both_learn: bool) -> Iterator[Variation]:
    """Those that can show in the middle of an episode, on this kind of evidence."""
    if updates.other_row is not None:
        yield DOUBLE
        yield (
            Variation("tables", (1, 1), successors.OTHER_DOES_BOTH) if both_learn else TARGET_TABLE
        )
        yield Variation("tables", (1, 0), successors.EVALUATOR_UPDATED)
    if updates.source.basis != "observed":
        yield SARSA
    yield EXPECTED_SARSA
    if not updates.source.designed:
        yield OWN_MOVES
    if updates.next_legal is not None:
        yield from MASKS
    if updates.next_row.shape[1] > 1:
        yield from NEXT_VALUES
    if updates.maxima is not None:
        yield WHOLE_TABLE
        yield Variation("row", lambda u: _throughout(u, u.column_maximum), successors.OVER_STATES)
    yield Variation("actions", lambda u: u.next_tried, successors.TRIED_ONLY)
    yield from (FROM_OLD_VALUE, *TARGETS, *ARITHMETICS, CLIPPED_TARGET, *CLIPPED, SCALED)
    shown = updates.moved & np.isfinite(updates.after)
    written = updates.after[shown]
    if np.all(written == np.trunc(written)):
        yield INTEGERS
    if clipping := _clipping(updates.before[shown], written):
        yield clipping


def _clipping(before: Floats, written: Floats) -> Variation | None:
    """A clip shows as updates from different values that end on the very same extreme one."""
    if not len(written):
        return None
    low, high = (
        float(end) if len(np.unique(before[written == end])) > 1 else beyond
        for end, beyond in ((written.min(), -np.inf), (written.max(), np.inf))
    )
    if low == high or (low, high) == (-np.inf, np.inf):
        return None
    fault = targets.clipped_to("value", low, high)
    return Variation("stored", lambda new: new.clip(low, high), fault)


def _masked_as_zero(updates: Updates) -> Floats:
    has_masked = ~np.all(np.asarray(updates.next_legal), axis=1, keepdims=True)
    return np.where(has_masked, updates.next_row.clip(min=0), updates.next_row)


def _throughout(updates: Updates, value: Any) -> Floats:
    """A next row that holds this one value."""
    return np.broadcast_to(value[:, None], updates.next_row.shape)
