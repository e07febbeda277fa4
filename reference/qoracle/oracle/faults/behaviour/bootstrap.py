"""The choices inside y = r + γ v(s′), and the faults that change them.

Wherever a number is taken, an array with one number for each of many updates will do too.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from qoracle.oracle.faults.behaviour.choices import Variation
from qoracle.oracle.faults.behaviour.worked import (
    either,
    index_of_largest,
    largest,
    mean,
    smallest,
    total,
)
from qoracle.oracle.faults.endings import (
    AS_TERMINAL,
    INVERTED_MASK,
    PAST_TERMINAL,
    TRUNCATION_OVERRIDES,
)
from qoracle.oracle.faults.successors import (
    FLOORED_MAX,
    INDEX_FOR_MAX,
    LAST_ACTION,
    MAGNITUDE,
    MEAN_FOR_MAX,
    MIN_FOR_MAX,
    SKIPS_FIRST,
    SKIPS_LAST,
    SUM_FOR_MAX,
)
from qoracle.oracle.faults.targets import (
    COMPLEMENT_DISCOUNT,
    DISCOUNTED_REWARD,
    DISCOUNTED_TWICE,
    FIXED_DISCOUNT,
    GAMMA_MISSING,
    NEGATED_FUTURE,
    NEGATED_REWARD,
    NO_REWARD,
    ONLY_LAST_REWARD,
    REWARD_DROPPED,
)
from qoracle_spec.equations import td_target

Row = Sequence[float]
Operator = Callable[[Row, Row], float]
"""Sums up a row of values (the second), choosing by a row of scores (the first)."""


def best(scores: Row, values: Row) -> float:
    """The value beside the highest score."""
    return largest(values) if _same(scores, values) else values[scores.index(max(scores))]


def _same(scores: Row, values: Row) -> bool:
    return scores is values or scores == values


@dataclass(frozen=True)
class Bootstrap:
    """The textbook's choices. Each kind of subject adds its own."""

    terminates: Callable[[bool, bool], int] = lambda terminated, truncated: terminated
    truncation_ends: bool = False
    reward: Callable[[float, float, int], float] = lambda reward, gamma, ended: reward
    discount: Callable[[float], float] = lambda gamma: gamma
    operator: Operator = best

    def ended(self, terminated: bool, truncated: bool = False) -> int:
        """1 where the next state's value is left out."""
        return self.terminates(terminated, truncated) | (truncated * self.truncation_ends)

    def future(self, gamma: float, ended: int, next_value: float) -> float:
        """The part of the target that is not the reward."""
        return td_target(0.0, self.discount(gamma), float(ended), next_value)


TERMINATION = (
    Variation("terminates", lambda terminated, truncated: False, PAST_TERMINAL),
    Variation("terminates", lambda terminated, truncated: 1 - terminated, INVERTED_MASK),
)

TRUNCATION = (
    Variation("truncation_ends", True, AS_TERMINAL),
    Variation("terminates", lambda ends, cut: ends * (1 - cut), TRUNCATION_OVERRIDES),
    Variation("terminates", lambda ends, cut: ends * cut, PAST_TERMINAL),
    Variation("terminates", lambda ends, cut: (1 - ends) * (1 - cut), INVERTED_MASK),
)

REWARDS = (
    Variation("reward", lambda r, gamma, ended: gamma * r, DISCOUNTED_REWARD),
    Variation("reward", lambda r, gamma, ended: either(ended, r, gamma * r), DISCOUNTED_REWARD),
    Variation("reward", lambda r, gamma, ended: (1 - ended) * r, REWARD_DROPPED),
    Variation("reward", lambda r, gamma, ended: ended * r, ONLY_LAST_REWARD),
    Variation("reward", lambda r, gamma, ended: 0.0, NO_REWARD),
    Variation("reward", lambda r, gamma, ended: -1 * r, NEGATED_REWARD),
)

DISCOUNTS = (
    Variation("discount", lambda gamma: 1.0, GAMMA_MISSING),
    Variation("discount", lambda gamma: gamma * gamma, DISCOUNTED_TWICE),
    Variation("discount", lambda gamma: 1 - gamma, COMPLEMENT_DISCOUNT),
    Variation("discount", lambda gamma: -1 * gamma, NEGATED_FUTURE),
)


def fixed_discount(constant: float) -> Variation:
    """The γ that is passed is ignored."""
    return Variation("discount", lambda gamma: constant, FIXED_DISCOUNT)


def floored(floor: float) -> Variation:
    """A running maximum that starts at a number."""
    return Variation("operator", lambda s, values: largest([floor, best(s, values)]), FLOORED_MAX)


def _worst(scores: Row, values: Row) -> float:
    return smallest(values) if _same(scores, values) else best([-s for s in scores], values)


OPERATORS = (
    floored(0.0),
    Variation("operator", lambda scores, values: best(scores[:-1], values[:-1]), SKIPS_LAST),
    Variation("operator", lambda scores, values: best(scores[1:], values[1:]), SKIPS_FIRST),
    Variation("operator", lambda s, values: index_of_largest(s), INDEX_FOR_MAX),
    Variation("operator", _worst, MIN_FOR_MAX),
    Variation("operator", lambda scores, values: mean(values), MEAN_FOR_MAX),
    Variation("operator", lambda scores, values: total(values), SUM_FOR_MAX),
    Variation("operator", lambda scores, values: values[-1], LAST_ACTION),
    Variation("operator", lambda scores, values: largest([abs(v) for v in values]), MAGNITUDE),
)
