"""Running a candidate over the recorded steps."""

from collections.abc import Sequence

import numpy as np

from qoracle.oracle.diagnosis.forms.arithmetic import Arithmetic, Terms
from qoracle.oracle.diagnosis.forms.form import Parameters
from qoracle.oracle.diagnosis.grouping import running_count
from qoracle.oracle.diagnosis.replay.candidates import Candidate
from qoracle.oracle.diagnosis.structure.episodes import NO_STEP, Episodes
from qoracle.oracle.inference.evidence.trace import Floats, Steps


def relearned(
    candidate: Candidate, given: Parameters, run: Sequence[Steps], initial: Floats, *, masked: bool
) -> Floats:
    """The table at the end. Each update is affine in the old value and the next state's."""
    q: list[list[float]] = initial.tolist()
    of_row, width = candidate.successor.of_row, initial.shape[1]
    assert of_row is not None
    visits = np.zeros(initial.size, np.intp)
    for steps in run:
        episodes = Episodes(steps)
        alpha = np.full(len(steps), given["alpha"], float)
        if candidate.schedule == "visits":
            pair = steps.state * width + steps.action
            alpha /= (visits[pair] + running_count(pair, np.ones(len(steps), bool)) + 1.0) ** given[
                "power"
            ]
            visits += np.bincount(pair, minlength=len(visits))
        elif "rate" in given:
            decayed = alpha * np.exp(-given["rate"] * steps.episode / 1000)
            alpha = np.maximum(decayed, given.get("floor", 0))
        ends = steps.terminated | steps.truncated | steps.unsure
        weights = _weights(candidate.arithmetic, alpha, given["gamma"])
        if candidate.last is not None:
            weights = np.where(ends, _weights(candidate.last, alpha, given["gamma"]), weights)
        bootstraps = np.select(
            [steps.terminated, steps.truncated, steps.unsure],
            [
                not candidate.masks_terminal,
                candidate.bootstraps_at_limit,
                candidate.bootstraps_unsure,
            ],
            True,
        )
        reward = np.nan_to_num(candidate.reward.of(episodes, np.arange(len(steps)), given))
        reward = reward * (candidate.keeps_last_reward | ~ends)
        following = np.where(episodes.following == NO_STEP, 0, steps.action[episodes.following])
        columns = (steps.state, steps.action, steps.next_state, following, weights[0])
        terms = (weights[1] * reward, weights[2] * given["gamma"] * bootstraps)
        if masked:
            for state, action in np.unique(np.argwhere(~steps.next_legal), axis=0):
                q[steps.next_state[state]][action] = -np.inf
        for state, action, after, then, keep, gain, weight in zip(
            *(column.tolist() for column in (*columns, *terms)), strict=True
        ):
            row = q[state]
            row[action] = keep * row[action] + gain + weight * of_row(q[after], action, then)
    return np.array(q)


def _weights(arithmetic: Arithmetic, alpha: Floats, gamma: float) -> Floats:
    """What the old value, the reward and the discounted next value are each multiplied by."""
    old, reward, future = np.eye(3)[:, :, None]
    terms = Terms(old, reward, future, gamma, old)
    return arithmetic.base(terms) + alpha * arithmetic.drive(terms)
