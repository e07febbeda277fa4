"""Bootstraps from the row of another state."""

import numpy as np

from qoracle.oracle.diagnosis.forms.successors import (
    Successor,
    at,
    evaluated,
    largest,
)
from qoracle.oracle.diagnosis.structure.updates import Updates
from qoracle.oracle.inference.evidence.trace import Floats
from qoracle.oracle.faults.successors import (
    STATE_JUST_LEFT,
    wrong_row,
)


def _own_row(u: Updates) -> Floats:
    return u.rows(u.steps.state[u.last])


ROWS = (
    Successor(
        lambda u, _: largest(_own_row(u), u.steps.legal[u.last] | u.next_legal.all()),
        fault=STATE_JUST_LEFT,
    ),
    Successor(
        lambda u, _: np.where(
            u.next_action[:, None] < 0, _own_row(u), at(_own_row(u), u.next_action)[:, None]
        ),
        "sarsa",
        fault=STATE_JUST_LEFT,
    ),
    Successor(
        lambda u, given: (
            (1 - given["epsilon"]) * _own_row(u).max(axis=1)
            + given["epsilon"] * _own_row(u).mean(axis=1)
        ),
        "expected-sarsa",
        parameters={"epsilon": 0.1},
        fault=STATE_JUST_LEFT,
    ),
    Successor(
        lambda u, _: evaluated(_own_row(u), u.next_row, u.next_legal),
        fault=wrong_row("the next action is selected in the state just left"),
    ),
    Successor(
        lambda u, _: evaluated(u.next_row, _own_row(u), u.next_legal),
        fault=wrong_row("the best next action is valued in the state just left"),
    ),
    Successor(
        lambda u, _: u.rows(u.steps.state[u.episodes.first[u.index]]).max(axis=1),
        fault=wrong_row("the bootstrap comes from the episode's first state"),
        remembers=True,
    ),
    Successor(
        lambda u, _: u.old,
        fault=wrong_row("the bootstrap is the very cell that is updated"),
        mimics=True,
    ),
)
