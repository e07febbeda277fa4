"""How much was lost when values were printed, or stored in a small type."""

from dataclasses import replace

import numpy as np

from qoracle.oracle.inference.updates import Floats, Source

# Beyond this, printing loses less than the single precision that every value is allowed.
_MOST_DIGITS = 10
# The longest of so many values shows the format.
_VALUES_READ = 2_000
# The printed values in one update: the old, the new, the reward and the next state's.
_PRINTED_VALUES = 4
# So many distinct values do not all fit half precision by chance.
_FEWEST_FOR_HALF = 30
# What float32 loses near 0, in the eight roundings of an update.
_UNDERFLOW = 8 * float(np.finfo(np.float32).smallest_subnormal)


def with_precision(source: Source, values: Floats, *, printed: bool) -> Source:
    """The source, allowing for the precision that these values show."""
    amount, share = resolutions(values) if printed else (0.0, 0.0)
    some = np.unique(values[-_VALUES_READ:])
    some = some[(abs(some) < np.finfo(np.float16).max) & (some != np.trunc(some))]
    if len(some) >= _FEWEST_FOR_HALF and np.all(some.astype(np.float16) == some):
        share += float(np.finfo(np.float16).eps) / 2
        amount += float(np.finfo(np.float16).smallest_subnormal)
    resolution = _PRINTED_VALUES * amount + _UNDERFLOW
    return replace(source, rounding=source.rounding + share / 2, resolution=resolution)


def resolutions(values: Floats) -> tuple[float, float]:
    """The most that printing moved a value: as an amount, or else as a share of it."""
    values = abs(values[:: 1 + len(values) // _VALUES_READ])
    values = values[(values > 1e-200) & (values < 1e200)]
    if not len(values):
        return 0.0, 0.0
    decade = np.floor(np.log10(values))
    digits = _places(values / 10**decade)
    decimals, decimals_of_largest = _places(values), _places(values[decade == decade.max()])
    if digits is None:
        return (0.0 if decimals is None else 10.0**-decimals / 2), 0.0
    if decimals is not None and decimals == decimals_of_largest:
        # Whole numbers were computed, not printed, that way.
        return (10.0**-decimals / 2 if decimals else 0.0), 0.0
    return 0.0, 10.0**-digits / 2


def _places(values: Floats) -> int | None:
    for places in range(_MOST_DIGITS + 1):
        if np.all(abs(values.round(places) - values) <= 1e-14 * values):
            return places
    return None
