"""The diagnosis of a run from its steps and its last table."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from qoracle.oracle.claim import Claim
from qoracle.oracle.diagnosis.endings import NO_MASK
from qoracle.oracle.diagnosis.forms.faulty.maxima import FLOORED
from qoracle.oracle.diagnosis.forms.form import Parameters
from qoracle.oracle.diagnosis.forms.successors import MAXIMUM, NEXT_ACTION
from qoracle.oracle.diagnosis.leftovers import UNEXPLAINED
from qoracle.oracle.diagnosis.notes import Notes
from qoracle.oracle.diagnosis.readings import (
    alpha_fault,
    both_readings,
    gamma_fault,
    gamma_lookalike,
)
from qoracle.oracle.diagnosis.replay.candidates import Candidate
from qoracle.oracle.diagnosis.replay.matching import SCHEDULES, Match, Matcher
from qoracle.oracle.inference.evidence.trace import Steps, Trace
from qoracle.oracle.faults.endings import PAST_TERMINAL
from qoracle.oracle.faults.tables import INTEGERS, SHARED_ROWS
from qoracle.oracle.report import Witness

_NO_MATCH = (
    "The table was seen only at the end, and no one-step learner with a usual step size ends on "
    "it. Random first values, another schedule or replay would do that too. Show each update: add "
    "`q_before` and `q_after` to a log, or keep the table in a Python variable while it learns."
)
_NEVER_RETURNED = "The table that is returned is not one that was seen learning. Return that one."
_ONLY_THE_END = "Only the last table was seen, and it forgets what went wrong early."
_WRITE_BACK = "See that the update is reached, and that it writes to the table and not to a copy."
_FEWEST_CELLS = 4
_SHORTLIST = 4
_CLOSE = 2e-3


def diagnose_final(trace: Trace, run: Sequence[Steps], claim: Claim) -> Notes:
    """Learn the run again under each candidate, and see which ends on the same table."""
    if trace.final is None:
        return Notes(doubts=[_NEVER_RETURNED])
    matcher, notes = Matcher(trace, run, claim), Notes()
    if not matcher.compared.any():
        return notes
    final = trace.final[matcher.compared.any(axis=1)]
    usual = matcher.tried(Candidate(), matcher.first_guess("constant"))
    if len(final) > 2 and len(np.unique(final[0])) > 1 and np.all(final == final[0]):
        notes.accuse(SHARED_ROWS, _witness(trace, matcher, usual.candidate, usual.given))
        return notes
    if (
        trace.designed
        and not trace.whole_numbers
        and np.all(trace.final[matcher.compared] == matcher.start)
    ):
        fault = replace(UNEXPLAINED, message="the table never changes", mend=_WRITE_BACK)
        notes.accuse(fault, _witness(trace, matcher, usual.candidate, usual.given))
        return notes
    match = usual if usual.is_exact else _search(matcher, trace)
    known = claim.alpha is not None and claim.gamma is not None
    enough = known or len(np.unique(trace.final[matcher.compared])) >= _FEWEST_CELLS
    if match is not None and enough:
        _read(match, matcher, trace, notes)
    elif trace.whole_numbers and not trace.is_log:
        notes.accuse(INTEGERS, _witness(trace, matcher, usual.candidate, usual.given))
    elif known and _leaves_nothing_open(matcher, trace):
        fault = replace(
            UNEXPLAINED, message="the claimed rule does not make this table from the log"
        )
        notes.accuse(fault, _witness(trace, matcher, usual.candidate, usual.given))
    elif match is None and trace.final[matcher.compared].any():
        notes.doubts.append(_NO_MATCH)
    return notes


def _leaves_nothing_open(matcher: Matcher, trace: Trace) -> bool:
    is_plain = trace.is_log and matcher.claim.rule == "q-learning" and matcher.start_is_known
    return is_plain and not any(steps.unsure.any() for steps in matcher.run)


def _search(matcher: Matcher, trace: Trace) -> Match | None:
    nearest: list[Match] = []
    for candidate, guess in _legitimate(matcher, trace):
        nearest.append(matcher.fitted(candidate, guess))
        if nearest[-1].is_exact:
            return nearest[-1]
    # A fault can make a schedule seem nearer than the true constant, so both are followed.
    for base in {id(m): m for m in (nearest[0], min(nearest, key=lambda m: m.distance))}.values():
        for _ in range(2):
            shortlist = _shortlist(matcher, base)
            fitted = []
            for candidate, guess in shortlist:
                fitted.append(matcher.fitted(candidate, guess))
                if fitted[-1].is_exact:
                    return _without_idle_faults(matcher, fitted[-1])
            base = min(fitted, key=lambda match: match.distance, default=base)
    return None


def _legitimate(matcher: Matcher, trace: Trace) -> Iterator[tuple[Candidate, Parameters]]:
    successors = sorted((MAXIMUM, NEXT_ACTION), key=lambda s: s.rule != matcher.claim.rule)
    is_unsure = any(steps.unsure.any() for steps in matcher.run)
    for schedule in SCHEDULES:
        for successor in successors:
            for bootstraps in (False, True)[: 1 + is_unsure]:
                candidate = Candidate(successor, bootstraps_unsure=bootstraps, schedule=schedule)
                yield candidate, matcher.first_guess(schedule)
        if not matcher.start_is_known:
            yield Candidate(schedule=schedule), matcher.first_guess(schedule, free_start=True)


def _shortlist(matcher: Matcher, base: Match) -> list[tuple[Candidate, Parameters]]:
    """The faults that leave least to explain once the parameters may move a little."""
    if matcher.is_spent:
        return []
    slopes, scored = matcher.slopes(base), []
    for candidate in base.candidate.departures():
        for guess in (base.given, matcher.first_guess(candidate.schedule))[
            : 1 + (matcher.steps < 20_000)
        ]:
            match = matcher.tried(candidate, guess)
            if not np.array_equal(match.misses, base.misses):
                rest = match.misses - slopes @ np.linalg.lstsq(slopes, match.misses, rcond=None)[0]
                scored.append((float(np.linalg.norm(rest)), candidate, guess))
    scored.sort(key=lambda entry: entry[0])
    best = {candidate: guess for _, candidate, guess in reversed(scored)}
    order = list(dict.fromkeys(candidate for _, candidate, _ in scored))
    length = len(order) if matcher.steps < 5_000 and not base.candidate.faults else _SHORTLIST
    return [(candidate, best[candidate]) for candidate in order[:length]]


def _without_idle_faults(matcher: Matcher, match: Match) -> Match:
    """Of two faults, the first may have been picked only for coming near."""
    for candidate in match.candidate.mended().departures():
        is_one = len(match.candidate.faults) > 1 and candidate.faults[0] in match.candidate.faults
        if is_one and (simpler := matcher.tried(candidate, match.given)).is_exact:
            return simpler
    return match


def _read(match: Match, matcher: Matcher, trace: Trace, notes: Notes) -> None:
    candidate, given, claim = match.candidate, match.given, matcher.claim
    alpha, gamma = given["alpha"], given["gamma"]
    notes.rule, notes.judged, notes.numbers = (
        candidate.successor.rule,
        matcher.steps,
        (alpha, gamma),
    )
    notes.style.append(_ONLY_THE_END)
    if candidate.schedule == "visits":
        notes.schedule = f"{alpha:g} / n^{given['power']:g} at the n-th visit to the pair"
    elif "rate" in given:
        notes.schedule = (
            f"{alpha:.4g} × {math.exp(-given['rate'] / 1000):.5g}^k at the k-th episode"
        )
    alibis = {form.fault: form.alibi for form in (candidate.reward, candidate.arithmetic)}
    for fault in candidate.faults:
        if fault is PAST_TERMINAL and trace.live_endings:
            notes.conditions.append(NO_MASK)
        elif alibis.get(fault) and claim.alpha is None and claim.gamma is None:
            notes.conditions.append(both_readings(alibis[fault], fault))
        else:
            notes.accuse(fault, _witness(trace, matcher, candidate.mended(), given))
    if claim.gamma is None:
        notes.conditions += gamma_lookalike(gamma)
    elif abs(gamma - claim.gamma) > _CLOSE:
        witness = _witness(trace, matcher, candidate, {**given, "gamma": claim.gamma})
        notes.accuse(gamma_fault(gamma, alpha, claim), witness)
    if claim.alpha and abs(alpha / claim.alpha - 1) > _CLOSE and candidate.schedule == "constant":
        witness = _witness(trace, matcher, candidate, {**given, "alpha": claim.alpha})
        notes.accuse(alpha_fault(alpha, claim), witness)
    other = NEXT_ACTION if candidate.successor is MAXIMUM else MAXIMUM
    rivals = {
        "bootstrap": matcher.tried(candidate, {**given, "gamma": gamma / 2 if gamma else 0.5}),
        "termination": matcher.tried(replace(candidate, keeps_last_reward=False), given),
        "mask": matcher.tried(replace(candidate, masks_terminal=False), given),
        "truncation": matcher.tried(replace(candidate, bootstraps_at_limit=False), given),
        "negative": matcher.tried(replace(candidate, successor=FLOORED), given),
        "off-policy": matcher.tried(replace(candidate, successor=other), given),
    }
    notes.exercised = {name for name, rival in rivals.items() if not rival.is_exact}


def _witness(trace: Trace, matcher: Matcher, right: Candidate, given: Parameters) -> Witness | None:
    table = matcher.table(right, given)
    gaps = np.where(matcher.compared, np.nan_to_num(abs(table - matcher.final), nan=np.inf), 0)
    if gaps.max() <= matcher.tolerance:
        return None
    cell = divmod(int(gaps.argmax()), gaps.shape[1])
    state, action = str(trace.states[cell[0]]), str(trace.actions[cell[1]])
    return Witness(
        "last table",
        f"state {state}, action {action}, after {matcher.steps:,} steps",
        {"state": state, "action": action},
        float(table[cell]),
        float(matcher.final[cell]),
        f"the same steps learned with α = {given['alpha']:.4g} and γ = {given['gamma']:.4g}",
    )
