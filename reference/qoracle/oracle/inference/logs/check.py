"""Checking a log, by its own values or by the table at its end."""

import pickle
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import IO, Any

import numpy as np

from qoracle.formats.tables import read_table
from qoracle.model.tables import Cells, table_cells
from qoracle.oracle.claim import Claim
from qoracle.oracle.evidence import ROUNDING
from qoracle.oracle.inference.examination import Examination
from qoracle.oracle.inference.last_table.judge import judge_last_table
from qoracle.oracle.inference.logs.history import LoggedTable
from qoracle.oracle.inference.logs.stretches import LogReader, Stretch
from qoracle.oracle.inference.printing import resolutions
from qoracle.oracle.inference.updates import Floats, Steps
from qoracle.oracle.report import Report
from qoracle_spec.errors import InputError

# A few labels show how a file spells them.
_LABELS_SHOWN = 4
_NO_VALUES = (
    "Add the columns `q_before` and `q_after`, or give the table that the run ended on with "
    "`--table FILE`."
)


def check_log(path: Path, table: Any, claim: Claim) -> Report:
    """The verdict on a log.

    Labels that look alike, such as `Left` and `left`, are distinct if the log is right that way.
    Otherwise it is also read with them as one, and the report names them.
    """
    cells = None
    if table is not None:
        cells = read_table(table) if isinstance(table, str | PathLike) else table_cells(table)
    reader = LogReader(path)
    report = _judged(reader, cells, claim)
    pairs = reader.states.look_alikes + reader.actions.look_alikes
    if not pairs or report.verdict == "right":
        return report
    named = ", and ".join(pairs[:_LABELS_SHOWN])
    # A pipe cannot be read twice.
    merged = _judged(LogReader(path, merges_labels=True), cells, claim) if path.is_file() else None
    if merged is None or not merged.passed:
        return replace(report, summary=f"{report.summary} Labels look alike: {named}.")
    condition = f"Labels that look alike were read as one: {named}. Spell each in one way."
    return replace(merged, verdict="right-if", conditions=(condition, *merged.conditions))


def _judged(reader: LogReader, cells: Cells | None, claim: Claim) -> Report:
    stretches = reader.stretches()
    first = next(stretches)
    every = chain([first], stretches)
    if first.after is not None:
        examination, logged = Examination(claim), LoggedTable()
        for each in every:
            assert each.after is not None
            examination.add(*logged.updates(each.steps, each.before, each.after, reader.source))
        report = examination.report()
        return (
            report if cells is None else _with_table(report, logged.values, _final(cells, reader))
        )
    if cells is None:
        rows = sum(len(stretch.steps) for stretch in every)
        summary = f"the log's {rows:,} transitions hold no values, so they show no update."
        return Report("inconclusive", claim.rule, summary, needed=(_NO_VALUES,))
    with tempfile.TemporaryFile() as file:
        run = _Spilled(file, every)
        return judge_last_table(run, _final(cells, reader), reader.source, claim)


def _final(cells: Cells, reader: LogReader) -> Floats:
    """The table, under the log's own numbers for states and actions."""
    final = np.full((len(reader.states), len(reader.actions)), np.nan)
    others = {action for _, action in cells if reader.actions.find(action) is None}
    if len(others) == len({action for _, action in cells}):
        raise InputError(
            f"the table has none of the actions in {reader.path}: it has "
            f"{_some(others)}, and the log has {_some(reader.actions.names)}"
        )
    # An action that was never played still counts in the maximum.
    for label in sorted(map(str, others)):
        reader.actions.add(label)
    final = np.pad(
        final, [(0, 0), (0, len(reader.actions) - final.shape[1])], constant_values=np.nan
    )
    for (state, action), value in cells.items():
        if (row := reader.states.find(state)) is not None:
            final[row, reader.actions.find(action)] = value
    if np.isnan(final).all():
        raise InputError(
            f"the table has none of the states in {reader.path}: it has "
            f"{_some({state for state, _ in cells})}, and the log has {_some(reader.states.names)}"
        )
    return final


def _with_table(report: Report, logged: Floats, final: Floats) -> Report:
    """A table that is given as well must be the one that the log ends on."""
    final = final[:, : logged.shape[1]]
    (log_amount, log_share), (amount, share) = map(resolutions, (logged.ravel(), final.ravel()))
    apart = abs(logged - final) > log_amount + amount + (log_share + share + ROUNDING) * abs(logged)
    if not report.passed or not apart.any():
        return report
    summary = (
        f"the log's updates are right, but the table differs from them in {apart.sum():,} cells."
    )
    needed = ("Give the table that this very run ended on, or leave `--table` out.",)
    return replace(report, verdict="inconclusive", summary=summary, needed=needed)


def _some(labels: Any) -> str:
    shown = sorted(map(str, labels))
    return ", ".join(shown[:_LABELS_SHOWN]) + ", …" * (len(shown) > _LABELS_SHOWN)


class _Spilled(Sequence[Steps]):
    """Stretches that are kept in a file of our own, so that memory does not grow with the log."""

    def __init__(self, file: IO[bytes], stretches: Iterator[Stretch]) -> None:
        self._file, self._offsets = file, []
        for stretch in stretches:
            self._offsets.append(file.tell())
            pickle.dump(stretch.steps, file)

    def __len__(self) -> int:
        return len(self._offsets)

    def __getitem__(self, index: Any) -> Any:
        self._file.seek(self._offsets[index])
        return pickle.load(self._file)
