"""Q-learning on FrozenLake. It has a fault that its own episodes are too short to show."""

import gymnasium as gym
import numpy as np

env = gym.make("FrozenLake-v1")
rng = np.random.default_rng(0)
q = np.zeros((env.observation_space.n, env.action_space.n))

for episode in range(500):
    state, _ = env.reset(seed=episode)
    done = False
    while not done:
        action = rng.integers(env.action_space.n)
        after, reward, terminated, truncated, _ = env.step(action)
        done = terminated or truncated
        q[state, action] += 0.5 * (reward + 0.9 * (not done) * q[after].max() - q[state, action])
        state = after
