"""The evidence about a tabular learner: its transitions, and what was seen of its table."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]

UNKNOWN_STATE = -1


@dataclass(frozen=True)
class Steps:
    """Transitions in the order in which they happened, as columns. Episodes may interleave.

    Attributes:
        number: What a report calls each step: its count in the run, or its line in a log.
        episode: A number that grows with each reset.
        next_state: `UNKNOWN_STATE` where it could not be seen.
        unsure: The episode may have terminated here, but the evidence does not say.
        legal: For each step and action, whether the action was legal in `state`.
        next_legal: The same for `next_state`.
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
    legal: Flags
    next_legal: Flags

    def __len__(self) -> int:
        return len(self.number)


@dataclass(frozen=True)
class History:
    """One table: how it began, and each change to it, in the order seen.

    Attributes:
        initial: The table before the first step, states by actions. NaN is a cell that a lazy
            table does not hold yet.
        moment: `2 t` for a change seen after step `t`, counted from 0, and `2 t + 1` for one seen
            only after the reset that followed it.
    """

    name: str
    initial: Floats
    moment: Indices
    state: Indices
    action: Indices
    value: Floats

    def final(self) -> Floats:
        """The table after the last change."""
        table = self.initial.copy()
        table[self.state, self.action] = self.value
        return table


@dataclass(frozen=True)
class Trace:
    """An unbroken stretch of one run.

    Attributes:
        table: The learned table, or None where it was seen only at the end.
        others: Other tables of the same shape, among which may be a target copy or the second
            table of a double method.
        final: The table at the end of the run; needed only where `table` is None.
        continues: It follows the trace before it in the same run, perhaps after a gap.
        visits_before: How often each pair was tried earlier in the run.
        consults_mask: Whether the learner read the action mask; None where that is not known.
        resolution: The most that printing can have moved a value, as an absolute amount.
        relative_resolution: The same, as a share of the value.
        whole_numbers: The table's type holds only integers.
        unit: What a report calls a step.
        setting: What the run was made on, for a witness to name.
        designed: The run was made on a probe, which is meant to expose every fault.
        live_endings: By design, episodes terminate in states that are also acted in. A learner
            that has no terminal mask is not at fault for what it does there.
    """

    steps: Steps
    states: Sequence[Hashable]
    actions: Sequence[Hashable]
    table: History | None
    others: tuple[History, ...] = ()
    final: Floats | None = None
    continues: bool = False
    visits_before: Indices | None = None
    consults_mask: bool | None = None
    resolution: float = 0.0
    relative_resolution: float = 0.0
    whole_numbers: bool = False
    unit: str = "step"
    setting: str = ""
    designed: bool = False
    live_endings: bool = False

    @property
    def is_log(self) -> bool:
        """Whether the steps are lines of a file."""
        return self.unit == "line"
