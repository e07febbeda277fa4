"""The judge's own copy of a table, as far as the writes and the reads have shown it."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

from qoracle.oracle.judging.updates import Read, Update

# The first writes come before the recorder knows the table, so they may lack some origins.
FIRST_WRITES_UNSURE = 2


@dataclass(slots=True)
class Cell:
    """A pair that has been learned.

    Attributes:
        outcome: The reward and the next state of its last update.
    """

    value: float
    first_value: float
    visits: int = 0
    outcome: Any = None
    was_overwritten: bool = False


class Memory:
    """Attributes:
    rows: The learned cells of each side of the table, by state and action.
    reads: The latest read of each whole row.
    """

    def __init__(self) -> None:
        self.rows: list[dict[Hashable, dict[Hashable, Cell]]] = [{}]
        self.reads: dict[tuple[int, Hashable], Read] = {}
        self.actions: set[Hashable] = set()
        self.outcomes_vary = False
        self._first_values: Counter[float] = Counter()

    def cells(self, side: int, state: Hashable) -> dict[Hashable, Cell]:
        """The learned cells of a row."""
        return self.rows[side].get(state, {}) if side < len(self.rows) else {}

    def write(
        self, side: int, state: Hashable, action: Hashable, before: float, after: float
    ) -> Cell:
        """Note a cell's new value."""
        while side >= len(self.rows):
            self.rows.append({})
        row = self.rows[side].get(state)
        if row is None:
            row = self.rows[side][state] = {}
        cell = row.get(action)
        if cell is None:
            cell = row[action] = Cell(after, before)
            self.actions.add(action)
            if len(self._first_values) < 8 * FIRST_WRITES_UNSURE:
                self._first_values[before] += 1
        cell.value = after
        return cell

    def learn(self, update: Update) -> None:
        """Note an update."""
        cell = self.write(update.side, update.state, update.action, update.before, update.after)
        read = update.read
        outcome = update.reward, read.state if read and update.discount else None
        if cell.outcome != outcome:
            if cell.visits and cell.outcome[1] != outcome[1]:
                self.outcomes_vary = True
            cell.outcome = outcome
        cell.visits += 1
        cell.was_overwritten = not update.form.olds
        if read is not None and read.values:
            self.reads[read.side, read.state] = read

    def forget(self) -> None:
        """The table has been wiped."""
        self.rows, self.reads = [{}], {}

    @property
    def first_value(self) -> float | None:
        """The value with which every cell began, if they all began alike."""
        if not self._first_values:
            return None
        ((value, times),) = self._first_values.most_common(1)
        others = self._first_values.total() - times
        return value if others <= FIRST_WRITES_UNSURE and times > 2 * others else None

    @property
    def starts_off_zero(self) -> bool:
        """Whether the table began with values other than 0."""
        return self._first_values[0.0] * 2 < self._first_values.total()

    def row(self, side: int, state: Hashable) -> dict[Hashable, float] | None:
        """A whole row as it now stands, or None if some of it has never been seen."""
        learned = {action: cell.value for action, cell in self.cells(side, state).items()}
        read, first = self.reads.get((side, state)), self.first_value
        if read is not None and (read.actions is None or first is None or self.has_own_moves):
            row: dict[Hashable, float] = dict(read.row().items())
            return row | learned
        return None if first is None else dict.fromkeys(self.actions, first) | learned

    has_own_moves = False
    """Whether its maxima run over moves that differ from state to state."""
