"""Small environments and loops for the watcher's tests."""

import random

import numpy as np

import qoracle

ALPHA, GAMMA = 0.25, 0.9
SIDE, ACTIONS = 6, 4
STATES = SIDE * SIDE


class Grid:
    """A hand-made walk to the far corner, with a time limit."""

    def __init__(self, limit=40, shown=lambda row, column: row * SIDE + column):
        self.limit, self.shown = limit, shown

    def reset(self):
        self.row = self.column = self.time = 0
        return self.shown(0, 0), {}

    def step(self, action):
        down, right = ((0, 1), (1, 0), (0, -1), (-1, 0))[action]
        self.row = min(max(self.row + down, 0), SIDE - 1)
        self.column = min(max(self.column + right, 0), SIDE - 1)
        self.time += 1
        arrived = self.row == self.column == SIDE - 1
        flags = arrived, self.time == self.limit
        return self.shown(self.row, self.column), 5.0 if arrived else -1.0, *flags, {}


def transitions(env, episodes=40, seed=0):
    """Random play that leans towards the goal."""
    rng = random.Random(seed)
    for _ in range(episodes):
        state, _ = env.reset()
        over = False
        while not over:
            action = rng.choice((0, 0, 1, 1, 2, 3))
            after, reward, terminated, truncated, _ = env.step(action)
            yield state, action, reward, after, terminated, truncated
            state, over = after, terminated or truncated


def blended(old, reward, next_row, ends, gamma=GAMMA):
    return old + ALPHA * (reward + (0 if ends else gamma * max(next_row)) - old)


def learn(env, q, key=lambda state: state, cut_is_terminal=False, gamma=GAMMA, **play):
    for state, action, reward, after, terminated, truncated in transitions(env, **play):
        ends = terminated or (truncated and cut_is_terminal)
        q[key(state)][action] = blended(q[key(state)][action], reward, q[key(after)], ends, gamma)


def zeros():
    return np.zeros((STATES, ACTIONS))


def judged(train, env=None, **options):
    with qoracle.watch(env or Grid(), show=False, **options) as env:
        train(env)
    return env.report()


def assert_right(report, table=None):
    assert report.verdict == "right", str(report)
    assert (round(report.alpha, 6), round(report.gamma, 6)) == (ALPHA, GAMMA)
    assert table in (None, report.parameters["table"])


def faults(report):
    return [finding.id for finding in report.findings]
