"""The fit that explains a ledger's plain updates, under any reading of the ledger."""

from dataclasses import replace

import numpy as np

from qoracle.oracle.claim import Claim
from qoracle.oracle.diagnosis.excuses import is_shaped
from qoracle.oracle.diagnosis.fitting.fit import Fit
from qoracle.oracle.diagnosis.fitting.reading import Reading
from qoracle.oracle.diagnosis.fitting.schedules import shortest_within
from qoracle.oracle.diagnosis.fitting.search import Search
from qoracle.oracle.diagnosis.grouping import densest
from qoracle.oracle.diagnosis.strays import Strays
from qoracle.oracle.diagnosis.structure.ledger import Ledger
from qoracle.oracle.diagnosis.structure.updates import Updates, judged_updates
from qoracle.oracle.inference.evidence.trace import Floats

MOST_DEPARTURES = 2


def explain(
    ledger: Ledger, strays: Strays, claim: Claim, earlier: Fit | None, most_departures: int
) -> tuple[Search, Fit | None]:
    """The search that was made, and its perfect fit if it found one."""
    if not ledger.default_is_guessed:
        return _searched(ledger, strays, claim, earlier, most_departures)
    # What a lazy table gives for a missing cell is not seen, and a wrong guess is no fault of its.
    guess = 0.0 if earlier is None else earlier.updates.ledger.default
    search, fit = _searched(ledger.remade(ledger.layout, guess), strays, claim, earlier, 0)
    if fit is not None and _default_shown(fit) in (None, guess):
        return search, fit
    unknown = ledger.remade(ledger.layout, np.nan)
    search, fit = _searched(unknown, strays, claim, earlier, most_departures)
    best = fit or search.partial()
    default = None if best is None else _default_shown(best)
    if best is None or default is not None:
        known = ledger.remade(ledger.layout, default or 0.0)
        closer, perfect = _searched(known, strays, claim, best, most_departures)
        if perfect is not None or (default is not None and closer.partial()):
            return closer, perfect
    return search, fit


def _searched(
    ledger: Ledger, strays: Strays, claim: Claim, earlier: Fit | None, most_departures: int
) -> tuple[Search, Fit | None]:
    search = _search(ledger, strays, claim)
    lasts = earlier is not None and not any(form.is_local for form in earlier.hypothesis.forms)
    if earlier is not None and lasts and (fit := search.resume(earlier)):
        return search, fit
    for departures in range(most_departures + 1):
        if fit := search.run(departures):
            return search, fit
        if not departures and earlier is not None and _reshapes_rewards(earlier):
            usual = [reading for reading in search.readings if reading.is_likely(MOST_DEPARTURES)]
            if search.is_reshaped() or (fit := search.suggested(usual)):
                return search, fit
        if search.unclaimed and departures >= min(most_departures, 1):
            return search, search.unclaimed
    return search, None


def _default_shown(fit: Fit) -> float | None:
    """From a cell's first update if its target is known; else from a row that is wholly missing."""
    ledger = fit.updates.ledger

    def misses(default: float) -> Floats:
        u = judged_updates(
            ledger.remade(ledger.layout, default), fit.updates.horizon, ledger.judged
        )
        p, (low, high) = fit.on(u).prediction, fit.step_sizes.bounds(u.index)
        alpha = np.where(high - low < 0.01 * high, (low + high) / 2, np.nan)
        missed = np.full(len(ledger.steps), np.nan)
        missed[u.index] = u.new - p.base[:, 0] - alpha * p.drive[:, 0]
        return missed

    every = Updates(ledger, np.arange(len(ledger.steps)), fit.updates.horizon)
    held = every.next_flags(ledger.first_held)
    is_first = ledger.first_held[ledger.pair] > ledger.rank
    at_zero = misses(0.0)
    defaults = at_zero / (at_zero - misses(1.0))
    goes_on = every.plain & ~every.terminal
    for telling in (is_first & (every.terminal | held.all(axis=1)), goes_on & ~held.any(axis=1)):
        values = defaults[telling & (abs(defaults) < 1e9)]
        if len(values) > 1:
            agreeing = values[np.isclose(values, values[densest(values, 0.4)], 1e-4, 1e-5)]
            if len(agreeing) > max(1, len(values) / 2):
                middle = round(float(np.median(agreeing)), 9)
                return shortest_within(middle, 1e-5 * abs(middle)) if abs(middle) > 1e-5 else 0.0
    return None


def _reshapes_rewards(fit: Fit) -> bool:
    return bool(fit.hypothesis.reward.condition) or is_shaped(fit, fit.departs)


def _search(ledger: Ledger, strays: Strays, claim: Claim) -> Search:
    layout = ledger.layout
    ledgers = [ledger]
    if ledger.trace.consults_mask is None and not ledger.steps.next_legal.all():
        ledgers = [ledger.remade(layout, ledger.default, masked) for masked in (False, True)]
    ledgers += [
        each.remade(replace(layout, timing=timing), ledger.default)
        for timing in layout.timing.readings()[1:]
        for each in ledgers
    ]
    readings = [
        Reading(judged_updates(each, horizon, each.judged & ~strays.unjudged))
        for horizon in layout.timing.horizons()
        for each in ledgers
    ]
    return Search(readings, claim)
