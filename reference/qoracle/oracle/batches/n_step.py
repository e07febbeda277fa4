"""`check --as n-step`: the target over a window of steps."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from qoracle.oracle.batches import sampled
from qoracle.oracle.batches.equation import (
    Case,
    Equation,
    Sample,
    batch,
    flags_as_floats,
    sample_of,
)
from qoracle.oracle.batches.sampled import Sampled
from qoracle.oracle.batches.verdict import check_equation
from qoracle.oracle.faults import windows
from qoracle.oracle.faults.behaviour import bootstrap
from qoracle.oracle.faults.behaviour.choices import Variation
from qoracle.oracle.faults.behaviour.worked import total
from qoracle.oracle.faults.targets import GAMMA_MISSING, REWARD_DROPPED
from qoracle.oracle.faults.windows import (
    EARLY_VALUE,
    LATER_VALUE,
    PAST_EITHER,
    PAST_TERMINATION,
    PAST_TRUNCATION,
    SHORT_SUM,
)
from qoracle_spec.deep.targets import Step, n_step_target

_BATCHED = ("rewards", "terminated", "truncated", "next_values")


@dataclass(frozen=True)
class Window(Sampled):
    """The n-step target. Of the window's n steps, m are used, and k counts them from 0."""

    stops: Callable[[bool, bool], bool] = lambda terminated, truncated: terminated or truncated
    reward_power: Callable[[int, int], int] = lambda k, m: k
    value_power: Callable[[int, int], int] = lambda m, n: m
    value_step: Callable[[int, int], int] = lambda m, n: m - 1
    rewards_used: Callable[[int, int, bool], int] = lambda m, n, terminated: m

    def row(self, case: Case, row: int) -> list[float]:
        """One window's target."""
        rewards, terminated, truncated, values = sample_of(case, row, *_BATCHED)
        gamma, n = self.discount(case["gamma"]), len(rewards)
        m = next((k + 1 for k in range(n) if self.stops(terminated[k], truncated[k])), n)
        used = rewards[: self.rewards_used(m, n, terminated[m - 1])]
        earned = total(
            gamma ** self.reward_power(k, m) * self.shaped(r) for k, r in enumerate(used)
        )
        onward = 1 - self.ended(terminated[m - 1], truncated[m - 1])
        value = self.read(values[self.value_step(m, n)])
        return [self.written(earned + gamma ** self.value_power(m, n) * onward * value)]


_VARIATIONS = (
    *sampled.VARIATIONS,
    Variation("value_power", lambda m, n: 1, windows.BOOTSTRAP_ONCE),
    Variation("value_power", lambda m, n: m - 1, windows.BOOTSTRAP_LOW),
    Variation("value_power", lambda m, n: m + 1, windows.BOOTSTRAP_HIGH),
    Variation("value_power", lambda m, n: n, windows.BOOTSTRAP_FULL),
    Variation("value_power", lambda m, n: n - 1, windows.BOOTSTRAP_LOW),
    Variation("value_power", lambda m, n: 0, windows.BOOTSTRAP_UNDISCOUNTED),
    Variation("reward_power", lambda k, m: k + 1, windows.REWARDS_HIGH),
    Variation("reward_power", lambda k, m: 0, windows.REWARDS_UNDISCOUNTED),
    Variation("reward_power", lambda k, m: 1, windows.REWARDS_ONCE),
    Variation("reward_power", lambda k, m: min(k, 1), windows.REWARDS_ONCE),
    Variation("reward_power", lambda k, m: m - 1 - k, windows.REWARDS_REVERSED),
    Variation("rewards_used", lambda m, n, ends: m - ends, REWARD_DROPPED),
    Variation("rewards_used", lambda m, n, ends: m - 1, SHORT_SUM),
    Variation("rewards_used", lambda m, n, ends: min(m, n - 1), SHORT_SUM),
    Variation("rewards_used", lambda m, n, ends: n, PAST_EITHER),
    Variation("stops", lambda terminated, truncated: terminated, PAST_TRUNCATION),
    Variation("stops", lambda terminated, truncated: truncated, PAST_TERMINATION),
    Variation("stops", lambda terminated, truncated: False, PAST_EITHER),
    Variation("value_step", lambda m, n: n - 1, LATER_VALUE),
    Variation("value_step", lambda m, n: 0, EARLY_VALUE),
    Variation("value_step", lambda m, n: max(m - 2, 0), EARLY_VALUE),
    Variation("discount", lambda gamma: 1.0, GAMMA_MISSING),
    bootstrap.fixed_discount(0.99),
)


def _case(gamma: float, *windows: str) -> Case:
    """A letter for each step: `T` terminates, `L` is a time limit, and `B` is both."""
    samples = [
        (
            [(1, 2, -4, 6, 3)[k] + row for k in range(len(steps))],
            [step in "TB" for step in steps],
            [step in "LB" for step in steps],
            [(8, -16, 40, 24, -56)[k] + 8 * row for k in range(len(steps))],
        )
        for row, steps in enumerate(windows)
    ]
    return batch(samples, *_BATCHED) | {"gamma": gamma}


_CALIBRATION = batch((([r], [False], [False], [v]) for r, v in sampled.CALIBRATION), *_BATCHED) | {
    "gamma": 0.5
}


def _fitted(samples: Sequence[Sample]) -> Iterator[Variation]:
    return sampled.fitted([float(s.observed[0]) for s in samples if s.case is _CALIBRATION], 0.5)


def _searched() -> Any:
    from qoracle.oracle.batches.drawn import DISCOUNTS, NUMBERS, batches, one_of, rows

    seldom = one_of(False, False, False, True)
    return batches(
        _BATCHED,
        lambda n: (rows(NUMBERS, n), rows(seldom, n), rows(seldom, n), rows(NUMBERS, n)),
        lambda n: {"gamma": DISCOUNTS},
        narrowest=1,
    )


def _specified(case: Case, row: int) -> list[Any]:
    *steps, values = sample_of(case, row, *_BATCHED)
    return [n_step_target(list(map(Step, *steps)), case["gamma"], values)]


N_STEP = Equation(
    name="n-step",
    clause="dqn.n-step",
    batched=_BATCHED,
    specified=_specified,
    textbook=Window(),
    variations=_VARIATIONS,
    cases=(
        _case(0.5, "...", "..T", "..L", ".T.", ".L.", "T..", "L..", ".B.", "L.T", "T.L"),
        _case(0.75, "...", "L.L", "..B"),
        _case(0.25, ".....", "...L."),
        _CALIBRATION,
    ),
    searched=_searched,
    fitted=_fitted,
    other_calling=flags_as_floats,
)

check_n_step = partial(check_equation, N_STEP)
