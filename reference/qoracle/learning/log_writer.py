"""Writing a run as a log that `check` can judge and `--from-log` can read."""

import csv
import json
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import lru_cache
from pathlib import Path
from secrets import token_hex
from typing import Any, TextIO

from qoracle.formats.cell_text import label_cells
from qoracle.learning.kernel.learner import NONE, Journal, Value
from qoracle.learning.settings import Settings
from qoracle.learning.task import Task
from qoracle.planning.rational.unreduced import Unreduced
from qoracle.text import exact_text
from qoracle_spec.errors import InputError
from qoracle_spec.exact import exact_number

_STEP_COLUMNS = ("episode", "state", "action", "reward", "next_state", "terminated", "truncated")


def check_log_path(path: Path) -> None:
    """Refuse, before any long work, a log that could not be saved."""
    if not path.parent.is_dir():
        raise InputError(f"{path}: there is no folder {path.parent}")
    if path.exists() and not path.is_file():
        raise InputError(f"{path}: a log must be an ordinary file")


class LogWriter:
    """Rows in the order of the steps. A row waits for the update of its own cell."""

    def __init__(self, file: TextIO, as_json: bool, task: Task, settings: Settings) -> None:
        # A row has room for one update of one pair, which replay and prediction do not fit.
        self._has_values = not (settings.replay or settings.predicts)
        self._columns = _STEP_COLUMNS + ("q_before", "q_after") * self._has_values
        self._file, self._csv = file, None if as_json else csv.writer(file, lineterminator="\n")
        states, actions = (
            list(map(str, labels)) if as_json else label_cells(labels)
            for labels in (task.state_labels, task.action_labels)
        )
        self._states = {NONE: ""} | dict(enumerate(states))
        pairs = zip(task.state_of.tolist(), task.pair_action.tolist(), strict=True)
        self._pairs = [(states[state], actions[action]) for state, action in pairs]
        self._flags = (False, True) if as_json else ("false", "true")
        self._waiting: deque[list[Any]] = deque()
        if self._csv:
            self._csv.writerow(self._columns)

    def write(self, journal: Journal) -> None:
        """Write the rows that the journal completes."""
        states, pairs, flags = self._states, self._pairs, self._flags
        rows = [
            [episode, *pairs[pair], _reward(reward), states[after], flags[end], flags[cut]]
            for episode, pair, reward, after, end, cut in journal.steps
        ]
        if self._has_values:
            self._waiting.extend(rows)
            rows = [
                [*self._waiting.popleft(), _float(update[-2]), _float(update[-1])]
                for update in journal.updates
            ]
        if self._csv:
            self._csv.writerows(rows)
        else:
            records = (dict(zip(self._columns, row, strict=True)) for row in rows)
            self._file.writelines(json.dumps(record) + "\n" for record in records)


@contextmanager
def log_writer(path: Path, task: Task, settings: Settings) -> Iterator[LogWriter]:
    """A writer whose file takes the place of `path` only when the run has succeeded."""
    target = path.resolve()
    draft = target.with_name(f".{token_hex(8)}.part")
    try:
        with draft.open("x", encoding="utf-8", newline="") as file:
            as_json = path.suffix.lower() in (".jsonl", ".ndjson", ".json")
            yield LogWriter(file, as_json, task, settings)
        draft.replace(target)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    finally:
        draft.unlink(missing_ok=True)


def _float(value: Value) -> float:
    """The nearest one. Before 2.3, gmpy2's own conversion rounds towards zero."""
    return float(value if isinstance(value, float) else Unreduced(*value.as_integer_ratio()))


def _reward(reward: Value) -> float | str:
    return reward if isinstance(reward, float) else _exact_reward(reward)


@lru_cache(maxsize=1024)
def _exact_reward(reward: Value) -> float | str:
    """A plain number where its digits are the reward exactly, and otherwise `p/q`."""
    exact = Fraction(int(reward.numerator), int(reward.denominator))
    is_plain = abs(exact) < 10**15 and exact_number(float(exact)) == exact
    return float(exact) if is_plain else exact_text(exact)
