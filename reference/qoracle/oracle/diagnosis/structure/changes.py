"""The changes seen in a learner's table, or in both tables of a double method."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from qoracle.oracle.inference.evidence.trace import Flags, Floats, History, Indices, Trace

_FEWEST_TURNS = 4


@dataclass(frozen=True)
class Changes:
    """Changes in the order seen. Cells are numbered row by row; a second table follows the first.

    Attributes:
        size: The number of cells in one table.
        after: The step after which each change was seen.
        after_reset: It was seen only once the next episode had begun.
    """

    names: tuple[str, ...]
    initial: Floats
    size: int
    cell: Indices
    after: Indices
    after_reset: Flags
    value: Floats

    @classmethod
    def of(cls, *tables: History) -> "Changes":
        """The changes of one table or two."""
        size, width = tables[0].initial.size, tables[0].initial.shape[1]
        moment = np.concatenate([table.moment for table in tables])
        order = np.argsort(moment, kind="stable")
        cells = [side * size + t.state * width + t.action for side, t in enumerate(tables)]
        return cls(
            tuple(table.name for table in tables),
            np.concatenate([table.initial.ravel() for table in tables]),
            size,
            np.concatenate(cells)[order],
            moment[order] // 2,
            moment[order] % 2 == 1,
            np.concatenate([table.value for table in tables])[order],
        )

    @cached_property
    def _earlier(self) -> Indices:
        order = np.argsort(self.cell, kind="stable")
        earlier = np.full(len(order), -1)
        again = self.cell[order[1:]] == self.cell[order[:-1]]
        earlier[order[1:][again]] = order[:-1][again]
        return earlier

    @cached_property
    def before(self) -> Floats:
        """The value that each change replaced."""
        return np.where(self._earlier < 0, self.initial[self.cell], self.value[self._earlier])

    @cached_property
    def creates(self) -> Flags:
        """The change is a lazy table's first sight of the cell, which may be a mere read."""
        creates: Flags = (self._earlier < 0) & np.isnan(self.before)
        return creates

    @cached_property
    def real(self) -> Flags:
        """The change replaces one number by another. Minus infinity marks an illegal action."""
        real: Flags = np.isfinite(self.before + self.value) & (self.before != self.value)
        return real


def partner_of(trace: Trace) -> History | None:
    """The other table of a double method: the one that changes when this one does not."""
    assert trace.table is not None
    own = Changes.of(trace.table) if trace.others else None
    for other in trace.others:
        assert own is not None
        theirs = Changes.of(other)
        turns, own_turns = (np.unique(c.after[c.real]) for c in (theirs, own))
        counts = np.all(theirs.value[theirs.real] - theirs.before[theirs.real] == 1)
        flags = np.isin(theirs.value, (0, 1)).all() and not np.isin(own.value, (0, 1)).all()
        if min(len(turns), len(own_turns)) < _FEWEST_TURNS or counts or flags:
            continue
        cells, own_cells = (c.after[c.real] * c.size + c.cell[c.real] for c in (theirs, own))
        alike = len(own_cells) / 4 < len(cells) < 4 * len(own_cells)
        copied = np.isin(theirs.value[theirs.real], own.value).mean() > 0.95
        apart = np.isin(cells, own_cells).mean() < 0.5
        if alike and apart and not (copied and len(cells) > 1.5 * len(turns)):
            return other
    return None
