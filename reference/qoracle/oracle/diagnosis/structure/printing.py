"""How much was lost when values were printed."""

import numpy as np

from qoracle.oracle.inference.evidence.trace import Floats

_MOST_DIGITS = 10
_VALUES_READ = 2_000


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
