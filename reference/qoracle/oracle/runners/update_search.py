"""Searching for any update at all that differs from the exact one, and shrinking it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from hypothesis import strategies as st

from qoracle.oracle.claim import Claim
from qoracle.oracle.evidence import Backup, Transition
from qoracle.oracle.faults.arithmetic import UNEXPLAINED
from qoracle.oracle.faults.tables import NOT_FINITE
from qoracle.oracle.guard import Crash
from qoracle.oracle.inference.one_update import Update
from qoracle.oracle.inference.placement import misplaced_update
from qoracle.oracle.inference.updates import Floats
from qoracle.oracle.judging.verify import verified
from qoracle.oracle.report import Finding, Report
from qoracle.oracle.search import smallest_departure

# About a second of searching.
_EXAMPLES = 250
_NUMBERS = st.sampled_from([0, 1, -1, 2, -2, 0.5, -0.5, 3, -5, 20, -20, 2**-12, 500, -500, 2**21])
_ALPHAS = st.sampled_from([0.5, 0.25, 0.75, 2**-7, 1.0])
_GAMMAS = st.sampled_from([0.5, 0.75, 0.25, 1 - 2**-7, 0.0, 1.0])


def search_updates(call: Callable[[Update], Floats], claim: Claim, so_far: Report) -> Report:
    """The report, made `wrong` if some case departs."""
    cases = _cases(claim, zero_terminal_rows=so_far.verdict != "right")
    finding = smallest_departure(cases, partial(_departure, call), examples=_EXAMPLES)
    if finding is None:
        return so_far
    summary = "Hypothesis searched for this case and shrank it."
    return Report("wrong", claim.rule, summary, findings=(finding,))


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


def _departure(call: Callable[[Update], Floats], case: Update) -> Finding | None:
    try:
        observed = call(case)
    except Crash:
        # Code may refuse the ends of a parameter's range, or a table with one row or column.
        if case.alpha == 1 or case.gamma in (0, 1) or 1 in case.q.shape:
            return None
        raise
    state, action, reward, next_state, terminated, alpha, gamma = case[1:8]
    old, new = float(case.q[state, action]), float(observed[state, action])
    step = Transition(1, state, action, reward, next_state, terminated, unit="call")
    next_values = case.q[next_state].tolist()
    backup = Backup(state, action, old, new, alpha, gamma, [reward], next_values, terminated, step)
    finding = misplaced_update([case.observation(1, observed)], case.source)
    finding = finding or verified(UNEXPLAINED if np.isfinite(new) else NOT_FINITE, backup)
    if finding is None:
        return None
    # The whole call, so that it can be made again.
    inputs = {**case._asdict(), "q": case.q.tolist()}
    del inputs["truncated"], inputs["next_legal"]
    shown = inputs if case.q.size <= 12 else {**inputs, "q": f"a table of shape {case.q.shape}"}
    summary = ", ".join(f"{name}={value}" for name, value in shown.items())
    witness = replace(finding.witness, place="call", summary=summary, inputs=inputs)
    return replace(finding, witness=witness)
