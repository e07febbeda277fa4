"""Looking for the simplest one-step learner that explains some updates."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from qoracle.oracle.claim import Claim
from qoracle.oracle.faults.behaviour.choices import Variation
from qoracle.oracle.inference.estimation import constant_step_sizes, estimated
from qoracle.oracle.inference.fit import NEARLY_ALL, Fit
from qoracle.oracle.inference.residuals import is_accounted_for
from qoracle.oracle.inference.step_sizes import CLOCKS
from qoracle.oracle.inference.updates import Updates, spread
from qoracle.oracle.inference.variations import ENDINGS, EXPECTED_SARSA, INVERTED, RARE, SCALED

# A fit that explains less than half says nothing of α and γ.
_HALF = 0.5
# Not all, since a second fault with no name may bear on some of the same updates.
_MOST = 0.8
# Hundreds of hypotheses are tried on a sample. It is drawn in runs, so that a schedule's α is
# nearly the same from one update to the next.
_RUNS, _RUN_LENGTH = 12, 30
# Two wrong updates might pass for the start or the end of a schedule.
_FEWEST_FOR_A_SCHEDULE = 3
_NEXT_VALUE = {"operator", "pick", "epsilon", "tables", "row", "actions", "own_moves"}

Choices = tuple[Variation, ...]


def search(updates: Updates, variations: Sequence[Variation], claim: Claim) -> Fit | None:
    """Try no variation, then one, then two. Endings are examined under each that comes near."""
    middle = np.flatnonzero(
        updates.moved & ~updates.ends & np.isfinite(updates.next_row).all(axis=1)
    )
    starts = spread(np.arange(0, len(middle), _RUN_LENGTH), _RUNS)
    drawn = (starts[:, None] + np.arange(_RUN_LENGTH)).ravel()
    sample, best = updates[middle[drawn[drawn < len(middle)]]], None
    for choices, given, must_be_possible in _attempts(variations, claim):
        found = _best(_fitted(sample, chosen, given, must_be_possible) for chosen in choices)
        if found is None or found.share < _HALF:
            continue
        fit = refined(replace(found, updates=updates), variations)
        if isinstance(fit.alpha, str):
            # A schedule may have been picked only for hiding what is now explained.
            constants = [
                replace(fit, alpha=alpha) for alpha in constant_step_sizes(fit, claim.alpha)
            ]
            fit = _best([*constants, fit]) or fit
        if fit.numbers["gamma"] == 0 and fit.departs.any():
            # An inverted mask leaves γ to be seen at terminations alone.
            inverted = _fitted(updates[updates.terminated], (*found.chosen, INVERTED), claim, True)
            fit = _best([fit, inverted and replace(inverted, updates=updates)]) or fit
        if best is None or 2 * fit.departs.sum() < best.departs.sum():
            best = fit
        if is_accounted_for(best, claim.rule):
            break
    return best


def _attempts(
    variations: Sequence[Variation], claim: Claim
) -> Iterator[tuple[Iterable[Choices], Claim, bool]]:
    """A fault that keeps the claimed γ is likelier than a γ that happens to mimic it."""
    claims = list(dict.fromkeys([claim, replace(claim, gamma=None)]))
    for given in claims:
        yield [()], given, True
        yield [(each,) for each in variations], given, True
    yield [()], claims[-1], False
    for given in claims:
        yield _pairs(variations), given, True


def _pairs(variations: Sequence[Variation]) -> Iterator[Choices]:
    return (pair for pair in combinations(variations, 2) if _compatible(pair))


def _compatible(chosen: Choices) -> bool:
    choices = {"operator" if each.choice in _NEXT_VALUE else each.choice for each in chosen}
    return len(choices) == len(chosen)


def _best(fits: Iterable[Fit | None]) -> Fit | None:
    """The first that leaves nothing unexplained, or else the one that explains most."""
    best = None
    for fit in filter(None, fits):
        if fit.share == 1:
            return fit
        if best is None or fit.share > best.share:
            best = fit
    return best


def _fitted(sample: Updates, chosen: Choices, claim: Claim, must_be_possible: bool) -> Fit | None:
    """A schedule explains something by chance, so it must do far better than a constant."""
    best = None
    # Two variations and a schedule together are too many to try, and too free to believe.
    for clock in [None, *_clocks(sample)] if len(chosen) < 2 and must_be_possible else [None]:
        fits = estimated(sample, chosen, claim, clock)
        fit = _best(each for each in fits if is_possible(each, claim) or not must_be_possible)
        if fit and (best is None or 1 - fit.share < (1 - best.share) / 2):
            best = fit
        if best and best.share >= NEARLY_ALL:
            break
    return best


def _clocks(updates: Updates) -> list[str]:
    """An α that is handed to the code follows no schedule."""
    return [] if updates.source.basis == "observed" else list(CLOCKS)


def is_possible(fit: Fit, claim: Claim) -> bool:
    """Whether every number is in its range. An ε of 1 is a plain mean, unless it is claimed."""
    numbers = fit.numbers
    epsilon = numbers.get("epsilon", 0.5)
    return (
        (isinstance(fit.alpha, str) or 0 < fit.alpha <= 1)
        and 0 <= numbers["gamma"] <= 1
        and (0 < epsilon < 1 or (epsilon == 1 and claim.rule == "expected-sarsa"))
        and numbers.get("scale", 1) > 0
    )


def refined(fit: Fit, variations: Sequence[Variation]) -> Fit:
    """Add what explains some of the remaining updates and spoils none, until nothing does."""
    # The two that are left out have numbers of their own to measure.
    options = [v for v in (*ENDINGS, *variations, *RARE) if v not in (EXPECTED_SARSA, SCALED)]
    while fit.departs.any():
        better = _extended(fit, [(each,) for each in options])
        better = better or _extended(fit, _pairs(ENDINGS)) or _rescheduled(fit)
        if better is None:
            break
        fit = better
    return _without_coincidences(fit) if fit.departs.any() else fit


def _without_coincidences(fit: Fit) -> Fit:
    """A fault that is there explains most of the updates that it bears on."""
    for each in [each for each in fit.chosen if each.fault]:
        others = tuple(other for other in fit.chosen if other is not each)
        affected = abs(fit.under(*others).misses - fit.misses) > 1
        if np.sum(affected & fit.fits) < _MOST * np.sum(affected):
            fit = replace(fit, chosen=others)
    return fit


def _extended(fit: Fit, additions: Iterable[Choices]) -> Fit | None:
    kinds = fit.departs, fit.fits & fit.updates.ends, fit.fits & fit.updates.moved
    rows = np.concatenate([spread(np.flatnonzero(kind), _RUNS * _RUN_LENGTH) for kind in kinds])
    some, cures = fit.on(rows), []
    for added in additions:
        if _compatible(chosen := (*fit.chosen, *added)) and (
            cured := _cured(some, some.under(*chosen))
        ):
            cures.append((cured, chosen))
    for _, chosen in sorted(cures, key=lambda cure: -cure[0]):
        # A schedule is measured again, since the updates that are cured now speak for it too.
        whole = replace(fit, chosen=chosen)
        if _cured(fit, whole) and whole.departs.sum() < fit.departs.sum():
            return whole
    return None


def _cured(fit: Fit, other: Fit) -> int:
    """How many departures the other explains; 0 if it spoils what a constant α explained."""
    cured, spoiled = np.sum(fit.departs & other.fits), np.sum(fit.fits & other.departs)
    # A schedule's range is wide enough for an update to have fitted by chance.
    return int(cured) if spoiled <= (cured // 10 if isinstance(fit.alpha, str) else 0) else 0


def _rescheduled(fit: Fit) -> Fit | None:
    left = np.sum(fit.departs & ~fit.updates.ends)
    if left < _FEWEST_FOR_A_SCHEDULE:
        return None
    other = _best(replace(fit, alpha=clock) for clock in _clocks(fit.updates))
    if other and 10 * np.sum(other.departs & ~fit.updates.ends) <= left:
        return other if other.support > fit.support and other.share > fit.share else None
    return None
