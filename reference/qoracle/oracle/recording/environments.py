"""Recording the steps of Gym's and Gymnasium's environments, and of hand-made ones."""

from __future__ import annotations

import functools
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any, Callable

from .. import records
from .notes import LISTED, NUMBERS, READ_WEIGHT, REWARD, SCALAR, noted, notes, types
from .sites import sites
from .steering import Steering
from .stream import plain_parts, stream
from .updates import run

# More numbers than this are an image or a board, which no learner puts into bins.
_MOST_FEATURES = 8
# A larger model would take longer to grade than the check takes.
_MOST_STATES_GRADED = 5_000
# Enough for the longest episodes from which returns are averaged.
_MOST_VISITS = 5_000
# Environments that are made anew for each episode would otherwise all be kept.
_MOST_LANES = 256
_IS_REWARD = re.compile(r"rew|^-?r$|pay|cost|score", re.IGNORECASE)


class _Lane:
    """One environment, under however many wrappers."""

    numbers = count(1)

    def __init__(self, env: Any) -> None:
        self.env, self.number = env, next(self.numbers)
        self.observation: Any = None
        self.raw: Any = None
        self.is_described, self.step = False, 0


class _Call(threading.local):
    """The call of `step` or `reset` that is under way, through wrapper after wrapper."""

    depth = 0
    number = remark = 0
    action: Any = None
    reward: Any = None
    is_stepping = has_restarted = is_plain = is_unmarked = False
    lane: Any = None
    result: tuple[Any, ...] | None = None


class Environments:
    """Attributes:
    after_step: Called when a step has been recorded. It may raise, to end the run.
    """

    def __init__(self) -> None:
        self._originals: list[tuple[type, str, Any]] = []
        self.begin(None)

    def begin(self, steering: Steering | None) -> None:
        """Begin a run."""
        self.after_step: Callable[[], None] = lambda: None
        self._steering, self._call = steering, _Call()
        self._lanes: dict[Any, _Lane] = {}
        self._outermost: dict[int, tuple[Any, _Lane, bool]] = {}
        self._has_gym = False

    def hook(self, base: Any) -> None:
        """Record every subclass of a library's `Env`, those that are defined later too."""
        for kind in _family(base):
            self._hook_class(kind)
        original = vars(base).get("__init_subclass__")

        def init_subclass(kind: Any, /, **named: Any) -> None:
            inherited = (
                original.__get__(None, kind) if original else super(base, kind).__init_subclass__
            )
            inherited(**named)
            self._hook_class(kind)

        self._replace(base, "__init_subclass__", classmethod(init_subclass))

    def hook_vector(self, kind: Any) -> None:
        """A vector environment copies its rewards into one array, which then needs their notes."""
        original = kind.step

        @functools.wraps(original)
        def step(vector: Any, /, *args: Any, **named: Any) -> Any:
            first = stream.steps
            result = original(vector, *args, **named)
            lanes = [self._lanes.get(id(env.unwrapped)) for env in vector.envs]
            if all(lanes) and len(result[1]) == len(lanes):
                # A lane that was reset in place of a step is marked by minus its last step.
                numbers = [lane.step if lane.step > first else -lane.step for lane in lanes if lane]
                marks = [(pay, 1, REWARD, n, n) for pay, n in zip(result[1].tolist(), numbers)]
                noted(result[1], READ_WEIGHT, LISTED, marks)
            return result

        self._replace(kind, "step", step)

    @contextmanager
    def hooked(self, base: type, vector: type) -> Iterator[None]:
        """The same, for a while."""
        self.hook(base)
        self.hook_vector(vector)
        try:
            yield
        finally:
            while self._originals:
                kind, name, original = self._originals.pop()
                delattr(kind, name) if original is None else setattr(kind, name, original)

    def _replace(self, kind: type, name: str, new: Any) -> None:
        self._originals.append((kind, name, vars(kind).get(name)))
        setattr(kind, name, new)

    def _hook_class(self, kind: type) -> None:
        if any("Vector" in each.__name__ for each in kind.__mro__):
            return
        for name, through in (("step", self._step), ("reset", self._reset)):
            if callable(original := vars(kind).get(name)):
                self._replace(kind, name, self._passing(through, original, kind))

    def _passing(
        self, through: Callable[..., Any], original: Any, kind: type
    ) -> Callable[..., Any]:
        """A library's wrapper learns nothing, so beneath another such there is nothing to see."""
        is_quiet = through == self._step and _is_librarys(kind) and "Wrapper" in str(kind.__mro__)

        @functools.wraps(original)
        def method(env: Any, /, *args: Any, **named: Any) -> Any:
            if is_quiet and self._call.is_plain:
                return original(env, *args, **named)
            return through(original, env, args, named)

        return method

    def _lane(self, env: Any, key: Any = None) -> _Lane:
        key = id(env) if key is None else key
        lane = self._lanes.get(key)
        if lane is None:
            if len(self._lanes) >= _MOST_LANES:
                del self._lanes[next(iter(self._lanes))]
            lane = self._lanes[key] = _Lane(env)
        return lane

    def _meet(self, env: Any) -> tuple[Any, _Lane, bool]:
        """An outermost environment, its lane, and whether its wrappers are stock and quiet."""
        wrappers = list(_layers(env))[:-1]
        is_plain = all(
            _is_librarys(type(w)) and "reset" not in type(w).__name__.lower() for w in wrappers
        )
        if len(self._outermost) >= _MOST_LANES:
            self._outermost.clear()
        known = env, self._lane(env.unwrapped), is_plain and self._steering is None
        self._outermost[id(env)] = known
        return known

    def _step(self, original: Any, env: Any, args: tuple[Any, ...], named: dict[str, Any]) -> Any:
        call = self._call
        if not call.depth:
            stream.steps += 1
            call.number, call.remark, call.reward = stream.steps, 0, None
            call.is_stepping, call.has_restarted, call.is_unmarked = True, False, True
            call.action = args[0] if args else next(iter(named.values()), None)
            known = self._outermost.get(id(env)) or self._meet(env)
            call.lane, call.is_plain = known[1], known[2]
        call.depth += 1
        try:
            result = original(env, *args, **named)
        finally:
            call.depth -= 1
            is_beneath, call.is_plain = (
                call.is_plain and call.depth,
                call.is_plain and call.depth > 0,
            )
        if is_beneath:
            call.reward = result[1] if type(result) is tuple and len(result) > 2 else None
        elif (
            call.is_stepping
            and not call.has_restarted
            and type(result) is tuple
            and len(result) > 2
        ):
            try:
                result = self._answered(env, result, call)
            except Exception:
                stream.fail()
        if not call.depth:
            self._stepped()
        return result

    def _answered(self, env: Any, result: tuple[Any, ...], call: _Call) -> tuple[Any, ...]:
        """Each wrapper's answer replaces the one beneath it, so the outermost is the evidence."""
        lane, reward = call.lane, result[1]
        if self._steering is not None:
            result, remark = self._steering.edited(env, lane, result)
            call.remark, reward = call.remark | remark, result[1]
        elif result is call.result and not call.is_unmarked:
            return result
        if types[type(reward)] not in NUMBERS:
            return result
        if reward is not call.reward or call.is_unmarked:
            if call.reward is not None and reward != call.reward:
                call.remark |= records.WRAPPED_REWARD
            call.is_unmarked = False
            call.reward = noted(reward, 1, REWARD, call.number, call.number)
            result = (result[0], call.reward, *result[2:])
        last = stream.last_step
        ends = _ends(result)
        if last is not None and last[1] == call.number and result[0] is lane.raw:
            observation, legal = last[5], last[8]
        else:
            observation, legal = _observed(result[0]), _legal(result[-1])
            if last is not None and last[1] != call.number:
                stream.batch.append(last)
            if not lane.is_described:
                stream.last_step = None
                self._describe(lane, env)
        action = (
            call.action if type(call.action) is int and call.action >= 0 else _observed(call.action)
        )
        if last is None or last[1] != call.number:
            if len(run.visited) > _MOST_VISITS:
                run.visited.clear()
            run.visited.add((lane.observation, action))
        lane.raw, lane.observation, call.result = result[0], observation, result
        lane.step = call.number
        stream.last_step = (
            records.STEP,
            call.number,
            lane.number,
            action,
            float(reward),
            observation,
            *ends,
            legal,
            call.remark,
        )
        return result

    def _stepped(self) -> None:
        if len(stream.batch) >= stream.due:
            stream.flush()
        self.after_step()

    def _reset(self, original: Any, env: Any, args: tuple[Any, ...], named: dict[str, Any]) -> Any:
        call = self._call
        if not call.depth:
            call.is_stepping = False
        is_outermost = not call.depth or (call.is_stepping and not call.has_restarted)
        call.has_restarted = True
        call.depth += 1
        try:
            result = original(env, *args, **named)
        finally:
            call.depth -= 1
        if is_outermost:
            try:
                self._restarted(env, result)
            except Exception:
                stream.fail()
        return result

    def _restarted(self, env: Any, result: Any) -> None:
        lane = (self._outermost.get(id(env)) or self._meet(env))[1]
        has_info = type(result) is tuple and len(result) == 2 and isinstance(result[1], dict)
        observation, info = result if has_info else (result, None)
        self._describe(lane, env)
        lane.raw, lane.observation = observation, _observed(observation)
        stream.add((records.RESET, lane.number, lane.observation, _legal(info)))
        if self._steering is not None:
            self._steering.restart(lane)

    def _describe(self, lane: _Lane, env: Any) -> None:
        if lane.is_described:
            return
        lane.is_described = self._has_gym = True
        base = lane.env
        space: Any = getattr(env, "action_space", None)
        description = {
            "is_gym": True,
            "is_stock": _is_librarys(type(base)),
            "actions": int(space.n)
            if type(space).__name__ == "Discrete" and not getattr(space, "start", 0)
            else None,
            "has_time_limit": any(type(layer).__name__ == "TimeLimit" for layer in _layers(env)),
            "model": _model(base) if self._steering is None and len(self._lanes) < 3 else None,
        }
        stream.add((records.LANE, lane.number, description))

    def returned(self, result: tuple[Any, ...], site: int, owner: Any, action: Any) -> Any:
        """A function's several results, which are a step's if they hold a reward and a flag."""
        if self._has_gym or self._call.depth:
            return result
        flags = [value for value in result if type(value).__name__ in ("bool", "bool_")]
        if not 0 < len(flags) < 3 or (at := _reward_position(result, site)) is None:
            return result
        if id(result[at]) in notes and notes[id(result[at])][2] == REWARD:
            return result
        try:
            return self._hand_made_step(result, at, flags, site, owner, action)
        except Exception:
            stream.fail()
            return result

    def _hand_made_step(
        self, result: tuple[Any, ...], at: int, flags: list[Any], site: int, owner: Any, action: Any
    ) -> tuple[Any, ...]:
        lane = self._lane(
            owner, (sites[site].file, id(sites[site].scope)) if owner is None else None
        )
        if not lane.is_described:
            lane.is_described = True
            stream.add(
                (
                    records.LANE,
                    lane.number,
                    {
                        "is_given_states": bool(sites[site].template),
                        "has_both_flags": len(flags) > 1,
                    },
                )
            )
        stream.steps += 1
        reward = noted(result[at], 1, REWARD, stream.steps, stream.steps)
        observation = next((v for n, v in enumerate(result) if n != at and v is not flags[0]), None)
        step = records.STEP, stream.steps, lane.number, _observed(action), float(reward)
        stream.add((*step, _observed(observation), bool(flags[0]), any(flags[1:]), None, 0))
        self._stepped()
        return (*result[:at], reward, *result[at + 1 :])

    def restarted(self, owner: Any) -> None:
        """A function with `reset` in its name has begun."""
        lane = self._lanes.get(id(owner))
        if lane is not None and not self._has_gym and not self._call.depth:
            stream.add((records.RESET, lane.number, None, None))


def _is_librarys(kind: type) -> bool:
    """Whether a class is Gym's, Gymnasium's or a probe's."""
    return kind.__module__.partition(".")[0] in ("gym", "gymnasium", "_qoracle", "qoracle")


def _family(kind: type) -> set[type]:
    return {kind}.union(*map(_family, kind.__subclasses__()))


def _layers(env: Any) -> Iterator[Any]:
    while env is not None:
        yield env
        env = vars(env).get("env") if env is not env.unwrapped else None


def _ends(result: tuple[Any, ...]) -> tuple[bool, bool]:
    """Terminated and truncated. Older Gym has one flag, and says in its info which it is."""
    if len(result) > 4:
        return bool(result[2]), bool(result[3])
    info = result[-1] if isinstance(result[-1], dict) else {}
    truncated = bool(info.get("TimeLimit.truncated"))
    return bool(result[2]) and not truncated, truncated


def _legal(info: Any) -> list[int] | None:
    mask = dict.get(info, "action_mask") if isinstance(info, dict) else None
    return mask if mask is None else mask.tolist() if hasattr(mask, "tolist") else list(mask)


def _observed(value: Any) -> Any:
    """A label for what is discrete, a tuple for a few real numbers, and otherwise None."""
    if type(value) is int and value >= 0:
        return value
    if types[type(value)] == SCALAR and value == int(value) >= 0 and not isinstance(value, float):
        return int(value)
    if value is None or isinstance(value, dict) or getattr(value, "size", 1) > 64 * _MOST_FEATURES:
        return None
    if getattr(getattr(value, "dtype", None), "kind", "") == "f":
        return tuple(value.ravel().tolist()) if value.size <= _MOST_FEATURES else None
    if not isinstance(value, (tuple, list, str, int, float)) and not hasattr(value, "tolist"):
        return None
    parts = plain_parts(value)
    if any([type(part) is float for part in parts]):  # noqa: C419 (faster than a generator)
        return tuple(map(float, parts)) if all(type(p) in (int, float) for p in parts) else None
    return stream.label(parts)


def _reward_position(result: tuple[Any, ...], site: int) -> int | None:
    numbers = [at for at, value in enumerate(result) if types[type(value)] in NUMBERS]
    if len(numbers) > 1:
        named = [at for at in numbers if _IS_REWARD.search(sites[site].operands[at])]
        floats = [at for at in numbers if isinstance(result[at], float)]
        numbers = named or floats or [at for at in numbers if at == 1]
    return numbers[0] if numbers else None


def _model(env: Any) -> Any:
    """`P` in built-in values, where the environment publishes one that is small enough."""
    model = vars(env).get("P")
    if not isinstance(model, dict) or len(model) > _MOST_STATES_GRADED:
        return None
    try:
        return {
            int(state): {
                int(action): [
                    (float(p), int(to), float(r), bool(end)) for p, to, r, end in outcomes
                ]
                for action, outcomes in actions.items()
            }
            for state, actions in model.items()
        }
    except (AttributeError, TypeError, ValueError):
        return None


environments = Environments()
