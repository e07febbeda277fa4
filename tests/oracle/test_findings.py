"""Faults are named, and their witnesses are true."""

import re

import gymnasium
import pytest

import qoracle
from qoracle_spec.clauses import CLAUSES
from tests.oracle.loops import learn, textbook_but, trainer


def assigning(formula):
    def update(q, t):
        value = 0 if t.terminated else q[t.s2].max()
        q[t.s, t.a] = formula(q[t.s, t.a], t.r, value)

    return trainer(update)


DISCOUNTED_REWARD = assigning(lambda q, r, v: q + 0.2 * (0.9 * (r + v) - q))
BRACKET = assigning(lambda q, r, v: q + 0.2 * (r + 0.9 * (v - q)))
REWARD_ALONE = assigning(lambda q, r, v: q + 0.2 * r + 0.9 * v - q)
NO_GAMMA = assigning(lambda q, r, v: q + 0.2 * (r + v - q))
FAULTY = [
    ("truncation-as-terminal", textbook_but(ended=lambda _, t: t.terminated or t.truncated)),
    (
        "truncation-as-terminal",
        trainer(
            lambda q, t: learn(q, t, ended=t.terminated or t.time == 100),
            wrap=lambda env: gymnasium.wrappers.TimeLimit(env, 100),
        ),
    ),
    ("bootstraps-past-terminal", textbook_but(ended=lambda _, t: not t.terminated)),
    ("bootstraps-past-terminal", trainer(lambda q, t: learn(q, t, ended=False), first=2)),
    ("last-step-dropped", trainer(lambda q, t: t.terminated or learn(q, t))),
    ("incomplete-max", textbook_but(value=lambda q, t: max(q[t.s, t.a], q[t.s2].max()))),
    ("incomplete-max", textbook_but(value=lambda q, t: q[t.s2, :2].max())),
    ("wrong-successor-operator", textbook_but(value=lambda q, t: q[t.s2].mean())),
    ("wrong-successor-operator", textbook_but(value=lambda q, t: q.max())),
    ("reward-misplaced", textbook_but(reward=lambda _, t: t.r * 0.9**t.time)),
    ("update-arithmetic", assigning(lambda q, r, v: q - 0.2 * (r + 0.9 * v - q))),
    ("update-arithmetic", assigning(lambda q, r, v: 0.8 * q + 0.2 * r + 0.9 * v)),
    ("error-clipping", assigning(lambda q, r, v: q + 0.2 * (min(max(r + 0.9 * v, -2), 2) - q))),
    ("error-clipping", assigning(lambda q, r, v: min(q + 0.2 * (r + 0.9 * v - q), 100))),
    ("storage", trainer(learn, dtype=int)),
    ("skipped-update", trainer(lambda q, t: t.time > 1 and learn(q, t))),
]


def value_of(arithmetic):
    """What a witness's sum comes to, or None where it is in words."""
    is_a_sum = re.fullmatch(r"[-+×() \d.e]+", arithmetic)
    return eval(arithmetic.replace("×", "*")) if is_a_sum else None


@pytest.mark.parametrize(("fault", "train"), FAULTY)
def test_the_fault_is_named_with_a_true_witness(fault, train):
    (finding,) = qoracle.check(train).findings
    witness = finding.witness
    assert finding.id == fault
    assert finding.fault.clause in CLAUSES
    assert witness.required != pytest.approx(witness.observed)
    for arithmetic, value in (
        (witness.required_arithmetic, witness.required),
        (witness.observed_arithmetic, witness.observed),
    ):
        assert value_of(arithmetic) in (None, pytest.approx(value, rel=1e-3, abs=1e-4))


@pytest.mark.parametrize(
    ("fault", "train"),
    [
        ("reward-misplaced", DISCOUNTED_REWARD),
        ("update-arithmetic", BRACKET),
        ("update-arithmetic", REWARD_ALONE),
    ],
)
def test_the_expression_tells_a_fault_from_the_parameters_that_it_looks_like(fault, train):
    for claim in ({}, {"alpha": 0.2, "gamma": 0.9}):
        assert [finding.id for finding in qoracle.check(train, **claim).findings] == [fault]


def test_a_learner_that_never_updates_does_not_pass():
    report = qoracle.check(trainer(lambda q, t: None, episodes=150))
    assert report.verdict == "inconclusive"
    assert "the table never changed" in " ".join(report.needed)


def test_a_missing_discount_gets_both_readings_until_a_claim_decides():
    unclaimed = qoracle.check(NO_GAMMA)
    assert unclaimed.verdict == "right-if"
    assert "if a discount was meant, it is missing" in " ".join(unclaimed.conditions)
    claimed = qoracle.check(NO_GAMMA, gamma=0.9)
    assert [finding.id for finding in claimed.findings] == ["update-arithmetic"]


@pytest.mark.parametrize("claim", [{"alpha": 0.25}, {"gamma": 0.901}])
def test_a_parameter_that_is_not_used_is_a_mismatch(claim):
    report = qoracle.check(trainer(learn), **claim)
    assert [finding.id for finding in report.findings] == ["parameter-mismatch"]
    assert (report.alpha, report.gamma) == (0.2, 0.9)


def test_a_fault_outweighs_a_crash_on_another_probe():
    def train(env):
        assert env.observation_space.n == 16
        return FAULTY[0][1](env)

    assert qoracle.check(train).verdict == "wrong"


def test_a_rare_departure_of_an_update_is_found_and_shrunk():
    def update(q, state, action, reward, next_state, terminated, alpha, gamma):
        reward = min(reward, 400)
        target = reward + (0 if terminated else gamma * q[next_state].max())
        q[state, action] += alpha * (target - q[state, action])

    (finding,) = qoracle.check(update).findings
    assert finding.id == "unexplained"
    assert finding.witness.inputs["reward"] == 500
    assert not any(map(any, finding.witness.inputs["q"]))
