"""From a recording, and the table that the learner returned, to a trace."""

from contextlib import suppress
from dataclasses import replace
from itertools import combinations, product
from typing import Any

import numpy as np

from qoracle.oracle.diagnosis.grouping import commonest
from qoracle.oracle.inference.evidence.recorder import step_columns
from qoracle.oracle.inference.evidence.snapshots import Change, Snapshot
from qoracle.oracle.inference.evidence.trace import Floats, History, Steps, Trace
from qoracle.oracle.guard import Crash
from qoracle.oracle.probes.live_tables import LiveTable
from qoracle.oracle.probes.recording import Recording
from qoracle.oracle.probes.shapes import NO_TABLE, Numbering, parts_of, views_of

Cells = dict[tuple[int, int], float]

_ALIKE = 0.7
_FEWEST_VALUES = 8


class Run:
    """One finished call of a learner."""

    def __init__(self, recording: Recording) -> None:
        self.recording, self.probe = recording, recording.probe
        self._changing = [live for live in recording.tables.found if live.changed]
        # A name that is bound to each table in turn changes most, and loses any tie.
        self._changing.sort(key=lambda live: live.was_rebound)
        self._returned: list[Snapshot] = []

    def take_result(self, returned: Any) -> None:
        """Read the table that was returned.

        Raises:
            Crash: It is no table.
        """
        for part in parts_of(returned):
            for view in views_of(part, self.probe.states, self.probe.actions):
                snapshot = Snapshot()
                try:
                    snapshot.changes(view(part))
                except NO_TABLE:
                    continue
                self._returned.append(snapshot)
        if not self._returned:
            shape = f" of shape {tuple(returned.shape)}" if hasattr(returned, "shape") else ""
            what = "None" if returned is None else f"a {type(returned).__name__}{shape}"
            wanted = f"{self.probe.states} states by {self.probe.actions} actions"
            raise Crash(f"it returned {what}, not a table of numbers for {wanted}")

    def learned(self, name: str | None = None) -> LiveTable | None:
        """The live table that has this name, or that the result was made from."""
        if not self._returned:
            named = (live for live in self._changing if name in (None, live.log.name))
            return next(named, None)
        results = [_cells(snapshot) for snapshot in self._returned]
        now = [(live, _cells_now(live)) for live in self._changing]
        made = now + [
            (live, {cell: (one.get(cell, 0) + other.get(cell, 0)) / share for cell in one | other})
            for (live, one), (_, other) in combinations(now, 2)
            for share in (1, 2)
        ]
        for measure, result in product((_likeness, _shared_values), results):
            likeness = [measure(cells, result) for _, cells in made]
            if likeness and max(likeness) >= _ALIKE:
                return made[int(np.argmax(likeness))][0]
        return None

    def watched(self, learned: LiveTable) -> Trace:
        """The trace of every step whose update had its chance to be seen."""
        rows, columns = Numbering(self.probe.states), Numbering(self.probe.actions)
        steps = step_columns(self.recording.steps)
        columns = _by_use(learned, rows, columns, steps)
        shape = len(rows.labels), self.probe.actions
        first, count = learned.since, len(steps) - 1
        histories = []
        for live in sorted(self.recording.tables.found, key=lambda live: live is not learned):
            # Whatever has other keys than the learned table is a model or a list of returns.
            with suppress(IndexError):
                history = live.log.history(shape, lambda key: range(shape[0])[rows(key)], columns)
                histories.append(_between(history, first, count))
        if not histories or histories[0].name != learned.log.name:
            return self.unwatched()
        table, *others = sorted(histories, key=lambda h: not _is_source(h, histories[0]))
        earlier = np.zeros(shape, np.intp)
        np.add.at(earlier, (steps.state[:first], steps.action[:first]), 1)
        kept = Steps(**{name: column[first:count] for name, column in vars(steps).items()})
        return replace(
            self._trace(kept),
            states=tuple(rows.labels[: shape[0]]),
            table=table,
            others=tuple(others),
            continues=first > 0,
            visits_before=earlier,
            whole_numbers=learned.snapshot.whole_numbers,
        )

    def unwatched(self) -> Trace:
        """The trace with only the returned table, or with none if some steps went unrecorded.

        Raises:
            Crash: What was returned holds no number.
        """
        for values in (snapshot.values() for snapshot in self._returned[:1]):
            if len(values) and not np.isfinite(np.asarray(values, float)).any():
                raise Crash("it returned a table in which no value is a finite number")
        trace = self._trace(step_columns(self.recording.steps))
        if self.recording.is_over or not self._returned:
            return trace
        final = np.full((self.probe.states, self.probe.actions), np.nan)
        for (state, action), value in _cells(self._returned[0]).items():
            if state < self.probe.states and action < self.probe.actions:
                final[state, action] = value
        return replace(trace, final=final, whole_numbers=self._returned[0].whole_numbers)

    def _trace(self, steps: Steps) -> Trace:
        return Trace(
            steps,
            range(self.probe.states),
            range(self.probe.actions),
            None,
            consults_mask=self.probe.masks_actions and self.recording.consults_mask(),
            setting=self.probe.name,
            designed=True,
            live_endings=self.probe.live_endings,
        )


def _cells(snapshot: Snapshot) -> Cells:
    changes: list[Change] = [
        (state, action, value)
        for state in snapshot.states()
        for action, value in snapshot.cells(state).items()
    ]
    rows, columns = Numbering(10**3), Numbering(10**2)
    return {(rows(state), columns(action)): float(value) for state, action, value in changes}


def _cells_now(live: LiveTable) -> Cells:
    snapshot = Snapshot()
    try:
        snapshot.changes(live.view(live.holder))
    except NO_TABLE:
        return _cells(live.snapshot)
    return _cells(snapshot)


def _likeness(cells: Cells, result: Cells) -> float:
    """The share of cells that agree, among those that are not 0 in both."""
    pairs: Floats = np.array([(cells.get(cell, 0), value) for cell, value in result.items()])
    if not pairs.any():
        return 0.0
    one, other = pairs[pairs.any(axis=1)].T
    return float(np.mean(np.isclose(one, other, rtol=1e-3, atol=1e-4, equal_nan=True)))


def _shared_values(cells: Cells, result: Cells) -> float:
    """For a result that is laid out anew: the share of its values that the live table has."""
    values = set(result.values()) - {0.0}
    return len(values & set(cells.values())) / max(len(values), _FEWEST_VALUES)


def _by_use(learned: LiveTable, rows: Numbering, columns: Numbering, steps: Steps) -> Any:
    """A column for each action key. Keys of the learner's own are told by when they change."""
    history = learned.log.history((10**3, 10**2), rows, columns)
    actions = {}
    for column in np.unique(history.action[history.action >= columns.size]).tolist():
        actions[column] = int(
            commonest(steps.action[history.moment[history.action == column] // 2])[0]
        )
    return lambda key: range(columns.size)[actions.get(columns(key), columns(key))]


def _between(history: History, first: int, count: int) -> History:
    """The history of the steps from `first` up to `count`."""

    def part(chosen: Any, shift: int) -> History:
        return replace(
            history,
            moment=history.moment[chosen] - shift,
            state=history.state[chosen],
            action=history.action[chosen],
            value=history.value[chosen],
        )

    early = history.moment < 2 * first
    return replace(
        part(~early & (history.moment < 2 * count), 2 * first), initial=part(early, 0).final()
    )


def _is_source(table: History, copy: History) -> bool:
    """Whether what was returned is only a target copy of this table."""
    fewer = 2 * len(np.unique(copy.moment)) < len(np.unique(table.moment))
    in_bursts = len(copy.value) > 1.5 * len(np.unique(copy.moment))
    return fewer and in_bursts and bool(np.isin(copy.value, table.value).mean() > 0.95)
