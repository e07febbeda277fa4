"""`check --as targets`: the TD targets of DQN and Double DQN."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from operator import gt
from typing import Any

from qoracle.oracle.batches import sampled
from qoracle.oracle.batches.equation import (
    Case,
    Equation,
    Sample,
    Suspicion,
    batch,
    flags_as_floats,
    sample_of,
)
from qoracle.oracle.batches.sampled import Sampled
from qoracle.oracle.batches.verdict import check_equation
from qoracle.oracle.claim import Claim
from qoracle.oracle.faults import Fault
from qoracle.oracle.faults.batches import (
    BATCH_AXIS,
    MIXED_NETWORKS,
    NOT_DOUBLE,
    ONLINE_BOOTSTRAP,
    ONLINE_DOES_BOTH,
    SUMMED_TIES,
    SWAPPED_NETWORKS,
    TARGET_DOES_BOTH,
    WHOLE_BATCH,
)
from qoracle.oracle.faults.behaviour import bootstrap
from qoracle.oracle.faults.behaviour.bootstrap import Row
from qoracle.oracle.faults.behaviour.choices import Variation
from qoracle.oracle.faults.behaviour.worked import total
from qoracle.oracle.faults.endings import AS_TERMINAL, PAST_TERMINAL
from qoracle.oracle.faults.successors import FIRST_ACTION, OTHER_OPERATOR
from qoracle.oracle.guard import Guard
from qoracle.oracle.report import Report
from qoracle_spec.deep.targets import double_dqn_target, dqn_target
from qoracle_spec.errors import InputError

_ONLINE, _TARGET = "q_next_online", "q_next_target"
_BATCHED = ("reward", "terminated", "truncated", _ONLINE, _TARGET)


def check_targets(function: Callable[..., Any], claim: Claim, guard: Guard) -> Report:
    """Judge the function against the claimed rule. Q-learning, the default, means DQN here."""
    equation = {"q-learning": DQN, "dqn": DQN, "double-dqn": DOUBLE_DQN}.get(claim.rule)
    if equation is None:
        raise InputError(f"a batch of targets is judged as dqn or double-dqn, not {claim.rule}")
    return check_equation(equation, function, claim, guard)


@dataclass(frozen=True)
class Targets(Sampled):
    """DQN's target.

    Attributes:
        networks: The one that selects the action, and the one that values it.
        gathered: The values that a sample's maximum ranges over.
    """

    networks: tuple[str, str] = (_TARGET, _TARGET)
    gathered: Callable[[Sequence[Row], int], Row] = lambda table, row: table[row]

    def row(self, case: Case, row: int) -> list[float]:
        """One sample's target."""
        reward, terminated, truncated = sample_of(case, row, *_BATCHED[:3])
        scores, values = (self.gathered(case[name], row) for name in self.networks)
        ended, gamma = self.ended(terminated, truncated), case["gamma"]
        future = self.future(gamma, ended, self.read(self.operator(scores, values)))
        return [self.written(self.reward(self.shaped(reward), gamma, ended) + future)]


def _summed_ties(scores: Row, values: Row) -> float:
    return total(value for s, value in zip(scores, values, strict=True) if s == max(scores))


_VARIATIONS = (
    *sampled.VARIATIONS,
    Variation("gathered", lambda table, row: [v for each in table for v in each], WHOLE_BATCH),
    Variation("gathered", lambda table, row: [each[row] for each in table], BATCH_AXIS),
    *bootstrap.OPERATORS,
    Variation("operator", lambda scores, values: values[0], FIRST_ACTION),
    Variation("operator", _summed_ties, SUMMED_TIES),
    *bootstrap.REWARDS,
    *bootstrap.DISCOUNTS,
    bootstrap.fixed_discount(0.99),
)


def _case(gamma: float, *samples: Sequence[Any]) -> Case:
    return batch(samples, *_BATCHED) | {"gamma": gamma}


# The networks agree on the best action in the first samples, and disagree in the later ones.
_PLAIN = (
    (1, False, False, [1, 5, 2], [2, 4, 3]),
    (2, True, False, [7, 1, 3], [6, 3, 1]),
    (-3, False, True, [0, 2, 9], [1, 5, 8]),
    (4, True, True, [2, 6, 1], [5, 7, 2]),
    (0.5, False, False, [-1, -4, -7], [-2, -9, -5]),
    (-1.5, False, False, [3, 8, 1], [10, 2, 5]),
    (5, False, False, [4, -2, 6], [-3, 12, -6]),
    (-2, False, True, [9, 3, -1], [-4, 1, 14]),
    (0, True, False, [-5, -3, -8], [-1, -7, -2]),
    (3, False, False, [6, 6, 1], [9, 9, 4]),
)
_CALIBRATION = _case(
    0.5, *((r, False, False, [v / 2 + 1, v / 2], [v, v]) for r, v in sampled.CALIBRATION)
)
_CASES = (
    _case(0.75, *_PLAIN),
    # As many samples as actions, so that a wrong axis gives numbers and not an exception.
    _case(0.75, *_PLAIN[:3]),
    _case(0.5, *_PLAIN[3:6]),
    _case(0.25, *_PLAIN[6:9]),
    _case(
        0.99,
        (-40, False, False, [1, 2, 3, 4, 5, 9], [10, 20, 30, 40, 50, 300]),
        (0.25, False, False, [3, 1, 2, 0, 8, 5], [-90, -80, -70, -60, -250, -50]),
    ),
    _CALIBRATION,
)


def _fitted(samples: Sequence[Sample]) -> Iterator[Variation]:
    targets = [float(each.observed[0]) for each in samples if each.case is _CALIBRATION]
    return sampled.fitted(targets, _CALIBRATION["gamma"])


def _searched() -> Any:
    from qoracle.oracle.batches.drawn import DISCOUNTS, FLAGS, NUMBERS, batches, rows

    # The online values differ, since any of the actions that tie may be selected.
    return batches(
        _BATCHED,
        lambda n: (NUMBERS, FLAGS, FLAGS, rows(NUMBERS, n, unique=True), rows(NUMBERS, n)),
        lambda n: {"gamma": DISCOUNTS},
    )


def _nothing_after_the_end(case: Case) -> Case:
    ends = case["terminated"]
    return case | {
        name: [[0.0] * len(q) if end else q for q, end in zip(case[name], ends, strict=True)]
        for name in (_ONLINE, _TARGET)
    }


def _equal_actions(case: Case) -> Case:
    return case | {_TARGET: [[max(q)] * len(q) for q in case[_TARGET]]}


def _suspicions(networks_fault: Fault) -> tuple[Suspicion, ...]:
    return (
        Suspicion(AS_TERMINAL, lambda c: c | {"truncated": [False] * len(c[_TARGET])}),
        Suspicion(PAST_TERMINAL, _nothing_after_the_end),
        Suspicion(networks_fault, lambda case: case | {_ONLINE: case[_TARGET]}),
        Suspicion(OTHER_OPERATOR, _equal_actions),
    )


def _dqn(case: Case, row: int) -> list[Any]:
    reward, terminated, values = sample_of(case, row, "reward", "terminated", _TARGET)
    return [dqn_target(reward, case["gamma"], terminated, values, max)]


def _double_dqn(case: Case, row: int) -> list[Any]:
    reward, terminated, _, online, target = sample_of(case, row, *_BATCHED)
    return [double_dqn_target(reward, case["gamma"], terminated, online, target, gt)]


DQN = Equation(
    name="dqn",
    clause="dqn.target",
    batched=_BATCHED,
    specified=_dqn,
    textbook=Targets(),
    variations=(
        Variation("networks", (_ONLINE, _TARGET), rule="double-dqn"),
        Variation("networks", (_ONLINE, _ONLINE), ONLINE_BOOTSTRAP),
        Variation("networks", (_TARGET, _ONLINE), ONLINE_BOOTSTRAP),
        *_VARIATIONS,
    ),
    cases=_CASES,
    searched=_searched,
    fitted=_fitted,
    suspicions=_suspicions(MIXED_NETWORKS),
    other_calling=flags_as_floats,
)

DOUBLE_DQN = replace(
    DQN,
    name="double-dqn",
    clause="dqn.double",
    specified=_double_dqn,
    textbook=Targets(networks=(_ONLINE, _TARGET)),
    variations=(
        Variation("networks", (_TARGET, _TARGET), TARGET_DOES_BOTH),
        Variation("networks", (_ONLINE, _ONLINE), ONLINE_DOES_BOTH),
        Variation("networks", (_TARGET, _ONLINE), SWAPPED_NETWORKS),
        *_VARIATIONS,
    ),
    suspicions=_suspicions(NOT_DOUBLE),
)
