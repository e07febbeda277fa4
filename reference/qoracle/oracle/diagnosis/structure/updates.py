"""Some of a ledger's updates, with everything that a right or a wrong rule might read."""

from functools import cached_property

import numpy as np

from qoracle.oracle.diagnosis.structure.episodes import NO_STEP, Ending
from qoracle.oracle.diagnosis.structure.ledger import Ledger
from qoracle.oracle.diagnosis.structure.timing import WHOLE_EPISODE
from qoracle.oracle.inference.evidence.trace import UNKNOWN_STATE, Flags, Floats, Indices

LONGEST_WINDOW = 256
_NEAR_OVERFLOW = 1e20
_MOST_CELLS_SCANNED = 10**6


class Updates:
    """The updates of the steps at `index`, whose targets each span up to `horizon` steps.

    Attributes:
        length: How many steps each window spans. It stops where its episode does.
        last: The window's last step, whose next state is the one to bootstrap from.
    """

    def __init__(self, ledger: Ledger, index: Indices, horizon: int = 1) -> None:
        self.ledger, self.index, self.horizon = ledger, index, horizon
        self.steps, self.episodes = ledger.steps, ledger.episodes
        self.old, self.new = ledger.old[index], ledger.new[index]
        self.length = np.minimum(self.episodes.remaining[index] + 1, horizon)
        self.last = index if horizon == 1 else self.episodes.shifted(index, self.length - 1)
        self.ending = self.episodes.ending[self.last]

    def __len__(self) -> int:
        return len(self.index)

    def where(self, chosen: Flags | Indices) -> "Updates":
        """Those that are chosen."""
        return Updates(self.ledger, self.index[chosen], self.horizon)

    @cached_property
    def terminal(self) -> Flags:
        """The window ends in termination."""
        return self.steps.terminated[self.last]

    @cached_property
    def plain(self) -> Flags:
        """No end flag can have a bearing. Monte Carlo has only whole episodes to offer."""
        plain: Flags = self.ending == Ending.NONE
        return self.ending == Ending.TERMINATED if self.horizon == WHOLE_EPISODE else plain

    @cached_property
    def window(self) -> Indices:
        """The steps of each window, padded with `NO_STEP`."""
        if self.horizon == 1:
            return self.index[:, None]
        offsets = np.arange(self.length.max(initial=1))
        return self.episodes.shifted(self.index[:, None], offsets)

    def rows(self, state: Indices, *, partner: bool = False) -> Floats:
        """Rows of the table that is updated, or of its partner, as each update found them."""
        side = (self.ledger.cell[self.index] >= self.ledger.size) ^ partner
        return self.ledger.rows(state, self.ledger.read_rank[self.index], side.astype(np.intp))

    @cached_property
    def action(self) -> Indices:
        """The action of the step that is learned from."""
        return self.steps.action[self.index]

    @cached_property
    def next_state(self) -> Indices:
        """The state to bootstrap from."""
        return self.steps.next_state[self.last]

    @cached_property
    def next_row(self) -> Floats:
        """Its row."""
        return self.rows(self.next_state)

    @cached_property
    def partner_row(self) -> Floats:
        """Its row in the other table of a double method."""
        return self.rows(self.next_state, partner=True)

    @cached_property
    def partner_old(self) -> Floats:
        """The updated cell's value in the other table of a double method."""
        cell = (self.ledger.cell[self.index] + self.ledger.size) % (2 * self.ledger.size)
        return self.ledger.versions.read(cell, self.ledger.rank[self.index])

    @cached_property
    def next_legal(self) -> Flags:
        """Its legal actions, as far as the learner knows them."""
        legal = self.steps.next_legal[self.last]
        return np.ones_like(legal) if self.ledger.trace.consults_mask is False else legal

    @cached_property
    def next_action(self) -> Indices:
        """The action played there, or `NO_STEP`."""
        following = self.episodes.following[self.last]
        return np.where(following == NO_STEP, NO_STEP, self.steps.action[following])

    @cached_property
    def next_cells(self) -> Indices:
        """The pairs of the next state."""
        width = self.ledger.width
        cells: Indices = np.maximum(self.next_state, 0)[:, None] * width + np.arange(width)
        return cells

    def next_flags(self, first_rank: Indices) -> Flags:
        """Which pairs of the next state had reached their given rank at the time."""
        return first_rank[self.next_cells] <= self.ledger.read_rank[self.index, None] - 1

    def largest_of(self, first: Indices, stride: int) -> Floats:
        """The largest of every so many cells of the table; NaN past what is quick to read."""
        ledger, maxima = self.ledger, np.full(len(self), np.nan)
        offsets = np.arange(0, ledger.size, stride)
        read = slice(_MOST_CELLS_SCANNED // len(offsets))
        rank = ledger.read_rank[self.index[read], None]
        maxima[read] = np.fmax.reduce(
            ledger.versions.read(first[read, None] + offsets, rank), axis=1
        )
        return maxima

    @cached_property
    def table_maximum(self) -> Floats:
        """The largest value in the table."""
        return self.largest_of(np.zeros(len(self), np.intp), 1)

    @cached_property
    def column_maximum(self) -> Floats:
        """The largest value that the action has in any state."""
        return self.largest_of(self.action, self.ledger.width)

    def after_reset(self) -> "Updates":
        """The same updates, taking the next episode's start for the next state."""
        leaked = self.where(np.arange(len(self)))
        start = np.minimum(self.last + 1, len(self.steps) - 1)
        known = start > self.last
        leaked.next_state = np.where(known, self.steps.state[start], UNKNOWN_STATE)
        leaked.next_legal = self.steps.legal[start] | ~self.next_legal.any(axis=1, keepdims=True)
        leaked.next_action = np.full(len(self), NO_STEP)
        return leaked

    def copy_rows(self, name: str) -> list[Floats]:
        """The next state's row in another table, before and after any refresh at that step."""
        due = self.ledger.due[self.index, None]
        versions = self.ledger.copies[name]
        return [versions.read(self.next_cells, due + later) for later in (0, 1)]


def judged_updates(ledger: Ledger, horizon: int, judged: Flags) -> Updates:
    """The updates that can be judged with this horizon."""
    # In a live table, minus infinity marks an illegal action. In a log it is an update's result.
    leaps = ledger.trace.is_log & np.isinf(ledger.new) & (abs(ledger.old) < _NEAR_OVERFLOW)
    usable = judged & np.isfinite(ledger.old) & (np.isfinite(ledger.new) | leaps)
    if horizon == WHOLE_EPISODE:
        usable &= ledger.episodes.remaining < LONGEST_WINDOW
    return Updates(ledger, usable.nonzero()[0], horizon)
