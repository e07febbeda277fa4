"""Running a one-step learner over recorded steps."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from qoracle.oracle.faults.behaviour.bootstrap import best
from qoracle.oracle.inference.hypothesis import OneStep
from qoracle.oracle.inference.updates import Floats, Steps
from qoracle.oracle.inference.visits import Visits
from qoracle_spec.operators import best_value


def relearned(
    learner: OneStep,
    numbers: Mapping[str, float],
    run: Sequence[Steps],
    initial: Floats,
    unsure_terminates: bool,
) -> Floats:
    """The table at the end. Each update is affine in the old value and the next state's."""
    q: list[list[float]] = initial.tolist()
    learner, visits = replace(learner, gamma=numbers["gamma"]), Visits()
    operator, picks = learner.operator, learner.pick is not None
    for steps in run:
        steps = replace(steps, terminated=steps.terminated | (steps.unsure & unsure_terminates))
        alpha = np.full(len(steps), numbers["alpha"], float)
        if "power" in numbers:
            alpha /= visits.count(steps, (len(q), len(q[0]))) ** numbers["power"]
        elif "rate" in numbers:
            alpha = np.maximum(
                alpha * np.exp(-numbers["rate"] * steps.episode / 1000), numbers.get("floor", 0)
            )
        gain, keep, weight = (
            np.broadcast_to(
                learner.new_value(steps, old, alpha, np.full(len(steps), value)), len(steps)
            )
            for old, value in ((0.0, 0.0), (1.0, 0.0), (0.0, 1.0))
        )
        read = steps.state if learner.reads_own_row else steps.next_state
        picked = learner.pick(steps) if learner.pick else steps.action
        columns = (steps.state, steps.action, read, picked, gain, keep - gain, weight - gain)
        for state, action, after, pick, g, k, w in zip(*(c.tolist() for c in columns), strict=True):
            row, onward = q[state], q[after]
            if w:
                is_plain = operator is best
                g += w * (
                    onward[pick]
                    if picks
                    else best_value(onward, max)
                    if is_plain
                    else operator(onward, onward)
                )
            row[action] = k * row[action] + g
    return np.array(q)
