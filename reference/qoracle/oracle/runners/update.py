"""Running an update function: on designed cases, and then on cases that are searched."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from qoracle.oracle.claim import Claim
from qoracle.oracle.guard import Crash, Guard
from qoracle.oracle.inference.examination import Examination
from qoracle.oracle.inference.observations import Numbering
from qoracle.oracle.inference.one_update import Update
from qoracle.oracle.inference.placement import misplaced_update
from qoracle.oracle.inference.updates import Floats
from qoracle.oracle.report import NO_MASK, Report

# α, γ, the table's shape and the number of calls. No α equals a γ, or 1 minus any of them, so
# that a swap shows. The last table is past the sizes that code hard-wires: 64 or 256 states, and
# the 4 to 8 actions of a grid.
_ROUNDS = ((0.25, 0.875, (12, 5), 250), (0.6, 0.7, (12, 5), 150), (0.3, 0.8, (300, 12), 40))
# Of both signs, with 0, and beyond the usual clip to [-1, 1].
_REWARDS = (-16, -3, -2, -1.5, -1, -0.25, 0, 0.5, 1, 2, 16)
# Often enough for each kind of step to show a fault several times.
_TERMINATES, _STAYS = 0.2, 0.1
_LOOP_UNSEEN = (
    "The loop around the update: time limits, resets, the last step and exploration. "
    "Check the training function or the script for those."
)


def check_update(function: Callable[..., Any], claim: Claim, guard: Guard) -> Report:
    """The verdict on `update(q, state, action, reward, next_state, terminated, alpha, gamma)`."""
    reports = []
    for alpha, gamma, shape, calls in _ROUNDS:
        alpha, gamma = claim.alpha or alpha, gamma if claim.gamma is None else claim.gamma
        cases = list(_cases(alpha, gamma, shape, calls))
        reports.append(_judged(function, cases, replace(claim, alpha=alpha, gamma=gamma), guard))
        if reports[-1].findings:
            break
    report = min(reports, key=lambda report: (not report.findings, report.passed))
    plain = report.rule == claim.rule == "q-learning" and set(report.conditions) <= {NO_MASK}
    if plain and not report.findings:
        from qoracle.oracle.runners.update_search import search_updates

        report = search_updates(partial(_guarded, function, guard), claim, report)
    if not report.passed:
        return report
    summary = f"{report.rule} explains every update, on tables of up to {shape[0]} × {shape[1]}."
    numbers: dict[str, Any] = {"alpha": claim.alpha, "gamma": claim.gamma}
    return replace(report, summary=summary, not_exercised=(_LOOP_UNSEEN,), **numbers)


def _cases(alpha: float, gamma: float, shape: tuple[int, int], calls: int) -> Iterator[Update]:
    """Values of both signs, some 0 and some tied, with every third row below 0."""
    chance, (states, actions) = np.random.default_rng(0), shape
    for _ in range(calls):
        q = chance.integers(-384, 384, shape) / 128 - 8 * (np.arange(states) % 3 == 1)[:, None]
        q[chance.random(shape) < 0.1] = 0
        q[::4, 1] = q[::4, 2]
        state, next_state, action = map(int, chance.integers([states, states, actions]))
        next_state = state if chance.random() < _STAYS else next_state
        terminated = bool(chance.random() < _TERMINATES) and state != next_state
        reward = float(chance.choice(_REWARDS))
        yield Update(q, state, action, reward, next_state, terminated, alpha, gamma)


def _judged(
    function: Callable[..., Any], cases: list[Update], claim: Claim, guard: Guard
) -> Report:
    answers = set[type]()
    with guard.running():
        tables = [_called(function, case, answers) for case in cases]
    seen = [
        case.observation(i + 1, q) for i, (case, q) in enumerate(zip(cases, tables, strict=True))
    ]
    is_idle = not any(each.moved or each.elsewhere for each in seen)
    if is_idle and (others := answers - {type(None), np.ndarray}):
        raise Crash(
            f"it returns a {others.pop().__name__} and leaves the table as it was; "
            "an update changes `q` in place or returns the whole new table"
        )
    shape, examination = cases[0].q.shape, Examination(claim)
    source = replace(cases[0].source, setting=f"on a table of {shape[0]} × {shape[1]}")
    if examination.notes.accuse(misplaced_update(seen, source)):
        examination.notes.steps = len(seen)
    else:
        examination.add(Numbering(source).updates(seen, heeds_masks=False))
    return examination.report()


def _guarded(function: Callable[..., Any], guard: Guard, case: Update) -> Floats:
    with guard.running():
        return _called(function, case, set())


def _called(function: Callable[..., Any], case: Update, answers: set[type]) -> Floats:
    """The table afterwards: the one returned, or else the one passed."""
    q = case.q.copy()
    returned = function(q, *case[1:8])
    answers.add(type(returned))
    for part in (returned, *(returned if isinstance(returned, tuple) else ())):
        if not isinstance(part, tuple) and np.shape(part) == q.shape:
            return np.array(part, float)
    return q
