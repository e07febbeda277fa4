"""What a live table was seen to do at each step, and the same as columns."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from qoracle.oracle.inference.printing import with_precision
from qoracle.oracle.inference.tables import Row
from qoracle.oracle.inference.updates import Floats, Source, Steps, Updates, steps_from

Rows = Mapping[Any, Row]


class Step(NamedTuple):
    """One step, under the environment's own labels. A mask has a flag for each action's index."""

    number: int
    episode: int
    first_state: Hashable
    state: Hashable
    action: Hashable
    reward: float
    next_state: Hashable
    terminated: bool = False
    truncated: bool = False
    unsure: bool = False
    mask: Any = None
    next_mask: Any = None


class Write(NamedTuple):
    """A change to one cell."""

    state: Hashable
    action: Hashable
    before: float
    after: float


class Observation(NamedTuple):
    """A step, with the rows as they were when it was taken, and what changed before the next.

    Attributes:
        elsewhere: The changes to cells other than the step's own.
        maxima: The largest value of every row, where the whole table was read.
        column_maximum: The largest value of the step's action in any state, likewise.
        other_row: The next state's row in a second table.
    """

    step: Step
    row: Row
    next_row: Row
    after: float
    elsewhere: list[Write]
    maxima: list[float] | None = None
    column_maximum: float = 0.0
    other_row: Row | None = None

    @property
    def moved(self) -> bool:
        """Whether the step's own cell changed."""
        return _differ(self.row.get(self.step.action, 0.0), self.after)


def observed(step: Step, before: Rows, after: Rows, *, is_whole: bool = False) -> Observation:
    """Compare the rows. A lazy table's new cells are taken to have had their value all along."""
    own = step.state, step.action
    writes = [
        Write(state, action, row[action], value)
        for state, row in before.items()
        if row != after[state]
        for action, value in after[state].items()
        if action in row and _differ(row[action], value) and (state, action) != own
        # Zeroing a terminal state's row is a way of masking it.
        if not (step.terminated and state == step.next_state and value == 0)
    ]
    row, next_row = (after[state] | before[state] for state in (step.state, step.next_state))
    if step.action not in before[step.state]:
        for each in (row, next_row) if step.state == step.next_state else (row,):
            each.pop(step.action, None)
    seen = Observation(step, row, next_row, after[step.state].get(step.action, 0.0), writes)
    if not is_whole:
        return seen
    return seen._replace(
        maxima=[max(each.values(), default=0.0) for each in before.values()],
        column_maximum=max(each.get(step.action, 0.0) for each in before.values()),
    )


def _differ(one: float, other: float) -> bool:
    return one != other and (one == one or other == other)


class Numbering:
    """Numbers states and actions as they first appear, over all the stretches of a run."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self.states = {state: number for number, state in enumerate(source.states)}
        self.actions = {action: number for number, action in enumerate(source.actions)}

    def steps(self, steps: Sequence[Step]) -> Steps:
        """An episode that is left with no flag met a step cap, or an end of the code's own."""
        given = dict(zip(Step._fields, zip(*steps, strict=True), strict=True))
        columns: dict[str, Any] = {
            name: np.array([labels.setdefault(label, len(labels)) for label in given[name]])
            for name, labels in (
                ("state", self.states),
                ("next_state", self.states),
                ("action", self.actions),
            )
        }
        for name in ("number", "episode", "reward", "terminated", "truncated", "unsure"):
            columns[name] = np.array(given[name])
        episode = columns["episode"]
        left = np.append(np.diff(episode) != 0, False) & ~columns["terminated"] & ~columns["unsure"]
        left &= ~columns["truncated"]
        length = np.arange(len(steps)) - np.searchsorted(episode, episode)
        is_cap = (length == length.max()) | self._source.designed
        columns["truncated"] |= left & is_cap
        columns["unsure"] |= left & ~is_cap
        return steps_from(**columns)

    def updates(self, seen: Sequence[Observation], *, heeds_masks: bool) -> Updates:
        """The observations as columns."""
        for action in dict.fromkeys(action for each in seen for action in each.row):
            self.actions.setdefault(action, len(self.actions))
        steps = self.steps([each.step for each in seen])
        row = self._matrix([each.row for each in seen])
        next_row = self._matrix([each.next_row for each in seen])
        own, after = (np.arange(len(seen)), steps.action), np.array([each.after for each in seen])
        source = replace(self._source, states=list(self.states), actions=list(self.actions))
        optional: dict[str, Any] = {
            "assumed": np.array([each.step.action not in each.row for each in seen])
        }
        if heeds_masks:
            masks = np.array([(each.step.mask, each.step.next_mask) for each in seen], bool)
            optional["legal"], optional["next_legal"] = masks[
                ..., np.array(source.actions)
            ].swapaxes(0, 1)
        if seen[0].maxima is not None:
            optional["maxima"] = np.array([each.maxima for each in seen])
            optional["column_maximum"] = np.array([each.column_maximum for each in seen])
        if seen[0].other_row is not None:
            optional["other_row"] = self._matrix([each.other_row or {} for each in seen])
        is_printed = source.designed and source.basis == "inferred"
        source = with_precision(source, after, printed=is_printed)
        columns = {"before": row[own], "after": after, "row": row, "next_row": next_row}
        return Updates(**vars(steps), source=source, **columns, **optional)

    def _matrix(self, rows: Sequence[Row]) -> Floats:
        """A cell that a lazy table lacks counts as 0."""
        return np.array([[row.get(action, 0.0) for action in self.actions] for row in rows])
