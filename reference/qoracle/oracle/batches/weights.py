"""`check --as weights`: the importance weights of prioritised replay."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from qoracle.oracle.batches.equation import Case, Equation
from qoracle.oracle.batches.verdict import check_equation
from qoracle.oracle.faults.behaviour.bootstrap import Row
from qoracle.oracle.faults.behaviour.choices import Variation
from qoracle.oracle.faults.behaviour.worked import called, largest, mean, total
from qoracle.oracle.faults.rainbow import FIXED_BETA, REVERSED_WEIGHTS, UNSCALED_WEIGHTS
from qoracle_spec.deep.priorities import importance_weights


@dataclass(frozen=True)
class Weights:
    """(N·P)^−β over its largest."""

    exponent: Callable[[float], float] = lambda beta: -1 * beta
    divisor: Callable[[Row], float] = largest

    def row(self, case: Case, row: int) -> list[float]:
        """One transition's importance weight."""
        power = self.exponent(case["exponent"])
        weights = [(chance * case["size"]) ** power for chance in case["probabilities"]]
        return [weights[row] / self.divisor(weights)]


def _searched() -> Any:
    from qoracle.oracle.batches.drawn import batches, one_of

    settings = {"size": one_of(8, 100, 10**6), "exponent": one_of(1.0, 0.5, 0.4, 0.0)}
    return batches(
        ["probabilities"], lambda _: [one_of(0.125, 0.0625, 0.1, 0.001)], lambda _: settings
    )


def _weight(case: Case, row: int) -> list[Any]:
    return [
        importance_weights(case["probabilities"], case["size"], case["exponent"], pow, max)[row]
    ]


WEIGHTS = Equation(
    name="weights",
    clause="replay.importance-weight",
    batched=("probabilities",),
    specified=_weight,
    textbook=Weights(),
    variations=(
        Variation("exponent", lambda beta: beta, REVERSED_WEIGHTS),
        Variation("exponent", lambda beta: -1.0, FIXED_BETA),
        Variation("divisor", lambda weights: 1.0, UNSCALED_WEIGHTS),
        Variation("divisor", total, UNSCALED_WEIGHTS),
        Variation("divisor", mean, UNSCALED_WEIGHTS),
        Variation("divisor", lambda w: called("min", min(w), w), UNSCALED_WEIGHTS),
    ),
    cases=(
        {"probabilities": [0.5, 0.03125, 0.25], "size": 8, "exponent": 1.0},
        {"probabilities": [0.25, 0.0625, 0.015625], "size": 16, "exponent": 0.5},
    ),
    searched=_searched,
    couples_samples=True,
)

check_weights = partial(check_equation, WEIGHTS)
