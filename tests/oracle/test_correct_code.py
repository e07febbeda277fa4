"""Unusual code that is not at fault. A false alarm is the worst answer."""

import math
import random
import threading
from types import SimpleNamespace

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import qoracle
from tests.oracle.loops import learn, textbook_but, trainer


def epsilon_greedy_mean(row, epsilon):
    return (1 - epsilon) * row.max() + epsilon * row.mean()


def in_a_thread(env):
    tables = []
    thread = threading.Thread(target=lambda: tables.append(trainer(learn)(env)))
    thread.start()
    thread.join()
    return tables[0]


def after_checking_the_environment(env):
    check_env(env, skip_render_check=True)
    return trainer(learn)(env)


def from_collected_steps(env):
    steps = []
    q = trainer(lambda _, step: steps.append(step), episodes=150)(env)
    for step in steps:
        learn(q, step)
    return q


def with_a_rarely_refreshed_copy(env):
    copy = np.zeros((env.observation_space.n, env.action_space.n))

    def update(q, step):
        learn(q, step, value=copy[step.s2].max())
        if step.count % 2000 == 0:
            copy[:] = q

    return trainer(update, episodes=150)(env)


def with_replay(when, choose):
    def train(env):
        memory, chance = [], random.Random(0)

        def update(q, step):
            memory.append(step)
            for remembered in [step, *(choose(memory, chance) if when(step) else ())]:
                learn(q, remembered)

        return trainer(update)(env)

    return train


def zeroing_terminal_rows(q, step):
    if step.terminated:
        q[step.s2] = 0
    learn(q, step, ended=False)


def rounding(q, step):
    learn(q, step)
    q[step.s, step.a] = round(q[step.s, step.a], 3)


def backwards_with_updates_that_cancel(env):
    """With this seed, two updates in one episode take a cell back to where it was."""
    q, chance = np.zeros((env.observation_space.n, env.action_space.n)), random.Random(18)
    for _ in range(150):
        (s, _), steps, over = env.reset(), [], False
        while not over and len(steps) <= 50:
            a = chance.choice(range(q.shape[1]))
            s2, r, terminated, truncated, _ = env.step(a)
            steps.append(SimpleNamespace(s=s, a=a, r=r, s2=s2, terminated=terminated))
            s, over = s2, terminated or truncated
        for step in reversed(steps):
            learn(q, step, alpha=0.5)
    return q


RIGHT = {
    "alpha by time in the episode": textbook_but(alpha=lambda _, step: 1 / (1 + step.time)),
    "alpha that restarts": textbook_but(alpha=lambda _, step: 0.5 * 0.99 ** (step.count % 200)),
    "alpha that reaches 0": textbook_but(alpha=lambda _, step: max(0, 0.5 - step.count / 1000)),
    "alpha of 1": textbook_but(alpha=lambda *_: 1),
    "tiny alpha": textbook_but(alpha=lambda *_: 1e-4),
    "three episodes": trainer(learn, episodes=3),
    "half precision": trainer(learn, dtype=np.float16),
    "huge first values": trainer(learn, first=1e4, dtype=np.float32),
    "a time limit of its own": trainer(learn, wrap=lambda e: gymnasium.wrappers.TimeLimit(e, 6)),
    "statistics beside the table": lambda env: (trainer(learn)(env), {"returns": [1, 2]}),
    "a thread": in_a_thread,
    "updates that cancel": backwards_with_updates_that_cancel,
    "check_env first": after_checking_the_environment,
    "learning after collecting": from_collected_steps,
    "a rarely refreshed copy": with_a_rarely_refreshed_copy,
    "each step twice": with_replay(lambda _: True, lambda memory, _: memory[-1:]),
    "replay after each episode": with_replay(
        lambda t: t.terminated or t.truncated, lambda memory, chance: chance.choices(memory, k=5)
    ),
    "rare replay": with_replay(
        lambda t: t.count % 100 == 0, lambda memory, chance: [memory[-1], chance.choice(memory)]
    ),
}
RIGHT_IF = {
    "potential": (
        textbook_but(reward=lambda _, t: t.r + 0.9 * (not t.terminated) * t.s2 / 7 - t.s / 7),
        "shaped",
    ),
    "holes": (
        textbook_but(reward=lambda _, t: -1 if t.terminated and t.r == 0 else t.r),
        "shaped",
    ),
    "staying put": (textbook_but(reward=lambda _, t: t.r - (t.s == t.s2) / 2), "shaped"),
    "squashing": (textbook_but(reward=lambda _, t: math.tanh(t.r)), "shaped"),
    "greedy": (trainer(learn, epsilon=0), "greedy"),
    "zeroed terminal rows": (trainer(zeroing_terminal_rows, first=1.5), "no terminal mask"),
    "rounding": (trainer(rounding), "rounded"),
    "a bonus for finishing early": (
        textbook_but(reward=lambda _, t: t.r + t.terminated / math.sqrt(t.count)),
        "bonus",
    ),
    "gamma that rises": (
        textbook_but(gamma=lambda _, t: min(0.99, 0.9 + t.episode / 100)),
        "γ varies from 0.9 to 0.99",
    ),
}


@pytest.mark.parametrize("name", RIGHT)
def test_is_right(name):
    report = qoracle.check(RIGHT[name])
    assert report.verdict == "right", report


@pytest.mark.parametrize("name", RIGHT_IF)
def test_is_right_under_a_stated_condition(name):
    train, condition = RIGHT_IF[name]
    report = qoracle.check(train)
    assert report.verdict == "right-if", report
    assert condition in " ".join(report.conditions)


def test_expected_sarsa_may_have_an_epsilon_that_falls_by_step():
    train = textbook_but(value=lambda q, t: epsilon_greedy_mean(q[t.s2], max(0.05, 0.95**t.count)))
    report = qoracle.check(train)
    assert (report.verdict, report.rule) == ("different-rule", "expected-sarsa"), report


@pytest.mark.parametrize(
    ("alpha", "schedule"),
    [
        (lambda _, step: 0.6 * 0.99**step.episode, "between 0.6 and 0.527"),
        (lambda _, step: 1 / (1 + step.count / 100), "between 0.99 and 0.543"),
    ],
)
def test_a_schedule_is_reported_by_its_range(alpha, schedule):
    assert qoracle.check(textbook_but(alpha=alpha)).schedule == schedule


@pytest.mark.parametrize(
    ("train", "words"),
    [
        (textbook_but(alpha=lambda *_: 0.9), "is large where outcomes are random"),
        (trainer(lambda q, t: learn(q, t, alpha=0.5 * 0.9**t.episode), episodes=150), "too fast"),
        (trainer(learn, episodes=4), "untried"),
    ],
)
def test_right_code_with_poor_settings_gets_advice(train, words):
    report = qoracle.check(train)
    assert report.passed
    assert words in " ".join(report.advice)
