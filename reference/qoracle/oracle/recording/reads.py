"""Subscripts that read: each gives the same value as ever, and notes the container and the key."""

from __future__ import annotations

from array import array as TypedList
from typing import Any

from . import frames
from .notes import (
    ARRAY,
    CELL,
    CONTAINER,
    FLOAT,
    FRAME,
    GATHERED,
    INTEGER,
    LISTED,
    OTHER,
    READ_WEIGHT,
    ROOT,
    ROW,
    SCALAR,
    fresh_integer,
    limit,
    note_of,
    noted,
    notes,
    sweep,
    types,
)
from .stream import stream
from .tables import locate
from .vectors import EVERY, LONGEST_ROW

get = notes.get
_WHOLE_NUMBERS = (INTEGER, SCALAR)


def item(container: Any, key: Any) -> Any:
    """`container[key]`. The commonest cases are written out, as this runs at every subscript."""
    value = container[key]
    sort = types[type(value)]
    if sort == OTHER:
        return value
    holder = types[type(container)]
    if holder == CONTAINER:
        note = get(id(value))
        if note is None:
            if sort == INTEGER and id(container) not in notes:
                return value
            # A list finds a NaN only by its identity.
            is_plain = sort == FLOAT and value == value
        elif note[2] == ROW:
            if note[3] is container and note[4] is key:
                return value
            is_plain = False
        else:
            is_plain = sort == FLOAT and note[2] == CELL and note[3] is container
        if is_plain:
            value *= 1.0
    else:
        is_plain = holder == ARRAY and sort == SCALAR
    if is_plain:
        notes[id(value)] = value, READ_WEIGHT, CELL, container, key
        if len(notes) > limit[0]:
            sweep()
        return value
    try:
        if holder == CONTAINER:
            return held(container, key, value, sort)
        if holder == ARRAY:
            return _of_array(container, key, value, sort)
        return frames.read(container, key, value) if holder == FRAME else value
    except Exception:
        stream.fail()
        return value


def field(container: Any, key: str) -> Any:
    """`container["name"]`."""
    if isinstance(container, dict) and types[type(dict.get(container, key))] >= ARRAY:
        return container[key]
    return item(container, key)


def held(container: Any, key: Any, value: Any, sort: int) -> Any:
    """Note what a list or a dict holds under a key."""
    outer = get(id(container))
    in_table = outer is not None and ROW <= outer[2] <= ROOT
    if sort >= ARRAY:
        if type(key) is slice:
            return _sliced(container, key, value) if in_table else value
        note = get(id(value))
        if note is not None:
            if note[2] == ROW and note[3] is container and note[4] is key:
                return value
            if note[2] >= ROOT or (note[2] == ROW and not in_table):
                return value
        notes[id(value)] = value, READ_WEIGHT, ROW if in_table else CELL, container, key
    else:
        if id(value) in notes and not (in_table and _is_a_cell(container, key)):
            return value
        if (sort == INTEGER and not in_table) or value != value:
            return value
        value = fresh_integer(value) if sort == INTEGER else value * 1
        notes[id(value)] = value, READ_WEIGHT, CELL, container, key
    if len(notes) > limit[0]:
        sweep()
    return value


def _is_a_cell(container: Any, key: Any) -> bool:
    """A list of targets hands back what was put into it; a table's cell is a new beginning."""
    _, table, path = locate(container, key)
    return table is not None and (table.number != 0 or len(path) > 1)


def _sliced(row: Any, key: slice, part: Any) -> Any:
    if type(row) not in (list, TypedList) or len(part) > LONGEST_ROW:
        return part
    values = [item(row, index) for index in range(len(row))[key]]
    if type(row) is list:
        return values
    # A typed list keeps no identity, so its values are remembered beside it.
    notes[id(part)] = part, READ_WEIGHT, LISTED, [note_of(value) for value in values]
    return part


def _of_array(array: Any, key: Any, value: Any, sort: int) -> Any:
    kind = CELL
    if sort != ARRAY:
        return held(array, key, value, sort)
    if getattr(array.dtype, "names", None):
        return value
    if value.ndim:
        if type(key) is tuple:
            while key and type(key[-1]) is slice and key[-1] == EVERY:
                key = key[:-1]
            is_whole_row = is_regular(key) and value.ndim + len(key) == array.ndim
        else:
            is_whole_row = types[type(key)] in _WHOLE_NUMBERS and value.ndim < array.ndim
        if not is_whole_row:
            return noted(value, READ_WEIGHT, GATHERED, array, key)
        outer = get(id(array))
        if outer is not None and ROW <= outer[2] <= ROOT:
            kind = ROW
    notes[id(value)] = value, READ_WEIGHT, kind, array, key
    if len(notes) > limit[0]:
        sweep()
    return value


def is_regular(key: tuple[Any, ...]) -> bool:
    """Whether an array's key is one whole number for each of its first axes."""
    for part in key:  # noqa: SIM110 (a generator would take several times as long)
        if types[type(part)] not in _WHOLE_NUMBERS:
            return False
    return True


def listed(array: Any, values: Any) -> Any:
    """Note an array that was made of single values."""
    origins = [get(id(value)) or (value, 0, 0) for value in values]
    weight = sum([origin[1] for origin in origins])
    return noted(array, weight, LISTED, origins) if weight else array
