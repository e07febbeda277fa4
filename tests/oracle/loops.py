"""A small training loop whose update each test supplies."""

import random
from types import SimpleNamespace

import numpy as np


def trainer(update, *, episodes=14, epsilon=0.3, first=0.0, dtype=float, wrap=lambda env: env):
    """`update(q, step)` gets each transition, with its episode, its count and its time."""

    def train(env):
        env, chance, count = wrap(env), random.Random(0), 0
        q = np.full((env.observation_space.n, env.action_space.n), first, dtype)
        for episode in range(episodes):
            (s, _), time, over = env.reset(), 0, False
            while not over:
                explores = chance.random() < epsilon
                a = chance.randrange(q.shape[1]) if explores else int(q[s].argmax())
                s2, r, terminated, truncated, _ = env.step(a)
                count, time, over = count + 1, time + 1, terminated or truncated
                ends = {"terminated": terminated, "truncated": truncated}
                clocks = {"episode": episode, "count": count, "time": time}
                update(q, SimpleNamespace(s=s, a=a, r=r, s2=s2, **ends, **clocks))
                s = s2
        return q

    return train


def learn(q, step, *, alpha=0.2, gamma=0.9, reward=None, value=None, ended=None):
    """The textbook update, but for what is given."""
    reward = step.r if reward is None else reward
    value = q[step.s2].max() if value is None else value
    ended = step.terminated if ended is None else ended
    q[step.s, step.a] += alpha * (reward + gamma * (not ended) * value - q[step.s, step.a])


def textbook_but(**changes):
    """A learner in which each named part of the update is a function of the table and the step."""
    return trainer(lambda q, step: learn(q, step, **{k: f(q, step) for k, f in changes.items()}))
