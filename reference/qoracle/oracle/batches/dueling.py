"""`check --as dueling`: action values from a state's value and its advantages."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from qoracle.oracle.batches.equation import Case, Equation, batch, sample_of
from qoracle.oracle.batches.verdict import check_equation
from qoracle.oracle.faults.behaviour.bootstrap import Row
from qoracle.oracle.faults.behaviour.choices import Variation
from qoracle.oracle.faults.behaviour.worked import largest, mean, total
from qoracle.oracle.faults.rainbow import (
    BATCH_MEAN,
    COLUMN_MEAN,
    NO_BASELINE,
    NO_STATE_VALUE,
    OTHER_SAMPLES_MEAN,
    WRONG_BASELINE,
)
from qoracle_spec.deep.networks import dueling_values

_BATCHED = ("value", "advantages")


@dataclass(frozen=True)
class Dueling:
    """V + A − mean A.

    Attributes:
        gathered: The advantages that the baseline of one action in one sample is taken over.
    """

    gathered: Callable[[Sequence[Row], int, int], Row] = lambda table, row, action: table[row]
    baseline: Callable[[Row], float] = mean
    joined: Callable[[float, float], float] = lambda value, advantage: value + advantage

    def row(self, case: Case, row: int) -> list[float]:
        """One state's action values."""
        (value,), advantages = sample_of(case, row, *_BATCHED)
        return [
            self.joined(value, advantage) - self.baseline(self.gathered(case["advantages"], row, a))
            for a, advantage in enumerate(advantages)
        ]


_VARIATIONS = (
    Variation("baseline", largest, rule="dueling-max"),
    Variation("gathered", lambda table, row, a: [x for each in table for x in each], BATCH_MEAN),
    Variation("gathered", lambda table, row, a: [each[a] for each in table], COLUMN_MEAN),
    Variation("gathered", lambda table, row, a: table[a], OTHER_SAMPLES_MEAN),
    Variation("baseline", lambda row: 0.0, NO_BASELINE),
    Variation("baseline", total, WRONG_BASELINE),
    Variation("baseline", lambda row: -1 * mean(row), WRONG_BASELINE),
    Variation("joined", lambda value, advantage: advantage, NO_STATE_VALUE),
)

_SAMPLES = (([3], [1, 5, -2, 4]), ([-2], [-8, -1, -4, -3]), ([0.5], [6, 0, 2, 12]), ([10], [7] * 4))


def _searched() -> Any:
    from qoracle.oracle.batches.drawn import NUMBERS, batches, rows

    return batches(_BATCHED, lambda n: (rows(NUMBERS, 1), rows(NUMBERS, n)), lambda n: {})


def _specified(case: Case, row: int) -> list[Any]:
    (value,), advantages = sample_of(case, row, *_BATCHED)
    return dueling_values(value, advantages)


DUELING = Equation(
    name="dueling",
    clause="dqn.dueling",
    batched=_BATCHED,
    specified=_specified,
    textbook=Dueling(),
    variations=_VARIATIONS,
    cases=(batch(_SAMPLES[:2], *_BATCHED), batch(_SAMPLES, *_BATCHED)),
    searched=_searched,
    has_rows=True,
    other_calling=lambda arguments: arguments | {"value": arguments["value"][:, 0]},
)

check_dueling = partial(check_equation, DUELING)
