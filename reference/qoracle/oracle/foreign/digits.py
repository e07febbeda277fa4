"""Noticing that a program prints too few digits, which would pass for wrong arithmetic."""

from decimal import Decimal

import numpy as np

from qoracle.oracle.inference.updates import Floats

_SAMPLE, _FEWEST = 300, 20
# Coarser than this, printing moves a value by more than the oracle allows for float32 arithmetic.
_SIGNIFICANT, _DECIMALS = 7, 9


class Digits:
    """A sample of the values that a program has sent."""

    def __init__(self) -> None:
        self._values: set[float] = set()

    def note(self, table: Floats) -> None:
        """Short binary fractions are left out, since they are short without any rounding."""
        if len(self._values) < _SAMPLE:
            values = table[abs(table) < 1e15]
            self._values.update(values[values.astype(np.float32) != values].tolist())

    def rounding(self, *, decimals_too: bool) -> str | None:
        """What the values are cut to: a length that most of them reach, and none passes."""
        if len(self._values) < _FEWEST:
            return None
        numbers = [Decimal(repr(value)).normalize().as_tuple() for value in self._values]
        for unit, limit, lengths in (
            ("significant digits", _SIGNIFICANT, [len(number.digits) for number in numbers]),
            ("decimals", _DECIMALS, [-int(number.exponent) for number in numbers]),
        )[: 1 + decimals_too]:
            longest = max(lengths)
            if 0 < longest <= limit and 2 * lengths.count(longest) > len(lengths):
                return f"{longest} {unit}"
        return None
