"""A hypothesis about a planner's backup, and the values that it would lead to."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from qoracle.oracle.faults import successors, tables
from qoracle.oracle.faults.behaviour import bootstrap
from qoracle.oracle.faults.behaviour.bootstrap import Bootstrap, Row
from qoracle.oracle.faults.behaviour.choices import Variation
from qoracle.oracle.faults.behaviour.worked import called, clipped, largest
from qoracle.oracle.faults.planners import (
    CLIPPED_REWARD,
    NEVER_IMPROVED,
    ONE_SWEEP,
    RUNNING_TOTAL,
    TERMINAL_STATES,
)
from qoracle.oracle.faults.targets import CLIPPED_VALUE
from qoracle.oracle.planners.probe import Actions, Table
from qoracle.oracle.planners.trials import Trial
from qoracle.oracle.planners.weights import Term, Terms, expected


@dataclass(frozen=True)
class Estimates:
    """A planner's tables between two sweeps."""

    q: Table
    v: list[float]

    def answer(self, trial: Trial) -> Table:
        """The one of them that the planner returns."""
        return self.q if trial.is_q else [[value] for value in self.v]


@dataclass(frozen=True)
class Backup(Bootstrap):
    """The textbook's value iteration.

    Attributes:
        iterates_q: Whether Q is what is stored. Only a fault makes that matter.
        reads: The row that an outcome bootstraps from.
    """

    iterates_q: bool = False
    weigh: Callable[[Terms], float] = expected
    reads: Callable[[int, int], int] = lambda state, next_state: next_state
    same_action: bool = False
    whole_table: bool = False
    marks_states: bool = False
    listed: Callable[[Row], Row] = lambda row: row
    stored: Callable[[float], float] = lambda value: value

    def sweeps(self, trial: Trial) -> Iterator[Estimates]:
        """The tables after each sweep from zeros."""
        states = trial.probe.states
        now = Estimates([[0.0] * len(states[0])] * len(states), [0.0] * len(states))
        while True:
            now = self.sweep(states, trial.probe.gamma, now, trial.peak)
            yield now

    def sweep(
        self, states: Sequence[Actions], gamma: float, old: Estimates, peak: float
    ) -> Estimates:
        """One backup of every state. `peak` is the largest value in the planner's table."""
        dead = _entered_by_termination(states) if self.marks_states else set()
        onward = [self.operator(row, row) for row in old.q] if self.iterates_q else old.v

        def term(state: int, action: int, chance: float, after: int, r: float, ends: bool) -> Term:
            read = self.reads(state, after)
            value = old.q[read][action] if self.same_action else onward[read]
            ended = self.ended(ends)
            future = self.future(gamma, ended, peak if self.whole_table else value)
            return Term(chance, after, self.reward(r, gamma, ended), future)

        new = Estimates([], [])
        for s, actions in enumerate(states):
            values = [self.weigh([term(s, a, *o) for o in each]) for a, each in enumerate(actions)]
            row = [0.0] * len(actions) if s in dead else list(self.listed(values))
            if self.iterates_q:
                row = list(map(self.stored, row))
            new.q.append(row)
            new.v.append(largest(row) if self.iterates_q else self.stored(self.operator(row, row)))
        return new


def _entered_by_termination(states: Sequence[Actions]) -> set[int]:
    return {o[1] for actions in states for outcomes in actions for o in outcomes if o[3]}


VARIATIONS = (
    *bootstrap.TERMINATION,
    *bootstrap.OPERATORS,
    *bootstrap.REWARDS,
    *bootstrap.DISCOUNTS,
    Variation("reward", lambda reward, gamma, ended: clipped(reward, -1, 1), CLIPPED_REWARD),
    Variation("marks_states", True, TERMINAL_STATES),
    Variation("reads", lambda state, next_state: state, successors.STATE_JUST_LEFT),
    Variation("same_action", True, successors.SAME_ACTION),
    Variation("whole_table", True, successors.WHOLE_TABLE),
    Variation("listed", lambda row: list(accumulate(row)), RUNNING_TOTAL),
    Variation("stored", lambda new: called("int", math.modf(new)[1], [new]), tables.INTEGERS),
    Variation("discount", lambda gamma: 0.0, ONE_SWEEP),
    Variation("operator", lambda scores, values: values[0], NEVER_IMPROVED),
)


def clipped_values(low: float, high: float) -> Variation:
    """Every value is held to a range as it is stored."""
    return Variation("stored", lambda new: clipped(new, low, high), CLIPPED_VALUE)
