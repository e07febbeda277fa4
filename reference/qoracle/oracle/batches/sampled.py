"""The choices and faults that one-step and n-step targets share."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from qoracle.oracle.faults.batches import BITWISE_MASK, INTEGER_TARGETS
from qoracle.oracle.faults.behaviour import bootstrap
from qoracle.oracle.faults.behaviour.bootstrap import Bootstrap
from qoracle.oracle.faults.behaviour.choices import Variation
from qoracle.oracle.faults.behaviour.worked import called, clipped
from qoracle.oracle.faults.targets import CLIPPED_VALUE

HUGE = 2.0**15
"""A value that float16 can hold but a usual clip cannot, so that the clip's bound comes back."""


@dataclass(frozen=True)
class Sampled(Bootstrap):
    """What happens to the reward and the next value going in, and to the target coming out."""

    shaped: Callable[[float], float] = lambda reward: reward
    read: Callable[[float], float] = lambda value: value
    written: Callable[[float], float] = lambda target: target


_SHAPED = "Rewards must be meant to be {}: the agent then optimises those, not the task's own."


def clipped_target(low: float, high: float) -> Variation:
    """The finished target is held to a range."""
    return Variation("written", lambda target: clipped(target, low, high), CLIPPED_VALUE)


def clipped_next_value(low: float, high: float) -> Variation:
    """The next state's value is held to a range."""
    return Variation("read", lambda value: clipped(value, low, high), CLIPPED_VALUE)


def _clipped_reward(low: float, high: float) -> Variation:
    condition = _SHAPED.format(f"clipped to [{low:g}, {high:g}]")
    return Variation("shaped", lambda reward: clipped(reward, low, high), condition=condition)


VARIATIONS = (
    *bootstrap.TERMINATION,
    *bootstrap.TRUNCATION,
    Variation("terminates", lambda terminated, truncated: 2 + terminated, BITWISE_MASK),
    clipped_target(-1, 1),
    clipped_next_value(-1, 1),
    Variation("written", lambda y: called("int", math.modf(y)[1], [y]), INTEGER_TARGETS),
    _clipped_reward(-1, 1),
    Variation(
        "shaped",
        lambda reward: called("sign", (reward > 0) - (reward < 0), [reward]),
        condition=_SHAPED.format("replaced by their signs"),
    ),
)

CALIBRATION = ((0, HUGE), (0, -HUGE), (HUGE, 0), (-HUGE, 0), (0, 0.5), (0.5, 0))
"""Pairs of a reward and a next value, whose targets give away a bound, a discount or a scale."""


def fitted(targets: list[float], reach: float) -> Iterator[Variation]:
    """From the targets for `CALIBRATION`, where the next value should be multiplied by `reach`."""
    if len(targets) != len(CALIBRATION):
        return
    high, low, highest_reward, lowest_reward, future, reward = targets
    yield clipped_target(low, high)
    yield clipped_next_value(low / reach, high / reach)
    yield _clipped_reward(lowest_reward, highest_reward)
    yield bootstrap.fixed_discount(2 * future)
    yield bootstrap.floored(low / reach)
    if (scale := 2 * reward) > 0:
        condition = _SHAPED.format(f"scaled by {scale:.6g}")
        yield Variation("shaped", lambda reward: scale * reward, condition=condition)
