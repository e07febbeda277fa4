"""The catalogue's faults as functions of one update, for whatever needs to play them out."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from qoracle.oracle.diagnosis.forms.arithmetic import ARITHMETICS, OVERWRITES, UNCHANGED
from qoracle.oracle.diagnosis.forms.faulty import FAULTY
from qoracle.oracle.diagnosis.forms.hypothesis import Hypothesis
from qoracle.oracle.diagnosis.forms.rewards import DISCOUNTED, LEFT_OUT
from qoracle.oracle.diagnosis.forms.treatments import DROPPED
from qoracle.oracle.diagnosis.readings import ALPHA_MISSING
from qoracle.oracle.diagnosis.structure.changes import Changes
from qoracle.oracle.diagnosis.structure.episodes import Episodes
from qoracle.oracle.diagnosis.structure.layout import Layout
from qoracle.oracle.diagnosis.structure.ledger import Ledger
from qoracle.oracle.diagnosis.structure.placement import NEXT_ROW
from qoracle.oracle.diagnosis.structure.updates import Updates
from qoracle.oracle.inference.evidence.recorder import Step, step_columns
from qoracle.oracle.inference.evidence.trace import Floats, History, Trace
from qoracle.oracle.faults import Fault
from qoracle.oracle.faults.endings import AS_TERMINAL, PAST_TERMINAL
from qoracle.oracle.faults.tables import INTEGERS, SHARED_ROWS
from qoracle.oracle.faults.targets import GAMMA_MISSING


class Update(NamedTuple):
    """The arguments of one update.

    Attributes:
        next_legal: The next state's legal actions, where not all are.
    """

    q: Floats
    state: int
    action: int
    reward: float
    next_state: int
    terminated: bool
    alpha: float
    gamma: float
    truncated: bool = False
    next_legal: tuple[bool, ...] | None = None


def faulty_updates() -> Iterator[tuple[Fault, Callable[[Update], Floats]]]:
    """Each fault that one Q-learning update can show, with the table that it would leave."""
    blank = _as_updates(Update(np.zeros((1, 2)), 0, 0, 0, 0, False, 1, 1, False, (True, False)))
    right = Hypothesis()
    wrong = [
        Hypothesis(form) for form in FAULTY if form.rule == "q-learning" and not form.remembers
    ]
    wrong += [Hypothesis(arithmetic=form) for form in ARITHMETICS]
    wrong += [Hypothesis(reward=form) for form in (DISCOUNTED, LEFT_OUT)]
    for hypothesis in wrong:
        for form in hypothesis.forms:
            if form.fault and form.possible(blank):
                yield form.fault, partial(_updated, hypothesis)

    def at_endings(hypothesis: Hypothesis, case: Update) -> Floats:
        return _updated(hypothesis if case.terminated or case.truncated else right, case)

    assert OVERWRITES.fault
    assert NEXT_ROW.fault
    yield PAST_TERMINAL, partial(at_endings, Hypothesis(future="bootstrap"))
    yield AS_TERMINAL, partial(at_endings, Hypothesis(future="zero"))
    yield DROPPED, partial(at_endings, Hypothesis(arithmetic=UNCHANGED))
    yield OVERWRITES.fault, partial(at_endings, Hypothesis(arithmetic=OVERWRITES))
    yield GAMMA_MISSING, lambda case: _updated(right, case._replace(gamma=1.0))
    yield ALPHA_MISSING, lambda case: _updated(right, case._replace(alpha=1.0))
    yield NEXT_ROW.fault, lambda case: _updated(right, case._replace(state=case.next_state))
    yield INTEGERS, lambda case: _stored(case, np.s_[case.state, case.action], np.trunc)
    yield SHARED_ROWS, lambda case: _stored(case, np.s_[:, case.action], float)


def _updated(hypothesis: Hypothesis, case: Update) -> Floats:
    p = hypothesis.predict(_as_updates(case), {"gamma": case.gamma})
    after = case.q.astype(float)
    after[case.state, case.action] = p.base[0, 0] + case.alpha * p.drive[0, 0]
    return after


def _stored(case: Update, cells: tuple[int | slice, int], keep: Callable[[float], float]) -> Floats:
    after = _updated(Hypothesis(), case)
    after[cells] = keep(after[case.state, case.action])
    return after


def _as_updates(case: Update) -> Updates:
    states, actions = case.q.shape
    legal = (True,) * actions
    step = Step(0, *case[1:6], case.truncated, legal, case.next_legal or legal)
    none = np.zeros(0, np.intp)
    table = History("q", case.q.astype(float), none, none, none, np.zeros(0))
    trace = replace(
        Trace(step_columns([step]), range(states), range(actions), table), consults_mask=True
    )
    return Updates(
        Ledger(trace, Episodes(trace.steps), Changes.of(table), Layout()), np.zeros(1, np.intp)
    )
