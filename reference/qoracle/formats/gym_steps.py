"""The model that an environment's `step` really follows, which its `P` may no longer be.

Each pair that an episode can reach is tried from a snapshot, to find its outcomes. More tries and
whole episodes then test that model, so that a `step` with a memory or noise of its own is refused.
"""

import random
from collections import Counter, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from qoracle.formats.gym_rehearsal import Rehearsal, Snapshot
from qoracle.formats.gym_tally import Outcomes, Result, Tally, is_unlikely
from qoracle.model.assemble import Row
from qoracle.model.labels import plain_label
from qoracle.planning.progress import progress
from qoracle_spec.errors import InputError
from qoracle_spec.mdp import Action, State

# Together about a second's steps, which show a slip probability that is off by 0.03 or more.
_TRIES_IN_ALL, _STEPS_IN_EPISODES, _RESETS = 12_000, 4_000, 300
_FEWEST_TRIES, _MOST_TRIES = 2, 1_000
# Longer than the time limits that environments set themselves.
_LONGEST_EPISODE = 1_100
# Draws that must agree before an action that P calls random is taken to be certain.
_DRAWS_TO_BE_CERTAIN = 100


@dataclass(frozen=True)
class Stepped:
    """What stepping showed. `masks` has the actions that each state's mask allows."""

    rows: Sequence[Row]
    starts: Mapping[State, Any]
    masks: Mapping[State, Sequence[Action]]
    notes: Sequence[str]


def stepped_model(env: Rehearsal, rows: Sequence[Row], starts: Mapping[State, Any]) -> Stepped:
    """P's `rows` and the stated `starts`, corrected to what `step` and `reset` do."""
    explorer = _Explorer(env, rows)
    began = Counter(explorer.reset() for _ in range(_RESETS))
    explorer.try_every_pair()
    explorer.play_episodes()
    explorer.tally.require_likely()
    notes = []
    if explorer.changed:
        notes.append(
            f"step() departs from P in {explorer.changed:,} of the pairs that an episode reaches, "
            f"so the model follows step() there. It held in {explorer.tally.steps:,} more steps."
        )
    chances = {state: float(starts.get(state, 0)) for state in {*starts, *began}}
    if starts and any(is_unlikely(began[s], _RESETS, chance) for s, chance in chances.items()):
        starts = dict.fromkeys(began, 1) if len(began) == 1 else {}
        notes.append("reset() does not start as the environment states, so that was set aside.")
    found = [
        (state, action, result.next_state, chance, result.reward, result.terminated)
        for state, actions in explorer.model.items()
        for action, outcomes in actions.items()
        for chance, result in outcomes
    ]
    return Stepped(found, starts, explorer.masks, notes)


class _Forcing:
    """A stand-in for P. The first list of outcomes that is read has only the chosen one."""

    def __init__(self, table: Any) -> None:
        self.chosen = 0
        self.read: Any = None
        self.table = {state: _ForcingRow(self, row) for state, row in _entries(table).items()}


class _ForcingRow(dict[Any, Any]):
    def __init__(self, forcing: _Forcing, row: Any) -> None:
        super().__init__(_entries(row))
        self._forcing = forcing

    def __getitem__(self, action: Any) -> Any:
        outcomes, forcing = super().__getitem__(action), self._forcing
        if forcing.read is None:
            forcing.read = outcomes
        if outcomes is not forcing.read:
            return outcomes
        return [(1.0, *outcomes[forcing.chosen % len(outcomes)][1:])]


def _entries(container: Any) -> Mapping[Any, Any]:
    return container if isinstance(container, Mapping) else dict(enumerate(container))


class _Explorer:
    def __init__(self, env: Rehearsal, rows: Sequence[Row]) -> None:
        self.model: dict[State, dict[Action, list[tuple[Any, Result]]]] = {}
        for state, action, after, chance, reward, ended in rows:
            outcomes = self.model.setdefault(state, {}).setdefault(action, [])
            outcomes.append((chance, Result(after, reward, ended)))
        self.masks: dict[State, Sequence[Action]] = {}
        self.tally, self.changed = Tally(), 0
        self._env, self._forcing = env, _Forcing(env.inner.P)
        self._reached: set[State] = set()
        self._waiting: deque[tuple[State, Snapshot]] = deque()
        self._truncated = False

    def reset(self) -> State:
        began = self._env.outer.reset()
        # Before Gym 0.26, reset() gave the observation alone.
        has_info = isinstance(began, tuple) and isinstance(began[-1], dict)
        observation, info = began if has_info else (began, {})
        self._arrive(state := plain_label(observation), info)
        return state

    def try_every_pair(self) -> None:
        pairs = sum(map(len, self.model.values()))
        tries = min(max(_TRIES_IN_ALL // pairs, _FEWEST_TRIES), _MOST_TRIES)
        while self._waiting:
            progress.info("holding P against step(): %d states", len(self._reached))
            state, moment = self._waiting.popleft()
            for action, listed in self.model[state].items():
                try:
                    found = self._forced(moment, action) or self._drawn(moment, action, listed)
                except Exception:
                    # An environment may raise at an action that its mask rules out.
                    if action in self.masks.get(state, [action]):
                        raise
                    continue
                if not _are_same(found, listed):
                    self.changed += 1
                    listed[:] = found
                for _ in range(tries):
                    self.tally.add(state, action, listed, self._try(moment, action))

    def play_episodes(self) -> None:
        choices, steps, is_careful = random.Random(0), 0, False
        while steps < _STEPS_IN_EPISODES:
            # Random actions end most episodes early, before a count of steps could matter.
            state, is_careful = self.reset(), not is_careful
            for _ in range(_LONGEST_EPISODE):
                row = self.model[state]
                actions = self.masks.get(state) or list(row)
                safe = [a for a in actions if not any(result.terminated for _, result in row[a])]
                action = choices.choice(safe if is_careful and safe else actions)
                result, steps = self._step(action), steps + 1
                self.tally.add(state, action, row[action], result)
                if result.terminated or self._truncated:
                    break
                state = result.next_state

    def _forced(self, moment: Snapshot, action: Action) -> Outcomes:
        """What `step` makes of each outcome that it draws from P; empty if it does not read P."""
        forcing, results = self._forcing, list[Result]()
        while True:
            forcing.chosen, forcing.read = len(results), None
            self._env.restore(moment)
            results.append(self._step(action, forcing))
            if forcing.read is None:
                return []
            if len(results) >= len(forcing.read):
                return [
                    (row[0], result) for row, result in zip(forcing.read, results, strict=False)
                ]

    def _drawn(self, moment: Snapshot, action: Action, listed: Outcomes) -> Outcomes:
        """The outcomes of a `step` with dynamics of its own. Any probabilities are P's."""
        self._env.restore(moment)
        before, first = self._env.randomness(), self._step(action)
        repeats = range(_DRAWS_TO_BE_CERTAIN if len(listed) > 1 else 0)
        drew = self._env.randomness() != before
        if not drew and all(self._try(moment, action).matches(first) for _ in repeats):
            return [(1, first)]
        targets = [known.next_state for chance, known in listed if chance]
        if len(set(targets)) < len({known for chance, known in listed if chance}):
            return listed
        seen = {first.next_state: first}
        for _ in range(_MOST_TRIES):
            if seen.keys() >= set(targets):
                return [(chance, seen.get(known.next_state, known)) for chance, known in listed]
            result = self._try(moment, action)
            seen[result.next_state] = result
        return listed

    def _try(self, moment: Snapshot, action: Action) -> Result:
        self._env.restore(moment)
        return self._step(action)

    def _step(self, action: Action, forcing: _Forcing | None = None) -> Result:
        attributes, table = vars(self._env.inner), self._env.inner.P
        if forcing:
            attributes["P"] = forcing.table
        observation, reward, terminated, *cut, info = self._env.outer.step(action)
        if forcing:
            attributes["P"] = table
        # Before Gym 0.26, one flag stood for both endings.
        self._truncated = bool(cut[0] if cut else info.get("TimeLimit.truncated"))
        terminated = bool(terminated) and not (self._truncated and not cut)
        result = Result(plain_label(observation), reward, terminated)
        if not (terminated or self._truncated):
            self._arrive(result.next_state, info)
        return result

    def _arrive(self, state: State, info: Any) -> None:
        if state in self._reached:
            return
        if state not in self.model:
            raise InputError(f"an episode is in {str(state)[:60]}, which is not a state of P")
        self._reached.add(state)
        self._waiting.append((state, self._env.snapshot()))
        mask = info.get("action_mask") if isinstance(info, Mapping) else None
        if mask is None and callable(method := getattr(self._env.inner, "action_masks", None)):
            mask = method()
        if mask is not None:
            self.masks[state] = [a for a in np.flatnonzero(mask).tolist() if a in self.model[state]]


def _are_same(found: Outcomes, listed: Outcomes) -> bool:
    if len(found) == 1:
        return all(known.matches(found[0][1]) for chance, known in listed if chance)
    return len(found) == len(listed) and all(
        p == q and (not p or one.matches(other))
        for (p, one), (q, other) in zip(found, listed, strict=True)
    )
