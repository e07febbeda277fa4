"""`qoracle.watch`, and reports as HTML."""

import pickle
import sys
from dataclasses import replace
from html.parser import HTMLParser

import gymnasium as gym
import numpy as np
import pytest

import qoracle
from tests.inference.learning import (
    GAMMA,
    Grid,
    assert_right,
    faults,
    judged,
    learn,
    zeros,
)


class Bare(Grid):
    """Three values, with one flag for both kinds of ending."""

    def reset(self):
        return super().reset()[0]

    def step(self, action):
        observation, reward, terminated, truncated, _ = super().step(action)
        return observation, reward, terminated or truncated


def test_the_block_prints_the_report_and_learns_the_same_table(capsys):
    alone, watched = zeros(), zeros()
    learn(Grid(), alone)
    with qoracle.watch(Grid()) as env:
        learn(env, watched)
    assert np.array_equal(alone, watched)
    assert capsys.readouterr().out == f"{env.report()}\n"
    assert_right(env.report())
    assert sys.gettrace() is None


def test_it_passes_for_the_environment():
    real = gym.make("FrozenLake-v1")
    env = qoracle.watch(real)
    env.note = "set through the stand-in"
    assert real.note == env.note
    assert gym.wrappers.TimeLimit(env, 5).reset(seed=0)[0] == 0
    assert type(pickle.loads(pickle.dumps(env))) is type(real)


@pytest.mark.parametrize(("limit", "verdict"), [(None, "right"), (20, "right-if")])
def test_a_bare_done_is_termination_unless_it_may_be_a_time_limit(limit, verdict):
    def train(env):
        q, rng = zeros(), np.random.default_rng(0)
        for _ in range(40):
            state, done = env.reset(), False
            while not done:
                after, reward, done = env.step(action := rng.choice([0, 0, 1, 1, 2, 3]))
                target = reward + GAMMA * q[after].max() * (not done)
                q[state, action] += 0.5 * (target - q[state, action])
                state = after

    assert judged(train, Bare(limit)).verdict == verdict


def test_claims_are_held_against_the_code():
    report = judged(lambda env: learn(env, zeros()), gamma=0.5)
    assert faults(report) == ["parameter-mismatch"]


def test_the_distance_is_that_of_grade():
    q, lake = np.zeros((16, 4)), gym.make("FrozenLake-v1")
    lake.reset(seed=0)
    distance = judged(lambda env: learn(env, q, episodes=400), lake).parameters["distance"]
    graded = qoracle.grade(q, lake, GAMMA)
    assert distance["value_error"] == pytest.approx(float(graded.value_error))
    assert distance["policy_loss"] == pytest.approx(float(graded.policy_loss))


def test_what_cannot_be_watched_is_said_and_never_breaks_the_loop():
    class Odd:
        def step(self, action):
            return "one value"

    report = judged(lambda env: env.step(0).upper(), Odd())
    assert report.verdict == "inconclusive"
    assert "could not be watched" in report.summary
    with pytest.raises(qoracle.InputError, match="step method, not int"):
        qoracle.watch(3)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def test_html_holds_the_finding_and_keeps_users_text_as_text():
    attack = "<script>alert('&lt;')</script>"
    report = judged(lambda env: learn(env, zeros(), cut_is_terminal=True))
    finding = report.findings[0]
    witness = replace(finding.witness, source=attack, summary=attack, place=attack)
    page = Page(
        replace(
            report,
            findings=(replace(finding, witness=witness),),
            summary=attack,
            traceback=attack,
            advice=(f"{attack}\n{attack}",),
        )._repr_html_()
    )
    assert "script" not in page.tags
    assert page.text.count(attack) == 7
    assert all(text in page.text for text in (finding.id, finding.fault.mend, "γ = 0.9"))
