"""Measuring α, γ and any further numbers of a hypothesis."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from qoracle.oracle.claim import Claim
from qoracle.oracle.faults.behaviour.choices import Variation, varied
from qoracle.oracle.inference.fit import Fit, line, tolerance
from qoracle.oracle.inference.hypothesis import OneStep
from qoracle.oracle.inference.step_sizes import CLOCKS
from qoracle.oracle.inference.updates import Floats, Updates, spread

# Enough for a median that a few wrong updates cannot move; the work grows with its square.
_EQUATIONS = 80
# Neighbours under a schedule have nearly the same α. A hypothesis that misses by more is hopeless.
_HOPELESS = 0.05
# A clipped or truncated value gives no equation, so the numbers that people use are tried.
_USUAL_ALPHAS = (0.1, 0.5, 0.2, 0.25, 0.3, 0.4, 0.6, 0.7, 0.75, 0.8, 0.9, 0.05, 1.0)
_USUAL_GAMMAS = (0.9, 0.99, 0.95, 0.8, 0.75, 0.5, 0.999, 1.0)
# People type short numbers, so each estimate is first tried at these lengths.
_DIGITS = (2, 3, 4, 9)


def estimated(
    updates: Updates, chosen: Sequence[Variation], claim: Claim, clock: str | None
) -> Iterator[Fit]:
    """Fits of these choices, likeliest first. A claimed γ is kept; a claimed α is tried first.

    Args:
        clock: What α follows; None for a constant.
    """
    chosen, learner = tuple(chosen), varied(OneStep(), chosen)
    if learner.stored and clock is None and len(chosen) == 1:
        alphas = _USUAL_ALPHAS if claim.alpha is None else [claim.alpha]
        for alpha, gamma in product(
            alphas, _USUAL_GAMMAS if claim.gamma is None else [claim.gamma]
        ):
            yield Fit(updates, chosen, {"gamma": gamma}, alpha)
    if (measured := _numbers(learner, updates, claim.gamma, clock)) is None:
        return
    usual = measured | {"gamma": min(_USUAL_GAMMAS, key=lambda g: abs(g - measured["gamma"]))}
    # A drifting α leaves γ only roughly measured.
    is_rough = clock is not None and claim.gamma is None
    rounded = (
        {name: _short(name, x, digits) for name, x in measured.items()} for digits in _DIGITS
    )
    for numbers in {str(each): each for each in (*rounded, *[usual] * is_rough)}.values():
        fit = Fit(updates, chosen, numbers, clock or 1.0)
        if clock:
            yield fit
        else:
            yield from (
                replace(fit, alpha=alpha) for alpha in constant_step_sizes(fit, claim.alpha)
            )


def _short(name: str, number: float, digits: int) -> float:
    """A scale may be of any size, so it keeps significant digits and not decimals."""
    return float(f"{number:.{digits}g}") if name == "scale" else round(number, digits) + 0.0


def constant_step_sizes(fit: Fit, claimed: float | None) -> list[float]:
    """The claimed α, and the measured one at several lengths."""
    implied, uncertainty = fit.implied
    rows = np.flatnonzero(np.isfinite(implied + uncertainty) & fit.updates.moved)
    precise = rows[np.argsort(uncertainty[rows])[: len(rows) // 2 + 1]]
    measured = [np.median(implied[precise])] if len(rows) else []
    short = [float(f"{alpha:.{digits}g}") for alpha in measured for digits in _DIGITS]
    return list(dict.fromkeys([claimed, *short] if claimed else short))


def _numbers(
    learner: OneStep, updates: Updates, gamma: float | None, clock: str | None
) -> dict[str, float] | None:
    """Two updates with the same α give an equation that is free of it, and linear in the rest."""
    zero = {"gamma": gamma or 0.0}
    zero |= {"epsilon": 0.0} if learner.epsilon is not None else {}
    zero |= {"scale": 0.0, "offset": 0.0} if learner.scale is not None else {}
    names = [name for name in zero if name != "gamma" or gamma is None]
    if not names:
        return zero

    def slope(**numbers: float) -> Floats:
        return line(replace(learner, **zero | numbers), updates)[1]  # type: ignore[arg-type]

    base, constant = line(replace(learner, **zero), updates)  # type: ignore[arg-type]
    # ε multiplies γ, so their product is the unknown.
    terms = [
        slope(gamma=1, epsilon=1) - slope(gamma=1)
        if name == "epsilon"
        else slope(**{name: 1}) - constant
        for name in names
    ]
    solution = _solved(updates, updates.after - base, np.stack([constant, *terms], axis=1), clock)
    if solution is None:
        return None
    numbers = zero | dict(zip(names, solution.tolist(), strict=True))
    if "epsilon" in numbers:
        numbers["epsilon"] /= numbers["gamma"] or 1
    return numbers


def _solved(updates: Updates, change: Floats, terms: Floats, clock: str | None) -> Floats | None:
    """The x for which each change is α × terms · (1, x), by least median of squares."""
    rows = np.flatnonzero(np.isfinite(change + terms.sum(axis=1)) & (change != 0))
    if clock:
        rows = rows[np.argsort(CLOCKS[clock](updates)[rows], kind="stable")]
    i, j, allowed = rows[:-1], rows[1:], tolerance(updates)
    noise = (allowed[i] * abs(change[j]) + allowed[j] * abs(change[i]))[:, None]
    left, right = change[i, None] * terms[j] / noise, change[j, None] * terms[i] / noise
    weight = np.nan_to_num(abs(left - right)[:, 1:].sum(axis=1), posinf=0)
    telling = np.flatnonzero(weight > 1)
    unknowns = terms.shape[1] - 1
    if len(telling) < unknowns:
        return None
    telling = spread(telling[weight[telling] >= np.median(weight[telling])], _EQUATIONS)
    left, right = left[telling], right[telling]
    a, b = (left - right)[:, 1:], (right - left)[:, 0]
    groups = (np.arange(len(b))[:, None] + np.arange(unknowns) * max(len(b) // unknowns, 1)) % len(
        b
    )
    guesses = (np.linalg.pinv(a[groups]) @ b[groups][..., None])[..., 0]
    errors = abs(guesses @ a.T - b)
    best = errors[np.argmin(np.median(errors, axis=1))]
    # Rounding, or else a drifting α, is how far a right equation can be off.
    near = best <= max(1, 2 * np.median(best))
    solution = np.linalg.lstsq(a[near], b[near], rcond=None)[0]
    size = abs(left @ np.append(1, solution))
    is_hopeless = np.median(abs(a @ solution - b) / (size + 1 / _HOPELESS)) > _HOPELESS
    return None if is_hopeless else np.asarray(solution, float)
