"""Hypotheses that the evidence itself suggests: clipping bounds, shaped rewards, a changing ε."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from qoracle.oracle.claim import Claim
from qoracle.oracle.diagnosis.fitting.catalogue import legitimate_successors
from qoracle.oracle.diagnosis.fitting.fit import Fit
from qoracle.oracle.diagnosis.fitting.reading import Reading
from qoracle.oracle.diagnosis.fitting.schedules import BY_EPISODE, BY_UPDATE, BY_VISIT
from qoracle.oracle.diagnosis.forms.arithmetic import clipped_error, clipped_target, clipped_value
from qoracle.oracle.diagnosis.forms.hypothesis import Hypothesis
from qoracle.oracle.diagnosis.forms.rewards import Reward, on_purpose
from qoracle.oracle.diagnosis.forms.successors import (
    MAXIMUM,
    TEXTBOOK,
    Successor,
    epsilon_greedy_mean,
)
from qoracle.oracle.diagnosis.grouping import commonest, group_median, group_numbers
from qoracle.oracle.diagnosis.structure.updates import Updates
from qoracle.oracle.inference.evidence.trace import Floats, Indices, Steps

SHAPED = on_purpose("reshaped")
_MOST_TICKS = 60
_MOST_ROWS = 2_000
_FEWEST_IN_GROUP = 3


def proposals(reading: Reading, partial: Fit | None, claim: Claim) -> Iterator[Hypothesis]:
    """Each still has to fit every update, like any other hypothesis."""
    u = reading.everything
    usual = [s for s in legitimate_successors(u, claim.rule) if s in TEXTBOOK.values()]
    for ends in dict.fromkeys(_fixed_targets(reading)):
        yield from (Hypothesis(s, arithmetic=clipped_target(*ends)) for s in usual)
    if bounds := _bounds(u.new[u.new != u.old]):
        yield from (Hypothesis(s, arithmetic=clipped_value(*bounds)) for s in usual)
    if partial is not None:
        fit = partial.on(reading.sample)
        error = ((fit.updates.new - fit.updates.old) / fit.alpha)[fit.tight]
        if bounds := _bounds(error + fit.updates.old[fit.tight]):
            yield replace(fit.hypothesis, arithmetic=clipped_target(*bounds))
        if bounds := _bounds(error):
            yield replace(fit.hypothesis, arithmetic=clipped_error(*bounds))
    if u.horizon > 1:
        return
    u = u.where(u.plain | u.terminal)
    clocks = [np.zeros(len(u.steps), np.intp)]
    clocks += [reading.clocks[name] for name in (BY_EPISODE, BY_VISIT, BY_UPDATE)]
    for successor in (form for form in usual if not form.parameters):
        for groups in transition_classes(u.steps):
            for clock in clocks:
                extra = _by_group(u, successor, clock, groups, np.ones(len(u)))
                if extra is not None:
                    # Endings that are too rare to measure here are examined on their own.
                    extra[np.isnan(extra) & u.steps.terminated] = 0
                    yield Hypothesis(successor, _shaped(extra))
    if MAXIMUM in usual:
        exploring = epsilon_greedy_mean(u, 1.0) - epsilon_greedy_mean(u, 0.0)
        for clock in clocks:
            weights = np.where(u.terminal, 0, exploring)
            epsilon = _by_group(u, MAXIMUM, clock, u.episodes.number, weights, times_gamma=True)
            if epsilon is not None and not np.any((epsilon < -1e-3) | (epsilon > 1 + 1e-3)):
                yield Hypothesis(_expected_under(epsilon))


def transition_classes(steps: Steps) -> Iterator[Indices]:
    """What a shaped reward may depend on, from the coarsest to the whole transition."""
    for columns in (
        (steps.reward,),
        (steps.reward, steps.state == steps.next_state),
        (steps.next_state,),
        (steps.state,),
        (steps.action,),
        (steps.next_state, steps.reward),
        (steps.state, steps.next_state),
        (steps.state, steps.action),
        (steps.state, steps.action, steps.next_state, steps.reward),
    ):
        yield group_numbers(steps.terminated, *columns)


def _fixed_targets(reading: Reading) -> Iterator[tuple[float, float]]:
    """The targets that many falling updates, and many rising ones, have in common."""
    u = reading.sample
    movement = u.new - u.old
    for related in reading.relations:
        weights = related.weights / movement[related.members]
        targets = ((weights * u.old[related.members]).sum(axis=1) / weights.sum(axis=1)).round(2)
        ends = []
        for side in (-1, 1):
            shared = targets[
                np.all(side * movement[related.members] > 0, axis=1) & np.isfinite(targets)
            ]
            target, times = commonest(shared) if len(shared) else (0, 0)
            ends.append(float(target) + 0.0 if times > _FEWEST_IN_GROUP else side * np.inf)
        for bounds in ((ends[0], ends[1]), (ends[0], -ends[0]), (-ends[1], ends[1])):
            if bounds[0] < bounds[1] and np.isfinite(bounds).any():
                yield bounds


def _bounds(values: Floats) -> tuple[float, float] | None:
    """The extremes, where values pile up on either."""
    values = values[np.isfinite(values)]
    if not len(values):
        return None
    low, high = (float(f"{end:.5g}") for end in (values.min(), values.max()))
    at_low, at_high = (np.isclose(values, end, 1e-4, 1e-5).sum() > 2 for end in (low, high))
    if not (at_low or at_high) or low == high:
        return None
    low, high = (round(end, 4) + 0.0 for end in (low, high))
    return low if at_low else -np.inf, high if at_high else np.inf


def _by_group(
    u: Updates,
    successor: Successor,
    clock: Indices,
    groups: Indices,
    weight: Floats,
    *,
    times_gamma: bool = False,
) -> Floats | None:
    """Each step's c in Δ/α = δ + c × weight, if one c a group and one α a tick fit."""
    p = Hypothesis(successor).predict(u, {"gamma": 1.0})
    value, movement = p.next_value[:, 0], u.new - u.old
    known = np.isfinite(value + weight) & (movement != 0) & (weight != 0)
    ticks = np.unique(clock[u.index], return_inverse=True)[1]
    rows = (known & u.plain & (ticks < _MOST_TICKS)).nonzero()[0][:_MOST_ROWS]
    group, rest = groups[u.index], p.drive[:, 0] - value
    own = np.unique(group[rows], return_inverse=True)[1]
    used, tick = np.unique(ticks[rows], return_inverse=True)
    if len(rows) < 1.2 * (own.max(initial=0) + len(used)) + 10:
        return None
    columns = np.zeros((len(rows), len(used) + 2))
    columns[np.arange(len(rows)), tick] = movement[rows]
    columns[:, -2], columns[:, -1] = -value[rows], rest[rows]
    # Taking out each group's own c leaves a small regression for 1/α and γ.
    order = np.argsort(own, kind="stable")
    starts = np.searchsorted(own[order], np.arange(own.max() + 1))
    sums = np.add.reduceat((columns * weight[rows, None])[order], starts)
    columns -= weight[rows, None] * (sums / np.bincount(own, weight[rows] ** 2)[:, None])[own]
    x, y = columns[:, :-1], columns[:, -1]
    normal = np.einsum("ij,ik->jk", x, x)
    ridge = 1e-14 * normal.trace() + np.finfo(float).tiny
    solution = np.linalg.solve(normal + ridge * np.eye(len(normal)), y @ x)
    gamma = solution[-1]
    if np.linalg.norm(x @ solution - y) > 1e-3 * np.linalg.norm(y) or not 0.01 < gamma < 1.001:
        return None
    inverse_alpha = np.full(ticks.max() + 1, np.nan)
    measurable = abs(x[:, :-1]).sum(axis=0) > 1e-9 * abs(movement[rows]).max()
    inverse_alpha[used[measurable]] = solution[:-1][measurable]
    each = (movement * inverse_alpha[ticks] - gamma * value - rest) / weight
    known &= np.isfinite(each)
    size = groups.max() + 1
    medians = group_median(group[known], each[known], size) / (gamma if times_gamma else 1)
    medians[np.bincount(group[known], minlength=size) < _FEWEST_IN_GROUP] = np.nan
    return medians[groups].round(9) + 0.0


def _shaped(extra: Floats) -> Reward:
    return Reward(lambda e, at, _: e.steps.reward[at] + extra[at], condition=SHAPED, is_local=True)


def _expected_under(epsilon: Floats) -> Successor:
    return Successor(
        lambda u, _: epsilon_greedy_mean(u, epsilon[u.index, None]), "expected-sarsa", is_local=True
    )
