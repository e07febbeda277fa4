"""`check --as priority`: how often prioritised replay draws each transition."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from qoracle.oracle.batches.equation import Case, Equation
from qoracle.oracle.batches.verdict import check_equation
from qoracle.oracle.faults.behaviour.bootstrap import Row
from qoracle.oracle.faults.behaviour.choices import Variation
from qoracle.oracle.faults.behaviour.worked import clipped, largest, total
from qoracle.oracle.faults.rainbow import (
    CLIPPED_PRIORITY,
    NO_FLOOR,
    NOT_NORMALISED,
    SIGNED_PRIORITY,
    SQUARED_PRIORITY,
    WRONG_EXPONENT,
)
from qoracle_spec.deep.priorities import priority, replay_probabilities


@dataclass(frozen=True)
class Priorities:
    """(|δ| + ε)^ω over its sum."""

    size: Callable[[float], float] = abs
    raised: Callable[[float, float, float], float] = lambda size, floor, w: (size + floor) ** w
    exponent: Callable[[float], float] = lambda w: w
    divisor: Callable[[Row, Row], float] = lambda raised, unraised: total(raised)

    def row(self, case: Case, row: int) -> list[float]:
        """The probability of drawing one transition."""
        sizes, floor = [self.size(error) for error in case["errors"]], case["floor"]
        raised = [self.raised(size, floor, self.exponent(case["exponent"])) for size in sizes]
        return [raised[row] / self.divisor(raised, [size + floor for size in sizes])]


_FLOOR = "The floor must be meant {}, not as in (|δ| + ε)^ω. Every transition can still be drawn."


def _searched() -> Any:
    from qoracle.oracle.batches.drawn import NUMBERS, batches, one_of

    settings = {"exponent": one_of(1.0, 0.5, 0.6, 0.0), "floor": one_of(1.0, 0.5, 0.01)}
    return batches(["errors"], lambda _: [NUMBERS], lambda _: settings)


def _probability(case: Case, row: int) -> list[Any]:
    priorities = [priority(error, case["floor"], max) for error in case["errors"]]
    return [replay_probabilities(priorities, case["exponent"], pow)[row]]


PRIORITY = Equation(
    name="priority",
    clause="replay.priority",
    batched=("errors",),
    specified=_probability,
    textbook=Priorities(),
    variations=(
        Variation("size", lambda error: error, SIGNED_PRIORITY),
        Variation("size", lambda error: error * error, SQUARED_PRIORITY),
        Variation("size", lambda error: clipped(abs(error), 0, 1), CLIPPED_PRIORITY),
        Variation("raised", lambda size, floor, w: size**w, NO_FLOOR),
        Variation(
            "raised",
            lambda size, floor, w: size**w + floor,
            condition=_FLOOR.format("as in |δ|^ω + ε"),
        ),
        Variation(
            "raised",
            lambda size, floor, w: largest([size, floor]) ** w,
            condition=_FLOOR.format("as in max(|δ|, ε)^ω"),
        ),
        Variation("exponent", lambda w: 1.0, WRONG_EXPONENT),
        Variation("exponent", lambda w: w * w, WRONG_EXPONENT),
        Variation("exponent", lambda w: -1 * w, WRONG_EXPONENT),
        Variation("divisor", lambda raised, unraised: 1.0, NOT_NORMALISED),
        Variation("divisor", lambda raised, unraised: largest(raised), NOT_NORMALISED),
        Variation("divisor", lambda raised, unraised: total(unraised), NOT_NORMALISED),
    ),
    # A negative error meets a whole exponent only, where keeping its sign still gives a number.
    cases=(
        {"errors": [2.5, -3.5, 0.0, 8.0], "exponent": 1.0, "floor": 0.5},
        {"errors": [3.0, 0.0, 15.0, 80.0], "exponent": 0.5, "floor": 1.0},
        {"errors": [0.25, 40.0, 0.0], "exponent": 0.6, "floor": 0.01},
    ),
    searched=_searched,
    couples_samples=True,
)

check_priority = partial(check_equation, PRIORITY)
