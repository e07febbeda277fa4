"""Subscripts and assignments that write: each does what it did, and records a table's change."""

from __future__ import annotations

import operator
from array import array as TypedList
from typing import Any, Callable

from . import frames
from .arithmetic import calculated
from .arrays import record_many
from .notes import (
    ARRAY,
    CALC,
    CALC_WEIGHT,
    CELL,
    CHANGED,
    CONTAINER,
    FLOAT,
    FRAME,
    HEAVIEST,
    INTEGER,
    NUMBERS,
    PLAIN,
    READ_WEIGHT,
    ROOT,
    ROW,
    SCALAR,
    Note,
    limit,
    note_of,
    notes,
    sweep,
    types,
)
from .reads import held, item
from .updates import correct_last, record
from .vectors import EVERY, element

Operation = Callable[[Any, Any], Any]

get = notes.get
_FRACTIONAL = (FLOAT, SCALAR)
_ANEW: dict[Operation, Operation] = {
    operator.iadd: operator.add,
    operator.isub: operator.sub,
    operator.imul: operator.mul,
    operator.itruediv: operator.truediv,
    operator.imatmul: operator.matmul,
}


def store(value: Any, container: Any, key: Any, site: int) -> None:
    """`container[key] = value`."""
    holder, sort = types[type(container)], types[type(value)]
    if holder == CONTAINER:
        if sort in NUMBERS and (sort != INTEGER or id(value) in notes or id(container) in notes):
            note = get(id(value), PLAIN)
            is_recorded = record(
                site, container, key, _held_before(container, key), value, value, note
            )
            container[key] = value
            if is_recorded:
                _now_a_cell(note, container, key)
                if type(container) is TypedList:
                    correct_last(container[key])
        else:
            container[key] = value
            if sort >= ARRAY and type(key) is not slice:
                held(container, key, value, sort)
    elif holder == ARRAY:
        _store_in_array(value, container, key, site, note_of(value))
    elif holder == FRAME or type(container) is frames.Indexer:
        _store_in_frame(value, container, key, site)
    else:
        container[key] = value


def _now_a_cell(note: Note, container: Any, key: Any) -> None:
    """A value that was stored is that cell from now on, and so is the value before its rounding."""
    while note[2] >= CALC:
        notes[id(note[0])] = note[0], READ_WEIGHT, CELL, container, key
        note = note[4] if note[2] == CHANGED else PLAIN


def _held_before(container: Any, key: Any) -> Any:
    """The old value, read in a way that makes no default and runs none of the user's code."""
    try:
        before = dict.get(container, key) if isinstance(container, dict) else container[key]
    except (IndexError, TypeError):
        return None
    return before if types[type(before)] in NUMBERS else None


def _store_in_array(value: Any, array: Any, key: Any, site: int, note: Note) -> None:
    before = array[key]
    if types[type(before)] == ARRAY:
        record_many(site, array, key, value, note, lambda: array.__setitem__(key, value))
        return
    number, origin = value, note
    if types[type(value)] == ARRAY and value.reshape(-1).shape == (1,):
        origin = element(value, note, ())
        number = origin[0]
    # It is recorded first, as its notes may hold views of the table.
    are_numbers = types[type(before)] in NUMBERS and types[type(number)] in NUMBERS
    is_recorded = are_numbers and record(site, array, key, before, number, number, origin)
    array[key] = value
    if is_recorded:
        _now_a_cell(note, array, key)
        if not isinstance(before, float):
            correct_last(float(array[key]))


def _store_in_frame(value: Any, container: Any, key: Any, site: int) -> None:
    is_indexer = type(container) is frames.Indexer
    frame, how = (container.frame, container.how) if is_indexer else (container, "")
    cells = getattr(frame, how) if how else frame
    try:
        address, before = frames.address(frame, key, how), cells[key]
    except (LookupError, TypeError, ValueError):
        address = before = None
    cells[key] = value
    if address is not None and types[type(before)] in NUMBERS and types[type(value)] in NUMBERS:
        whole, cell = address
        after = cells[key] if whole is frame else value
        record(site, whole, cell, before, after, value, note_of(value))


class Target:
    """Stands for a container that is one of several targets of an assignment."""

    def __init__(self, container: Any, site: int) -> None:
        self._container, self._site = container, site

    def __setitem__(self, key: Any, value: Any) -> None:
        store(value, self._container, key, self._site)


def begin(container: Any, key: Any) -> tuple[Any, Any, Any]:
    """The reading half of `container[key] += …`."""
    return container, key, item(container, key)


def finish(read: tuple[Any, Any, Any], operand: Any, operation: Operation, site: int) -> None:
    """The writing half."""
    container, key, old = read
    if types[type(old)] in _FRACTIONAL and types[type(operand)] in _FRACTIONAL:
        first, second = get(id(old), PLAIN), get(id(operand), PLAIN)
        if first[2] == CELL and second[1] < HEAVIEST:
            value = operation(old, operand)
            note = value, first[1] + second[1], CALC, site, (old, operand), (first, second)
            if (
                first[3] is container
                and types[type(container)] != FRAME
                and type(container) is not TypedList
                and (type(old) is type(value) or types[type(container)] == CONTAINER)
            ):
                is_recorded = record(site, container, key, old, value, value, note)
                container[key] = value
                if not is_recorded and types[type(container)] == CONTAINER:
                    notes[id(value)] = note
                return
    if types[type(old)] != ARRAY or not _may_learn(old, operand):
        store(augmented(old, operand, operation, site), container, key, site)
        return

    def write() -> None:
        container[key] = operation(old, operand)

    if types[type(container)] == ARRAY:
        _in_place(site, container, key, old, operand, operation, write)
    else:
        _in_place(site, old, EVERY, old, operand, operation, write)


def augmented(old: Any, operand: Any, operation: Operation, site: int) -> Any:
    """`name += operand`."""
    sort = types[type(old)]
    if sort in (ARRAY, FRAME) and _may_learn(old, operand) and note_of(old)[2] < CALC and old.ndim:
        results = []
        _in_place(
            site,
            old,
            EVERY,
            old,
            operand,
            operation,
            lambda: results.append(operation(old, operand)),
        )
        return results[0]
    first, second = get(id(old), PLAIN), get(id(operand), PLAIN)
    weight = first[1] + second[1]
    if not weight or sort == CONTAINER:
        return operation(old, operand)
    if sort == ARRAY:
        if first[2] == ROOT or (old.ndim and first[2] in (CELL, ROW)):
            return operation(old, operand)
        kept = old.clone() if hasattr(old, "clone") else old.copy()
        value, old = operation(old, operand), kept
    else:
        value = operation(old, operand)
    if types[type(value)] in _FRACTIONAL and READ_WEIGHT <= weight < 16 * READ_WEIGHT:
        notes[id(value)] = value, weight + CALC_WEIGHT, CALC, site, (old, operand), (first, second)
        if len(notes) > limit[0]:
            sweep()
        return value
    return calculated(value, weight, site, (old, operand), (first, second))


def _may_learn(old: Any, operand: Any) -> bool:
    """Only a change that was computed from cells can be an update."""
    return bool(get(id(operand), PLAIN)[1] or (old.ndim == 0 and id(old) in notes))


def _in_place(
    site: int,
    array: Any,
    key: Any,
    old: Any,
    operand: Any,
    operation: Operation,
    write: Callable[[], None],
) -> None:
    """The old values are about to be overwritten, so the new ones are first computed apart."""
    try:
        value = _ANEW[operation](old, operand)
    except Exception:
        return write()
    origin = get(id(old)) or (old, READ_WEIGHT, ROOT, None)
    note = (
        value,
        origin[1] + note_of(operand)[1],
        CALC,
        site,
        (old, operand),
        (origin, note_of(operand)),
    )
    return record_many(site, array, key, value, note, write)


def rebound(old: Any, value: Any, site: int) -> Any:
    """`name = name + …`, which for an array makes a new table in place of the old one."""
    if types[type(value)] in (ARRAY, FRAME) and type(value) is type(old) and value.ndim > 1:
        note, origin = note_of(value), note_of(old)
        if value.shape == old.shape and note[2] == CALC and origin[2] < CALC:
            record_many(site, old, EVERY, value, note, None)
            notes.pop(id(value), None)
            if (origin := note_of(old))[2] == ROOT:
                notes[id(value)] = (value, *origin[1:])
    return value
