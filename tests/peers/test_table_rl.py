"""A published library's learners, through the adapter that the manual shows."""

import runpy
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import qoracle

learners = pytest.importorskip("table_rl.learners")
ADAPTER = Path(__file__).parents[2] / "docs/examples/table_rl_adapter.py"
train = runpy.run_path(ADAPTER)["train"]


class DoubleQ(learners.DoubleQLearning):
    """With the constructor and the `q` of the library's other learners."""

    def __init__(self, states, actions, step_size, explorer):
        super().__init__(states, actions, step_size, step_size, explorer)

    @property
    def q(self):
        return self.q1, self.q2


RULES = {
    "q-learning": learners.QLearning,
    "sarsa": learners.SARSA,
    "expected-sarsa": learners.ExpectedSarsa,
    "double-q": DoubleQ,
}


@pytest.fixture(autouse=True)
def seeded():
    np.random.seed(0)


@pytest.mark.parametrize("rule", RULES)
def test_each_learner_is_right_under_its_own_rule(rule):
    report = qoracle.check(partial(train, learner=RULES[rule]), rule=rule)
    assert (report.verdict, report.rule) == ("right", rule), report
    assert (report.alpha, report.gamma) == pytest.approx((0.1, 0.99))
    assert report.formula
    assert Path(learners.__file__).with_name(report.formula_place.split(",")[0]).exists()


def test_its_sarsa_is_not_taken_for_q_learning():
    report = qoracle.check(partial(train, learner=learners.SARSA))
    assert (report.verdict, report.rule) == ("different-rule", "sarsa"), report


def test_the_manual_shows_this_adapter():
    code = ADAPTER.read_text().split("\n", 2)[2]
    assert code in (ADAPTER.parents[1] / "ci.md").read_text(encoding="utf-8")
