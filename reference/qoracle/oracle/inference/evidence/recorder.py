"""Collecting steps and changes as they happen, and turning them into the columns of a trace."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from qoracle.oracle.inference.evidence.snapshots import Change
from qoracle.oracle.inference.evidence.trace import History, Steps

BEFORE_ANY_STEP = -1

Index = Callable[[Hashable], int]
"""The row of a state or the column of an action. It raises LookupError for a stranger."""


class Step(NamedTuple):
    """One transition, with states and actions already numbered."""

    episode: int
    state: int
    action: int
    reward: float
    next_state: int
    terminated: bool
    truncated: bool
    legal: Any
    next_legal: Any


def step_columns(steps: Sequence[Step], first_number: int = 1) -> Steps:
    """One step or more, as columns."""
    columns = dict(zip(Step._fields, map(np.array, zip(*steps, strict=True)), strict=True))
    return Steps(
        number=first_number + np.arange(len(steps)),
        unsure=np.zeros(len(steps), bool),
        reward=columns.pop("reward").astype(float),
        legal=columns.pop("legal").astype(bool),
        next_legal=columns.pop("next_legal").astype(bool),
        **columns,
    )


@dataclass
class ChangeLog:
    """The changes to one table, by the moment at which each was seen."""

    name: str
    _entries: list[tuple[int, Hashable, Hashable, float]] = field(default_factory=list)

    def note(self, moment: int, changes: Iterable[Change]) -> None:
        """Add what a look found. Moments are those of `History`, or `BEFORE_ANY_STEP`."""
        self._entries += [(moment, *change) for change in changes]

    def history(self, shape: tuple[int, int], row: Index, column: Index) -> History:
        """The changes as columns."""
        initial = np.full(shape, np.nan)
        cells = [(when, row(s), column(a), value) for when, s, a, value in self._entries]
        for when, state, action, value in cells:
            if when < 0:
                initial[state, action] = value
        later = np.array([cell for cell in cells if cell[0] >= 0]).reshape(-1, 4)
        moment, states, actions = later[:, :3].astype(np.intp).T
        return History(self.name, initial, moment, states, actions, later[:, 3])
