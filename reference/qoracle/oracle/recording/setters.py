"""Calls that write to a table as a subscript would: `update`, `__setitem__` and `np.add.at`."""

from __future__ import annotations

import operator
import sys
from typing import Any, Callable

from .notes import ARRAY, NUMBERS, READ_WEIGHT, note_of, noted, types
from .vectors import as_array, element, places
from .writes import begin, finish, store

Call = Callable[..., Any]


def _update(site: int, function: Call, /, *args: Any, **named: Any) -> Any:
    table = getattr(function, "__self__", None)
    is_plain = (
        isinstance(table, dict)
        and type(table).update is dict.update
        and type(table).__setitem__ is dict.__setitem__
    )
    if not is_plain or named or len(args) != 1 or type(args[0]) is not dict or len(args[0]) != 1:
        return function(*args, **named)
    for key, value in args[0].items():
        store(value, table, key, site)
    return None


def _set_item(site: int, function: Call, /, *args: Any, **named: Any) -> Any:
    table = getattr(function, "__self__", None)
    if type(table) not in (dict, list) or named or len(args) != 2:
        return function(*args, **named)
    return store(args[1], table, args[0], site)


def _add_at(site: int, function: Call, /, *args: Any, **named: Any) -> Any:
    """It adds one value after another, as this does."""
    numpy = sys.modules.get("numpy")
    is_addition = numpy is not None and getattr(function, "__self__", None) is numpy.add
    if not is_addition or named or len(args) != 3 or note_of(args[2])[1] < READ_WEIGHT:
        return function(*args, **named)
    array, key, amounts = args
    if (
        types[type(array)] != ARRAY
        or array.dtype != float
        or types[type(amounts)] not in (ARRAY, *NUMBERS)
    ):
        return function(*args)
    assert numpy is not None
    shape, cells = places(array, key)
    values = numpy.broadcast_to(as_array(amounts), shape)
    origins = [element(amounts, note_of(amounts), index) for index in numpy.ndindex(shape)]
    for cell, value, origin in zip(cells, values.ravel().tolist(), origins):
        finish(begin(array, cell), noted(value, *origin[1:]), operator.iadd, site)
    return None


SETTERS: dict[str, Call] = {"update": _update, "__setitem__": _set_item, "at": _add_at}
