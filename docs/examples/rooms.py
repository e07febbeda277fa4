"""Q-learning on a matrix of rewards, with no environment. It has a misplaced bracket."""

import numpy as np

R = np.array([[-1, -1, -5], [-1, -2, 10], [0, 0, 0]])
Q = np.zeros((3, 3))
lr, g = 0.5, 0.8
rng = np.random.default_rng(0)

for _ in range(100):
    s = 0
    while s != 2:
        a = n = rng.integers(3)
        r = R[s, a]
        Q[s, a] = Q[s, a] + lr * (r + g * (Q[n].max() - Q[s, a]))
        s = n
