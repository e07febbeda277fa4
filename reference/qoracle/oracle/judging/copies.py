"""A second table: the other half of a double method, or a target table."""

from collections.abc import Hashable
from typing import TYPE_CHECKING

from qoracle.oracle.faults import successors
from qoracle.oracle.judging.check import Check
from qoracle.oracle.judging.forms import is_close
from qoracle.oracle.judging.updates import Update

if TYPE_CHECKING:
    from qoracle.oracle.judging.learner import Learner

# A copy that is refreshed less often than this, in a whole run, is as good as never refreshed.
_PATIENCE = 5_000
_UNREFRESHED = (
    "The target table was not refreshed in the updates that were seen. Let it run longer."
)


class Copies(Check):
    def __init__(self, learner: "Learner") -> None:
        super().__init__(learner)
        self._first_seen: dict[Hashable, dict[int, float]] = {}
        self.is_refreshed = False
        self._stale: Update | None = None
        self._other_maximum: Update | None = None
        self._reads_other = False

    def see(self, update: Update) -> None:
        read = update.read
        if read is None or read.side == update.side or not update.discount:
            return
        self._reads_other = True
        if read.operator == "max" and read.value:
            self._other_maximum = self._other_maximum or update
        if not self.is_refreshed:
            seen, row = self._first_seen.setdefault(read.state, {}), read.row()
            self.is_refreshed = not all(
                is_close(seen.setdefault(a, value), value) for a, value in row.items()
            )
            if self.memory.cells(update.side, read.state):
                self._stale = update

    def has_seen_enough(self) -> bool:
        return not self._reads_other or (self.is_refreshed and self._other_maximum is not None)

    def conclude_rule(self, rules: dict[str, Update], own_side: Update | None) -> None:
        """Settle the rule, given an update that bootstraps from the table that it writes."""
        claim, suspicions = self.learner.claim.rule, self.suspicions
        both_learn = sum(map(bool, self.memory.rows)) > 1
        if self._reads_other and not both_learn:
            self._conclude_target_table(rules)
        elif self._other_maximum is not None and (
            claim.startswith("double") or not self.learner.games.may_be_a_game()
        ):
            update = self._other_maximum
            suspicions.accuse_of_value(
                successors.OTHER_DOES_BOTH,
                update,
                "the other table's value of this table's best action",
                "the other table's maximum",
                update.next_value(),
            )
        if own_side is None or suspicions.has("double-not-double"):
            return
        if claim.startswith("double") and rules.keys() & {"q-learning", "double-q"}:
            suspicions.accuse_of_value(
                successors.EVALUATES_ITSELF,
                own_side,
                "the other table's value of the best action",
                "the same table's",
                own_side.next_value(),
            )
        elif claim == "dqn" and "q-learning" in rules:
            suspicions.accuse_of_value(
                successors.NO_TARGET_TABLE,
                own_side,
                "a value from a separate copy",
                "the online table's",
                own_side.next_value(),
            )

    def _conclude_target_table(self, rules: dict[str, Update]) -> None:
        update, suspicions = self._stale, self.suspicions
        suspicions.style["with a target table"] = None
        if not self.is_refreshed and update is not None:
            if self.learner.count >= _PATIENCE or self.learner.ran_to_the_end:
                is_double = "double-q" in rules and self.learner.claim.rule != "double-dqn"
                fault = successors.ONLY_ONE_UPDATED if is_double else successors.NEVER_REFRESHED
                suspicions.accuse_of_value(
                    fault,
                    update,
                    "a second table that follows the first",
                    "updates in which it never changed",
                    self.learner.count,
                )
            elif not self.learner.is_probed:
                suspicions.doubts[_UNREFRESHED] = None
        if "double-q" in rules:
            rules["double-dqn"] = rules.pop("double-q")
        elif "q-learning" in rules and self.learner.claim.rule == "dqn":
            rules["dqn"] = rules.pop("q-learning")
