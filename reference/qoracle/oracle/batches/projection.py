"""`check --as projection`: C51's target distribution."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from qoracle.oracle.batches.equation import Case, Equation, batch, flags_as_floats, sample_of
from qoracle.oracle.batches.verdict import check_equation
from qoracle.oracle.faults.behaviour import bootstrap
from qoracle.oracle.faults.behaviour.bootstrap import Bootstrap
from qoracle.oracle.faults.behaviour.choices import Variation
from qoracle.oracle.faults.behaviour.worked import total
from qoracle.oracle.faults.rainbow import (
    DOUBLED_ON_ATOM,
    LOST_ON_ATOM,
    LOST_OUTSIDE,
    OVERWRITTEN_MASS,
    SWAPPED_SHARES,
    UNSPLIT,
)
from qoracle_spec.deep.categorical import categorical_target
from qoracle_spec.deep.targets import Step

_BATCHED = ("reward", "terminated", "masses")
_Shares = tuple[float, float]


@dataclass(frozen=True)
class Projection(Bootstrap):
    """The projection as it is usually written, by rounding a position b down and up.

    Attributes:
        between: The lower and the upper atom's shares, for a point this far past the lower.
        gathered: An atom's mass, from the parts that reach it from above and from below.
    """

    between: Callable[[float], _Shares] = lambda past: (1 - past, past)
    on_atom: float = 1.0
    keeps_outliers: bool = True
    gathered: Callable[[Sequence[float]], float] = total

    def row(self, case: Case, row: int) -> list[float]:
        """One sample's mass on each atom."""
        reward, terminated, masses = sample_of(case, row, *_BATCHED)
        atoms, gamma, ended = case["atoms"], case["gamma"], self.ended(terminated)
        last = len(atoms) - 1
        from_above: list[list[float]] = [[] for _ in atoms]
        from_below: list[list[float]] = [[] for _ in atoms]
        for atom, mass in zip(atoms, masses, strict=True):
            point = self.reward(reward, gamma, ended) + self.future(gamma, ended, atom)
            exact = float(last * (point - atoms[0]) / (atoms[last] - atoms[0]))
            position = min(max(exact, 0), last)
            lower = math.floor(position)
            if position != exact and not self.keeps_outliers:
                continue
            if position == lower:
                from_above[lower].append(mass * self.on_atom)
            else:
                down, up = self.between(position - lower)
                from_above[lower].append(mass * down)
                from_below[lower + 1].append(mass * up)
        parts = zip(from_above, from_below, strict=True)
        return [self.gathered(above) + self.gathered(below) for above, below in parts]


_VARIATIONS = (
    Variation("on_atom", 0.0, LOST_ON_ATOM),
    Variation("on_atom", 2.0, DOUBLED_ON_ATOM),
    Variation("between", lambda past: (past, 1 - past), SWAPPED_SHARES),
    Variation("between", lambda past: (1.0, 0.0), UNSPLIT),
    Variation("between", lambda past: (0.5, 0.5), UNSPLIT),
    Variation("between", lambda past: (float(past < 0.5), float(past > 0.5)), UNSPLIT),
    Variation("keeps_outliers", False, LOST_OUTSIDE),
    Variation("gathered", lambda parts: total(parts[-1:]), OVERWRITTEN_MASS),
    *bootstrap.TERMINATION,
    *bootstrap.REWARDS,
    *bootstrap.DISCOUNTS,
    bootstrap.fixed_discount(0.99),
)

_MASSES = [1 / 16, 1 / 8, 1 / 4, 1 / 2, 1 / 16]
_ATOMS = [-4.0, -2.0, 0.0, 2.0, 4.0]


def _case(gamma: float, *samples: tuple[float, bool]) -> Case:
    rows = [(*sample, _MASSES[row:] + _MASSES[:row]) for row, sample in enumerate(samples)]
    return batch(rows, *_BATCHED) | {"atoms": _ATOMS, "gamma": gamma}


def _searched() -> Any:
    from qoracle.oracle.batches.drawn import DISCOUNTS, FLAGS, batches, one_of, rows

    def masses(width: int) -> Any:
        return rows(one_of(1, 2, 5), width).map(lambda counts: [c / sum(counts) for c in counts])

    def atoms(width: int) -> Any:
        return one_of(
            *([low + gap * k for k in range(width)] for low, gap in ((0.0, 1), (-5.0, 2.5)))
        )

    rewards = one_of(0.0, 1.0, -1.0, 0.5, 0.1, -2.5, 20.0, -20.0)
    return batches(
        _BATCHED,
        lambda n: (rewards, FLAGS, masses(n)),
        lambda n: {"atoms": atoms(n), "gamma": DISCOUNTS},
        narrowest=3,
    )


def _specified(case: Case, row: int) -> list[Any]:
    reward, terminated, masses = sample_of(case, row, *_BATCHED)
    return categorical_target([Step(reward, terminated)], case["gamma"], case["atoms"], masses, max)


PROJECTION = Equation(
    name="projection",
    clause="categorical.projection",
    batched=_BATCHED,
    specified=_specified,
    textbook=Projection(),
    variations=_VARIATIONS,
    cases=(
        _case(0.75, (0.25, False), (0.5, True), (2, True), (-0.75, False)),
        _case(0.75, (3.25, False), (-9, True), (-3, False), (4, True), (0, False)),
        _case(0.25, (0.125, False), (-2, False)),
    ),
    searched=_searched,
    has_rows=True,
    other_calling=flags_as_floats,
)

check_projection = partial(check_equation, PROJECTION)
