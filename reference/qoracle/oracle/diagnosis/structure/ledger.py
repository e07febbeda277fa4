"""For each step: the cell that it updates, the value before and after, and the table then."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from qoracle.oracle.diagnosis.grouping import commonest
from qoracle.oracle.diagnosis.structure.changes import Changes
from qoracle.oracle.diagnosis.structure.episodes import Episodes
from qoracle.oracle.diagnosis.structure.layout import Layout
from qoracle.oracle.diagnosis.structure.precision import precision_of
from qoracle.oracle.diagnosis.structure.timing import PROMPT
from qoracle.oracle.diagnosis.structure.versions import Versions
from qoracle.oracle.inference.evidence.trace import Flags, Floats, Indices, Trace


class Ledger:
    """A trace's changes, matched to its steps under one layout.

    Attributes:
        cell: The cell that each step updates. Under a double method it may be the second table's.
        rank: When each update is applied, as a number that orders all writes.
        is_last: No other step updates the same cell later among the updates applied together.
        strays: Which of the changes no step accounts for.
        judged: The steps whose own update can be told from all others, outside evaluation.
        default: What a lazy table gives for a cell that it does not hold; NaN if unknown.
    """

    def __init__(
        self,
        trace: Trace,
        episodes: Episodes,
        changes: Changes,
        layout: Layout,
        default: float | None = None,
    ) -> None:
        self.trace, self.changes, self.layout = trace, changes, layout
        if layout.rows is not None:
            episodes = Episodes(layout.rekeyed(trace.steps))
        self.episodes, self.steps = episodes, episodes.steps
        self.width, self.size = len(trace.actions), changes.size
        self.double = len(changes.initial) > changes.size
        count = len(self.steps)
        self.stride = count + 3
        state, action = layout.placement.cells(episodes)
        self.pair = state * self.width + action
        self.due = layout.timing.due(episodes, np.unique(changes.after[~changes.creates]))
        turn = np.arange(count, 0, -1) if layout.timing.backward else np.arange(1, count + 1)
        self.rank = self.due * self.stride + turn
        self.read_rank = np.arange(count) * self.stride if layout.timing.reads_early else self.rank

        change, alone, is_last = self._match()
        seen = change >= 0
        self.cell = np.where(seen, np.append(changes.cell, 0)[change], self.pair)
        unmatched = np.ones(len(changes.cell), bool)
        unmatched[change[seen]] = False
        self.strays: Flags = unmatched & changes.real
        initial = self._initial(unmatched & changes.creates, default)
        extra = unmatched & ~changes.creates
        value = np.where(is_last, np.append(changes.value, np.nan)[change], np.nan)
        stray_rank = changes.after * self.stride + count + 1 + changes.after_reset
        writes = [
            (self.cell[seen], self.rank[seen], value[seen]),
            (changes.cell[extra], stray_rank[extra], changes.value[extra]),
        ]
        self.versions = Versions.of(initial, writes)
        # Two updates of one cell that are applied together can cancel, and hide what lay between.
        if (hidden := ~seen & ~alone).any():
            cell, rank = self.cell[hidden], self.rank[hidden]
            restored = np.where(is_last[hidden], self.versions.read(cell, rank), np.nan)
            self.versions = Versions.of(initial, [*writes, (cell, rank, restored)])
        self.old = self.versions.read(self.cell, self.rank)
        self.new = np.where(seen, value, self.old)
        self.moved: Flags = seen & is_last & (self.new != self.old)
        self.is_last = is_last
        self.learning = self._learning()
        self.judged: Flags = self.learning & alone & ~episodes.past_the_end
        if layout.placement.is_observed:
            self.judged &= seen
        if layout.placement.hides_last_step:
            self.judged &= episodes.remaining > 0
            self.strays[:] = False
        if self.double:
            self.judged &= seen | self._surely_skipped()
        if trace.continues and layout.timing != PROMPT:
            self.judged &= episodes.number != episodes.number[0]
            self.strays &= changes.after > episodes.last[0] + layout.timing.lag % self.stride
        self.precision = precision_of(trace, self.new[self.moved])

    def remade(self, layout: Layout, default: float, masked: bool | None = None) -> "Ledger":
        """The same changes under another layout or default, or with the mask known to be read."""
        episodes = self.episodes if layout.rows is None else Episodes(self.trace.steps)
        trace = self.trace if masked is None else replace(self.trace, consults_mask=masked)
        return Ledger(trace, episodes, self.changes, layout, default)

    def _match(self) -> tuple[Indices, Flags, Flags]:
        """Each step's change or -1; whether no other step shares it; whether it writes last."""
        changes = self.changes
        expected = self.due * self.size + self.pair
        observed = changes.after * self.size + changes.cell % self.size
        # Under a double method, a read may create the cell in the table that was not updated.
        order = np.lexsort((changes.creates & (changes.value == 0), observed))
        ordered = np.append(observed[order], -1)
        place = np.searchsorted(ordered[:-1], expected)
        change = np.where(ordered[place] == expected, np.append(order, -1)[place], -1)
        if self.layout.timing == PROMPT:
            return change, np.ones(len(change), bool), np.ones(len(change), bool)
        turns = np.lexsort((self.rank, expected))
        differs = np.diff(expected[turns]) != 0
        is_first, is_last = np.ones((2, len(turns)), bool)
        is_first[turns[1:]], is_last[turns[:-1]] = differs, differs
        return change, is_first & is_last, is_last

    def _initial(self, created_by_reads: Flags, default: float | None) -> Floats:
        initial = self.changes.initial.copy()
        born = self.changes.value[created_by_reads]
        initial[self.changes.cell[created_by_reads]] = born
        self.lacks_cells = bool(np.isnan(initial).any())
        known = initial[np.isfinite(initial)]
        self.default_is_guessed = self.lacks_cells and default is None and len(known) < 2
        if default is None:
            usual, times = commonest(known) if len(known) > 1 else (0.0, 0)
            default = float(usual) if times >= 0.9 * len(known) or len(known) < 2 else np.nan
        self.default = default
        return np.where(np.isnan(initial), default, initial)

    def _learning(self) -> Flags:
        """Leave out evaluation episodes, and whatever precedes or follows all learning."""
        moved = self.moved.nonzero()[0]
        if not len(moved):
            return np.zeros(len(self.steps), bool)
        number, index = self.episodes.number, np.arange(len(self.steps))
        learning: Flags = np.bincount(number, self.moved)[number] > 0
        # The very last step counts if it ends its episode, as a rare ending may be all there is.
        finished = self.steps.terminated | self.steps.truncated
        wraps_up = finished & (self.episodes.previous == moved[-1])
        within: Flags = (moved[0] <= index) & ((index <= moved[-1]) | wraps_up)
        return learning & within & (self.due < len(index))

    def _surely_skipped(self) -> Flags:
        """Neither table moved, though termination gave both a target that they do not hold."""
        both = self.versions.read(self.pair[:, None] + [0, self.size], self.rank[:, None])
        apart = ~np.isclose(both, self.steps.reward[:, None], rtol=1e-3).any(axis=1)
        skipped: Flags = self.steps.terminated & apart
        return skipped

    def rows(self, state: Indices, rank: Indices, side: Indices | int = 0) -> Floats:
        """The states' rows just before the ranks; NaN for a state that is not known."""
        first = side * self.size + np.maximum(state, 0) * self.width
        rows = self.versions.read(first[:, None] + np.arange(self.width), rank[:, None])
        rows[state < 0] = np.nan
        return rows

    @cached_property
    def visits_before(self) -> Indices:
        """How often each pair was tried before this trace."""
        earlier = self.trace.visits_before
        return np.zeros(self.size, np.intp) if earlier is None else earlier.ravel()

    @cached_property
    def first_tried(self) -> Indices:
        """The rank of each pair's first update."""
        first = np.where(self.visits_before > 0, -1, np.iinfo(np.intp).max)
        np.minimum.at(first, self.pair[self.learning], self.rank[self.learning])
        return first

    @cached_property
    def first_held(self) -> Indices:
        """The rank from which a lazy table surely held each pair."""
        changes = self.changes
        first = np.where(np.isnan(changes.initial), np.iinfo(np.intp).max, -1)
        first[changes.cell[changes.creates]] = (changes.after[changes.creates] + 1) * self.stride
        return first[: self.size]

    @cached_property
    def copies(self) -> dict[str, Versions]:
        """The other tables by name, with one rank for each step."""
        copies = {}
        for other in self.trace.others:
            changes = Changes.of(other)
            initial = np.where(np.isnan(changes.initial), self.default, changes.initial)
            copies[other.name] = Versions(initial, changes.cell, changes.after, changes.value)
        return copies
