"""Which backup does the planner compute? Small models that end tell, whenever it stops."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, pairwise

import numpy as np

from qoracle.oracle.faults import Fault, tables
from qoracle.oracle.faults.behaviour import bootstrap
from qoracle.oracle.faults.behaviour.choices import Variation, clearest, simplest_fit, varied
from qoracle.oracle.faults.planners import ACCUMULATED, OTHER_WEIGHTS
from qoracle.oracle.faults.successors import OTHER_OPERATOR, WHOLE_TABLE
from qoracle.oracle.planners import models
from qoracle.oracle.planners.backup import (
    VARIATIONS,
    Backup,
    Estimates,
    clipped_values,
)
from qoracle.oracle.planners.trials import Cell, Planner, Trial
from qoracle.oracle.planners.weights import WEIGHTS
from qoracle.oracle.planners.witness import backup_text, finding
from qoracle.oracle.report import Finding

# A planner that converges to a faulty backup's values stops short of them too. The slack only
# tells hypotheses apart, whose values differ by 1/8 or more; it never decides the verdict.
_SLACK = 1 / 64
_MOST_SWEEPS = 60


@dataclass(frozen=True)
class Structure:
    """The faults in a backup, and the backup itself if it is known."""

    findings: tuple[Finding, ...]
    backup: Backup | None


def small_trials(planner: Planner) -> list[Trial]:
    """The answer on each small model: from one call on all of them, or else from one call each."""
    probes = (*models.CERTAIN, *models.CHANCY)
    if (joined := planner.run(models.JOINED)) is None:
        return [trial for probe in probes if (trial := planner.run(probe))]
    trials, first = [], models.FIRST_SMALL_STATE
    for probe in probes:
        last = first + len(probe.states)
        trials.append(Trial(probe, joined.observed[first:last], (joined, first)))
        first = last
    return trials


def diagnose(planner: Planner, trials: Sequence[Trial]) -> Structure:
    """Name the faults behind answers of which at least one misses."""
    certain = [trial for trial in trials if trial.probe in models.CERTAIN]
    chancy = [trial for trial in trials if trial.probe in models.CHANCY]
    missing = [trial for trial in trials if planner.misses(trial)]
    chosen = simplest_fit(Backup(), [*VARIATIONS, *_fitted(certain)], certain, _explains, most=2)
    if chosen is None:
        fault = _pattern(certain)
        found = finding(fault, missing[0]) if fault else None
        return Structure((found,) if found else (), None)
    weights = simplest_fit(varied(Backup(), chosen), WEIGHTS, chancy, _explains, most=1)
    chosen += weights or ()
    backup = varied(Backup(), chosen)
    explained = [trial for trial in missing if _explains(backup, trial)]
    findings = []
    for variation in chosen:
        trial = clearest(
            variation, chosen, explained, lambda v, t: _explains(varied(Backup(), v), t)
        )
        if trial and variation.fault:
            findings.append(_finding(variation.fault, backup, _alone(planner, trial, backup)))
    if weights is None:
        for trial in [trial for trial in missing if trial not in explained][:1]:
            findings.append(finding(OTHER_WEIGHTS, trial))
    shown = tuple(filter(None, findings))
    if shown and chosen and (style := _style(backup, certain)):
        backup = style
    return Structure(shown, backup if shown else None)


def _settled(backup: Backup, trial: Trial) -> Estimates:
    for old, new in islice(pairwise(backup.sweeps(trial)), _MOST_SWEEPS):
        if all(abs(a - b) < _SLACK**2 for a, b in zip(old.v, new.v, strict=True)) and all(
            abs(a - b) < _SLACK**2 for a, b in zip(old.q[0], new.q[0], strict=True)
        ):
            break
    return new


def _style(backup: Backup, trials: Sequence[Trial]) -> Backup | None:
    """The backup, iterating whichever of V and Q gives the answers."""
    for style in (backup, replace(backup, iterates_q=True)):
        if all(t.gaps(_settled(style, t).answer(t)).max() < _SLACK for t in trials):
            return style
    return None


def _explains(backup: Backup, trial: Trial) -> bool:
    return _style(backup, [trial]) is not None


def _fitted(trials: Sequence[Trial]) -> Iterator[Variation]:
    """The variations that hold a number, with that number read off the answers."""
    for trial in trials:
        first, second = (max(row) for row in trial.observed[:2])
        if trial.probe is models.ONE_DELAY and second:
            yield bootstrap.fixed_discount(first / second)
        if trial.probe is models.EXTREMES:
            yield bootstrap.floored(second)
            yield clipped_values(second, first)


def _pattern(trials: Sequence[Trial]) -> Fault | None:
    """Faults that no hypothesis reproduces, but that leave a plain mark."""
    rows = [row for trial in trials for row in trial.observed]
    if rows and np.any(rows[0]) and all(row == rows[0] for row in rows):
        return WHOLE_TABLE if max(rows[0]) >= models.EXTREMES.size else tables.SHARED_ROWS
    choiceless = [t for t in trials if all(a == s[0] for s in t.probe.states for a in s)]
    if len(trials) == len(models.CERTAIN) and all(_explains(Backup(), t) for t in choiceless):
        return OTHER_OPERATOR
    single = [trial for trial in trials if trial.probe in (models.ONE_GAIN, models.ONE_LOSS)]
    multiples = {trial.observed[0][0] / trial.required[0][0] for trial in single}
    if len(single) == 2 and len(multiples) == 1 and (times := multiples.pop()) > 1:
        return ACCUMULATED if times.is_integer() else None
    return None


def _alone(planner: Planner, trial: Trial, backup: Backup) -> Trial:
    """The same small model in a call of its own, if the fault shows there too."""
    again = planner.run(trial.probe)
    return again if again and planner.misses(again) and _explains(backup, again) else trial


def _finding(fault: Fault, backup: Backup, trial: Trial) -> Finding | None:
    style = _style(backup, [trial]) or backup
    cell = _source_of_error(trial)
    return finding(fault, trial, cell, backup_text(style, trial, _settled(style, trial), cell))


def _source_of_error(trial: Trial) -> Cell:
    """The worst cell of the last state that is far off. Earlier ones may only inherit its error."""
    gaps = trial.gaps(trial.required)
    state = int(np.flatnonzero(gaps.max(axis=1) >= trial.error / 2)[-1])
    return state, int(gaps[state].argmax())
