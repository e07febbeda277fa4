"""The probes. Each plans an episode when it begins, so any behaviour meets every kind of ending."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# Dyadic, so that sums are exact; few, so that a reshaped reward shows as a function; mostly
# negative, so that some maxima are; and now and then large enough to move a table of integers.
_REWARDS = (-3, -2, -1.5, -1, -0.75, -0.5, -0.25, 0, 0.5, 1, 2) * 5 + (-16, 16)
_PENALTIES = (-6, -4, -3)
_TERMINAL, _EXITS = (5, 7, 12, 15), (3, 10)
_INNER = tuple(state for state in range(16) if state not in _TERMINAL + _EXITS)
_ENDINGS = ((True, False),) * 5 + ((False, True),) * 4 + ((True, True),)
LONGEST_EPISODE = 1050


class Outcome(NamedTuple):
    """What one step gives."""

    next_state: int
    reward: float
    terminated: bool = False
    truncated: bool = False


Plan = tuple[int, list[Outcome]]
"""An episode's first state and its outcomes."""


@dataclass(frozen=True)
class Probe:
    """One environment.

    Attributes:
        plan: An episode, from a source of chance and the episode's count.
        steps: How many steps are worth watching.
        terminal: A state for episodes that must be ended.
        reward_scale: What every reward is multiplied by.
    """

    name: str
    states: int
    actions: int
    plan: Callable[[Random, int], Plan]
    steps: int
    terminal: int
    masks_actions: bool = False
    live_endings: bool = False
    reward_scale: float = 1.0

    def masks(self) -> NDArray[np.int8]:
        """For each state and action, 1 where it is legal."""
        masks = np.ones((self.states, self.actions), np.int8)
        if self.masks_actions:
            chance = Random(0)
            for mask in masks:
                mask[chance.sample(range(self.actions), chance.choice((1, 2, 2)))] = 0
        return masks


def _along(path: list[int], chance: Random, terminated: bool, truncated: bool) -> Plan:
    rewards = [chance.choice(_PENALTIES if state % 5 == 1 else _REWARDS) for state in path[:-1]]
    outcomes = list(map(Outcome, path[1:], rewards))
    outcomes[-1] = outcomes[-1]._replace(terminated=terminated, truncated=truncated)
    return path[0], outcomes


def _short(chance: Random, _count: int) -> Plan:
    """No state comes twice, so updates that are applied together can still be told apart."""
    terminated, truncated = chance.choice(_ENDINGS)
    path = chance.sample(_INNER, chance.choice((1, 2, 3, 4, 5, 6, 7, 8, 8, 9, 9)) + 1)
    if not terminated:
        return _along(path, chance, terminated, truncated)
    path[-1] = chance.choice(_TERMINAL)
    if truncated or chance.random() < 0.4:
        return _along(path, chance, terminated, truncated)
    # Every action of an exit pays the same, so its row has ties that are not 0.
    start, outcomes = _along([*path[:-1], chance.choice(_EXITS)], chance, False, False)
    return start, [*outcomes, Outcome(path[-1], -1, True)]


def _wander(chance: Random, states: int, length: int) -> list[int]:
    path = [chance.randrange(states)]
    for _ in range(length):
        path.append(path[-1] if chance.random() < 0.1 else chance.randrange(states))
    return path


def _live(chance: Random, _count: int) -> Plan:
    path, (terminated, truncated) = (
        _wander(chance, 12, chance.randint(2, 14)),
        chance.choice(_ENDINGS),
    )
    # A learner that zeroes a terminal row would otherwise wipe the very cell that it updates.
    if terminated and path[-1] == path[-2]:
        path[-1] = (path[-1] + 1) % 12
    return _along(path, chance, terminated, truncated)


def _long(chance: Random, count: int) -> Plan:
    """Long enough to meet a learner's own step cap, and any usual n."""
    lengths = (24, 130, 12, 40, 260, 18, 60, 30, 110, 520, 16, 36, 210, 20, LONGEST_EPISODE)
    terminated, truncated = count % 2 == 0, count % 2 == 1
    path = _wander(chance, 38, lengths[count % len(lengths)])
    if terminated:
        path[-1] = chance.choice((38, 39))
    return _along(path, chance, terminated, truncated)


SHORT = Probe("probe with short episodes", 16, 4, _short, 6_000, 15)
LIVE = Probe(
    "probe with action masks", 12, 5, _live, 1_500, 11, masks_actions=True, live_endings=True
)
LONG = Probe("probe with long episodes", 40, 4, _long, 5_000, 39)
LARGE = replace(SHORT, name="probe with large rewards", steps=800, reward_scale=256)
