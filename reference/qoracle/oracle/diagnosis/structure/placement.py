"""Which cell a step's update is written to."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from qoracle.oracle.diagnosis.structure.episodes import NO_STEP, Episodes
from qoracle.oracle.inference.evidence.trace import Indices
from qoracle.oracle.faults import Fault

_MEND_STATE = (
    "Keep the state from before the step in its own variable, update its row, and only then "
    "advance it."
)
_MEND_ACTION = "Update the cell of the very action that was passed to `step`."

SHARED_KEY = Fault(
    "storage",
    "two states share one row of the table",
    "update.one-cell",
    "Give every state its own key or row; check how the index is computed from the state.",
)
OTHER_ROW = Fault(
    "wrong-state", "the update is written to another state's row", "update.one-cell", _MEND_STATE
)
OTHER_ACTION = Fault(
    "action-timing", "the cell updated is not the action taken", "update.one-cell", _MEND_ACTION
)


@dataclass(frozen=True)
class Placement:
    """The state and the action whose cell each step updates.

    Attributes:
        is_observed: They were read off the changes, so a step that changed nothing has none.
        hides_last_step: It depends on something that an episode's last step does not show.
    """

    cells: Callable[[Episodes], tuple[Indices, Indices]]
    fault: Fault | None = None
    is_observed: bool = False
    hides_last_step: bool = False


def _neighbours(column: Indices, neighbour: Indices) -> Indices:
    return np.where(neighbour == NO_STEP, column, column[neighbour])


def _carried_over(episodes: Episodes) -> Indices:
    steps = episodes.steps
    return np.append(steps.state[:1], np.maximum(steps.next_state[:-1], 0))


def _misplaced(id_: str, message: str) -> Fault:
    mend = _MEND_STATE if id_ == "wrong-state" else _MEND_ACTION
    return Fault(id_, message, "update.one-cell", mend)


OWN_CELL = Placement(lambda e: (e.steps.state, e.steps.action))
NEXT_ROW = Placement(
    lambda e: (np.maximum(e.steps.next_state, 0), e.steps.action),
    _misplaced("wrong-state", "the update is written to the next state's row"),
)
NEVER_ADVANCED = Placement(
    lambda e: (e.steps.state[e.first], e.steps.action),
    _misplaced("wrong-state", "the state is never advanced from the episode's first"),
)
MISPLACEMENTS = (
    Placement(
        lambda e: (np.where(e.position, e.steps.state, _carried_over(e)), e.steps.action),
        Fault(
            "episode-leak",
            "an episode's first update is written to the state in which the last one ended",
            "loop.within-episode",
            "Take the state from what `reset` returns.",
        ),
    ),
    NEXT_ROW,
    NEVER_ADVANCED,
    Placement(
        lambda e: (e.steps.state, _neighbours(e.steps.action, e.following)),
        _misplaced("action-timing", "the cell updated is that of the next action"),
        hides_last_step=True,
    ),
    Placement(
        lambda e: (_neighbours(e.steps.state, e.previous), e.steps.action),
        _misplaced("wrong-state", "the update is written to the row of the state before"),
    ),
    Placement(
        lambda e: (e.steps.state, _neighbours(e.steps.action, e.previous)),
        _misplaced("action-timing", "the cell updated is that of the action before"),
    ),
)
