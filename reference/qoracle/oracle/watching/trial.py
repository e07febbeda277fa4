"""Whether a script has a terminal mask, where its terminal rows are 0 and so cannot show it.

A forked copy of the process gets a huge value in the terminal state's row, and runs as far as the
update. It holds no file or connection, and ends at its first attempt to reach beyond itself.
"""

import copy
import os
import random
import signal
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress
from itertools import count
from types import FrameType
from typing import Any, NoReturn

import numpy as np

from qoracle.oracle.inference.evidence.authors import author
from qoracle.oracle.guard import OWN_CODE
from qoracle.oracle.watching.candidates import NO_TABLE
from qoracle.oracle.watching.frames import running_frames
from qoracle.oracle.watching.moves import Move
from qoracle.oracle.watching.records import Record

_HUGE = 2.0**50
_LEAKED = 2.0**30
_MAX_TRIALS = 4
_MAX_LINES = 300
_MAX_SECONDS = 2
_MASKED, _UNMASKED, _UNDECIDED = 70, 71, 72
_HARMLESS_EVENTS = ("sys._get", "sys.settrace", "object.__getattr__", "builtins.id", "array.")


class MaskTrials:
    """The trials of one script. Only a process that is the oracle's own may be forked.

    Attributes:
        masks: For each site at which a trial decided it, whether there is a terminal mask.
    """

    def __init__(self, may_fork: bool) -> None:
        self.masks: dict[int, bool] = {}
        self._left = _MAX_TRIALS if may_fork else 0

    def consider(self, records: Sequence[Record], move: Move) -> None:
        """Make a trial at this terminal step, if one is needed and it could tell."""
        site = move.episode.site
        if not self._left or site in self.masks:
            return
        if telling := [record for record in records if _could_show_mask(record, move)]:
            self._left -= 1
            if (masked := _has_mask(telling, move)) is not None:
                self.masks[site] = masked


def _could_show_mask(record: Record, move: Move) -> bool:
    """Whether the terminal row is 0, and the update will move the cell with a mask or without."""
    row, end = record.row(move.observation), record.row(move.next_observation)
    if row is None or end is None or row == end or not record.now.cells(row):
        return False
    moves_cell = move.reward not in record.now.cells(row).values()
    return moves_cell and not any(record.now.cells(end).values())


def _has_mask(records: Sequence[Record], move: Move) -> bool | None:
    """The answer, or None if the trial does not tell. The copy too returns None, and goes on."""
    state = random.getstate()
    with warnings.catch_warnings(action="ignore"):
        process = os.fork()
    if process:
        status = os.waitstatus_to_exitcode(os.waitpid(process, 0)[1])
        return {_MASKED: True, _UNMASKED: False}.get(status)
    try:
        # Python reseeds after a fork.
        random.setstate(state)
        _cut_off()
        _await_update([record for record in records if _fill(record, move)], move)
    except BaseException:
        _end()
    return None


def _end(status: int = _UNDECIDED) -> NoReturn:
    os._exit(status)


def _cut_off() -> None:
    nowhere = os.open(os.devnull, os.O_RDWR)
    for descriptor in map(int, os.listdir("/proc/self/fd")):
        os.dup2(nowhere, descriptor)
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.alarm(_MAX_SECONDS)
    sys.addaudithook(lambda event, _: None if event.startswith(_HARMLESS_EVENTS) else _end())


def _fill(record: Record, move: Move) -> bool:
    """Put the huge value in the last state's row, unless the memory could be a file's."""
    table, end = record.viewed(record.table), move.next_observation
    with suppress(*NO_TABLE):
        if record.axes:
            owner = table if table.base is None else table.base
            if type(owner) is not np.ndarray or not owner.flags.owndata:
                return False
            table[end] = _HUGE
        elif hasattr(table, "iterrows"):
            table.loc[[end]] = _HUGE
        elif isinstance(table, list) or move.observation in table:
            row = table[end] = copy.deepcopy(table[move.observation])
            for column in record.now.cells(move.observation):
                row[column] = _HUGE
        else:
            table |= {(end, column): _HUGE for column in record.now.cells(move.observation)}
        record.look()
        return _HUGE in record.now.cells(record.row(end)).values()
    return False


def _await_update(records: Sequence[Record], move: Move) -> None:
    rows = [(record, record.row(move.observation)) for record in records]
    before = [dict(record.now.cells(row)) for record, row in rows]
    lines = count()

    def after_line(_frame: FrameType, _event: str, _value: Any) -> Any:
        try:
            for (record, row), old in zip(rows, before, strict=True):
                record.look((move.observation,))
                for column, value in record.now.cells(row).items():
                    # A table of visits may be the first to change.
                    if value - old.get(column, 0) not in (0, 1):
                        _end(_UNMASKED if abs(value) > _LEAKED else _MASKED)
        except BaseException:
            _end()
        return after_line if next(lines) < _MAX_LINES else _end()

    def on_call(frame: FrameType, _event: str, _value: Any) -> Any:
        if frame.f_code.co_filename.startswith(OWN_CODE) and frame.f_code.co_name != "_audit":
            _end()
        return after_line if author(frame.f_code.co_filename) == "user" else None

    frames = [frame for frame in running_frames() if author(frame.f_code.co_filename) == "user"]
    if not rows or not frames:
        _end()
    for frame in frames:
        frame.f_trace, frame.f_trace_lines = after_line, True
    sys.settrace(on_call)
