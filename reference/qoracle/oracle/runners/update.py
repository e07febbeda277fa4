"""Running an update function: in a loop of our own on a probe, then on cases that are searched."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from qoracle.oracle.claim import Claim
from qoracle.oracle.diagnosis.endings import NO_MASK
from qoracle.oracle.diagnosis.examination import Examination
from qoracle.oracle.diagnosis.one_update import Update
from qoracle.oracle.inference.evidence.trace import Floats
from qoracle.oracle.guard import Crash, Guard
from qoracle.oracle.probes.designs import LIVE
from qoracle.oracle.probes.environment import ProbeEnv
from qoracle.oracle.report import Report
from qoracle.oracle.runners.train import Trainer

_PROBE = replace(LIVE, name="", masks_actions=False)
_STEPS = 300
# No α here equals a γ, or 1 minus any of them, so that a swap shows.
_SETTINGS = ((0.25, 0.875), (0.6, 0.7))
_LOOP_UNSEEN = (
    "The loop around the update: time limits, resets, the last step and exploration. "
    "Check the training function or the script for those."
)


def check_update(function: Callable[..., Any], claim: Claim, guard: Guard) -> Report:
    """The verdict on `update(q, state, action, reward, next_state, terminated, alpha, gamma)`."""
    reports = []
    for alpha, gamma in _SETTINGS:
        alpha = alpha if claim.alpha is None else claim.alpha
        given = replace(claim, alpha=alpha, gamma=gamma if claim.gamma is None else claim.gamma)
        examination = Examination(given)
        examination.add(Trainer(partial(_loop, function, given), guard).trace(_PROBE))
        reports.append(examination.report())
        if reports[-1].findings:
            break
    report = min(reports, key=lambda report: (not report.findings, report.passed))
    plain = report.rule == claim.rule == "q-learning" and set(report.conditions) <= {NO_MASK}
    if report.verdict == "inconclusive" or (plain and not report.findings):
        from qoracle.oracle.runners.update_search import search_updates

        report = search_updates(partial(_guarded, function, guard), claim, report)
    if report.passed:
        report = replace(
            report, alpha=claim.alpha, gamma=claim.gamma, not_exercised=(_LOOP_UNSEEN,)
        )
    return replace(report, advice=())


def _loop(function: Callable[..., Any], claim: Claim, env: ProbeEnv) -> Floats:
    """Random play from a table of both signs, with some cells 0 and some tied."""
    assert claim.alpha is not None
    assert claim.gamma is not None
    chance, shape = np.random.default_rng(0), (_PROBE.states, _PROBE.actions)
    q = (chance.integers(-24, 24, shape) / 8 - 8 * (np.arange(shape[0]) % 3 == 1)[:, None]) * (
        chance.random(shape) < 0.8
    )
    first, answers = q, set[type]()
    env.show_table(q)
    state, _ = env.reset()
    for action in chance.integers(shape[1], size=_STEPS).tolist():
        next_state, reward, terminated, truncated, _ = env.step(action)
        case = Update(q, state, action, reward, next_state, terminated, claim.alpha, claim.gamma)
        q = _called(function, case, answers)
        env.show_table(q)
        state = env.reset()[0] if terminated or truncated else next_state
    if np.array_equal(q, first) and (others := answers - {type(None), np.ndarray}):
        raise Crash(
            f"it returns a {others.pop().__name__} and leaves the table as it was; "
            "an update changes `q` in place or returns the whole new table"
        )
    return np.asarray(q)


def _guarded(function: Callable[..., Any], guard: Guard, case: Update) -> Floats:
    with guard.running():
        return _called(function, case)


def _called(function: Callable[..., Any], case: Update, answers: set[type] | None = None) -> Floats:
    """The table afterwards: the one returned, or else the one passed."""
    q = case.q.copy()
    returned = function(q, *case[1:8])
    if answers is not None:
        answers.add(type(returned))
    for part in (returned, *(returned if isinstance(returned, tuple) else ())):
        if not isinstance(part, tuple) and np.shape(part) == q.shape:
            return np.array(part, float)
    return q
