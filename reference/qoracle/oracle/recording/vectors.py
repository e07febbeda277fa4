"""The single values within a row, an array or a list, each with a note of where it came from."""

from __future__ import annotations

import sys
from functools import lru_cache
from typing import Any

from .notes import (
    ALONG,
    ARRAY,
    CALC,
    CELL,
    CHANGED,
    CONTAINER,
    FRAME,
    GATHERED,
    LISTED,
    NOTHING,
    NUMBERS,
    PICKED,
    READ_WEIGHT,
    ROOT,
    ROW,
    VIEW,
    WHERE,
    Note,
    note_of,
    noted,
    notes,
    of_rewards,
    types,
)
from .sites import sites
from .stream import stream

EVERY = slice(None)
# No learner has more actions than this, and noting each item of a long list would be slow.
LONGEST_ROW = 4096


def as_array(value: Any) -> Any:
    """An array, a tensor or a frame, as NumPy sees it."""
    if hasattr(value, "detach"):
        value = value.detach().cpu()
    return sys.modules["numpy"].asarray(value)


def is_in_table(container: Any) -> bool:
    """Whether a container is a table or a part of one."""
    note = notes.get(id(container))
    return note is not None and ROW <= note[2] <= ROOT


def each(items: Any) -> Any:
    """Something to iterate over in its place. A row gives its values with notes."""
    note = notes.get(id(items))
    if note is None:
        return items
    if note[2] == VIEW:
        row, with_keys = note[3:]
        if len(row) > LONGEST_ROW:
            return items
        if with_keys:
            return ((key, _cell(value, row, key)) for key, value in row.items())
        return (_cell(value, row, key) for key, value in row.items())
    if note[2] == LISTED and types[type(items)] == CONTAINER:
        is_unchanged = list(items) == [part[0] for part in note[3]]
        return [noted(*part) for part in note[3]] if is_unchanged else items
    if type(items) is list and ROW <= note[2] <= ROOT:
        return _Row(items)
    if types[type(items)] in (ARRAY, FRAME) and items.ndim == 1 and len(items) <= LONGEST_ROW:
        try:
            return [noted(v, *part[1:]) if part[1] else v for v, part in zip(items, parts(items))]
        except Exception:
            stream.fail()
    return items


class _Row:
    """A list that gives noted values, and still sees what is written to it while it is read."""

    def __init__(self, row: list[Any]) -> None:
        self._row = row

    def __len__(self) -> int:
        return len(self._row)

    def __getitem__(self, index: int) -> Any:
        return _cell(self._row[index], self._row, index)


def _cell(value: Any, row: Any, key: Any) -> Any:
    if types[type(value)] not in NUMBERS or (id(value) in notes and not is_in_table(row)):
        return value
    return noted(value, READ_WEIGHT, CELL, row, key)


def parts(vector: Any, note: Note | None = None) -> list[Note]:
    """A note for each value of a list, a dict's values, an array or a series."""
    sort = types[type(vector)]
    if sort not in (ARRAY, FRAME):
        return [note_of(value) for value in each(vector)]
    note, values = note or note_of(vector), as_array(vector)
    if sort == FRAME and vector.ndim == 1 and note[2] == CELL:
        frame, key = note[3:]
        keys = [tuple(label if part is EVERY else part for part in key) for label in vector.index]
        return [(value, READ_WEIGHT, CELL, frame, key) for value, key in zip(values.tolist(), keys)]
    if note[2] == GATHERED:
        cells = places(note[3], note[4])[1]
        return [within(value, note[3], at) for value, at in zip(values.ravel().tolist(), cells)]
    return [element(vector, note, index) for index in sys.modules["numpy"].ndindex(values.shape)]


def element(value: Any, note: Note, index: tuple[int, ...]) -> Note:
    """The note of one value of an array, at an index into any shape that it is broadcast to."""
    if note[2] == ALONG and note[6] is None and note[4].ndim == 1 and len(note[4]) <= LONGEST_ROW:
        return float(value), note[1], PICKED, note[3], parts(note[4], note[5]), None
    if types[type(value)] not in (ARRAY, FRAME) and type(value) not in (list, tuple):
        return note if note[2] else (value, 0, NOTHING)
    values = as_array(value)
    index = index[len(index) - values.ndim :] if len(index) >= values.ndim else (0,) * values.ndim
    index = tuple(at if size > 1 else 0 for at, size in zip(index, values.shape))
    number, kind = values[index].item() if values.dtype != object else values[index], note[2]
    if kind == LISTED:
        return note[3][int(positions(values.shape)[index])]  # type: ignore[no-any-return]
    if kind == CALC:
        # An array may have become a table since it was an operand.
        origins = [
            o if o[2] or note_of(v)[2] != ROOT else note_of(v) for v, o in zip(note[4], note[5])
        ]
        operands = [element(*pair, index) for pair in zip(note[4], origins)]
        if "@" in sites[note[3]].template:
            return number, 0, NOTHING
        return number, note[1], CALC, note[3], [part[0] for part in operands], operands
    if kind == CHANGED:
        return number, note[1], CHANGED, note[3], element(note[4][0], note[4], index)
    if kind == WHERE:
        arm = 0 if element(note[3], (None, 0, NOTHING), index)[0] else 1
        return element(note[4][arm], note[5][arm], index)
    if kind == ALONG:
        operator, whole, origin, axis = note[3:]
        if axis is None:
            return (number, *note[1:])
        size = as_array(whole).shape[axis]
        rest = index[axis + (values.ndim == whole.ndim) :]
        row = [element(whole, origin, (*index[:axis], at, *rest)) for at in range(size)]
        return number, note[1], PICKED, operator, row, None
    if types[type(value)] == FRAME:
        if value.ndim == 1:
            return parts(value)[index[0]] if kind == CELL else (number, 0, NOTHING)
        return number, READ_WEIGHT, CELL, value, (value.index[index[0]], value.columns[index[1]])
    if kind == GATHERED:
        return within(number, note[3], place(note[3], note[4], index))
    if kind in (CELL, ROW, ROOT) and values.ndim:
        return number, READ_WEIGHT, CELL, value, index if len(index) > 1 else index[0]
    return (number, *note[1:]) if values.size == 1 or kind <= ROW else (number, 0, NOTHING)


def within(number: Any, array: Any, where: tuple[int, ...]) -> Note:
    """The note of the value at a place in an array, which may itself have been computed."""
    outer = note_of(array)
    if outer[2] < CALC:
        return number, READ_WEIGHT, CELL, array, where
    return (number, *element(array, outer, where)[1:])


def place(array: Any, key: Any, index: tuple[int, ...] = ()) -> tuple[int, ...]:
    """The whole-number index of `array[key][index]`, whatever slices and lists the key holds."""
    picked = _picked(array, key)
    flat = picked[index] if index else picked.item()
    return tuple(map(int, sys.modules["numpy"].unravel_index(flat, tuple(array.shape))))


def places(array: Any, key: Any) -> tuple[tuple[int, ...], list[tuple[int, ...]]]:
    """The shape of `array[key]`, and the whole-number index of each of its values."""
    picked = _picked(array, key)
    axes = sys.modules["numpy"].unravel_index(picked.ravel(), tuple(array.shape))
    return picked.shape, list(zip(*(axis.tolist() for axis in axes)))


def _picked(array: Any, key: Any) -> Any:
    numpy, flat = sys.modules["numpy"], positions(tuple(array.shape))
    key = tuple(map(_untensored, key)) if type(key) is tuple else _untensored(key)
    return numpy.asarray((flat.view(type(array)) if isinstance(array, numpy.matrix) else flat)[key])


def _untensored(part: Any) -> Any:
    return as_array(part) if hasattr(part, "detach") else part


@lru_cache(maxsize=8)
def positions(shape: tuple[int, ...]) -> Any:
    """An array of this shape that holds its own flat positions."""
    numpy = sys.modules["numpy"]
    return numpy.arange(int(numpy.prod(shape))).reshape(shape)


def dotted(result: Any, left: Any, right: Any) -> Any:
    """Note the product of two vectors, of which one holds cells or rewards."""
    if not hasattr(left, "__len__") or not hasattr(right, "__len__") or len(left) > LONGEST_ROW:
        return result
    ways = [(parts(values), weights) for values, weights in ((right, left), (left, right))]
    terms, weights = max(ways, key=lambda way: (note_of(way[1])[2] != ROW, way[0][0][1] > 0))
    if terms[0][1] < READ_WEIGHT:
        return of_rewards(result, ways[0][0] + ways[1][0])
    return noted(result, READ_WEIGHT, PICKED, "sum", terms, [float(each) for each in weights])
