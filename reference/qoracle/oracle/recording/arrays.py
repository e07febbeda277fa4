"""Recording a write to many cells at once: a batch of updates, or one error spread by traces."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import Any, Callable

from .. import records
from .notes import (
    ALONG,
    ARRAY,
    CALC,
    CELL,
    FRAME,
    READ_WEIGHT,
    REWARD,
    ROOT,
    ROW,
    Note,
    note_of,
    notes,
    types,
)
from .stream import stream
from .tables import locate, table_for
from .updates import expression_of, record, send
from .vectors import EVERY, LONGEST_ROW, as_array, element, places

# A trace this faint moves a value by less than single precision shows.
_FAINTEST_TRACE = 1e-7


def record_many(
    site: int, array: Any, key: Any, value: Any, note: Note, write: Callable[[], None] | None
) -> None:
    """Do the write, and record it. Its notes are read first, as they may hold views of the table.

    Args:
        write: None where the value itself takes the array's place.
    """
    finish: Callable[[Any], None] | None = None
    try:
        if array.ndim and key is EVERY and (trace := _trace_in(note, array)) is not None:
            finish = _spread(site, array, note, trace)
        elif (note[1] >= READ_WEIGHT and note[2] >= CALC) or _is_single(array, key):
            finish = _batch(site, array, key, value, note)
    except Exception:
        stream.fail()
    if write is not None:
        write()
    if finish is not None:
        finish(as_array(value if write is None else array))


def _is_single(array: Any, key: Any) -> bool:
    return types[type(array)] == ARRAY and len(places(array, key)[1]) == 1


def _batch(site: int, array: Any, key: Any, value: Any, note: Note) -> Callable[[Any], None] | None:
    values = as_array(array)
    if types[type(array)] == FRAME or values.dtype.kind not in "fiu":
        return None
    shape, cells = places(array, key)
    if not 0 < len(cells) <= LONGEST_ROW or (len(cells) > 1 and not _reads_table(note)):
        return None
    root, table, _ = locate(array, ())
    if table is None and id(root) not in notes:
        table_for(root)
    origins = [element(value, note, index) for index in sys.modules["numpy"].ndindex(shape)]
    old = [values[cell].item() for cell in cells]

    def finish(new: Any) -> None:
        # Of several writes to one cell only the last is kept, but each was computed.
        last = {cell: at for at, cell in enumerate(cells)}
        held = dict(zip(cells, old))
        for at, (cell, origin) in enumerate(zip(cells, origins)):
            before, held[cell] = held[cell], new[cell].item() if last[cell] == at else origin[0]
            is_recorded = record(site, array, cell, before, held[cell], origin[0], origin)
        if is_recorded and len(held) > 1 and _is_one_state(key):
            table = locate(array, ())[1]
            assert table is not None
            stream.add(
                (records.REMARK, "shared", (table.number, *(table.cell(c)[0] for c in cells[:2])))
            )

    return finish


def _is_one_state(key: Any) -> bool:
    """In `q[(x, y), action]` NumPy takes the state for a list of two rows."""
    return (
        type(key) is tuple
        and len(key) == 2
        and type(key[0]) is tuple
        and not hasattr(key[1], "__len__")
    )


def _reads_table(note: Note) -> bool:
    """Whether more than elementwise arithmetic ties a value to cells, as a bootstrap does."""
    if note[2] == CALC:
        return any(_reads_table(part) for part in note[5])
    is_of_all = note[2] == ALONG and note[6] is None and note[4].ndim > 1
    return bool(note[1] >= READ_WEIGHT and note[2] not in (ROOT, ROW) and not is_of_all)


def _arrays_in(note: Note) -> Iterator[tuple[Any, Note]]:
    for operand, origin in zip(note[4], note[5]):
        if types[type(operand)] in (ARRAY, FRAME) and operand.ndim:
            yield from _arrays_in(origin) if origin[2] == CALC else [(operand, origin)]


def _trace_in(note: Note, table: Any) -> Any:
    """The traces in `table + α δ traces`: the one other array, in arithmetic on a single error."""
    if note[2] != CALC:
        return None
    others = [(array, origin) for array, origin in _arrays_in(note) if array is not table]
    if len(others) != 1 or others[0][0].shape != table.shape or others[0][1][2] > ROOT:
        return None
    return others[0][0]


def _spread(site: int, array: Any, note: Note, traces: Any) -> Callable[[Any], None] | None:
    numpy, weights = sys.modules["numpy"], as_array(traces)
    indices = numpy.nonzero(abs(weights) > _FAINTEST_TRACE)
    cells = list(zip(*(axis.tolist() for axis in indices)))
    if not cells:
        if note_of(traces)[2] == REWARD:
            stream.add((records.REMARK, "moved nothing", None))
        return None
    if types[type(array)] == FRAME:
        cells = [(array.index[row], array.columns[column]) for row, column in cells]
    root, table, prefix = locate(array, ())
    table = table or table_for(root)
    old = as_array(array)[indices].tolist()
    unit = _for_one_cell(note, array, (old[0], READ_WEIGHT, CELL, array, cells[0]))
    expression = expression_of(root, table, prefix + cells[0], 0.0, unit)
    is_paid = table.number and note_of(traces)[2] == REWARD
    if not expression.reads and expression.tokens.count(records.OWN) < 2 and not is_paid:
        return None
    if not table.number:
        table.start_learning(root, "")

    def finish(new: Any) -> None:
        labels = [table.cell(prefix + cell) for cell in cells]
        after = new[indices].tolist()
        stream.add((records.SPREAD, labels, weights[indices].astype(float).tolist(), old, after))
        send(site, expression, *labels[0], float(old[0]), float(after[0]))

    return finish


def _for_one_cell(note: Note, table: Any, own: Note) -> Note:
    """The same arithmetic for one cell whose trace is 1."""
    operands = []
    for operand, origin in zip(note[4], note[5]):
        if operand is table:
            operands.append(own)
        elif types[type(operand)] in (ARRAY, FRAME) and operand.ndim:
            operands.append(_for_one_cell(origin, table, own) if origin[2] == CALC else (1.0, 0, 0))
        else:
            operands.append(origin if origin[2] else (operand, 0, 0))
    return 0.0, note[1], CALC, note[3], [part[0] for part in operands], operands
