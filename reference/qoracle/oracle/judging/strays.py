"""Writes that are no update. They show when a cell no longer holds what its last update left."""

from collections.abc import Hashable
from typing import TYPE_CHECKING

from qoracle.oracle.evidence import Backup
from qoracle.oracle.faults import Fault, tables
from qoracle.oracle.judging.check import SEVERAL, Check
from qoracle.oracle.judging.forms import is_close
from qoracle.oracle.judging.memory import Cell
from qoracle.oracle.judging.updates import Update

if TYPE_CHECKING:
    from qoracle.oracle.judging.learner import Learner

UNSEEN_WRITES = (
    "Learned values were changed by code that could not be followed, such as a library's or "
    "another process's. Make each update a plain assignment to the table."
)
_MOST_KEPT = 200


class Strays(Check):
    """Attributes:
    wipes: Each time that the table went back to its first values, with the episodes until then.
    """

    def __init__(self, learner: "Learner") -> None:
        super().__init__(learner)
        self.wipes: list[tuple[Update, Backup, int]] = []
        self._jumps: list[tuple[Update, Backup]] = []
        self._terminal: set[Hashable] = set()
        self._wiped: list[dict[Hashable, dict[Hashable, Cell]]] = []
        self._kept = 0
        self.source = ""

    def see(self, update: Update) -> None:
        last = update.last
        if last is not None and last.terminated and self.learner.has_live_endings:
            self._terminal.add(self.matching.key_of(last.next_state))
        cell = self.memory.cells(update.side, update.state).get(update.action)
        held = update.before if update.held is None else update.held
        if cell is None:
            self._after_a_wipe(update, held)
            return
        if held == cell.value:
            self._kept += held != cell.first_value
        elif held == held and not is_close(held, cell.value):
            self._jumped(update, cell, held)

    def _after_a_wipe(self, update: Update, held: float) -> None:
        """If another cell still has what it learned, no new run began: one cell was overwritten."""
        rows = self._wiped[update.side] if update.side < len(self._wiped) else {}
        cell = rows.get(update.state, {}).get(update.action)
        if cell is not None and cell.first_value != held == cell.value and self.wipes:
            self._jumps.append(self.wipes.pop()[:2])
            self._wiped = []

    def _jumped(self, update: Update, cell: Cell, held: float) -> None:
        # Setting a terminal state's row is a mask by other means, and faint traces are not sent.
        if update.state in self._terminal or (update.spread and abs(held - cell.value) < 1e-4):
            return
        shown = Backup(
            update.state, update.action, cell.value, held, 0.0, 0.0, (0.0,), (), source=self.source
        )
        if held == cell.first_value:
            self._wiped = self.memory.rows
            self.memory.forget()
            if len(self.wipes) < _MOST_KEPT:
                self.wipes.append((update, shown, self.learner.episodes()))
        elif len(self._jumps) < _MOST_KEPT:
            self._jumps.append((update, shown))

    def conclude(self) -> None:
        if self.suspicions.has("storage", "not-finite"):
            return
        if self.wipes:
            self._conclude_wipes()
        if not self._jumps:
            return
        pairs = [(shown.before, shown.after) for _, shown in self._jumps]
        ratios = {round(after / before, 6) for before, after in pairs[:SEVERAL] if before}
        shrinks = len(pairs) >= 2 * SEVERAL and all(
            0 <= after / before < 1 for before, after in pairs if before
        )
        is_scaled = len(pairs) >= SEVERAL and (shrinks or len(ratios) == 1)
        if is_scaled or self.source or self.learner.is_probed:
            self._accuse(tables.TABLE_REWRITTEN, *self._jumps[0])
        else:
            self.suspicions.doubts[UNSEEN_WRITES] = None

    def _conclude_wipes(self) -> None:
        """A script may wipe its table between runs, but no run lasts only an episode or two."""
        update, shown, episodes = self.wipes[-1]
        if len(self.wipes) >= SEVERAL and not self._kept:
            self._accuse(tables.WRITE_LOST, update, shown)
        elif self.learner.is_probed or (
            len(self.wipes) >= SEVERAL and episodes <= 3 * len(self.wipes)
        ):
            self._accuse(tables.TABLE_RESET, *self.wipes[0][:2])

    def _accuse(self, fault: Fault, update: Update, shown: Backup) -> None:
        self.suspicions.accuse(fault, update, shown)
