"""Stable-Baselines3's DQN as a `targets` function. No formula is copied: its own code runs."""

from unittest import mock

import gymnasium as gym
import numpy as np
import torch
from stable_baselines3 import DQN


class Replayed(gym.Env):
    """Plays the batch. Each observation holds both networks' values of that state."""

    def __init__(self, steps, actions):
        self.steps = iter(steps)
        self.action_space = gym.spaces.Discrete(actions)
        self.observation_space = gym.spaces.Box(-np.inf, np.inf, (2 * actions,))

    def reset(self, *, seed=None, options=None):
        return np.zeros(self.observation_space.shape, np.float32), {}

    def step(self, action):
        return *next(self.steps), {}


def targets(reward, terminated, truncated, q_next_online, q_next_target, gamma, **options):
    size, actions = q_next_target.shape
    observations = np.hstack([q_next_online, q_next_target])
    env = Replayed(zip(observations, reward, terminated, truncated, strict=True), actions)
    options |= {"buffer_size": size, "learning_starts": size, "train_freq": 1, "device": "cpu"}
    model = DQN("MlpPolicy", env, gamma=gamma, policy_kwargs={"net_arch": []}, **options)
    model.learn(size)

    # Each linear network reads its own half of the observation.
    halves = torch.eye(2 * actions).chunk(2)
    for network, half in zip((model.q_net, model.q_net_target), halves, strict=True):
        network.q_net[0].load_state_dict({"weight": half, "bias": torch.zeros(actions)})

    # Replay the transitions in order, and take the targets from the call of the loss.
    in_order = mock.patch("numpy.random.randint", lambda _, high, **__: np.arange(size) % high)
    huber = torch.nn.functional.smooth_l1_loss
    with in_order, mock.patch("torch.nn.functional.smooth_l1_loss", wraps=huber) as loss:
        model.train(gradient_steps=1, batch_size=size)
    return loss.call_args.args[1]
