"""An environment and a learner for scripts to import. They need the standard library alone."""

import random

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
        flags = arrived, self.time == self.limit and not arrived
        return self.shown(self.row, self.column), 5.0 if arrived else -1.0, *flags, {}


def transitions(env=None, episodes=40):
    """Random play that leans towards the goal."""
    env, rng = env or Grid(), random.Random(0)
    for _ in range(episodes):
        state, _ = env.reset()
        over = False
        while not over:
            action = rng.choice((0, 0, 1, 1, 2, 3))
            after, reward, terminated, truncated, _ = env.step(action)
            yield state, action, reward, after, terminated, truncated
            state, over = after, terminated or truncated


def blended(old, reward, next_row, ends):
    return old + ALPHA * (reward + (0 if ends else GAMMA * max(next_row)) - old)


def learn(q, cut_is_terminal=False):
    for state, action, reward, after, terminated, truncated in transitions():
        ends = terminated or (truncated and cut_is_terminal)
        q[state][action] = blended(q[state][action], reward, q[after], ends)


def zeros():
    return [[0.0] * ACTIONS for _ in range(STATES)]
