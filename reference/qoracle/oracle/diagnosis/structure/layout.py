"""Choosing the placement and the timing that account for most of the changes."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from qoracle.oracle.diagnosis.grouping import commonest
from qoracle.oracle.diagnosis.structure.changes import Changes
from qoracle.oracle.diagnosis.structure.episodes import Episodes
from qoracle.oracle.diagnosis.structure.placement import (
    MISPLACEMENTS,
    OTHER_ACTION,
    OTHER_ROW,
    OWN_CELL,
    SHARED_KEY,
    Placement,
)
from qoracle.oracle.diagnosis.structure.timing import PROMPT, TIMINGS, Timing
from qoracle.oracle.inference.evidence.trace import UNKNOWN_STATE, Indices, Steps

_CHANGES_TRIED = 3_000
_FEWEST_CHANGES = 8
_NEARLY_ALL = 0.95
_CLEAR_GAIN = 0.15


@dataclass(frozen=True)
class Layout:
    """Where and when updates are written.

    Attributes:
        rows: The table's row for each state, where the learner has keys of its own.
    """

    placement: Placement = OWN_CELL
    timing: Timing = PROMPT
    rows: Indices | None = None

    def rekeyed(self, steps: Steps) -> Steps:
        """The steps with the learner's own keys for states."""
        if self.rows is None:
            return steps
        rows = np.append(self.rows, UNKNOWN_STATE)
        state = np.where(rows[steps.state] < 0, steps.state, rows[steps.state])
        return replace(steps, state=state, next_state=rows[steps.next_state])


def choose_layout(episodes: Episodes, changes: Changes, width: int, likeliest: Timing) -> Layout:
    """The right placement with its best timing, unless a wrong one accounts for nearly all."""
    telling = changes.real
    if telling.sum() < _FEWEST_CHANGES:
        return Layout(timing=likeliest)
    after, cell = changes.after[telling], changes.cell[telling] % changes.size
    busy = np.unique(after)
    seen = (after * changes.size + cell)[:_CHANGES_TRIED]
    horizon = after[len(seen) - 1] + 1

    def share(placement: Placement, timing: Timing) -> float:
        state, action = placement.cells(episodes)
        row = timing.due(episodes, busy) * changes.size + state * width
        expected = (row + action)[:horizon]
        if placement.hides_last_step:
            any_action = row[:horizon][episodes.remaining[:horizon] == 0, None] + np.arange(width)
            expected = np.append(expected, any_action)
        ordered = np.sort(expected)
        found = ordered[np.minimum(np.searchsorted(ordered, seen), len(ordered) - 1)]
        return float(np.mean(found == seen))

    best = replace(likeliest, backward=False, reads_early=False)
    most = share(OWN_CELL, best)
    for timing in TIMINGS:
        if most == 1:
            break
        # Where each step changes many cells, as with traces or replay, every timing fits some.
        tried = share(OWN_CELL, timing)
        if tried > most * (1 if tried >= _NEARLY_ALL and not timing.batched else 1.2):
            best, most = timing, tried
    for timing, placement in product(TIMINGS[:3], MISPLACEMENTS) if most < 1 else ():
        # One that accepts any action at the end could also absorb a few legitimate extra updates.
        margin = _CLEAR_GAIN if placement.hides_last_step else _FEWEST_CHANGES / len(seen)
        if share(placement, timing) >= max(_NEARLY_ALL, most + margin):
            return Layout(placement, timing)
    if most >= _NEARLY_ALL:
        return Layout(timing=best)
    if len(busy) >= _NEARLY_ALL * len(after):
        observed = _observed_layout(episodes.steps, after, *np.divmod(cell, width), changes, width)
        if observed is not None:
            return observed
    return Layout(timing=best)


def _observed_layout(
    steps: Steps, after: Indices, row: Indices, column: Indices, changes: Changes, width: int
) -> Layout | None:
    """One cell changes at each step. See whether its row or its column is the step's own."""
    own_row, own_column = steps.state[after] == row, steps.action[after] == column
    state, action = steps.state.copy(), steps.action.copy()
    alone = np.bincount(changes.after)[changes.after] == 1
    state[changes.after[alone]], action[changes.after[alone]] = np.divmod(
        changes.cell[alone] % changes.size, width
    )
    state[after], action[after] = row, column
    if own_row.mean() >= _NEARLY_ALL > own_column.mean():
        return Layout(Placement(lambda _: (state, action), OTHER_ACTION, is_observed=True))
    if own_column.mean() < _NEARLY_ALL or len(np.unique(column)) < 2:
        return None
    rows = np.full(changes.size // width, UNKNOWN_STATE)
    for acted_in in np.unique(steps.state[after]):
        rows[acted_in] = commonest(row[steps.state[after] == acted_in])[0]
    if np.any(rows[steps.state[after]] != row):
        return Layout(Placement(lambda _: (state, action), OTHER_ROW, is_observed=True))
    used = rows[rows != UNKNOWN_STATE]
    shared = len(np.unique(used)) < len(used)
    return Layout(replace(OWN_CELL, fault=SHARED_KEY if shared else None), rows=rows)
