"""The scripts that tests edit, and readers for their reports."""

from tests.scripts.grid_world import ALPHA, GAMMA

BARE = """\
import random
from grid_world import Grid
random.seed(0)
env, lr, g = Grid(), 0.25, 0.9
Q = [[0.0] * 4 for _ in range(36)]
for episode in range(40):
    s, _ = env.reset()
    over = False
    while not over:
        a = random.choice((0, 0, 1, 1, 2, 3))
        n, r, terminated, truncated, _ = env.step(a)
        future = 0 if terminated else max(Q[n])
        Q[s][a] += lr * (r + g * future - Q[s][a])
        s, over = n, terminated or truncated
"""
CUT_IS_TERMINAL = ("0 if terminated", "0 if terminated or truncated")
LAKE = """\
import random
import gymnasium as gym
import numpy as np
random.seed(0)
env = gym.make("FrozenLake-v1", desc=["SF", "FG"], is_slippery=False, max_episode_steps=500)
Q = np.zeros((4, 4))
for episode in range(60):
    s, _ = env.reset(seed=episode)
    over = False
    while not over:
        a = random.randrange(4)
        n, r, terminated, truncated, _ = env.step(a)
        future = 0 if terminated else Q[n].max()
        Q[s, a] += 0.25 * (r + 0.9 * future - Q[s, a])
        s, over = n, terminated or truncated
"""


def faults(report):
    return [finding.id for finding in report.findings]


def assert_right(report, table=None):
    assert report.verdict == "right", str(report)
    assert (round(report.alpha, 6), round(report.gamma, 6)) == (ALPHA, GAMMA)
    assert table in (None, report.parameters["table"])
