"""Functions and scripts that are judged from their tables' values alone."""

import pickle
from dataclasses import asdict

import numpy as np
import pytest

from qoracle.oracle.claim import Claim
from qoracle.oracle.guard import Crash, Guard, InternalError
from qoracle.oracle.inference.following import Follower
from qoracle.oracle.inference.train import infer_train
from qoracle.oracle.runners.update import check_update
from qoracle.oracle.running.process import started
from qoracle.oracle.running.subject import Setup, script_subject
from tests.inference.learning import blended, faults

SCRIPT = """
import itertools, gymnasium as gym, numpy as np
env = gym.make("CliffWalking-v1", max_episode_steps=50)
q, chance = np.zeros((48, 4)), np.random.default_rng(0)
for episode in EPISODES:
    state, over = env.reset()[0], False
    while not over:
        action = chance.integers(4)
        after, reward, terminated, truncated, _ = env.step(action)
        over = terminated or truncated
        q[state, action] += 0.5 * (reward + 0.9 * q[after].max() * (not FLAG) - q[state, action])
        state = after
"""


def trainer(draws=lambda n: n, ends=lambda terminated, truncated: terminated):
    def train(env):
        chance, actions = np.random.default_rng(0), env.action_space.n
        q = np.zeros((env.observation_space.n, actions))
        for _ in range(8 if len(q) > 16 else 200):
            (state, _), over = env.reset(), False
            while not over:
                explores = chance.random() < 0.5
                action = chance.integers(draws(actions)) if explores else q[state].argmax()
                after, reward, *flags, _ = env.step(action)
                q[state, action] = blended(q[state, action], reward, q[after], ends(*flags))
                state, over = after, any(flags)
        return q

    return train


@pytest.mark.parametrize(
    ("train", "found"),
    [
        (trainer(), []),
        (trainer(draws=lambda n: n - 1), ["exploration"]),
        (trainer(ends=lambda terminated, truncated: not terminated), ["bootstraps-past-terminal"]),
    ],
)
def test_a_training_function(train, found):
    report = infer_train(train, Claim(gamma=0.9), Guard(60))
    assert (faults(report), report.passed) == (found, not found), report


def test_a_function_that_returns_no_table_has_crashed():
    with pytest.raises(Crash, match="it returned None"):
        infer_train(lambda env: [env.reset(), env.step(0)].clear(), Claim(), Guard(60))


def test_our_own_error_is_not_the_learners_crash(monkeypatch):
    monkeypatch.setattr(Follower, "begin", lambda *_: np.zeros(2) == np.zeros(3))
    with pytest.raises(InternalError):
        infer_train(trainer(), Claim(), Guard(60))


@pytest.mark.parametrize(
    ("row", "fault"),
    [
        (lambda q, after: q[after % 64], "wrong-state"),
        (lambda q, after: q[after, :6], "incomplete-max"),
        (lambda q, after: q.ravel(), "wrong-successor-operator"),
        (lambda q, after: [np.nan if after == 3 else q[after].max()], "not-finite"),
    ],
)
def test_an_update_that_fails_on_some_tables_only(row, fault):
    def update(q, state, action, reward, after, terminated, alpha, gamma):
        target = reward + (0 if terminated else gamma * max(row(q, after)))
        q[state, action] += alpha * (target - q[state, action])

    assert faults(check_update(update, Claim(), Guard(60))) == [fault]


@pytest.mark.parametrize(
    ("episodes", "flag", "found"),
    [("itertools.count()", "terminated", []), ("range(60)", "over", ["truncation-as-terminal"])],
)
def test_a_script_runs_under_the_watcher_until_it_has_shown_enough(
    tmp_path, monkeypatch, episodes, flag, found
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "learn.py").write_text(SCRIPT.replace("EPISODES", episodes).replace("FLAG", flag))
    options = {"claim": asdict(Claim()), "table": None}
    task = "inference.tasks:infer_program"
    with started(script_subject("learn.py"), task, options, Setup(), 120) as child:
        sent = list(child)
        assert child.ending.kind == "finished", child.ending
    (report,) = map(pickle.loads, sent)
    assert (faults(report), report.passed) == (found, not found), report


def test_an_update_that_does_nothing():
    assert faults(check_update(lambda *_: None, Claim(), Guard(60))) == ["skipped-update"]
