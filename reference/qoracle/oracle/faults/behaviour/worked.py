"""A float that remembers its arithmetic, so that a witness shows the very sum that was computed."""

import operator
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from typing import Any, Self, cast

import numpy as np

from qoracle_spec.operators import best_value

_SUM, _PRODUCT, _POWER, _ATOM = range(4)
_NEUTRAL = {"+": 0, "-": 0, "×": 1, "/": 1, "^": 1}


def _operation(apply: Callable[[float, float], float], sign: str, rank: int) -> Any:
    commutes = sign in "+×"

    def operate(left: float, right: float) -> float:
        if not isinstance(right, Worked) and right == _NEUTRAL[sign]:
            return left
        if not isinstance(left, Worked) and left == _NEUTRAL[sign] and commutes:
            return right
        first, second = _worked(left), _worked(right)
        before = f"({first.text})" if first.rank < rank + (sign == "^") else first.text
        bracketed = second.rank < rank + (not commutes) or second.text.startswith("-")
        after = f"({second.text})" if bracketed else second.text
        text = f"{before}^{after}" if sign == "^" else f"{before} {sign} {after}"
        return Worked(apply(float(left), float(right)), text, rank)

    return operate, lambda right, left: operate(left, right)


class Worked(float):
    """A number with the text of how it came about. Plain zeros and ones leave no trace in it."""

    text: str
    rank: int

    def __new__(cls, value: float, text: str = "", rank: int = _ATOM) -> Self:
        number = super().__new__(cls, value)
        number.text = text or f"{value + 0.0:.10g}"
        number.rank = _PRODUCT if number.text.startswith("-") and rank > _PRODUCT else rank
        return number

    __add__, __radd__ = _operation(operator.add, "+", _SUM)
    __sub__, __rsub__ = _operation(operator.sub, "-", _SUM)
    __mul__, __rmul__ = _operation(operator.mul, "×", _PRODUCT)
    __truediv__, __rtruediv__ = _operation(operator.truediv, "/", _PRODUCT)
    __pow__, __rpow__ = _operation(operator.pow, "^", _POWER)

    def __abs__(self) -> "Worked":
        return Worked(abs(float(self)), f"|{self.text}|")


def _worked(number: float) -> Worked:
    return number if isinstance(number, Worked) else Worked(number)


def traced(value: Any) -> Any:
    """The same nested lists, with every float a `Worked`."""
    if isinstance(value, list | tuple):
        return [traced(item) for item in value]
    return Worked(value) if isinstance(value, float) else value


def arithmetic(number: float) -> str:
    """How the number came about, or nothing if it was simply given."""
    text = _worked(number).text
    return "" if text == Worked(number).text else text


def called(name: str, result: float, arguments: Sequence[float]) -> float:
    """The result, shown as a call if any argument is being traced."""
    if not any(isinstance(argument, Worked) for argument in arguments):
        return result
    return Worked(result, f"{name}({', '.join(_worked(each).text for each in arguments)})")


def largest(values: Sequence[float]) -> float:
    """The maximum, shown without repeats."""
    if isinstance(values[-1], np.ndarray):
        return cast(float, best_value(values, np.maximum))
    if not any(isinstance(value, Worked) for value in values):
        return best_value(values, max)
    distinct = list({_worked(value).text: value for value in values}.values())
    return distinct[0] if len(distinct) == 1 else called("max", max(values), distinct)


def smallest(values: Sequence[float]) -> float:
    """The minimum."""
    if isinstance(values[-1], np.ndarray):
        return cast(float, best_value(values, np.minimum))
    return called("min", min(values), values)


def index_of_largest(values: Sequence[float]) -> float:
    """Where the maximum first stands. NaN where a value is not known."""
    if isinstance(values[-1], np.ndarray):
        return cast(float, np.argmax(values, axis=0) + 0 * largest(values))
    return called("argmax", values.index(max(values)), values)


def either(flag: int, if_set: float, otherwise: float) -> float:
    """One of two values, by a flag."""
    if isinstance(flag, np.ndarray):
        return cast(float, np.where(flag, if_set, otherwise))
    return if_set if flag else otherwise


def total(values: Iterable[float]) -> float:
    """The sum, added from the left."""
    return reduce(operator.add, values, 0.0)


def mean(values: Sequence[float]) -> float:
    """The plain average."""
    return total(values) / len(values)


def clipped(value: float, low: float, high: float) -> float:
    """The point of [low, high] that is nearest to the value."""
    if isinstance(value, np.ndarray):
        return cast(float, value.clip(low, high))
    return called("clip", min(max(value, low), high), (value, low, high))
