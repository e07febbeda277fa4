"""Calling a batched function, and lining its result up with the samples."""

from collections.abc import Callable
from typing import Any

import numpy as np

from qoracle.oracle.batches.equation import Case, Equation, Sample
from qoracle.oracle.guard import Crash, Guard
from qoracle.oracle.results import SINGLE_PRECISION, Floats, as_floats, described

# Deep code computes in float32 whatever it is given, so no finer precision is asked of it.
_PRECISIONS = {"bfloat16": 2.0**-7, "float16": 2.0**-10}
_ROUNDINGS = {SINGLE_PRECISION: 32}
_ROUNDINGS_IN_HALF_PRECISION = 4


class Caller:
    """The subject, with what went wrong in its calls.

    Attributes:
        misshapen: The calls whose numbers had the wrong shape, with the right shape and theirs.
    """

    def __init__(
        self,
        function: Callable[..., Any],
        guard: Guard,
        equation: Equation,
        calling: Callable[[dict[str, Any]], dict[str, Any]] = dict,
    ) -> None:
        self.equation = equation
        self.crashes: list[Crash] = []
        self.misshapen: list[tuple[Case, Floats, Floats]] = []
        self.checked = 0
        self._function, self._guard, self._calling = function, guard, calling

    def samples(self, case: Case) -> list[Sample]:
        """What came of each sample. A crash is kept for later, as a fault may yet be witnessed."""
        rows = range(self.equation.size(case))
        required = np.array([self.equation.specified(case, row) for row in rows], dtype=float)
        try:
            observed, roundoff = self._call(case)
            lined_up = self._lined_up(case, required, observed, roundoff)
        except Crash as crash:
            self.crashes.append(crash)
            return []
        if lined_up is None:
            return []
        self.checked += len(rows)
        results = np.hstack([required, np.where(np.isfinite(lined_up), lined_up, 0)])
        return [
            Sample(case, i, required[i], lined_up[i], roundoff * self._scale(case, i, results[i]))
            for i in rows
        ]

    def _call(self, case: Case) -> tuple[Floats, float]:
        arrays = {k: np.array(v) if isinstance(v, list) else v for k, v in case.items()}
        with self._guard.running():
            result = self._function(*self._calling(arrays).values())
            numbers = as_floats(result)
        if numbers is None or numbers.size == 0:
            raise Crash(f"it returned {described(result)}, not a batch of numbers")
        dtype = str(getattr(result, "dtype", "")).rpartition(".")[2]
        precision = _PRECISIONS.get(dtype, SINGLE_PRECISION)
        return numbers, precision * _ROUNDINGS.get(precision, _ROUNDINGS_IN_HALF_PRECISION)

    def _lined_up(
        self, case: Case, required: Floats, observed: Floats, roundoff: float
    ) -> Floats | None:
        if observed.squeeze().shape == required.squeeze().shape:
            return observed.reshape(required.shape)
        size = len(required)
        if self.equation.is_loss and observed.size == 1:
            each = np.array(
                [self._call(self.equation.alone(case, i))[0].sum() for i in range(size)]
            )
            if np.isclose(observed.sum(), [each.mean(), each.sum()], rtol=roundoff).any():
                return each.reshape(required.shape)
        self.misshapen.append((case, required, observed))
        # A broadcast to (B, B) leaves each sample's own result on the diagonal.
        if observed.shape[:2] == (size, size) and observed.size == size * required.size:
            return observed[range(size), range(size)].reshape(required.shape)
        return None

    def _scale(self, case: Case, row: int, results: Floats) -> float:
        """Rounding is relative to the largest number that goes into a result, or comes out."""
        if self.equation.couples_samples:
            return float(np.abs(results).max())
        given = [np.abs(case[name][row]).max() for name in self.equation.batched]
        return float(max(1, *given, *np.abs(results)))
