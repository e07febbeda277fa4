"""`check --as planner`: first the backup, then the stopping rule, then a search."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from qoracle.oracle.claim import Claim
from qoracle.oracle.faults.planners import NOT_OPTIMAL
from qoracle.oracle.faults.stopping import CAPPED, EARLY
from qoracle.oracle.guard import Guard
from qoracle.oracle.judging.verify import verified_value
from qoracle.oracle.planners import models, stopping
from qoracle.oracle.planners.backup import Backup
from qoracle.oracle.planners.probe import Probe
from qoracle.oracle.planners.structure import diagnose, small_trials
from qoracle.oracle.planners.trials import Planner, Trial
from qoracle.oracle.planners.witness import finding
from qoracle.oracle.report import Finding, Report
from qoracle.oracle.results import SINGLE_PRECISION
from qoracle_spec.errors import InputError

_HIGHEST_DISCOUNT = 0.999
_NOTABLE_RELATIVE_ERROR = 1e-4


def check_planner(function: Callable[..., Any], claim: Claim, guard: Guard) -> Report:
    """Judge `function(P, gamma)`. A claimed γ above 0.999 is tried too.

    Raises:
        Crash: It crashed on some model, and gave no wrong answer on another.
    """
    if claim.alpha is not None or claim.rule != "q-learning":
        raise InputError("--alpha and --rule cannot be used with a planner")
    if claim.gamma == 1:
        raise InputError("a planner is tried on endless models, so --gamma must be below 1")
    highest = max(_HIGHEST_DISCOUNT, claim.gamma or 0)
    planner = Planner(function, guard, claim.tolerance)
    if findings := _findings(planner, highest):
        summary = "It misses the optimal values"
        summary += "." if claim.tolerance is None else f" by more than {claim.tolerance:g}."
        crashed = tuple(f"A model on which {crash.summary}" for crash in planner.crashes[:1])
        return Report("wrong", claim.rule, summary, findings=findings, not_exercised=crashed)
    if planner.crashes:
        raise planner.crashes[0]
    return _passed(planner, claim, highest)


def _findings(planner: Planner, highest: float) -> tuple[Finding, ...]:
    trials = small_trials(planner)
    if missing := [trial for trial in trials if planner.misses(trial)]:
        structure = diagnose(planner, trials)
        if structure.backup is None:
            return structure.findings or _unexplained(planner, missing)
        early = stopping.blind_spot(planner, structure.backup)
        early = early or stopping.short_horizon(planner, structure.backup, highest)
        return (*structure.findings, *filter(None, [early]))
    if early := stopping.blind_spot(planner, Backup()):
        return (_stopping_or_not(planner, early),)
    if missing := _misses(planner, models.UNUSUAL):
        return _unexplained(planner, missing)
    if early := stopping.short_horizon(planner, Backup(), highest):
        return (early,)
    for trial in _misses(planner, [models.ring(0.99), models.corridor(24, 0.9375)]):
        if early := finding(EARLY, trial):
            return (early,)
    return _unexplained(planner, [trial for trial in planner.trials if planner.misses(trial)])


def _stopping_or_not(planner: Planner, early: Finding) -> Finding:
    """A state that is never swept, or a step to itself that is mishandled, looks like a stop."""
    seen = early.witness
    gross = early.fault is CAPPED and abs(seen.observed) < abs(seen.required) / 2
    never_swept = early.fault is EARLY and seen.observed == 0
    if never_swept or (gross and not _misses(planner, [models.ring(0.9)])):
        return verified_value(NOT_OPTIMAL, replace(seen, observed_arithmetic="")) or early
    return early


def _misses(planner: Planner, probes: Iterable[Probe]) -> list[Trial]:
    return [trial for probe in probes if (trial := planner.run(probe)) and planner.misses(trial)]


def _unexplained(planner: Planner, missing: Sequence[Trial]) -> tuple[Finding, ...]:
    """A miss on a small designed model is short already. Otherwise one is searched for."""
    from qoracle.oracle.planners.search import smallest_miss

    alone = _misses(planner, [trial.probe for trial in missing[:1]])
    trial = alone[0] if alone else smallest_miss(planner) or next(iter(missing), None)
    found = finding(NOT_OPTIMAL, trial) if trial else None
    return (found,) if found else ()


def _passed(planner: Planner, claim: Claim, highest: float) -> Report:
    worst = max(planner.trials, key=lambda trial: trial.error)
    name = "Q*" if worst.is_q else "V*"
    error = f"{worst.error:.3g} at γ = {worst.probe.gamma:g}"
    summary = (
        f"It returned {name} on {len(planner.trials)} models, endless ones too, at γ up to "
        f"{highest:g}."
    )
    conditions, unseen = [], ["γ = 0 and γ = 1, and models of more than 100 states."]
    if claim.tolerance is None:
        unseen.append("A promise of accuracy. Give --tolerance to hold the stopping rule to one.")
        if any(t.error > _NOTABLE_RELATIVE_ERROR * t.probe.size for t in planner.trials):
            conditions.append(f"An error of {error} must be good enough for your use.")
    elif worst.error > claim.tolerance and planner.precision == SINGLE_PRECISION:
        conditions.append(
            f"The values must be small enough for float32 to hold them to {claim.tolerance:g}. "
            f"Rounding alone can explain the error of {error}."
        )
    return Report(
        "right-if" if conditions else "right",
        claim.rule,
        summary,
        parameters={"largest_error": worst.error},
        conditions=tuple(conditions),
        not_exercised=tuple(unseen),
    )
