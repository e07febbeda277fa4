"""What stands for the next state's value: which rule it makes the learner, or which fault."""

import math
from collections import Counter, deque
from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from qoracle.oracle.evidence import Backup
from qoracle.oracle.faults import Fault, batches, successors
from qoracle.oracle.judging.check import SEVERAL, Check
from qoracle.oracle.judging.forms import is_close, values_of
from qoracle.oracle.judging.updates import Read, Update

if TYPE_CHECKING:
    from qoracle.oracle.judging.learner import Learner

COSTS = "It takes the minimum, so what it learns from must be costs."
SEVERAL_STATES = (
    "Line {} looks ahead to several states at once, as a planner or a table of state values does. "
    "Check a planner as a function, `plan(P, gamma)`."
)
UNKNOWN_CHOICE = (
    "Line {} bootstraps from an action that is neither the best nor the next one played. If that "
    "is meant, it is a rule that qoracle does not know."
)
_NOT_THE_MAXIMUM = {
    "index": successors.INDEX_FOR_MAX,
    "mean": successors.MEAN_FOR_MAX,
    "sum": successors.SUM_FOR_MAX,
    "median": successors.OTHER_OPERATOR,
    "table": successors.WHOLE_TABLE,
    "across": successors.OVER_STATES,
    "rows": batches.WHOLE_BATCH,
}
# A batch reads its rows before it writes any, so a few of its best actions look out of date.
_STALE_SHARE = 0.02


@dataclass
class _Choices:
    """How one line picks the single cell that it bootstraps from.

    Attributes:
        misses: For each way of picking it, how often the line picked another.
    """

    informative: int = 0
    followed: int = 0
    misses: Counter[str] = field(default_factory=Counter)
    actions: set[Hashable] = field(default_factory=set)
    not_best: tuple[Update, Backup] | None = None
    not_played: tuple[Update, Backup] | None = None
    update: Update | None = None


class Operators(Check):
    """Attributes:
    rules: The rules that the learner's lines follow.
    """

    def __init__(self, learner: "Learner") -> None:
        super().__init__(learner)
        self.rules: dict[str, Update] = {}
        self.has_maximum = False
        self.minimum: Update | None = None
        self._choices: dict[tuple[object, bool], _Choices] = {}
        self._waiting: deque[Update] = deque()
        self._even: tuple[Fault, Update] | None = None
        self._own_side: Update | None = None

    def see(self, update: Update) -> None:
        read = update.read
        while (
            self._waiting
            and (last := self._waiting[0].last)
            and (last.following or last.is_last or len(self._waiting) > 64)
        ):
            earlier = self._waiting.popleft()
            if (
                last.following is not None
                and (played := self.matching.action_key(last.following)) is not None
            ):
                self._followed_by(earlier, played)
        if read is None or not update.discount:
            return
        if read.side == update.side and update.next_value():
            self._own_side = self._own_side or update
        if update.weights is not None:
            self._expectation(update)
        elif read.operator == "max":
            self.has_maximum = True
            if "q-learning" not in self.rules:
                self.rules["q-learning"] = update
        elif read.operator == "min":
            self.rules.setdefault("q-learning", update)
            if self.minimum is None or len(set(self.minimum.next_values)) < 2:
                self.minimum = update
        elif read.operator == "cell":
            self._single_cell(update, read)
        elif read.operator == "mean" and self.learner.claim.rule == "expected-sarsa":
            self.rules.setdefault("expected-sarsa", update)
        elif read.operator == "cells" or (read.operator == "across" and update.step is None):
            self.suspicions.doubts[SEVERAL_STATES.format(update.form.site.line)] = None
        elif read.operator != "index" or self._is_next(update):
            self._not_the_maximum(_NOT_THE_MAXIMUM[read.operator], update, read)

    def _is_next(self, update: Update) -> bool:
        """Whether an action's index was read in the next state, and is no part of a reward."""
        after = update.last and self.matching.key_of(update.last.next_state)
        is_next = self.matching.chain > 0.5 if after is None else after == update.next_state
        return self.learner.only_reads_indices and is_next and update.next_state != update.state

    def _not_the_maximum(self, fault: Fault, update: Update, read: Read) -> None:
        if fault in self.suspicions.findings:
            return
        if read.values:
            self.suspicions.accuse(
                fault, update, update.with_operands(next_values=list(read.row().values()))
            )
        elif (
            update.last is not None
            and (key := self.matching.key_of(update.last.next_state)) is not None
        ):
            self.suspicions.accuse(fault, update, self.learner.with_next_row(update, key))
        elif read.value:
            self.suspicions.accuse_of_value(
                fault, update, "the best of one row", "the best of several", read.value
            )

    def _expectation(self, update: Update) -> None:
        assert update.weights is not None
        reads = [update.read_of(leaf) for leaf in update.form.nexts]
        if len({read.state for read in reads}) > 1:
            self.suspicions.doubts[SEVERAL_STATES.format(update.form.site.line)] = None
            return
        if len({read.side for read in reads}) > 1:
            self._own_side = self._own_side or update
            self.rules.setdefault("q-learning", update)
            return
        # A sum of n values weighs n times as much as its one factor says.
        sizes = [len(read.values or ()) if read.operator == "sum" else 1 for read in reads]
        shares = [weight * size for weight, size in zip(update.weights, sizes, strict=True)]
        total = update.discount * sum(shares)
        update.weights = [weight / sum(shares) for weight in update.weights]
        update.discount = total
        inner = values_of(update.form.inner, update.numbers)
        if inner and not any(is_close(total, gamma) for gamma in (*inner, math.prod(inner))):
            gamma = math.prod(inner)
            self.suspicions.accuse(
                successors.WEIGHTS_SUM, update, update.with_operands(discount=gamma)
            )
            update.discount = gamma
        elif min(shares) < 0:
            self.suspicions.accuse_of_value(
                successors.misweighted("a weight of the expectation is negative"),
                update,
                "weights of 0 or more",
                "the lowest weight",
                min(shares),
            )
        is_even = all(read.operator == "cell" for read in reads) and is_close(
            min(shares), max(shares)
        )
        if not is_even and "expected-sarsa" not in self.rules:
            self.rules["expected-sarsa"] = update
            even = [
                share / sum(shares) * (len(reads) if read.operator == "cell" else 1)
                for share, read in zip(shares, reads, strict=True)
                if read.operator != "max"
            ]
            self.suspicions.parameters["epsilon"] = round(min(even, default=0.0), 6)
        elif is_even and len(set(update.next_values)) > 1:
            self._even = self._even or (successors.MEAN_FOR_MAX, update)

    def _single_cell(self, update: Update, read: Read) -> None:
        choices = self._choices.get(
            key := (update.form.nexts[0].position, read.side == update.side)
        )
        if choices is None:
            choices = self._choices[key] = _Choices(update=update)
        choices.actions.add(read.action)
        if update.is_first and update.last is not None and self.matching.action_keys is not None:
            self._waiting.append(update)
        if update.last is not None and update.last.terminated:
            return
        cells = self.memory.cells(update.side, read.state)
        cell = cells.get(read.action)
        picked = (
            read.value
            if read.side == update.side
            else cell.value
            if cell
            else self.memory.first_value
        )
        if picked is None or not cells or (cell and cell.value != picked):
            return
        values = [each.value for each in cells.values()]
        best, worst = max(values), min(values)
        if best == worst == picked:
            return
        choices.informative += 1
        misses = choices.misses
        if picked > worst:
            misses["worst"] += 1
        if read.action != update.action:
            misses["same"] += 1
        if picked < best:
            misses["best"] += 1
            if misses["here"] < SEVERAL:
                here = self.memory.row(update.side, update.state) or {}
                misses["here"] += here.get(read.action, math.inf) < max(here.values(), default=0.0)
            if choices.not_best is None:
                row = self.memory.row(read.side, read.state) or {}
                value = row.get(
                    max(cells, key=lambda action: cells[action].value),
                    best if read.side == update.side else None,
                )
                required = None if value is None else update.with_operands(next_values=(value,))
                choices.not_best = (update, required) if required and required.departs() else None

    def link(self, earlier: Update, later: Update) -> None:
        read = earlier.read
        if (
            read is None
            or read.operator != "cell"
            or earlier.weights is not None
            or not earlier.discount
        ):
            return
        if (
            earlier.last is None or self.matching.action_keys is None
        ) and earlier.step is earlier.last:
            self._followed_by(earlier, later.action)

    def _followed_by(self, update: Update, played: Hashable) -> None:
        read = update.read
        assert read is not None
        choices = self._choices.get((update.form.nexts[0].position, read.side == update.side))
        if choices is None:
            return
        choices.followed += 1
        if played != read.action:
            choices.misses["played"] += 1
            cell = self.memory.cells(read.side, read.state).get(played)
            if choices.not_played is None and cell is not None and read.state != update.state:
                required = update.with_operands(next_values=(cell.value,))
                choices.not_played = (update, required) if required.departs() else None

    def conclude(self) -> None:
        for (_, is_own_side), choices in self._choices.items():
            self._conclude_choices(choices, is_own_side)
        if self._even is not None and "expected-sarsa" not in self.rules:
            fault, update = self._even
            if self.learner.claim.rule == "expected-sarsa":
                self.rules["expected-sarsa"] = update
            else:
                self.suspicions.accuse(
                    fault, update, update.with_operands(next_values=update.next_values)
                )
        if self.minimum is not None:
            self._conclude_minimum(self.minimum)
        self.learner.copies.conclude_rule(self.rules, self._own_side)

    def _conclude_choices(self, choices: _Choices, is_own_side: bool) -> None:
        misses, update, claim = choices.misses, choices.update, self.learner.claim.rule
        assert update is not None

        def holds(way: str) -> bool:
            return misses[way] <= _STALE_SHARE * choices.informative

        # With no steps to see, an episode may begin in the very state in which the last one ended.
        allowed = 0 if update.last else 2.5 * _STALE_SHARE * choices.followed
        is_played = choices.followed > 0 and misses["played"] <= allowed
        if not is_own_side and not is_played:
            self.rules.setdefault("double-q", update)
            if not holds("best") and choices.not_best:
                fault = (
                    successors.SELECTED_OTHERWISE
                    if misses["here"]
                    else successors.SELECTED_JUST_LEFT
                )
                self.suspicions.accuse(fault, *choices.not_best)
        elif is_played and (not holds("best") or "sarsa" in claim or not choices.informative):
            self.rules.setdefault("sarsa", update)
            self.suspicions.exercised.add("off-policy")
        elif holds("best"):
            self.rules.setdefault("q-learning", update)
            self.has_maximum = True
            if not choices.informative:
                self.suspicions.questions.add("action-timing")
        elif holds("worst"):
            self.rules.setdefault("q-learning", update)
            self.minimum = choices.not_best and choices.not_best[0]
        elif choices.not_best is not None:
            self._misnamed(choices, *choices.not_best)

    def _misnamed(self, choices: _Choices, update: Update, required: Backup) -> None:
        misses = choices.misses
        if not misses["same"]:
            fault = successors.SAME_ACTION
        elif len(choices.actions) == 1:
            fault = successors.FIRST_ACTION if choices.actions == {0} else successors.OTHER_OPERATOR
        elif not misses["here"]:
            fault = successors.SELECTED_JUST_LEFT
        elif self.learner.claim.rule.startswith("double"):
            fault = successors.EVALUATOR_UPDATED
        elif (
            choices.informative > 100
            and choices.actions < self.memory.actions
            and not self.memory.has_own_moves
        ):
            fault = successors.SKIPS_SOME
        elif (
            choices.not_played
            and not update.form.changes
            and (update.last or self.matching.chain > 0.8)
        ):
            fault, (update, required) = successors.DRAWN_AGAIN, choices.not_played
            self.rules.setdefault("sarsa", update)
        else:
            self.suspicions.doubts[UNKNOWN_CHOICE.format(update.form.site.line)] = None
            return
        self.suspicions.accuse(fault, update, required)

    def _conclude_minimum(self, update: Update) -> None:
        """A minimum is for costs, or for an opponent's turn."""
        acting, step = self.learner.acting, update.step
        is_of_rewards = (
            step is not None and step.lane.is_stock and not self.learner.rewards.are_negated
        )
        if self.has_maximum and self.learner.games.may_be_a_game():
            self.suspicions.conditions[
                "One player takes the maximum, and the other the minimum."
            ] = None
        elif (
            self.has_maximum
            or is_of_rewards
            or (acting.exploits_by == {"max"} and not self.learner.rewards.are_negated)
        ):
            assert update.read is not None
            row = (
                update.read.row()
                if update.read.values
                else self.memory.row(update.side, update.read.state)
            )
            required = (
                update.with_operands(next_values=list(row.values()), better=max) if row else None
            )
            self.suspicions.accuse(successors.MIN_FOR_MAX, update, required)
        else:
            self.suspicions.conditions[COSTS] = None
