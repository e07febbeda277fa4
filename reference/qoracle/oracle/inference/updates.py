"""Steps, and the update that followed each, as columns."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from qoracle.oracle.evidence import ROUNDING, Basis

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]

UNKNOWN = -1
"""The number of a state or an action that is not known."""


@dataclass(frozen=True)
class Source:
    """Where steps come from.

    Attributes:
        states: The label of each state's number; `actions` likewise.
        basis: `observed` where α and γ were handed to the code.
        designed: The steps are a probe's, so every action that no mask forbids is legal.
        live_endings: Episodes terminate in states that are also acted in, as few real tasks do.
        hides_endings: An episode may end unseen, where the next one starts in the same state.
        unit: With `setting`, as in `Transition`. `rounding` and `resolution` are as in `Backup`.
    """

    states: Sequence[Hashable]
    actions: Sequence[Hashable]
    basis: Basis = "inferred"
    designed: bool = False
    live_endings: bool = False
    hides_endings: bool = False
    unit: str = "step"
    setting: str = ""
    rounding: float = ROUNDING
    resolution: float = 0.0


@dataclass(frozen=True)
class Steps:
    """Consecutive steps of one run.

    Attributes:
        unsure: The episode ended, and no flag says whether it terminated.
        next_action: The action played next in the same episode, or `UNKNOWN`.
        reward_before: The reward of the episode's step before; 0 at its first.
        reward_sum: The episode's rewards so far, this one included.
    """

    number: Indices
    episode: Indices
    state: Indices
    action: Indices
    reward: Floats
    next_state: Indices
    terminated: Flags
    truncated: Flags
    unsure: Flags
    next_action: Indices
    first_state: Indices
    reward_before: Floats
    reward_sum: Floats

    def __len__(self) -> int:
        return len(self.number)

    def __getitem__(self, rows: Any) -> Self:
        columns = {k: v[rows] for k, v in vars(self).items() if isinstance(v, np.ndarray)}
        return replace(self, **columns)

    @property
    def ends(self) -> Flags:
        """Whether each step is its episode's last."""
        return self.terminated | self.truncated | self.unsure


def steps_from(**columns: Any) -> Steps:
    """Steps from their own columns, with those that depend on their neighbours worked out."""
    episode, state, reward = columns["episode"], columns["state"], columns["reward"]
    goes_on = (episode[1:] == episode[:-1]) & (state[1:] == columns["next_state"][:-1])
    first = np.maximum.accumulate(np.append(0, ~goes_on * np.arange(1, len(state))))
    total = np.cumsum(reward)
    return Steps(
        **columns,
        next_action=np.append(np.where(goes_on, columns["action"][1:], UNKNOWN), UNKNOWN),
        first_state=state[first],
        reward_before=np.append(0.0, reward[:-1] * goes_on),
        reward_sum=total - (total - reward)[first],
    )


@dataclass(frozen=True)
class Updates(Steps):
    """Steps with what the table held when each was taken. NaN is a value that is not known.

    Attributes:
        before: The value of the step's own cell; `after` is its value by the next step.
        row: The state's row, and `next_row` the next state's.
        legal: The state's action mask, where the learner heeds one; `next_legal` likewise.
        other_row: The next state's row in a second table.
        maxima: The largest value of every row of the table.
        column_maximum: The largest value of the step's action in any state.
        assumed: The table lacked the step's own cell, and 0 stands in for it.
        visits: How often the pair has been tried, this step included.
        next_tried: The next state's actions that were played earlier.
        next_played: Those that are played at any time.
    """

    source: Source
    before: Floats
    after: Floats
    row: Floats
    next_row: Floats
    legal: Flags | None = None
    next_legal: Flags | None = None
    other_row: Floats | None = None
    maxima: Floats | None = None
    column_maximum: Floats | None = None
    assumed: Flags | None = None
    visits: Indices | None = None
    next_tried: Flags | None = None
    next_played: Flags | None = None

    @property
    def moved(self) -> Flags:
        """Whether each update is known to have changed its cell."""
        return np.asarray(abs(self.after - self.before) > 0)

    def has_columns_of(self, other: "Updates") -> bool:
        """Whether both have the same optional columns, so that one hypothesis can read both."""
        return all((v is None) == (vars(other)[k] is None) for k, v in vars(self).items())


def spread(rows: Indices, most: int) -> Indices:
    """At most so many of the rows, evenly spaced."""
    return rows[:: -(-len(rows) // most) or 1]
