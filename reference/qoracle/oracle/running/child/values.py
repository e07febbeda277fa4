"""A function's arguments and results as built-in values, which any two versions of NumPy can read.

Both processes use this. An object of any other class comes out as a namesake that holds what can be
judged of it: its numbers, or else its attributes.
"""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

_PLAIN = (type(None), bool, int, float, complex, str, bytes)
_CONTAINERS: dict[str, Any] = {"list": list, "tuple": tuple, "dict": dict}
# Deeper than any table or model. It ends a value that contains itself.
_MAX_DEPTH = 12


def packed(value: Any, arrays: list[Any] | None = None) -> Any:
    """The value in a form for the channel. Its NumPy arrays are added to `arrays`, in order."""
    return _pack(value, [] if arrays is None else arrays, (), False)


def _pack(value: Any, arrays: list[Any], outer: tuple[int, ...], in_object: bool) -> Any:
    kind, numpy = type(value), sys.modules.get("numpy")
    if kind in _PLAIN:
        return value
    name = kind.__name__
    if len(outer) > _MAX_DEPTH or id(value) in outer:
        return "object", name, []
    outer = (*outer, id(value))

    def each(items: Any, in_object: bool = in_object) -> list[Any]:
        return [_pack(item, arrays, outer, in_object) for item in items]

    is_numpy = numpy and (kind is numpy.ndarray or isinstance(value, numpy.generic))
    if is_numpy and value.dtype.kind in "biufc":
        arrays += [value] * (name == "ndarray")
        return "array", name, (value.dtype.str, value.shape, value.tobytes())
    if isinstance(value, Mapping):
        return "dict", name, (each(value), each(value.values()))
    if isinstance(value, (list, tuple)):
        return "list" if isinstance(value, list) else "tuple", name, each(value)
    if isinstance(value, str):
        return str.__str__(value)
    with suppress(Exception):
        if (numbers := _numbers(value, numpy)) is not None:
            return "numbers", name, (str(getattr(value, "dtype", "")), each(numbers))
        if hasattr(value, "__float__"):
            return "number", name, float(value)
    attributes = {} if in_object else getattr(value, "__dict__", {})
    return "object", name, list(zip(map(str, attributes), each(attributes.values(), True)))


def _numbers(value: Any, numpy: Any) -> list[Any] | None:
    """A tensor, a frame of pandas or a sequence, as the one item of a list."""
    if hasattr(value, "tolist"):
        return [value.tolist()]
    if numpy and hasattr(value, "__array__"):
        return [numpy.asarray(value).tolist()]
    return [list(value)] if isinstance(value, Sequence) else None


def unpacked(data: Any, arrays: list[Any] | None = None) -> Any:
    """The reverse of `packed`."""
    if type(data) is not tuple:
        return data
    form, name, body = data
    if form == "array":
        import numpy

        array = numpy.frombuffer(body[2], body[0]).reshape(body[1]).copy()
        if arrays is not None and name == "ndarray":
            arrays.append(array)
        return array if name == "ndarray" else array[()]
    if form in _CONTAINERS:
        kind = _CONTAINERS[form] if name == form else type(name, (_CONTAINERS[form],), {})
        if form == "dict":
            return kind(zip(*([unpacked(item, arrays) for item in part] for part in body)))
        return kind([unpacked(item, arrays) for item in body])
    if form == "numbers":
        return _array_like(name, body[0], unpacked(body[1][0], arrays))
    if form == "number":
        return type(name, (), {"__float__": lambda _self: body})()
    namesake = type(name, (), {})()
    vars(namesake).update((key, unpacked(value, arrays)) for key, value in body)
    return namesake


def _array_like(name: str, dtype: str, numbers: Any) -> Any:
    import numpy

    def as_array(_self: Any, dtype: Any = None, copy: Any = None) -> Any:
        return numpy.array(numbers, dtype)

    members = {"dtype": dtype, "tolist": lambda _self: numbers, "__array__": as_array}
    return type(name, (), members)()
