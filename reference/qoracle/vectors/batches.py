"""Vectors for the functions that `check` can call on a batch: its own probes, where exact."""

from collections.abc import Iterator
from fractions import Fraction

from qoracle.oracle.batches import dueling, huber, n_step, priorities, projection, targets, weights
from qoracle.oracle.batches.equation import Case, Equation
from qoracle.oracle.faults.behaviour.choices import Variation, varied
from qoracle.vectors.vector import Vector, each_number, is_float_exact

EQUATIONS = (
    targets.DQN,
    targets.DOUBLE_DQN,
    n_step.N_STEP,
    huber.HUBER,
    dueling.DUELING,
    priorities.PRIORITY,
    weights.WEIGHTS,
    projection.PROJECTION,
)


def batch_vectors() -> Iterator[Vector]:
    """A vector for each designed batch whose inputs and results floats can hold exactly."""
    for equation in EQUATIONS:
        for case in equation.cases:
            exact = each_number(case, Fraction)
            rows = [equation.specified(exact, row) for row in range(equation.size(case))]
            rows = each_number(rows, Fraction)
            if is_float_exact([exact, rows]):
                result = rows if equation.has_rows else [value for (value,) in rows]
                caught = [
                    each.fault
                    for each in equation.variations
                    if each.fault and _departs(equation, each, case, rows)
                ]
                yield Vector(equation.name, equation.clause, {}, exact, {"result": result}, caught)


def _departs(
    equation: Equation, variation: Variation, case: Case, required: list[list[Fraction]]
) -> bool:
    """A fault that raises on a batch, as a wrong axis can, is caught by it too."""
    hypothesis = varied(equation.textbook, [variation])
    try:
        return [hypothesis.row(case, row) for row in range(len(required))] != required
    except (ArithmeticError, IndexError):
        return True
