"""Reading a pickle without running it.

A pickle names the functions that rebuild its objects. None of them is imported here: each name is
answered by a stand-in from this file, and the stand-ins build arrays, numbers and plain containers.
"""

import pickle
from collections.abc import Callable, Iterable
from io import BytesIO
from itertools import chain
from math import prod
from typing import IO, Any

import numpy as np

from qoracle.model.limits import MAX_AXES, require_at_most
from qoracle_spec.errors import InputError
from qoracle_spec.exact import exact_number

# An item that is stored takes a byte or more, so only repeats can make more items than bytes. Rows
# made as `[row] * n` are repeats too, so any pickle may unfold to what is read in a moment.
_MOST_ITEMS_A_BYTE = 10
_ITEMS_ALWAYS_ALLOWED = 500_000
_CONTAINERS = (list, tuple, dict, set, frozenset, np.ndarray)


def read_pickle(file: IO[bytes]) -> Any:
    """The data in a pickle. One that holds any other kind of object is refused."""
    stored = file.read()
    try:
        data = _Unpickler(BytesIO(stored), encoding="latin1").load()
    except InputError:
        raise
    except Exception as error:  # The pickle module documents no bound on what bad bytes raise.
        raise InputError(f"it is not a whole, valid pickle ({str(error)[:80]})") from None
    _refuse_repeats(data, max(_ITEMS_ALWAYS_ALLOWED, _MOST_ITEMS_A_BYTE * len(stored)))
    return data


def _refuse_repeats(data: Any, limit: int) -> None:
    """A pickle stores a shared list once, so a few bytes can stand for billions of items."""
    level, items, depth = [data], 0, 0
    while level := [item for item in level if isinstance(item, _CONTAINERS)]:
        depth += 1
        # A checkpoint may wrap a table that is itself nested as deeply as is allowed.
        require_at_most(depth - 2, MAX_AXES, "levels of nesting")
        items += sum(item.size if isinstance(item, np.ndarray) else len(item) for item in level)
        if items > limit:
            raise InputError(
                f"it repeats the same lists or arrays until they make more than {limit:,} items, "
                "which is the limit for a pickle of its size"
            )
        level = list(chain.from_iterable(map(_contents, level)))


def _contents(container: Any) -> Iterable[Any]:
    if isinstance(container, np.ndarray):
        return container.flat if container.dtype.hasobject else ()
    return chain(container, container.values()) if isinstance(container, dict) else container


class _Dtype:
    """NumPy trusts the flags in a pickled dtype, so only its name and byte order are taken."""

    def __init__(self, name: str, *_: object) -> None:
        self.dtype = np.dtype(str(name))
        if self.dtype.kind not in "biufUSO":
            raise InputError(f"it holds an array of type {name}, and not of plain numbers")

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.dtype = self.dtype.newbyteorder(state[1])


class _Array(np.ndarray[Any, Any]):
    """An array that checks its pickled contents against its shape."""

    def __setstate__(self, state: Any) -> None:
        *_, shape, described, fortran, data = state
        dtype = np.dtype(described.dtype.str)
        if len(data) != prod(shape) * (1 if dtype.hasobject else dtype.itemsize):
            raise InputError("an array in it does not match its shape")
        super().__setstate__((1, shape, dtype, fortran, data))


class _Inert:
    """Takes the place of a defaultdict's factory, and of the parts that it is built from."""

    def __init__(self, *_: object) -> None: ...

    def __setstate__(self, _: object) -> None: ...

    def __call__(self, *_: object) -> "_Inert":
        return self


def _from_buffer(data: Any, described: _Dtype, shape: Any, order: Any, axes: Any = None) -> Any:
    flat = np.frombuffer(data, np.dtype(described.dtype.str))
    return flat.reshape(shape, order=order) if axes is None else flat.reshape(shape).transpose(axes)


def _scalar(described: _Dtype, data: bytes | str) -> Any:
    raw = data.encode("latin1") if isinstance(data, str) else data
    return _from_buffer(raw, described, (), "C")[()]


_BUILDERS: dict[str, Callable[..., Any]] = {
    "numpy.dtype": _Dtype,
    "numpy.core.multiarray._reconstruct": lambda *_: _Array(0),
    "numpy.core.multiarray.scalar": _scalar,
    "numpy.core.numeric._frombuffer": _from_buffer,
    "collections.defaultdict": lambda *_: {},
    "collections.OrderedDict": dict,
    "collections.Counter": dict,
    "builtins.frozenset": frozenset,
    "builtins.set": frozenset,
    "builtins.bytes": lambda: b"",
    "builtins.bytearray": lambda data=b"": bytes(memoryview(data)),
    "_codecs.encode": lambda text, _: text.encode("latin1"),
    "fractions.Fraction": lambda top, bottom=1: exact_number(top) / exact_number(bottom),
    "decimal.Decimal": exact_number,
    "functools.partial": _Inert,
    "builtins.getattr": _Inert,
    "builtins.setattr": _Inert,
}
_LAMBDA_PICKLERS = ("cloudpickle", "dill")


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        path = f"{module}.{name}".replace("._core.", ".core.").replace("__builtin__", "builtins")
        build = _Inert if module.partition(".")[0] in _LAMBDA_PICKLERS else _BUILDERS.get(path)

        def construct(_: type, *arguments: Any) -> Any:
            if build is None:
                advice = "to_csv" if module.startswith("pandas") else "an array or a plain dict"
                raise InputError(
                    f"the pickle would call {path[:80]}, and only arrays and plain containers "
                    f"are read; save the table alone, with {advice}"
                )
            return build(*arguments)

        # A new class each time, since a pickle can set attributes on whatever it is handed.
        return type("function", (), {"__new__": construct})
