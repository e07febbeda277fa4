"""One possible table over one stretch: how it began, and each change that was seen."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from qoracle.oracle.inference.evidence.snapshots import Change, Snapshot, as_array
from qoracle.oracle.watching.candidates import Candidate
from qoracle.oracle.watching.moves import frozen

# The work of a full look, where 1 is all else that a closely watched step costs.
_CELL_COST = 1 / 10_000
_ROW_COST = 1 / 25


class Update(NamedTuple):
    """A cell's new value after a move. `old` is None where a lazy table did not hold it."""

    move: int
    row: Any
    column: Any
    old: float | None
    value: float


class Record:
    """A table from the step at which it was found, or made afresh, until it was replaced.

    A state's row is named as `Snapshot` names it; its key is the script's own name for it. The
    two differ only in an array with more than two axes.

    Attributes:
        start: The first move of the stretch that it covers.
        end: The move after its last one; None while it lasts.
        afresh: It was seen to replace another table.
        rebound: The script replaces the object as it learns, so its identity says nothing.
        changes: The moment, the row, the column and the value.
        lines: The file and the line that wrote a cell, by move, row and column, where traced.
    """

    def __init__(self, candidate: Candidate, table: Any, start: int, afresh: bool = False) -> None:
        self.candidate = candidate
        self.table = self.first_table = table
        self.start = start
        self.end: int | None = None
        self.afresh = afresh
        self.rebound = False
        self.names: Sequence[Candidate] = (candidate,)
        self.changes: list[tuple[int, Hashable, Hashable, float]] = []
        self.lines: dict[tuple[int, Hashable, Hashable], tuple[str, int]] = {}
        self.now = Snapshot()
        self.now.begin(self.viewed(table))
        self.initial = self.now.copy()
        is_array = self.now.array is not None
        self.axes: tuple[int, ...] = as_array(self.viewed(table)).shape[:-1] if is_array else ()
        self._array_cost: float = self.now.array.size * _CELL_COST if is_array else 0.0
        self._width: int = self.now.array.shape[1] if is_array else 0

    @property
    def name(self) -> str:
        """What the script calls it."""
        return self.candidate.name

    @property
    def cost(self) -> float:
        """The work of one full look."""
        return self._array_cost or self.now.entries * _ROW_COST

    def viewed(self, table: Any) -> Any:
        """The object in a layout that a snapshot reads."""
        view = self.candidate.view
        return table if view is None else view(table)

    def look(self, near: Collection[Any] | None = None) -> list[Change]:
        """What has changed since the last look; only at these keys, if any are given."""
        view = self.candidate.view
        table = self.table if view is None else view(self.table)
        return self.now.changes(table, self.rows(near) if near and self.axes else near)

    def rows(self, keys: Collection[Any]) -> Collection[Any]:
        """The rows that those keys name, leaving out what cannot be a key."""
        return {row for row in map(self.row, keys) if row is not None} if self.axes else keys

    def row(self, key: Any) -> Any:
        """The row that a key names; None if an array has none."""
        if not self.axes:
            return key
        parts = key if type(key) is tuple else (key,)
        if len(parts) != len(self.axes):
            return None
        row = 0
        for part, size in zip(parts, self.axes, strict=True):
            if not isinstance(part, int | float) or not -size <= part < size or part % 1:
                return None
            row = row * size + int(part) % size
        return row

    def key(self, row: Any) -> Any:
        """The script's own name for a row."""
        return frozen(np.unravel_index(row, self.axes) if len(self.axes) > 1 else row)

    def value(self, row: Any, column: Any) -> Any:
        """What one cell holds at present."""
        if self.axes:
            return as_array(self.viewed(self.table)).item(row * self._width + column)
        if type(column) is int and type(self.table) in (dict, defaultdict):
            held = self.table.get(row)
            if type(held) in (list, np.ndarray):
                return held[column]
        self.look((row,))
        return self.now.cells(row).get(column)

    def has_shrunk(self) -> bool:
        """Whether a lazy table has been emptied."""
        return not self.axes and not self.candidate.view and len(self.table) < self.now.entries

    def wiped_by(self, changes: Sequence[Change]) -> bool:
        """Whether these changes, not yet noted, left a table blank that had been learned in."""
        if not changes or any(value != changes[0][2] for *_, value in changes):
            return False
        blank = changes[0][2]
        if (len(changes) == 1 and blank != 0) or not is_blank(self.now):
            return False
        return any(value != blank for *_, value in self.changes) or not is_blank(self.initial)

    @cached_property
    def updates(self) -> list[Update]:
        """The changes that are more than a lazy table's new cells, once the stretch has ended."""
        latest = {change[:3]: change[3] for change in self.changes}
        held: dict[Hashable, dict[Hashable, float]] = {}
        found = []
        for (moment, row, column), value in latest.items():
            if row not in held:
                held[row] = dict(self.initial.cells(row))
            found.append(Update(moment // 2, row, column, held[row].get(column), value))
            held[row][column] = value
        firsts = Counter(update.value for update in found if update.old is None)
        default = 0 if 0 in firsts else max(firsts, key=firsts.__getitem__, default=0)
        return [u for u in found if u.value != (default if u.old is None else u.old)]

    @cached_property
    def lone_updates(self) -> list[Update]:
        """The updates that were the only one after their move."""
        counts = Counter(update.move for update in self.updates)
        return [update for update in self.updates if counts[update.move] == 1]


def is_blank(snapshot: Snapshot) -> bool:
    """Whether every cell holds the same value."""
    values = snapshot.values()
    return bool((values == values[:1]).all())
