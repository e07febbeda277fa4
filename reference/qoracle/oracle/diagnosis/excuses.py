"""Legitimate things that can make some updates miss a rule which the others follow."""

import numpy as np

from qoracle.oracle.diagnosis.fitting.fit import Fit
from qoracle.oracle.diagnosis.fitting.proposals import transition_classes
from qoracle.oracle.diagnosis.forms.successors import largest
from qoracle.oracle.inference.evidence.trace import Flags, Floats

_MOST_TRIED = 30
_FEW = 5
_COARSE_CLASSES = 3
_GAMMA_DRIFT = 0.03


def is_shaped(fit: Fit, departs: Flags) -> bool:
    """Whether the rewards that the misses imply are made on purpose, and not from the table.

    They are if each is a function of its transition. That shows where transitions repeat, or where
    the function is simple and its values are numbers that a person would type.
    """
    low, high = fit.extra_reward()
    known = np.isfinite(low + high) & fit.tight
    if not np.any(known & departs):
        return False
    low, high, departs = low[known], high[known], departs[known]
    # A log holds the rewards that were learned from, so there one odd update is no shaping.
    looks_typed = not fit.updates.ledger.trace.is_log and is_round(low[departs], high[departs])
    for coarseness, classes in enumerate(transition_classes(fit.updates.steps)):
        group = np.unique(classes[fit.updates.index[known]], return_inverse=True)[1]
        least, most = np.full(group.max() + 1, -np.inf), np.full(group.max() + 1, np.inf)
        np.maximum.at(least, group, low)
        np.minimum.at(most, group, high)
        repeated = np.mean(np.bincount(group)[group[departs]] > 1) > 0.5
        if np.all(least <= most) and (repeated or (looks_typed and coarseness < _COARSE_CLASSES)):
            return True
    return False


def has_typed_bonuses(fit: Fit) -> bool:
    """Whether the misses are round amounts of reward, which something unseen may hand out."""
    low, high = (end[fit.departs] for end in fit.extra_reward())
    return not fit.updates.ledger.trace.is_log and is_round(low, high)


def is_round(low: Floats, high: Floats) -> bool:
    """Whether these bounds pin down numbers that a person would type."""
    middle, width = (low + high) / 2, high - low
    near = [(abs(middle.round(d) - middle) <= width) & (width < 10 ** -(d + 1)) for d in range(4)]
    return bool(np.mean(np.any(near, axis=0)) >= 0.9)


def has_other_step_sizes(fit: Fit) -> bool:
    """Whether every miss is still a step towards its target, and not past it."""
    p, u = fit.prediction, fit.updates
    implied = ((u.new - p.base[:, 0]) / p.drive[:, 0])[fit.departs]
    telling = len(implied) >= _FEW or not u.ledger.trace.is_log
    return telling and bool(np.all((implied > 0) & (implied <= 1.001)))


def has_other_gammas(fit: Fit) -> bool:
    """Whether the misses would fit at a γ that changes slowly."""
    value = fit.prediction.next_value[:, 0]
    gammas = (fit.given["gamma"] + np.mean(fit.extra_reward(), axis=0) / value)[fit.departs]
    steady = (abs(np.diff(gammas)) < _GAMMA_DRIFT) & (gammas[1:] > _GAMMA_DRIFT)
    return len(gammas) >= _FEW and bool(np.mean(steady) > 0.7)


def is_warming_up(fit: Fit) -> bool:
    """Whether the misses are simply the first updates, as under a γ or an ε that then settles."""
    early = np.arange(len(fit.updates)) <= fit.departs.nonzero()[0][-1]
    bootstraps = early & fit.telling & (fit.prediction.next_value[:, 0] != 0)
    return fit.departs.sum() >= _FEW and bool(
        fit.departs[bootstraps].sum() > 0.7 * bootstraps.sum()
    )


def bootstraps_from_the_past(fit: Fit) -> bool:
    """Whether the misses used maxima that their next rows had earlier."""
    u, gamma = fit.updates, fit.given["gamma"]
    tried = (fit.departs & ~u.terminal & (u.next_state >= 0)).nonzero()[0][:_MOST_TRIED]
    if len(tried) < 3 or not gamma or u.horizon > 1:
        return False
    low, high = (fit.prediction.next_value[:, 0] + end / gamma for end in fit.extra_reward())
    ledger, stale = u.ledger, 0
    for place in tried:
        state = int(u.next_state[place])
        ranks = np.append(ledger.versions.ranks_of(state * ledger.width, ledger.width), 0)
        ranks = ranks[ranks < ledger.rank[u.index[place]]]
        rows = ledger.rows(np.full(len(ranks), state), ranks)
        past = largest(rows, u.next_legal[[place]])
        stale += bool(np.any((low[place] <= past) & (past <= high[place])))
    return stale >= 0.8 * len(tried) or (ledger.trace.continues and stale >= len(tried) / 3)
