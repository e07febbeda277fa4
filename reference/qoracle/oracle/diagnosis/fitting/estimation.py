"""Estimating γ and a hypothesis's other parameters without knowing the step size.

Two updates that share a step size have the same ratio of drive to movement. That is one equation
in the parameters alone. Right equations agree, and wrong updates only scatter, so the estimate is
the value that most of them agree on.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from qoracle.oracle.diagnosis.fitting.schedules import (
    BY_EPISODE,
    BY_STEP,
    CONSTANT,
)
from qoracle.oracle.diagnosis.forms.form import Parameters
from qoracle.oracle.diagnosis.forms.hypothesis import Hypothesis
from qoracle.oracle.diagnosis.grouping import densest
from qoracle.oracle.diagnosis.structure.updates import Updates
from qoracle.oracle.inference.evidence.trace import Flags, Floats, Indices

_NUDGE = 2.0**-20
_NEWTON_ROUNDS = 8
# A bootstrap from any of four actions leaves one pair in sixteen with the likeliest one twice.
_LEAST_SUPPORT_OF_ANY = 0.04
_LEAST_SUPPORT = 0.2
# How far a schedule that changes at every step may bend over three updates.
_BEND = 1e-4
_FEW_PAIRS = 20


@dataclass(frozen=True)
class Relations:
    """Weighted sums of 1/α over a few updates each, which are 0 if α follows these clocks."""

    clocks: tuple[str, ...]
    members: Indices
    weights: Floats
    slack: float = 0.0


def relations_of(u: Updates, clocks: dict[str, Indices]) -> list[Relations]:
    """One set for each way in which updates can share a step size."""
    found: list[Relations] = []
    read: list[Indices] = []
    for name, readings in clocks.items():
        reading = readings[u.index]
        if any(np.array_equal(reading, earlier) for earlier in read):
            continue
        read.append(reading)
        order = np.argsort(reading, kind="stable")
        if name == BY_STEP:
            triples = np.stack([order[:-2], order[1:-1], order[2:]], axis=1)
            gaps = np.diff(reading[triples], axis=1)
            weights = np.stack([gaps[:, 1], -gaps.sum(axis=1), gaps[:, 0]], axis=1)
            found.append(Relations((name,), triples, weights / -weights[:, [1]], _BEND))
            continue
        pairs = np.stack([order[:-1], order[1:]], axis=1)
        shared = pairs[reading[pairs[:, 0]] == reading[pairs[:, 1]]]
        if name == BY_EPISODE:
            found.append(Relations((CONSTANT, name), shared, np.array([1.0, -1.0])))
            if len(shared) < _FEW_PAIRS:
                found.append(Relations((CONSTANT,), pairs, np.array([1.0, -1.0])))
        else:
            found.append(Relations((name,), shared, np.array([1.0, -1.0])))
    return found


def estimates(
    hypothesis: Hypothesis, u: Updates, relations: list[Relations], gamma: float
) -> Iterator[tuple[Parameters, tuple[str, ...]]]:
    """Parameters that many updates agree on, each with the clocks that α may then follow."""
    start = {"gamma": gamma, **hypothesis.successor.parameters, **hypothesis.reward.parameters}
    first = _Tangent(hypothesis, u, start)
    is_linear = (
        u.horizon == 1 and hypothesis.reward.is_linear and not hypothesis.successor.parameters
    )
    for related in relations:
        tangent = first
        for done in range(_NEWTON_ROUNDS):
            equations = tangent.equations(related)
            if (step := equations.agreed_step()) is None or (
                done and not equations.closes_in(step)
            ):
                break
            if is_linear or abs(step).max() < 1e-6:
                if (step := equations.polished(step, tangent.point)) is not None:
                    point = (tangent.point + step).round(12).tolist()
                    yield dict(zip(start, point, strict=True)), related.clocks
                break
            moved = tangent.point + step.clip(-0.5, 0.5 + abs(tangent.point))
            tangent = _Tangent(hypothesis, u, dict(zip(start, moved.tolist(), strict=True)))


class _Tangent:
    """Each update's 1/α at a point, and how it changes with each parameter."""

    def __init__(self, hypothesis: Hypothesis, u: Updates, given: Parameters) -> None:
        self.point = np.array(list(given.values()))
        here = hypothesis.predict(u, given)
        drive, movement = here.drive[:, 0], u.new - here.base[:, 0]
        slopes = [
            (hypothesis.predict(u, {**given, name: value + _NUDGE}).drive[:, 0] - drive) / _NUDGE
            for name, value in given.items()
        ]
        self.columns = np.stack([drive, *slopes], axis=1) / movement[:, None]
        self.share_of_noise = here.noise[:, 0] / abs(movement)
        self.support = _LEAST_SUPPORT if here.drive.shape[1] == 1 else _LEAST_SUPPORT_OF_ANY
        if hypothesis.arithmetic.bounds:
            self.columns[np.isin(u.new, hypothesis.arithmetic.bounds)] = np.nan

    def equations(self, related: Relations) -> "_Equations":
        members = related.members.T
        columns = self.columns[members]
        sums = (columns * np.atleast_2d(related.weights).T[..., None]).sum(axis=0)
        size = np.maximum(abs(columns[..., 0]), 1)
        noise = (size * (self.share_of_noise[members] + related.slack)).sum(axis=0)
        scaled = sums / noise[:, None]
        # An equation that γ does not enter says nothing about it.
        scaled = scaled[(abs(scaled[:, 1]) > 3) & np.isfinite(scaled @ np.ones(scaled.shape[1]))]
        return _Equations(scaled[:, 0], scaled[:, 1:], self.support)


@dataclass(frozen=True)
class _Equations:
    """`residual + slopes @ step = 0`, scaled so that rounding explains a miss of up to 1."""

    residual: Floats
    slopes: Floats
    least_support: float

    def closes_in(self, step: Floats) -> bool:
        """Near a true root, what a step leaves of an equation is less than what it takes."""
        return bool(self.holds(step, 2 + abs(self.slopes @ step) / 2).mean() >= self.least_support)

    def holds(self, step: Floats, within: float | Floats = 1) -> Flags:
        return abs(self.residual + self.slopes @ step) <= within

    def agreed_step(self) -> Floats | None:
        count, unknowns = self.slopes.shape
        if count <= unknowns:
            return None
        if unknowns == 1:
            steps = -self.residual[:, None] / self.slopes
        else:
            starts = np.arange(count - unknowns)[:, None]
            blocks = (starts * 7 + np.arange(unknowns + 1) * (count // (unknowns + 1))) % count
            slopes = self.slopes[blocks]
            normal = slopes.transpose(0, 2, 1) @ slopes
            ridge = 1e-13 * normal.trace(axis1=1, axis2=2)[:, None, None] * np.eye(unknowns)
            pull = slopes.transpose(0, 2, 1) @ -self.residual[blocks, None]
            steps = np.linalg.solve(normal + ridge, pull)[..., 0]
        tried = [steps[densest(steps[:, 0], share)] for share in (0.3, _LEAST_SUPPORT_OF_ANY)]
        wide, narrow = (int(self.holds(step).sum()) for step in tried)
        best: Floats = tried[narrow > max(wide, unknowns + 2)]
        return best

    def polished(self, step: Floats, point: Floats) -> Floats | None:
        """Least squares on those that hold; then each parameter as short as they allow."""
        count, unknowns = self.slopes.shape
        holding = self.holds(step, 2)
        if holding.sum() < max(self.least_support * count, unknowns + 1):
            return None
        misses = self.residual[holding] + self.slopes[holding] @ step
        step = step - np.linalg.lstsq(self.slopes[holding], misses, rcond=1e-9)[0]
        support = self.holds(step).sum()
        for place in range(unknowns):
            for decimals in range(1, 6):
                short = step.copy()
                short[place] = round(point[place] + step[place], decimals) - point[place]
                if self.holds(short).sum() >= 0.99 * support:
                    step = short
                    break
        return step
