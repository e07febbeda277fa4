"""Subscripts that read: each gives the same value as ever, and notes the container and the key."""

from __future__ import annotations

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
    noted,
    notes,
    sweep,
    types,
)
from .tables import locate
from .vectors import EVERY, LONGEST_ROW, each, is_in_table

get = notes.get
_WHOLE_NUMBERS = (INTEGER, SCALAR)


def item(container: Any, key: Any) -> Any:
    """`container[key]`."""
    value = container[key]
    sort = types[type(value)]
    if sort == OTHER:
        return value
    holder = types[type(container)]
    if holder == CONTAINER:
        if sort == FLOAT and id(value) not in notes:
            value *= 1.0
            notes[id(value)] = value, READ_WEIGHT, CELL, container, key
            if len(notes) > limit[0]:
                sweep()
            return value
        return held(container, key, value, sort)
    if holder == ARRAY:
        return _of_array(container, key, value, sort)
    return frames.read(container, key, value) if holder == FRAME else value


def field(container: Any, key: str) -> Any:
    """`container["name"]`."""
    if types[type(container)] == CONTAINER:
        value = container[key]
        sort = types[type(value)]
        return held(container, key, value, sort) if FLOAT <= sort <= SCALAR else value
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
        if id(value) in notes and not (in_table and _learns(container)):
            return value
        if sort == INTEGER and not in_table:
            return value
        value = fresh_integer(value) if sort == INTEGER else value * 1
        notes[id(value)] = value, READ_WEIGHT, CELL, container, key
    if len(notes) > limit[0]:
        sweep()
    return value


def _learns(container: Any) -> bool:
    """A list of targets hands back what was put into it; a table's cell is a new beginning."""
    table = locate(container, ())[1]
    return table is not None and table.number != 0


def _sliced(row: Any, key: slice, part: Any) -> Any:
    return list(each(row))[key] if type(row) is list and len(row) <= LONGEST_ROW else part


def _of_array(array: Any, key: Any, value: Any, sort: int) -> Any:
    kind = CELL
    if sort == ARRAY and value.ndim:
        while type(key) is tuple and key and type(key[-1]) is slice and key[-1] == EVERY:
            key = key[:-1]
        if not is_regular(key) or value.ndim + (len(key) if type(key) is tuple else 1) != array.ndim:
            return noted(value, READ_WEIGHT, GATHERED, array, key)
        kind = ROW if is_in_table(array) else CELL
    elif sort != SCALAR and sort != ARRAY:
        return held(array, key, value, sort)
    notes[id(value)] = value, READ_WEIGHT, kind, array, key
    if len(notes) > limit[0]:
        sweep()
    return value


def is_regular(key: Any) -> bool:
    """Whether an array's key is one whole number for each of its first axes."""
    if type(key) is tuple:
        return all([types[type(part)] in _WHOLE_NUMBERS for part in key])
    return types[type(key)] in _WHOLE_NUMBERS


def listed(array: Any, values: Any) -> Any:
    """Note an array that was made of single values."""
    origins = [get(id(value)) or (value, 0, 0) for value in values]
    weight = sum([origin[1] for origin in origins])
    return noted(array, weight, LISTED, origins) if weight else array
