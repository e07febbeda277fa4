"""Turning a table's record and the moves of a stretch into traces."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from qoracle.oracle.inference.evidence.trace import UNKNOWN_STATE, History, Indices, Steps, Trace
from qoracle.oracle.watching.keys import Keys
from qoracle.oracle.watching.moves import Move, is_vector
from qoracle.oracle.watching.records import Record
from qoracle.oracle.watching.spans import between

# Of a larger table, a trace holds only the rows that were visited or written.
_MAX_WHOLE_TABLE = 5_000


@dataclass(frozen=True)
class _Unwritten:
    """Stands for the row, never yet written, of an observation whose key is not known."""

    observation: Any


@dataclass
class Numbering:
    """The numbers of a run's states. They stay the same from one trace to the next."""

    of_row: dict[Any, int] = field(default_factory=dict)
    labels: list[Hashable] = field(default_factory=list)

    def number(self, row: Any, label: Hashable) -> int:
        """The row's number; a new one if it has none."""
        if row not in self.of_row:
            self.of_row[row] = len(self.labels)
            self.labels.append(label)
        return self.of_row[row]


def build_trace(
    record: Record,
    others: Sequence[Record],
    moves: Sequence[Move],
    kept: Indices,
    keys: Keys,
    columns: Mapping[Hashable, Hashable],
    numbering: Numbering,
) -> Trace:
    """The kept moves, numbered by their place in the stretch. Any state may be unknown."""
    own = [moves[index] for index in kept.tolist()]
    episodes, seen, actions, rewards, next_seen, *flags, masks, next_masks = zip(*own, strict=True)
    states, spare = _number_states(record, {*seen, *next_seen}, keys, numbering)
    action_numbers = {action: number for number, action in enumerate(columns)}
    terminated, truncated, unsure = (np.array(flag, bool) for flag in flags)
    limit = _may_be_limit(own)
    terminated, unsure = terminated | (unsure & ~limit), unsure & limit
    action = np.array([action_numbers.get(played, -1) for played in actions])
    steps = Steps(
        number=kept,
        episode=np.array([episode.number for episode in episodes]),
        state=np.where(action < 0, UNKNOWN_STATE, [states[observation] for observation in seen]),
        action=action,
        reward=np.array(rewards, float),
        next_state=np.array([states[observation] for observation in next_seen]),
        terminated=terminated,
        truncated=truncated,
        unsure=unsure,
        legal=_legal(masks, columns),
        next_legal=_legal(next_masks, columns),
    )
    table, *rest = (_history(r, kept, numbering, columns, spare) for r in (record, *others))
    if is_vector(episodes[0].env):
        table = _with_autoresets(table, steps)
    return Trace(
        steps,
        tuple(numbering.labels),
        tuple(columns),
        table,
        tuple(rest),
        whole_numbers=record.now.whole_numbers,
    )


def _may_be_limit(moves: Sequence[Move]) -> Any:
    """A bare `done` was no time limit if an episode outlasted it, or surely ended in that state."""
    if not any(move.unsure for move in moves):
        return np.zeros(len(moves), bool)
    longest = max(move.episode.length for move in moves)
    limits = [move.unsure and move.episode.length == longest for move in moves]
    goals = {move.next_observation for move in moves if move.terminated}
    return np.array(limits) & [move.next_observation not in goals for move in moves]


def _number_states(
    record: Record, observed: set[Any], keys: Keys, numbering: Numbering
) -> tuple[dict[Any, int], Any]:
    """Each observation's number, and a row that shows what an unwritten one holds."""
    held = record.now.states()
    rows = {observation: keys.row(observation) for observation in observed}
    named = {row: observation for observation, row in rows.items()} if keys.direct else {}
    written = dict.fromkeys(change[1] for change in record.changes)
    for row in held if len(held) <= _MAX_WHOLE_TABLE else written:
        if row not in numbering.of_row:
            numbering.number(row, named[row] if row in named else record.key(row))
    spare = None
    if keys.discrete and not keys.direct and None in rows.values():
        claimed = [row for row in rows.values() if row is not None]
        rest = list({*held} - {*claimed}) if len(held) <= _MAX_WHOLE_TABLE else []
        alike = len({v for row in rest for v in record.now.cells(row).values()}) <= 1
        if alike and len(set(claimed)) == len(claimed) and (rest or not record.axes):
            spare = next(iter(rest), None)
            rows = {o: _Unwritten(o) if row is None else row for o, row in rows.items()}
    numbers = {}
    for observation, row in sorted(rows.items(), key=lambda pair: str(pair[1])):
        if row is not None and row not in numbering.of_row:
            plain = keys.direct or isinstance(row, _Unwritten)
            numbering.number(row, observation if plain else record.key(row))
        numbers[observation] = numbering.of_row.get(row, UNKNOWN_STATE)
    return numbers, spare


def _legal(masks: Sequence[Any], columns: Mapping[Hashable, Hashable]) -> Any:
    width = len(columns)
    if all(mask is None for mask in masks) or list(columns) != list(range(width)):
        return np.ones((len(masks), width), bool)
    every = [1] * width
    return np.array([every if mask is None or len(mask) != width else mask for mask in masks], bool)


def _history(
    record: Record,
    kept: Indices,
    numbering: Numbering,
    columns: Mapping[Hashable, Hashable],
    spare: Any,
) -> History:
    place = {column: number for number, column in enumerate(columns.values())}
    number = numbering.of_row
    rows = [spare if isinstance(row, _Unwritten) else row for row in number]
    initial = np.full((len(rows), len(place)), np.nan)
    if record.axes:
        present = [n for n, row in enumerate(rows) if row is not None]
        initial[present] = record.initial.array[[rows[n] for n in present]][:, list(place)]
    else:
        for n, row in enumerate(rows):
            if cells := record.initial.cells(row):
                initial[n] = [cells.get(column, np.nan) for column in place]
    end = 2 * int(kept[-1]) + 2
    # A traced step is looked at line by line; only the last value of a cell counts.
    latest = {
        (moment, number[row], place[column]): value
        for moment, row, column, value in record.changes
        if row in number and column in place and moment < end
    }
    moment, state, action = np.array(list(latest), np.intp).reshape(-1, 3).T
    step = np.searchsorted(kept, moment // 2, side="right") - 1
    moment = np.where(kept[step] == moment // 2, 2 * step + moment % 2, 2 * step + 1)
    history = History(
        record.name, initial, moment, state, action, np.array([*latest.values()], float)
    )
    return between(history, 0, len(kept))


def _with_autoresets(table: History, steps: Steps) -> History:
    """A vector environment resets a copy in the call after its ending, and that call is no step.

    A change that it brings to the last state's row is one that was seen after that reset.
    """
    moment, calls = table.moment.copy(), np.unique(table.moment // 2)
    for step in np.flatnonzero(steps.terminated | steps.truncated).tolist():
        if (at := np.searchsorted(calls, step) + 1) < len(calls):
            batch = slice(calls[at - 1] + 1, calls[at] + 1)
            state = steps.next_state[step]
            played = steps.action[batch][steps.state[batch] == state]
            changed = (table.moment // 2 == calls[at]) & (table.state == state)
            moment[changed & ~np.isin(table.action, played)] = 2 * calls[at - 1] + 1
    order = np.argsort(moment, kind="stable")
    cells = table.state[order], table.action[order]
    return History(table.name, table.initial, moment[order], *cells, table.value[order])
