"""Two players who take turns: whose turn it is in the state that an update looks ahead to."""

from collections.abc import Hashable
from typing import TYPE_CHECKING

from qoracle.oracle.faults import successors
from qoracle.oracle.judging.check import Check
from qoracle.oracle.judging.matching import NEARLY_ALL
from qoracle.oracle.judging.updates import Update

if TYPE_CHECKING:
    from qoracle.oracle.judging.learner import Learner

# By then a learner whose next states can be learned at all has learned some of them.
_ENOUGH_UPDATES = 500


class Games(Check):
    def __init__(self, learner: "Learner") -> None:
        super().__init__(learner)
        self._links = self._turns = self._paid_on_the_way = 0
        self._stays = False
        self._helped: Update | None = None
        self._unlearned: set[Hashable] | None = set()
        self._looking: Update | None = None

    def see(self, update: Update) -> None:
        if (
            self._unlearned is not None
            and update.discount
            and (after := update.next_state) is not None
        ):
            self._unlearned.add(after)
            self._looking = update
            if any(after in side for side in self.memory.rows) or update.state in self._unlearned:
                self._unlearned = None

    def link(self, earlier: Update, later: Update) -> None:
        if earlier.next_state != later.state:
            return
        self._links += 1
        if earlier.state == later.state:
            self._stays = True
        if earlier.reward:
            self._paid_on_the_way += 1
        if later.turns - earlier.turns == 1:
            self._turns += 1
            if (
                self._helped is None
                and earlier.discount > 0
                and earlier.side == later.side
                and earlier.next_value()
            ):
                self._helped = earlier

    def may_be_a_game(self) -> bool:
        """Turns were seen to alternate, or else nothing speaks against it."""
        if any(lane.is_stock for lane in self.experience.lanes.values()):
            return False
        return self._alternates() or not (self._stays or self._paid_on_the_way > self._links / 10)

    def _alternates(self) -> bool:
        return self._links > 0 and self._turns >= NEARLY_ALL * self._links and not self._stays

    def has_seen_enough(self) -> bool:
        return self._unlearned is None

    def conclude(self) -> None:
        update, operators = self._helped, self.learner.operators
        is_stock = any(lane.is_stock for lane in self.experience.lanes.values())
        if update is not None and self._alternates() and operators.minimum is None and not is_stock:
            required = update.with_operands(discount=-update.discount)
            self.suspicions.accuse(successors.OPPONENTS_MAXIMUM, update, required)
        update = self._looking
        if (
            self._unlearned
            and update is not None
            and self.learner.count >= _ENOUGH_UPDATES
            and not self.suspicions.findings
            and update.read is not None
            and update.read.side == update.side
            and len(self._unlearned) > 1
        ):
            fault = successors.OPPONENTS_MAXIMUM if update.turns else successors.ANOTHER_ROW
            self.suspicions.accuse_of_value(
                fault,
                update,
                "a row that this learner updates",
                "updates that read a row which it never does",
                self.learner.count,
            )
