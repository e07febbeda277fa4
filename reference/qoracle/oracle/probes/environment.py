"""A probe as a Gymnasium environment. It is loaded in the subject's interpreter too."""

from __future__ import annotations

import copy
import operator
from collections import Counter
from dataclasses import dataclass
from random import Random
from typing import Any, Callable

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec
from gymnasium.spaces import Discrete
from numpy.typing import NDArray

from .designs import LONGEST_EPISODE, Outcome, Probe

# A learner that gives every reset the same seed would otherwise see one episode for ever.
_FAITHFUL_USES_OF_A_SEED = 10
_STEPS_PAST_A_TIME_LIMIT = 2


@dataclass
class _Shared:
    """What a probe has in common with its copies."""

    mask_reads: int = 0
    is_hurried: bool = False


class _Info(dict[str, Any]):
    """An `info` that notes whether its mask is read."""

    shared: _Shared | None = None

    def __getitem__(self, key: str) -> Any:
        if key == "action_mask" and self.shared is not None:
            self.shared.mask_reads += 1
        return super().__getitem__(key)

    def get(self, key: str, default: Any = None) -> Any:
        try:
            return self[key]
        except KeyError:
            return default

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


class ProbeEnv(gymnasium.Env[int, int]):
    """Plays out a probe's plans. It offers what an environment from `gymnasium.make` does."""

    def __init__(self, probe: Probe, seed: int = 0) -> None:
        self.metadata = {"render_modes": ["ansi"], "render_fps": 4}
        entry_point: Callable[..., gymnasium.Env[Any, Any]] = type(self)
        self.spec = EnvSpec("Probe-v0", entry_point, max_episode_steps=LONGEST_EPISODE)
        self.spec.kwargs = {"probe": probe}
        self.reward_range = (-float("inf"), float("inf"))
        # Tutorials read the time limit under this name, from the wrapper that `make` adds.
        self._max_episode_steps = LONGEST_EPISODE
        self.observation_space = Discrete(probe.states, seed=seed)  # type: ignore[assignment]
        self.action_space = Discrete(probe.actions, seed=seed)  # type: ignore[assignment]
        self._probe, self._shared, self._masks = probe, _Shared(), probe.masks()
        self._chance = Random(seed)
        self._seeds: Counter[int] = Counter()
        self._state: int | None = None
        self._ahead: list[Outcome] = []
        self._plans = 0
        self._has_stepped = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        """Begin an episode."""
        if seed is not None and not self._shared.is_hurried:
            seed = operator.index(seed)
            super().reset(seed=seed)
            self._seeds[seed] += self._has_stepped
            if self._seeds[seed] <= _FAITHFUL_USES_OF_A_SEED:
                self._chance.seed(seed)
                self._plans = seed
        self._has_stepped = False
        if self._shared.is_hurried:
            self._state, self._ahead = 0, [Outcome(self._probe.terminal, 1.0, True)]
        else:
            self._state, outcomes = self._probe.plan(self._chance, self._plans)
            self._plans += 1
            self._ahead = outcomes[::-1]
        return self._state, self._info()

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        """Take one step. The outcome is the planned one, whatever the action."""
        if self._state is None:
            raise gymnasium.error.ResetNeeded("step() was called before reset()")
        chosen = int(action)
        if chosen != action or not 0 <= chosen < self._probe.actions:
            raise ValueError(f"{action!r} is not an action of {self.action_space}")
        next_state, reward, terminated, truncated = outcome = self._ahead.pop()
        if not self._ahead:
            self._ahead = self._aftermath(outcome)
        reward = float(reward * self._probe.reward_scale)
        self._state, self._has_stepped = next_state, True
        return next_state, reward, terminated, truncated, self._info()

    def action_mask(self, state: int) -> NDArray[np.int8]:
        """A state's legal actions, as Taxi gives them."""
        self._shared.mask_reads += 1
        return self._masks[state].copy()  # type: ignore[no-any-return]

    def render(self) -> Any:
        """The state, as text."""
        return f"state {self._state}"

    def hurry(self) -> None:
        """Make every later episode one step long, so that the learner soon returns."""
        self._shared.is_hurried = True

    @property
    def mask_reads(self) -> int:
        """How often the learner has read an action mask."""
        return self._shared.mask_reads

    def _aftermath(self, last: Outcome) -> list[Outcome]:
        """What a loop meets if it ignores an end flag; every loop is stopped by both."""
        if last.terminated:
            return [Outcome(last.next_state, -1, True, True)]
        _, outcomes = self._probe.plan(self._chance, 0)
        beyond = [o._replace(truncated=True) for o in outcomes[:-1][:_STEPS_PAST_A_TIME_LIMIT]]
        return [Outcome(self._probe.terminal, 1, True, True), *beyond]

    def _info(self) -> dict[str, Any]:
        info = _Info(action_mask=self._masks[self._state].copy())
        info.shared = self._shared
        return info

    def __deepcopy__(self, memo: dict[int, Any]) -> ProbeEnv:
        twin = copy.copy(self)
        twin._ahead = list(self._ahead)
        twin._chance = Random(self._chance.random())
        return twin
