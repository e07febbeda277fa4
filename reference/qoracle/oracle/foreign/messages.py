"""Reading what a program says: an object to a line, with numbers as JSON numbers or as strings."""

import json
from typing import Any

import numpy as np

from qoracle.oracle.inference.updates import Floats
from qoracle_spec.errors import InputError
from qoracle_spec.exact import nearest_float

VERSION = 1

Message = dict[str, Any]


class Nonsense(Exception):
    """The last line breaks the protocol. The text says how."""


def read_message(line: bytes) -> Message:
    """One line's object."""
    try:
        message = json.loads(line.decode("utf-8-sig"))
    except json.JSONDecodeError as error:
        if line.lstrip().startswith(b"{"):
            near = error.doc[max(error.pos - 12, 0) : error.pos + 12]
            raise Nonsense(f"its line is not JSON at column {error.pos + 1}, in `{near}`") from None
        message = None
    except (ValueError, RecursionError):
        message = None
    if not isinstance(message, dict):
        raise Nonsense("its line is not a JSON object (other output belongs on standard error)")
    return message


def read_index(name: str, value: Any, size: int) -> int:
    """A state, an action or the number of a table."""
    if value is None:
        raise Nonsense(f"{name} is missing")
    number = value if type(value) is int else _number(name, value)
    if not 0 <= number < size or number != int(number):
        raise Nonsense(f"{name} must be a whole number from 0 to {size - 1}, not {_shown(value)}")
    return int(number)


def read_table(rows: Any, *shapes: tuple[int, ...]) -> Floats:
    """The value of `q`, which must have one of these shapes. The first is the one to ask for."""
    try:
        table: Floats = np.array(rows, float)
    except (TypeError, ValueError, OverflowError):
        table = np.array(rows, object)
    if table.shape not in shapes:
        *_, states, actions = shapes[0]
        found = f"; its shape is {table.shape}" if table.ndim else ""
        raise Nonsense(f'"q" must be a list of {states} rows, each of {actions} numbers{found}')
    if table.dtype == object:
        return np.reshape([_number('a cell of "q"', cell) for cell in table.flat], table.shape)
    return table


def apply_changes(changes: Any, table: Floats) -> None:
    """Write the value of `changes` into the table."""
    axes = ("table", "state", "action")[-table.ndim :]
    if not isinstance(changes, list) or not all(
        isinstance(change, list) and len(change) == len(axes) + 1 for change in changes
    ):
        raise Nonsense(f'"changes" must be a list of [{", ".join(axes)}, value]')
    for *place, value in changes:
        cell = tuple(map(read_index, (f"a change's {axis}" for axis in axes), place, table.shape))
        table[cell] = _number("a change's value", value)


def _number(name: str, value: Any) -> float:
    # JavaScript and several JSON libraries write NaN and the infinities as null.
    if value is None:
        return np.nan
    if type(value) in (int, float, str):
        try:
            return nearest_float(value)
        except InputError:
            pass
    raise Nonsense(f"{name} must be a number, not {_shown(value)}")


def _shown(value: Any) -> str:
    return json.dumps(value)[:40]
