"""A one-step learner as a set of choices. Unchanged, it is the specification's Q-learning."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from qoracle.oracle.faults.behaviour.bootstrap import Bootstrap
from qoracle.oracle.inference.updates import UNKNOWN, Flags, Floats, Indices, Steps, Updates
from qoracle_spec.equations import blend, td_target
from qoracle_spec.operators import expectation

Arithmetic = Callable[[Any, Any, Any, float], Any]
"""The new value, from the old one, α, the target and γ."""


def blended(old: Any, alpha: Any, target: Any, gamma: float) -> Any:
    """The right arithmetic."""
    return blend(old, alpha, target)


def played_next(steps: Steps) -> Indices:
    """SARSA's action. After the last step of an episode any will do, so the first stands in."""
    return np.where(steps.ends, 0, steps.next_action)


@dataclass(frozen=True)
class OneStep(Bootstrap):
    """Every method works on a column of updates at once.

    Attributes:
        epsilon: Where it is given, the next value is the expectation of an ε-greedy action.
        pick: The action whose value is taken, in place of the operator's summary.
        actions: The actions that the operator ranges over; None for all.
        tables: The table that selects the next action and the one that values it. 0 is the
            one that is updated.
        shrinks_first: The cell is scaled by 1 − α before the next row is read.
        scale: Where it is given, rewards are multiplied by it, and `offset` is added.
        branch: The steps that have another arithmetic, and that arithmetic.
        stored: What the table keeps of the new value.
    """

    gamma: float = 0.9
    epsilon: float | None = None
    pick: Callable[[Steps], Indices] | None = None
    actions: Callable[[Updates], Flags | None] = lambda updates: updates.next_legal
    own_moves: bool = False
    reads_own_row: bool = False
    row: Callable[[Updates], Floats] | None = None
    tables: tuple[int, int] = (0, 0)
    shrinks_first: bool = False
    earned: Callable[[Steps], Floats] = lambda steps: steps.reward
    scale: float | None = None
    offset: float = 0.0
    arithmetic: Arithmetic = blended
    branch: tuple[Callable[[Steps], Flags], Arithmetic] | None = None
    stored: Callable[[Floats], Floats] | None = None

    def next_value(self, updates: Updates, alpha: Any = 0.0) -> Floats:
        """v(s′) as this learner takes it; NaN where the evidence does not give it."""
        each = np.arange(len(updates))
        row = updates.row if self.reads_own_row else updates.next_row
        row = self.row(updates) if self.row else row
        if self.shrinks_first:
            row = row.copy()
            row[each, updates.action] *= 1 - alpha * (updates.state == updates.next_state)
        if self.pick:
            action = self.pick(updates)
            return np.where(action == UNKNOWN, np.nan, row[each, action])
        scores, values = (np.asarray((row, updates.other_row)[table]) for table in self.tables)
        allowed = updates.next_played if self.own_moves else self.actions(updates)
        if allowed is not None:
            # Where nothing is allowed, code falls back on 0.
            empty = ~allowed.any(axis=1, keepdims=True)
            scores = np.where(allowed, scores, np.where(empty, 0.0, -np.inf))
        if self.tables[0] != self.tables[1]:
            return _value_of_best(scores, values)
        columns: Any = list(scores.T)
        value: Any = self.operator(columns, columns)
        if self.epsilon is not None:
            mean = values.mean(axis=1, where=True if allowed is None else allowed)
            value = expectation([(1 - self.epsilon, value), (self.epsilon, mean)])
        return np.asarray(value, float)

    def rewards(self, steps: Steps) -> Floats:
        """The reward that the learner works from."""
        earned = self.earned(steps)
        return earned if self.scale is None else self.scale * earned + self.offset

    def ended_at(self, steps: Steps) -> Any:
        """1 where the next state's value is left out."""
        flags: Any = steps.terminated, steps.truncated
        return self.ended(*flags)

    def target(self, reward: Any, ended: Any, value: Any) -> Any:
        """y."""
        reward = self.reward(reward, self.gamma, ended)
        return td_target(reward, self.discount(self.gamma), ended, value)

    def new_value(self, steps: Steps, old: Any, alpha: Any, value: Any) -> Floats:
        """What each update computes, before it is stored."""
        ended = self.ended_at(steps)
        value = np.where(~np.isfinite(value) & (ended == 1), 0.0, value)
        target = self.target(self.rewards(steps), ended, value)
        new: Floats = self.arithmetic(old, alpha, target, self.gamma)
        if self.branch:
            applies, arithmetic = self.branch
            return np.where(applies(steps), arithmetic(old, alpha, target, self.gamma), new)
        return new

    def free_choices(self, updates: Updates) -> Iterator[dict[str, Any]]:
        """Other columns for these updates, which the rule or the evidence leaves open."""
        if updates.unsure.any():
            yield {"terminated": updates.terminated | updates.unsure}
        if self.own_moves:
            # An action that is never played may be legal all the same.
            yield {"next_played": np.ones(updates.next_row.shape, bool)}
        if self.pick is played_next and updates.ends.any():
            for values in updates.next_row.T[1:]:
                row = updates.next_row.copy()
                row[updates.ends, 0] = values[updates.ends]
                yield {"next_row": row}


def _value_of_best(scores: Floats, values: Floats) -> Floats:
    """NaN where actions tie and their values differ, since either may be selected."""
    best = scores == scores.max(axis=1, keepdims=True)
    high = values.max(axis=1, where=best, initial=-np.inf)
    return np.where(high == values.min(axis=1, where=best, initial=np.inf), high, np.nan)
