"""Which reward goes into the target, and how the steps of a window are discounted."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from qoracle.oracle.diagnosis.forms.form import Form, Parameters
from qoracle.oracle.diagnosis.structure.episodes import NO_STEP, Episodes
from qoracle.oracle.diagnosis.structure.updates import Updates
from qoracle.oracle.inference.evidence.trace import Floats, Indices
from qoracle.oracle.faults import windows
from qoracle.oracle.faults.targets import DISCOUNTED_REWARD, NO_REWARD, misplaced

IF_MEANT = "That is right if it is meant."


@dataclass(frozen=True, eq=False)
class Reward(Form):
    """What counts as the reward of the steps at some indices.

    Attributes:
        is_linear: It is linear in the parameters, so that one step of a fit is enough.
    """

    of: Callable[[Episodes, Indices, Parameters], Floats]
    is_linear: bool = True


@dataclass(frozen=True, eq=False)
class Discounting(Form):
    """The powers of γ in a window of several steps.

    Attributes:
        of_reward: From a reward's place in the window, and the window's length.
        of_bootstrap: From the window's length, and the length of a full one.
    """

    of_reward: Callable[[Indices, Indices], Indices] = lambda place, _length: place
    of_bootstrap: Callable[[Indices, int], Indices] = lambda length, _n: length


def on_purpose(what: str) -> str:
    """The condition under which a changed reward is right."""
    return f"The rewards are {what} before the update. {IF_MEANT}"


def _of_neighbour(episodes: Episodes, neighbour: Indices) -> Floats:
    return np.where(neighbour == NO_STEP, np.nan, episodes.steps.reward[neighbour])


def _discounted_by_time(first: int, episodes: Episodes, at: Indices, given: Parameters) -> Floats:
    return episodes.steps.reward[at] * np.power(given["gamma"], episodes.position[at] + first)


def _one_step(u: Updates) -> bool:
    return u.horizon == 1


def _many_steps(u: Updates) -> bool:
    return u.horizon > 1


AS_GIVEN = Reward(lambda e, at, _: e.steps.reward[at])
LEFT_OUT = Reward(lambda _e, at, _: np.zeros(at.shape), fault=NO_REWARD)
SCALED = Reward(
    lambda e, at, given: given["reward_scale"] * e.steps.reward[at] + given["reward_offset"],
    parameters={"reward_scale": 1.0, "reward_offset": 0.0},
    condition=on_purpose("scaled or shifted"),
)
DISCOUNTED = Reward(
    lambda e, at, given: given["gamma"] * e.steps.reward[at],
    fault=DISCOUNTED_REWARD,
    alibi="the rewards are scaled on purpose, by a factor that happens to equal γ",
    possible=_one_step,
)
REWARDS = (
    DISCOUNTED,
    Reward(
        lambda e, at, _: _of_neighbour(e, e.previous[at]),
        fault=misplaced("the reward comes from the step before"),
    ),
    Reward(
        lambda e, at, _: _of_neighbour(e, e.following[at]),
        fault=misplaced("the reward comes from the step after"),
    ),
    Reward(
        lambda e, at, _: e.running_reward[at],
        fault=misplaced("the episode's running sum stands for the reward"),
    ),
    Reward(
        lambda e, at, _: e.running_reward[at] - e.steps.reward[at],
        fault=misplaced("the sum of the episode's earlier rewards stands for the reward"),
    ),
    Reward(
        lambda e, at, _: e.running_reward[e.last[at]],
        fault=misplaced("the episode's total stands for each step's reward"),
    ),
    Reward(
        lambda e, at, _: e.steps.reward[e.last[at]],
        fault=misplaced("the episode's last reward stands for each step's reward"),
    ),
    *(
        Reward(
            partial(_discounted_by_time, first),
            is_linear=False,
            fault=misplaced("the reward is discounted by its time in the episode"),
            possible=_one_step,
        )
        for first in (0, 1)
    ),
    LEFT_OUT,
    Reward(lambda e, at, _: e.steps.reward[at].clip(-1, 1), condition=on_purpose("clipped to ±1")),
    Reward(lambda e, at, _: np.sign(e.steps.reward[at]), condition=on_purpose("cut to their sign")),
    SCALED,
)

GEOMETRIC = Discounting()
FULL_POWER = Discounting(
    of_bootstrap=lambda length, n: np.full_like(length, n),
    fault=windows.BOOTSTRAP_FULL,
    possible=_many_steps,
)
DISCOUNTINGS = tuple(
    Discounting(of_reward, of_bootstrap, fault=fault, possible=_many_steps)
    for fault, of_reward, of_bootstrap in (
        (windows.BOOTSTRAP_ONCE, lambda k, _: k, lambda m, _: m**0),
        (windows.BOOTSTRAP_LOW, lambda k, _: k, lambda m, _: m - 1),
        (windows.BOOTSTRAP_HIGH, lambda k, _: k, lambda m, _: m + 1),
        (windows.BOOTSTRAP_UNDISCOUNTED, lambda k, _: k, lambda m, _: 0 * m),
        (windows.REWARDS_HIGH, lambda k, _: k + 1, lambda m, _: m),
        (windows.REWARDS_LOW, lambda k, _: k - 1, lambda m, _: m),
        (windows.ALL_HIGH, lambda k, _: k + 1, lambda m, _: m + 1),
        (windows.REWARDS_UNDISCOUNTED, lambda k, _: 0 * k, lambda m, _: m),
        (windows.REWARDS_ONCE, lambda k, _: np.sign(k), lambda m, _: m),
        (windows.REWARDS_REVERSED, lambda k, m: m - 1 - k, lambda m, _: m),
    )
)
