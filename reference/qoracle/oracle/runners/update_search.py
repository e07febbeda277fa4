"""Searching for any update at all that differs from the exact one, and shrinking it."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np
from hypothesis import strategies as st

from qoracle.oracle.claim import Claim
from qoracle.oracle.diagnosis.leftovers import UNEXPLAINED
from qoracle.oracle.diagnosis.one_update import Update
from qoracle.oracle.diagnosis.structure.precision import rounding_bound
from qoracle.oracle.diagnosis.witnesses import number
from qoracle.oracle.inference.evidence.trace import Floats
from qoracle.oracle.guard import Crash
from qoracle.oracle.report import Finding, Report, Witness
from qoracle.oracle.search import smallest_departure
from qoracle_spec.equations import blend, td_target

_EXAMPLES = 250
_NUMBERS = st.sampled_from([0, 1, -1, 2, -2, 0.5, -0.5, 3, -5, 20, -20, 2**-12, 500, -500, 2**21])
_ALPHAS = st.sampled_from([0.5, 0.25, 0.75, 2**-7, 1.0])
_GAMMAS = st.sampled_from([0.5, 0.75, 0.25, 1 - 2**-7, 0.0, 1.0])
_DEPARTS = replace(UNEXPLAINED, message="an update is not the one that Q-learning requires")


def search_updates(call: Callable[[Update], Floats], claim: Claim, so_far: Report) -> Report:
    """The report, made `wrong` if some case departs."""
    if claim.rule != "q-learning":
        return so_far
    cases = _cases(claim, zero_terminal_rows=so_far.verdict != "right")
    witness = smallest_departure(cases, partial(_departure, call), examples=_EXAMPLES)
    if witness is None:
        return so_far
    summary = "Hypothesis searched for this case and shrank it."
    return Report("wrong", claim.rule, summary, findings=(Finding(_DEPARTS, witness),))


@st.composite
def _cases(draw: st.DrawFn, claim: Claim, zero_terminal_rows: bool) -> Update:
    states, actions = draw(st.sampled_from([2, 1, 3, 7, 40])), draw(st.sampled_from([2, 1, 3, 8]))
    state, next_state = draw(st.integers(0, states - 1)), draw(st.integers(0, states - 1))
    action, terminated = draw(st.integers(0, actions - 1)), draw(st.booleans())
    q = np.full((states, actions), float(draw(_NUMBERS)))
    q[next_state] = draw(st.lists(_NUMBERS, min_size=actions, max_size=actions))
    q[state, action] = draw(_NUMBERS)
    if terminated and zero_terminal_rows:
        q[next_state] = 0
    alpha = draw(_ALPHAS) if claim.alpha is None else claim.alpha
    gamma = draw(_GAMMAS) if claim.gamma is None else claim.gamma
    return Update(q, state, action, float(draw(_NUMBERS)), next_state, terminated, alpha, gamma)


def _departure(call: Callable[[Update], Floats], case: Update) -> Witness | None:
    try:
        observed = call(case)
    except Crash:
        # Code may refuse the ends of a parameter's range, or a table with one row or column.
        if case.alpha == 1 or case.gamma in (0, 1) or 1 in case.q.shape:
            return None
        raise
    own = case.state, case.action
    old, best = case.q[own], case.q[case.next_state].max()
    reward, gamma, value, estimate, alpha = map(
        Fraction, (case.reward, case.gamma, best, old, case.alpha)
    )
    required = case.q.copy()
    required[own] = blend(estimate, alpha, td_target(reward, gamma, case.terminated, value))
    size = abs(case.q)
    size[own] += abs(case.reward) + abs(best) + abs(required[own])
    wrong = np.argwhere(~(abs(observed - required) <= rounding_bound(np.float32) * size))
    if not len(wrong):
        return None
    cell = tuple(wrong[0].tolist())
    future = "" if case.terminated else f" + {number(case.gamma)} × {number(best)}"
    sums = f"{number(old)} + {number(case.alpha)} × ({number(case.reward)}{future} - {number(old)})"
    inputs = {**case._asdict(), "q": case.q.tolist()}
    del inputs["truncated"], inputs["next_legal"]
    shown = inputs if case.q.size <= 12 else {**inputs, "q": f"a table of shape {case.q.shape}"}
    return Witness(
        "call",
        ", ".join(f"{name}={value}" for name, value in shown.items()),
        inputs,
        float(required[cell]),
        float(observed[cell]),
        sums.replace("- -", "+ ") if cell == own else f"Q{cell}, unchanged",
        f"Q{cell}",
    )
