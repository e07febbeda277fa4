"""Editing an environment's answers, so that a private run takes the paths that it did not take."""

from __future__ import annotations

from typing import Any

from .. import records

# Late enough that some values are no longer 0, and varied, so that no length passes for a cap.
_LENGTHS = (5, 9, 7, 12, 6)
# No environment pays these, so no code takes one of them for the goal or for a fall.
_REWARDS = (0.31, 0.47, 0.23, 0.59, 0.37, 0.43, 0.29)


class Steering:
    """What to force, and how far each episode has come.

    Args:
        sign: Of the rewards that steps pay, unless they terminate.
        truncate: Whether to impose time limits; the environment must have one.
        terminate: Whether to end episodes early.
    """

    def __init__(self, sign: int, truncate: bool, terminate: bool) -> None:
        self._sign = sign
        self._endings = ["truncate"] * truncate + ["terminate"] * terminate + ["none"]
        self._episodes = self._steps = 0
        self._plans: dict[int, list[Any]] = {}

    def restart(self, lane: Any) -> None:
        """Plan an episode. The first is cut short too, in case there is no other."""
        ending = self._endings[self._episodes % len(self._endings)]
        self._plans[lane.number] = [ending, _LENGTHS[self._episodes % len(_LENGTHS)]]
        self._episodes += 1

    def edited(self, env: Any, lane: Any, result: tuple[Any, ...]) -> tuple[tuple[Any, ...], int]:
        """The innermost environment's answer, as steered, and the step's remark."""
        plan = self._plans.get(lane.number)
        if env is not lane.env or plan is None or any(result[2:-1]) or len(result) < 4:
            return result, 0
        self._steps, plan[1] = self._steps + 1, plan[1] - 1
        observation, reward = result[0], self._sign * _REWARDS[self._steps % len(_REWARDS)]
        if plan[1] > 0 or plan[0] == "none":
            return (observation, reward, *result[2:]), records.STEERED_REWARD
        info, is_cut = result[-1], plan[0] == "truncate"
        if not is_cut:
            observation, reward = _terminal_outcome(env, self._episodes) or (observation, result[1])
        elif type(lane.observation) is not int:
            # The learner has a key for this observation already, so the next row is known.
            observation = lane.raw.copy() if hasattr(lane.raw, "copy") else lane.raw
        if len(result) > 4:
            return (observation, reward, not is_cut, is_cut, info), records.STEERED_END
        info = {**info, "TimeLimit.truncated": True} if is_cut else info
        return (observation, reward, True, info), records.STEERED_END


def _terminal_outcome(env: Any, count: int) -> tuple[Any, Any] | None:
    """One of the real terminal states with its reward, where the environment publishes them."""
    model = vars(env).get("P")
    if not isinstance(model, dict):
        return None
    outcomes = (each for row in model.values() for action in row.values() for each in action)
    ends = sorted({(int(state), float(reward)) for _, state, reward, is_end in outcomes if is_end})
    return ends[count % len(ends)] if ends else None
