"""How far rounding alone can move an update."""

from dataclasses import dataclass

import numpy as np

from qoracle.oracle.diagnosis.structure.printing import resolutions
from qoracle.oracle.inference.evidence.trace import Floats, Trace

# An update rounds at most this often, each time by half a unit in the last place.
_ROUNDINGS = 8
# The printed values in one update: the old, the new, the reward and the successor.
_PRINTED_VALUES = 4
_FEWEST_TELLING_VALUES = 30


@dataclass(frozen=True)
class Precision:
    """A bound on rounding: `relative` times the size of the operands, plus `absolute`.

    Attributes:
        looks_rounded: The values that the learner itself stored all have few digits.
    """

    relative: float
    absolute: float
    looks_rounded: bool = False


def rounding_bound(dtype: type[np.floating]) -> float:
    """The relative error of one update that is computed in this type."""
    return _ROUNDINGS * float(np.finfo(dtype).eps) / 2


def precision_of(trace: Trace, written: Floats) -> Precision:
    """Single precision at best, since a table of doubles is often fed from float32 arithmetic."""
    values = np.unique(written[:2_000])
    values = values[np.isfinite(values)]
    telling = len(values) >= _FEWEST_TELLING_VALUES
    with np.errstate(over="ignore"):
        is_half = telling and np.all(values.astype(np.float16) == values)
        is_single = np.all(values.astype(np.float32) == values)
    dtype = np.float16 if is_half else np.float32
    underflow = float(np.finfo(dtype if is_single else np.float64).smallest_subnormal)
    amount, share = trace.resolution, trace.relative_resolution
    if telling and not is_single and not trace.is_log:
        amount, share = resolutions(values)
    return Precision(
        rounding_bound(dtype) + 2 * share,
        _PRINTED_VALUES * amount + _ROUNDINGS * underflow,
        looks_rounded=not trace.is_log and bool(amount or share),
    )
