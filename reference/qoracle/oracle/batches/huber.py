"""`check --as huber`: the loss between predictions and targets."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from qoracle.oracle.batches.equation import Case, Equation, Sample, batch, sample_of
from qoracle.oracle.batches.sampled import HUGE
from qoracle.oracle.batches.verdict import check_equation
from qoracle.oracle.faults.behaviour.choices import Variation
from qoracle.oracle.faults.behaviour.worked import called, clipped
from qoracle.oracle.faults.rainbow import (
    FIXED_THRESHOLD,
    FLAT_LOSS,
    SIGNED_ERROR,
    UNCLIPPED,
    WRONG_BRANCH,
    WRONG_LINE,
    WRONG_PARABOLA,
)
from qoracle.oracle.faults.targets import CLIPPED_VALUE
from qoracle_spec.deep.losses import huber_loss, squared_loss
from qoracle_spec.equations import td_error

_BATCHED = ("prediction", "target")
_Piece = Callable[[float, float], float]


@dataclass(frozen=True)
class Huber:
    """The loss in pieces. Each takes a number and the threshold κ, written k."""

    threshold: Callable[[float], float] = lambda k: k
    error: Callable[[float, float, float], float] = lambda value, y, k: td_error(value, y)
    is_small: Callable[[float, float], bool] = lambda error, k: abs(error) <= k
    small: _Piece = lambda error, k: squared_loss(error)
    large: _Piece = lambda error, k: k * (abs(error) - k / 2)
    scaled: _Piece = lambda loss, k: loss

    def row(self, case: Case, row: int) -> list[float]:
        """One sample's loss."""
        k = self.threshold(case["threshold"])
        prediction, target = sample_of(case, row, *_BATCHED)
        error = self.error(prediction, target, k)
        return [self.scaled((self.small if self.is_small(error, k) else self.large)(error, k), k)]


_SCALED = "The step size must allow for a loss that is {}. Its minimum is the same."


def _clipped_inputs(bound: Callable[[float], float]) -> Iterator[Variation]:
    def held(value: float, k: float) -> float:
        return clipped(value, -bound(k), bound(k))

    yield Variation("error", lambda value, y, k: held(y, k) - value, CLIPPED_VALUE)
    yield Variation("error", lambda value, y, k: y - held(value, k), CLIPPED_VALUE)
    yield Variation("error", lambda value, y, k: held(y, k) - held(value, k), CLIPPED_VALUE)
    yield Variation("error", lambda value, y, k: held(y - value, k), FLAT_LOSS)
    yield Variation(
        "scaled", lambda loss, k: called("min", min(loss, bound(k)), [loss, bound(k)]), FLAT_LOSS
    )


_VARIATIONS = (
    *_clipped_inputs(lambda k: k),
    *_clipped_inputs(lambda k: 1.0),
    Variation("threshold", lambda k: 1.0, FIXED_THRESHOLD),
    Variation("is_small", lambda error, k: True, UNCLIPPED),
    Variation("is_small", lambda error, k: error <= k, SIGNED_ERROR),
    Variation("is_small", lambda error, k: -error <= k, SIGNED_ERROR),
    Variation("is_small", lambda error, k: abs(error) > k, WRONG_BRANCH),
    Variation("is_small", lambda error, k: abs(error) <= 1, WRONG_BRANCH),
    Variation("is_small", lambda error, k: False, WRONG_BRANCH),
    Variation("large", lambda error, k: k * (error - k / 2), SIGNED_ERROR),
    Variation("large", lambda error, k: k * (-1 * error - k / 2), SIGNED_ERROR),
    Variation("large", lambda error, k: k * abs(error), WRONG_LINE),
    Variation("large", lambda error, k: abs(error), WRONG_LINE),
    Variation("large", lambda error, k: abs(error) - k / 2, WRONG_LINE),
    Variation("large", lambda error, k: abs(error) - 0.5, WRONG_LINE),
    Variation("large", lambda error, k: k * abs(error) - k / 2, WRONG_LINE),
    Variation("large", lambda error, k: k * (abs(error) - k), WRONG_LINE),
    Variation("large", lambda error, k: k * (abs(error) + k / 2), WRONG_LINE),
    Variation("small", lambda error, k: error * error, WRONG_PARABOLA),
    Variation(
        "scaled", lambda loss, k: loss / k, condition=_SCALED.format("divided by κ (smooth L1)")
    ),
    Variation("scaled", lambda loss, k: 2 * loss, condition=_SCALED.format("doubled")),
)

# No error equals a threshold, where pieces that do not meet would tell `<` from `<=`.
_SAMPLES = ((1, 1.5), (0.5, 5), (5, 0.5), (6, 7.5), (-3, -3.125), (-1, -9), (0, 2.25), (4, 4))
_FAR = batch([(0, HUGE), (HUGE, 0)], *_BATCHED) | {"threshold": 1.0}


def _fitted(samples: Sequence[Sample]) -> Iterator[Variation]:
    """Far out, with κ = 1, a clipped loss is its bound, and a clipped input is ½ more."""
    for loss in {float(sample.observed[0]) for sample in samples if sample.case is _FAR}:
        for bound in (loss, loss + 0.5):
            yield from _clipped_inputs(partial(lambda fixed, k: fixed, bound))


def _searched() -> Any:
    from qoracle.oracle.batches.drawn import NUMBERS, batches, one_of

    thresholds = one_of(1.0, 2.0, 0.5, 10.0, 0.1)
    return batches(_BATCHED, lambda _: (NUMBERS, NUMBERS), lambda _: {"threshold": thresholds})


def _specified(case: Case, row: int) -> list[Any]:
    return [huber_loss(td_error(*sample_of(case, row, *_BATCHED)), case["threshold"], max)]


HUBER = Equation(
    name="huber",
    clause="dqn.huber",
    batched=_BATCHED,
    specified=_specified,
    textbook=Huber(),
    variations=_VARIATIONS,
    cases=(*(batch(_SAMPLES, *_BATCHED) | {"threshold": k} for k in (2.0, 1.0, 0.25)), _FAR),
    searched=_searched,
    fitted=_fitted,
    is_loss=True,
)

check_huber = partial(check_equation, HUBER)
